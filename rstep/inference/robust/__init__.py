"""Summaries and predictions of robust fits, and correlations."""
