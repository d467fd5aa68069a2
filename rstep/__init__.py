"""R's lm and step workflow in Python."""
