from collections import deque


def solve(quota: int, window: int, requests: list[tuple[int, int]]) -> list[bool]:
    charges = deque()
    used = 0
    decisions = []
    for now, cost in requests:
        while charges and charges[0][0] <= now - window:
            used -= charges.popleft()[1]
        charges.append((now, cost))
        used += cost
        allowed = used <= quota
        if not allowed:
            used -= cost
        decisions.append(allowed)
    return decisions
