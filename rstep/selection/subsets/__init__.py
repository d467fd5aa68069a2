"""Tables of all subsets, and the best subsets of each size."""
