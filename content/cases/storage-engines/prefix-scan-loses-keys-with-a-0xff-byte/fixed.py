from bisect import bisect_left


def solve(keys: list[bytes], prefix: bytes) -> list[bytes]:
    start = bisect_left(keys, prefix)
    stem = prefix.rstrip(b"\xff")
    if not stem:
        return keys[start:]
    limit = stem[:-1] + bytes([stem[-1] + 1])
    return keys[start : bisect_left(keys, limit)]
