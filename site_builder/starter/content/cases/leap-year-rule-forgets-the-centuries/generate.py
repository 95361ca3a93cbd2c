def generate(rng):
    return (rng.randrange(16, 99) * 100 + rng.choice([0, rng.randrange(100)]),)
