from datetime import date, datetime, time, timedelta

Changes = list[tuple[datetime, int]]


def to_utc(local: datetime, offset: int, changes: Changes) -> datetime:
    utc = local - timedelta(minutes=offset)
    for instant, new_offset in changes:
        if utc >= instant:
            utc = max(instant, local - timedelta(minutes=new_offset))
    return utc


def offset_at(utc: datetime, offset: int, changes: Changes) -> int:
    for instant, new_offset in changes:
        if utc >= instant:
            offset = new_offset
    return offset


def solve(first_day: date, days: int, at: time, offset: int, changes: Changes) -> list[datetime]:
    runs = []
    run = to_utc(datetime.combine(first_day, at), offset, changes)
    for _ in range(days):
        runs.append(run)
        before = offset_at(run, offset, changes)
        run += timedelta(days=1)
        run -= timedelta(minutes=offset_at(run, offset, changes) - before)
    return runs
