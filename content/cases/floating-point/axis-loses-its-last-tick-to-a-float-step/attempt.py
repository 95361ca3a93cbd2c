import math


def solve(start: float, stop: float, step: float) -> int:
    if step <= 0:
        raise ValueError("step must be positive")
    return max(0, math.floor((stop - start) / step) + 1)
