def solve(units: int, tiers: list[tuple[int | None, int]]) -> int:
    if units < 0:
        raise ValueError("usage cannot be negative")
    total = 0
    for limit, price in tiers:
        if limit is None or units <= limit:
            total = units * price
            break
    return total
