"""Building the site, publishing it and previewing it."""
