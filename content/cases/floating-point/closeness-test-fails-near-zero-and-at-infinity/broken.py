def solve(a: float, b: float, relative: float, absolute: float) -> bool:
    if a == 0 or b == 0:
        return abs(a - b) <= absolute
    return abs(a - b) <= relative * max(abs(a), abs(b))
