def solve(left: dict[str, int], right: dict[str, int]) -> str:
    ahead = any(count > right.get(node, 0) for node, count in left.items())
    behind = any(count < right.get(node, 0) for node, count in left.items())
    if ahead and behind:
        return "concurrent"
    if ahead:
        return "after"
    if behind:
        return "before"
    return "equal"
