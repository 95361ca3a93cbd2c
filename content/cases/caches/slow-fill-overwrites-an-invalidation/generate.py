def generate(rng):
    events, unfinished = [], []
    for number in range(rng.randint(6, 22)):
        roll = rng.random()
        if roll < 0.2:
            events.append(("write", rng.randrange(10)))
        elif roll < 0.55 and unfinished:
            events.append(("finish", unfinished.pop(rng.randrange(len(unfinished)))))
        else:
            unfinished.append(f"r{number}")
            events.append(("read", unfinished[-1]))
    return (rng.randrange(10), [*events, ("read", "last")])
