def solve(events: list[tuple]) -> list[str | None]:
    active = set()
    horizon = {}
    versions = []
    reads = []

    def visible(writer: int, reader: int) -> bool:
        return writer == reader or writer < horizon[reader]

    for action, txn, *operands in events:
        if action == "begin":
            horizon[txn] = min(active, default=txn)
            active.add(txn)
        elif action == "write":
            (value,) = operands
            versions.append((txn, value))
        elif action == "commit":
            active.remove(txn)
        else:
            values = (value for writer, value in reversed(versions) if visible(writer, txn))
            reads.append(next(values, None))
    return reads
