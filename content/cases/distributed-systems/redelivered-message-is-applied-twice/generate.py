def generate(rng):
    messages = [
        (producer, sequence, rng.randrange(-50, 100))
        for producer in ("web", "till")
        for sequence in rng.sample(range(12), rng.randrange(1, 5))
    ]
    return (rng.choices(messages, k=rng.randrange(10)),)
