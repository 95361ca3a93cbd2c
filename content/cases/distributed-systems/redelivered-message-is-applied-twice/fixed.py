def solve(deliveries: list[tuple[str, int, int]]) -> int:
    balance = 0
    applied = set()
    for producer, sequence, amount in deliveries:
        if (producer, sequence) in applied:
            continue
        applied.add((producer, sequence))
        balance += amount
    return balance
