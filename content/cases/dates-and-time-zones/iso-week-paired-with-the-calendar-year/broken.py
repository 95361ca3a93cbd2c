from datetime import date


def solve(day: date) -> str:
    week = day.isocalendar().week
    year = day.year
    return f"{year}-W{week:02d}"
