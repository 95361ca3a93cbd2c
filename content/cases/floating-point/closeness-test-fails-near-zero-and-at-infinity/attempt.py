def solve(a: float, b: float, relative: float, absolute: float) -> bool:
    if a == b:
        return True
    return abs(a - b) <= max(relative * max(abs(a), abs(b)), absolute)
