def solve(deliveries: list[tuple[str, int, int]]) -> int:
    balance = 0
    latest = {}
    for producer, sequence, amount in deliveries:
        if sequence == latest.get(producer, -1):
            continue
        latest[producer] = sequence
        balance += amount
    return balance
