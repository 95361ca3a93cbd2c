def generate(rng):
    return (rng.choices("abc", k=rng.randrange(9)),)
