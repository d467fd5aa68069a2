"""Linear algebra and search kernels: arrays in, arrays out."""
