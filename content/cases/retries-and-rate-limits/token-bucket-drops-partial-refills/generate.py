def generate(rng):
    interval = rng.randint(1, 40)
    now, times = 0, []
    for _ in range(rng.randint(4, 20)):
        now += rng.randint(0, interval * rng.choice([0, 1, 1, 1, 1, 3]))
        times.append(now)
    return (rng.randint(1, 4), interval, times)
