"""One reader for each format. All of them give the same Family."""
