def solve(value):
    return [value] if isinstance(value, tuple) else value
