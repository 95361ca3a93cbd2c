"""The code that runs inside the sandbox. It imports the standard library and the harness."""
