def generate(rng):
    servers = list("abcdefg")
    old = set(rng.sample(servers, rng.randint(1, 5)))
    new = set(rng.sample(servers, rng.randint(1, 5)))
    return (old, new, rng.choices(servers, k=rng.randrange(13)))
