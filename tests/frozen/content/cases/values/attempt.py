def solve(value):
    return list(value)
