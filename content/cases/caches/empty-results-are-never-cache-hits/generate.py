def generate(rng):
    database = {}
    for key in rng.sample("abcde", rng.randint(2, 5)):
        number = rng.randint(1, 99)
        database[key] = rng.choice([None, False, 0, "", [], True, number, str(number), [number]])
    return (database, [rng.choice("abcde") for _ in range(rng.randrange(10))])
