"""Robust fits: MM regression, M-estimation, and least median or trimmed squares."""
