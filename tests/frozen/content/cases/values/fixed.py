def solve(value):
    return value
