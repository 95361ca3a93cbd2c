def solve(capacity: int, interval: int, times: list[int]) -> list[bool]:
    tokens = capacity
    refilled_at = 0
    decisions = []
    for now in times:
        earned = (now - refilled_at) // interval
        tokens = min(capacity, tokens + earned)
        refilled_at = now
        allowed = tokens > 0
        if allowed:
            tokens -= 1
        decisions.append(allowed)
    return decisions
