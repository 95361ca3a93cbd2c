"""The commands that an author uses on the content."""
