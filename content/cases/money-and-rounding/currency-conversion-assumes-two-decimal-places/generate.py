from decimal import Decimal


def generate(rng):
    codes = rng.sample(["JPY", "KRW", "EUR", "USD", "BHD", "KWD"], 2)
    if rng.random() < 0.04:
        codes[rng.randrange(2)] = "ABC"
    rate = Decimal(rng.randrange(1, 20_000)).scaleb(-rng.randint(1, 5))
    return (rng.randrange(-10_000, 100_000), *codes, rate)
