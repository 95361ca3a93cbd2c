from datetime import date, timedelta


def generate(rng):
    days = rng.randrange(-4, 4) if rng.random() < 0.7 else rng.randrange(365)
    return (date(rng.randrange(1901, 2200), 1, 1) + timedelta(days=days),)
