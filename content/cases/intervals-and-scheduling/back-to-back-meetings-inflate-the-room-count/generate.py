def generate(rng):
    starts = [rng.randrange(8, 16) for _ in range(rng.randrange(10))]
    return ([(start, start + rng.randint(1, 3)) for start in starts],)
