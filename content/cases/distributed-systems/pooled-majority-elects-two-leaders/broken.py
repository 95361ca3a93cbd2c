def has_majority(members: set[str], granted: set[str]) -> bool:
    return 2 * len(members & granted) > len(members)


def solve(old: set[str], new: set[str], votes: list[str]) -> int | None:
    granted = set()
    for received, voter in enumerate(votes, start=1):
        granted.add(voter)
        if has_majority(old | new, granted):
            return received
    return None
