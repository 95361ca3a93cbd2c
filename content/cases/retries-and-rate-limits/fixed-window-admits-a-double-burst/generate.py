def generate(rng):
    window = rng.randint(1, 60)
    times = sorted(rng.randrange(3 * window) for _ in range(rng.randint(3, 18)))
    return (rng.choice([0, 1, 2, 2, 3, 3, 4]), window, times)
