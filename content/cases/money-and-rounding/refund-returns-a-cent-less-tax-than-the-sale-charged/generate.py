def generate(rng):
    sign = rng.choice([-1, -1, 1])
    if rng.random() < 0.5:
        # An odd multiple of 10 cents at an odd multiple of 5% ends in half a cent.
        return (sign * rng.randrange(10, 100_000, 20), rng.choice([500, 1500, 2500]))
    return (sign * rng.randrange(100_000), rng.randint(0, 10_000))
