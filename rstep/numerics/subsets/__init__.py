"""Subset selection on arrays. The modules that hold kernels load numba: import them inside functions."""
