"""The archive as a repair benchmark: tasks, replies, grades and reports."""
