"""Fitted models. Each owns its data."""
