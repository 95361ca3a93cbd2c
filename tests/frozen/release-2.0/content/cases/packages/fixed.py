from doubling import double


def solve(n):
    return double(n)
