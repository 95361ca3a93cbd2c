def generate(rng):
    length = rng.randrange(2, 11)
    ops = rng.choices(["nop", "jump", "jz", "push", "print"], [4, 2, 2, 3, 1], k=length)
    return ([(op, 0 if op in ("nop", "print") else rng.randrange(length + 1)) for op in ops],)
