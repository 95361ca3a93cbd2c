def generate(rng):
    total = rng.randrange(rng.choice([20, 100_000]))
    heaviest = rng.choice([2, 10])
    return (total, [rng.randint(0, heaviest) for _ in range(rng.randint(1, 7))])
