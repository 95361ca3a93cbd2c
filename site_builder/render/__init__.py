"""Cases in, bytes out: pages, records, bundles, feeds and tasks."""
