from bisect import bisect_left


def solve(keys: list[bytes], prefix: bytes) -> list[bytes]:
    start = bisect_left(keys, prefix)
    successor = int.from_bytes(prefix, "big") + 1
    if successor == 256 ** len(prefix):
        return keys[start:]
    limit = successor.to_bytes(len(prefix), "big")
    return keys[start : bisect_left(keys, limit)]
