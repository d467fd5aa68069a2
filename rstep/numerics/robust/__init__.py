"""Robust estimation on arrays. Modules named `*_kernels` load numba: import them inside functions."""
