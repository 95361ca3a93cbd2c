BASIS_POINTS = 10_000
HALF = BASIS_POINTS // 2


def solve(cents: int, rate: int) -> int:
    half = -HALF if cents < 0 else HALF
    return (cents * rate + half) // BASIS_POINTS
