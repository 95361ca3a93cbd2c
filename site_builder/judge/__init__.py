"""What the observations mean. These functions run nothing and touch no file."""
