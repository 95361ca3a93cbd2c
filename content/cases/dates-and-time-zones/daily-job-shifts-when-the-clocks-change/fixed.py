from datetime import date, datetime, time, timedelta

Changes = list[tuple[datetime, int]]


def to_utc(local: datetime, offset: int, changes: Changes) -> datetime:
    utc = local - timedelta(minutes=offset)
    for instant, new_offset in changes:
        if utc >= instant:
            utc = max(instant, local - timedelta(minutes=new_offset))
    return utc


def solve(first_day: date, days: int, at: time, offset: int, changes: Changes) -> list[datetime]:
    runs = []
    local = datetime.combine(first_day, at)
    for _ in range(days):
        runs.append(to_utc(local, offset, changes))
        local += timedelta(days=1)
    return runs
