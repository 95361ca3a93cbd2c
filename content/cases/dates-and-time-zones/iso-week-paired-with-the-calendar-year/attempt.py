from datetime import date, timedelta


def solve(day: date) -> str:
    week = day.isocalendar().week
    year = (day - timedelta(days=day.weekday())).year
    return f"{year}-W{week:02d}"
