def generate(rng):
    size = rng.randrange(1, 50)
    return (size * rng.randrange(40) + rng.choice([0, rng.randrange(size)]), size)
