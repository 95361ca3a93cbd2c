"""`upgrade`: bring an archive from an earlier release up to date."""
