from binascii import crc32


def generate(rng):
    first = rng.randrange(1, 20)
    waiting = []
    for txn in range(first, first + rng.randint(2, 4)):
        bodies = [
            f"{txn} set {rng.choice('abcd')} {rng.randrange(100)}" for _ in range(rng.randint(1, 2))
        ]
        ending = rng.choice(["commit", "commit", "commit", "abort", None, None])
        waiting.append([*bodies, f"{txn} {ending}"] if ending else bodies)
    log = []
    while waiting:
        index = rng.randrange(min(2, len(waiting)))
        body = waiting[index].pop(0)
        if not waiting[index]:
            del waiting[index]
        checksum = crc32(body.encode())
        if rng.random() < 0.03:
            body = body[: rng.randrange(len(body))]
        log.append((body, checksum))
    return (log,)
