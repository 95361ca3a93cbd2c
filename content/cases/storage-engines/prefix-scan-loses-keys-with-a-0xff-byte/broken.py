from bisect import bisect_left


def solve(keys: list[bytes], prefix: bytes) -> list[bytes]:
    start = bisect_left(keys, prefix)
    limit = prefix + b"\xff"
    return keys[start : bisect_left(keys, limit)]
