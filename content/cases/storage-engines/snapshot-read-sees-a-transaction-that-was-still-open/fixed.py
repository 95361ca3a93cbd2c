def solve(events: list[tuple]) -> list[str | None]:
    active = set()
    open_at_start = {}
    versions = []
    reads = []

    def visible(writer: int, reader: int) -> bool:
        return writer <= reader and writer not in open_at_start[reader]

    for action, txn, *operands in events:
        if action == "begin":
            open_at_start[txn] = set(active)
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
