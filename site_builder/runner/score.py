"""A member's score.py: judge a repair on the published and the held-out fixtures."""
