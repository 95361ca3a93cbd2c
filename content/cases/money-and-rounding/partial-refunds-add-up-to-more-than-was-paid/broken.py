def solve(paid: int, events: list[tuple]) -> tuple[list[str], int]:
    accepted = []
    pending = {}
    available = paid
    refunded = 0
    for kind, name, *details in events:
        if kind == "request":
            (amount,) = details
            if amount <= available:
                accepted.append(name)
                pending[name] = amount
        elif name in pending:
            amount = pending.pop(name)
            if kind == "settle":
                refunded += amount
                available -= amount
    return accepted, refunded
