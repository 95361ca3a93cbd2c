def solve(limit: int, window: int, times: list[int]) -> list[bool]:
    resets_at = 0
    count = 0
    decisions = []
    for now in times:
        if now >= resets_at:
            resets_at = now - now % window + window
            count = 0
        allowed = count < limit
        if allowed:
            count += 1
        decisions.append(allowed)
    return decisions
