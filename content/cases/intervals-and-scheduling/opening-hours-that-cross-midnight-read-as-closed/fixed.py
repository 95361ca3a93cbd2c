from datetime import time


def solve(hours: dict[int, tuple[time, time]], weekday: int, now: time) -> bool:
    yesterday = (weekday - 1) % 7
    if yesterday in hours:
        opens, closes = hours[yesterday]
        if now < closes <= opens:
            return True
    if weekday not in hours:
        return False
    opens, closes = hours[weekday]
    if closes <= opens:
        return now >= opens
    return opens <= now < closes
