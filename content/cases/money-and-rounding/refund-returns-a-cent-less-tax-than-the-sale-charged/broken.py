BASIS_POINTS = 10_000
HALF = BASIS_POINTS // 2


def solve(cents: int, rate: int) -> int:
    return (cents * rate + HALF) // BASIS_POINTS
