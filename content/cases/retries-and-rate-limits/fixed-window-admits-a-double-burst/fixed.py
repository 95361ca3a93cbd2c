from collections import deque


def solve(limit: int, window: int, times: list[int]) -> list[bool]:
    recent = deque()
    decisions = []
    for now in times:
        while recent and recent[0] <= now - window:
            recent.popleft()
        allowed = len(recent) < limit
        if allowed:
            recent.append(now)
        decisions.append(allowed)
    return decisions
