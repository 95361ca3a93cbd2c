import math


def solve(a: float, b: float, relative: float, absolute: float) -> bool:
    if math.isinf(a) or math.isinf(b):
        return a == b
    return abs(a - b) <= max(relative * max(abs(a), abs(b)), absolute)
