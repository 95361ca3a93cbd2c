def solve(values: list[float]) -> float:
    count = len(values)
    if count < 2:
        raise ValueError("need at least two values")
    total = squares = 0.0
    for value in values:
        total += value
        squares += value * value
    return (squares - total * total / count) / (count - 1)
