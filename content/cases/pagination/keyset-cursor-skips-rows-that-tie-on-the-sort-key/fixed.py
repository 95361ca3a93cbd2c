Row = tuple[int, int]  # (created, id)


def solve(rows: list[Row], last: Row | None, limit: int) -> list[Row]:
    feed = sorted(rows)
    if last is not None:
        feed = [row for row in feed if row > last]
    return feed[:limit]
