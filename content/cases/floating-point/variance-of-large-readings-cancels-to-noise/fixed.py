import math


def solve(values: list[float]) -> float:
    count = len(values)
    if count < 2:
        raise ValueError("need at least two values")
    mean = math.fsum(values) / count
    squares = math.fsum((value - mean) * (value - mean) for value in values)
    return squares / (count - 1)
