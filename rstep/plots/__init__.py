"""matplotlib figures from results. matplotlib itself is loaded by the first plot."""
