"""Diagnostics, tests and reports on fits."""
