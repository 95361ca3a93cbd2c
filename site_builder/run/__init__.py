"""The only code that starts case code."""
