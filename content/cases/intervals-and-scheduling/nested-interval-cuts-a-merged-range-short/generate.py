def generate(rng):
    starts = [rng.randrange(-5, 30) for _ in range(rng.randrange(9))]
    return ([(start, start + rng.randint(1, rng.choice([3, 3, 20]))) for start in starts],)
