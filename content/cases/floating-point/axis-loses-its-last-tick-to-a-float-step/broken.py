def solve(start: float, stop: float, step: float) -> int:
    if step <= 0:
        raise ValueError("step must be positive")
    count = 0
    position = start
    while position <= stop:
        count += 1
        position += step
    return count
