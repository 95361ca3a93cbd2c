from binascii import crc32


def solve(log: list[tuple[str, int]]) -> dict[str, str]:
    records = []
    for body, checksum in log:
        if crc32(body.encode()) != checksum:
            break
        records.append(body.split())
    aborted = {txn for txn, action, *_ in records if action == "abort"}
    state = {}
    for txn, action, *operands in records:
        if action == "set" and txn not in aborted:
            key, value = operands
            state[key] = value
    return state
