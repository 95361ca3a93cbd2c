"""All that reads or migrates what earlier releases stored."""
