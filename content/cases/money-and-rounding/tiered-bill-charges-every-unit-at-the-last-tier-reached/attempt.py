def solve(units: int, tiers: list[tuple[int | None, int]]) -> int:
    if units < 0:
        raise ValueError("usage cannot be negative")
    total = billed = 0
    for limit, price in tiers:
        count = units - billed if limit is None else min(units - billed, limit)
        total += count * price
        billed += count
    return total
