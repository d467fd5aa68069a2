"""Choosing among models: single-term changes, stepwise search, subsets and cross-validation."""
