"""The Python that a case page runs in Pyodide. It may use only the standard library.

`session.py` judges, and asks for jobs. `process.py` hosts the sandbox's programs for them. The
page gives each a memory of its own, so they stand to each other as builder and sandbox do.
"""
