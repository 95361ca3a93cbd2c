"""`new --from-git`: a draft family from the commit of a fix. Start with drafting.py."""
