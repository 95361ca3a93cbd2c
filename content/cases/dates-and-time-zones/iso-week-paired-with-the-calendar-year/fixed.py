from datetime import date


def solve(day: date) -> str:
    year, week, _ = day.isocalendar()
    return f"{year}-W{week:02d}"
