def generate(rng):
    sources = ["a.c", "b.c", "c.h"]
    names = rng.sample(
        ["app", "core", "docs", "gen", "lib", "pack", "test", "zip"], rng.randrange(3, 9)
    )
    rules = {}
    for index, name in enumerate(names):
        rules[name] = rng.sample(names[:index], min(index, rng.randrange(1, 3)))
        if not rules[name] or rng.random() < 0.4:
            rules[name].append(rng.choice(sources))
    return ({name: rules[name] for name in sorted(rules)}, rng.sample(sources, rng.randrange(1, 4)))
