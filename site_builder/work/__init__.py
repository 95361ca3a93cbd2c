"""Doing the work of many families: processes, Dask, packages and the cache."""
