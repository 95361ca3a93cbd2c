def solve(fetched: list[int], finished: list[int]) -> list[int]:
    position = min(fetched, default=0)
    done = set()
    commits = []
    for offset in finished:
        done.add(offset)
        while position in done:
            position += 1
        commits.append(position)
    return commits
