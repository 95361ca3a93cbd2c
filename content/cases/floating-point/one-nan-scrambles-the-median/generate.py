from math import inf, nan


def generate(rng):
    samples = [
        rng.choice([None, nan, nan, inf, inf]) if rng.random() < 0.35 else rng.randint(1, 400) / 2
        for _ in range(rng.randrange(11))
    ]
    return (samples,)
