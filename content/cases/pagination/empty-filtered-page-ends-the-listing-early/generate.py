def generate(rng):
    count = rng.randrange(1, 13)
    tokens = [None, *(f"t{n}" for n in rng.sample(range(100), count - 1)), None]
    entries = []
    for i in range(count):
        items = [rng.randrange(100) for _ in range(rng.choice([0, 0, 0, 1, 3]))]
        entries.append((tokens[i], (items, tokens[i + 1])))
    rng.shuffle(entries)
    return (dict(entries),)
