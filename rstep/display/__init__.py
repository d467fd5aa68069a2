"""R's number and table formats, and their HTML, LaTeX and Markdown forms."""
