import math
from fractions import Fraction


def solve(start: float, stop: float, step: float) -> int:
    if step <= 0:
        raise ValueError("step must be positive")
    first, last, gap = (Fraction(repr(value)) for value in (start, stop, step))
    return max(0, math.floor((last - first) / gap) + 1)
