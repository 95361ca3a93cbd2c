def generate(rng):
    rows = [(rng.randrange(100, 104), key) for key in rng.sample(range(40), rng.randrange(1, 10))]
    last = rng.choice([None, *rows])
    if rng.random() < 0.2:
        rows = [row for row in rows if row != last]
    return (rows, last, rng.randrange(1, 5))
