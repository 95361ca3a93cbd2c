BASIS_POINTS = 10_000
HALF = BASIS_POINTS // 2


def solve(cents: int, rate: int) -> int:
    tax = (abs(cents) * rate + HALF) // BASIS_POINTS
    return -tax if cents < 0 else tax
