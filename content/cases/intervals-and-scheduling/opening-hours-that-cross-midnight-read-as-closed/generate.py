from datetime import time


def generate(rng):
    hours = {
        day: (time(rng.choice([0, 9, 18, 20, 22])), time(rng.choice([0, 2, 6, 9, 17])))
        for day in rng.sample(range(7), rng.randrange(2, 7))
    }
    now = time(rng.choice([0, 1, 2, 22, rng.randrange(24)]), rng.choice([0, 0, 30, 59]))
    return (hours, rng.randrange(7), now)
