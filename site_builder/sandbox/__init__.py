"""The only code that starts case code. Read confinement.py first."""
