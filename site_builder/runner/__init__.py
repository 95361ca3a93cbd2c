"""The one runner. The sandbox, the page's editor and every published script run this very code.

It needs only the standard library of Python 3.8, and for tests pytest 6.2. suites/scripts.py copies
the definitions that a script uses into it, so no two modules here may define the same name.
"""
