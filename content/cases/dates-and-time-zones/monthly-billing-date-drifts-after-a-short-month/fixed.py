from calendar import monthrange
from datetime import date


def solve(start: date, count: int) -> list[date]:
    renewals = []
    due = start
    for _ in range(count):
        year, month = (due.year + 1, 1) if due.month == 12 else (due.year, due.month + 1)
        last_day = monthrange(year, month)[1]
        due = date(year, month, min(start.day, last_day))
        renewals.append(due)
    return renewals
