from binascii import crc32


def solve(log: list[tuple[str, int]]) -> dict[str, str]:
    records = []
    damaged = set()
    for body, checksum in log:
        if crc32(body.encode()) != checksum:
            damaged.add(body.partition(" ")[0])
            continue
        records.append(body.split())
    committed = {txn for txn, action, *_ in records if action == "commit"} - damaged
    state = {}
    for txn, action, *operands in records:
        if action == "set" and txn in committed:
            key, value = operands
            state[key] = value
    return state
