"""The archive as a repair benchmark: export tasks, and score samples."""
