import math


def solve(values: list[float]) -> float:
    count = len(values)
    if count < 2:
        raise ValueError("need at least two values")
    total = math.fsum(values)
    squares = math.fsum(value * value for value in values)
    return max(0.0, (squares - total * total / count) / (count - 1))
