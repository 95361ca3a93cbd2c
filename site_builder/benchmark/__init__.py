"""The archive as a repair benchmark: tasks and their export, responses, grades and reports."""
