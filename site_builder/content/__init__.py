"""Finding and reading families, records and Markdown."""
