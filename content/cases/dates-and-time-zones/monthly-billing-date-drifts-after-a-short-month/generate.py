from datetime import date, timedelta


def generate(rng):
    first = date(rng.randrange(1990, 2110), rng.randrange(1, 13), 1)
    days_back = rng.choice([1, 1, 2, 3, rng.randrange(31)])
    return (first - timedelta(days=days_back), rng.randrange(15))
