def send(reply: tuple[int, bool], timeout: int) -> tuple[str, int]:
    """Return how one try ends and how long it takes."""
    duration, succeeds = reply
    if duration > timeout:
        return "timeout", timeout
    return ("ok" if succeeds else "error"), duration


def solve(budget: int, pause: int, replies: list[tuple[int, bool]]) -> tuple[str, int, int]:
    now = 0
    tries = 0
    while True:
        deadline = now + budget
        outcome, spent = send(replies[tries], budget)
        now += spent
        tries += 1
        if outcome != "error" or tries == len(replies):
            return outcome, now, tries
        if now + pause >= deadline:
            return "timeout", now, tries
        now += pause
