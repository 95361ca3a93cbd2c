def chain(rng, length, nested):
    parts = []
    for _ in range(length):
        if nested and rng.random() < 0.15:
            parts.append("(" + chain(rng, rng.randint(2, 3), False) + ")")
        else:
            parts.append(str(rng.randrange(1, 30)))
        parts.append(rng.choice("+--**//"))
    return rng.choice([" ", ""]).join(parts[:-1])


def generate(rng):
    return (chain(rng, rng.randint(2, 7), True),)
