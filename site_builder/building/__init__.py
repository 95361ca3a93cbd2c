"""`build`. Start with pipeline.py."""
