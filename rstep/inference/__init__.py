"""What is inferred from a fit: summaries, intervals, tables and tests."""
