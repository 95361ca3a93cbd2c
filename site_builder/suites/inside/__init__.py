"""The programs that the sandbox and the page's editor run around the runner.

They run beside case code on the family's Python, so they import only the standard library of 3.8,
the runner and pytest.
"""

# The files from which pytest takes its settings, in the order in which it tries them.
SETTINGS_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)
