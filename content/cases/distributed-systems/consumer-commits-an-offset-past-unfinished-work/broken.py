def solve(fetched: list[int], finished: list[int]) -> list[int]:
    position = min(fetched, default=0)
    commits = []
    for offset in finished:
        position = max(position, offset + 1)
        commits.append(position)
    return commits
