def solve(fetched: list[int], finished: list[int]) -> list[int]:
    pending = set(fetched)
    commits = []
    for offset in finished:
        pending.remove(offset)
        position = min(pending, default=fetched[-1] + 1)
        commits.append(position)
    return commits
