def solve(meetings: list[tuple[int, int]]) -> int:
    events = []
    for start, end in meetings:
        events.append((start, "begin"))
        events.append((end, "end"))
    events.sort()
    in_use = peak = 0
    for _, kind in events:
        in_use += 1 if kind == "begin" else -1
        peak = max(peak, in_use)
    return peak
