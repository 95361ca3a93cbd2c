def generate(rng):
    quota, window = rng.randint(0, 12), rng.randint(1, 30)
    times = sorted(rng.randrange(3 * window) for _ in range(rng.randint(3, 14)))
    return (quota, window, [(time, rng.randint(1, quota + 1)) for time in times])
