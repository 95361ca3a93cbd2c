from datetime import time


def solve(hours: dict[int, tuple[time, time]], weekday: int, now: time) -> bool:
    if weekday not in hours:
        return False
    opens, closes = hours[weekday]
    if closes <= opens:
        return now >= opens or now < closes
    return opens <= now < closes
