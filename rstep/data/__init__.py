"""Data sets, readers, factors and R's random stream."""
