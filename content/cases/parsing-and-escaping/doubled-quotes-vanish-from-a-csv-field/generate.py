def generate(rng):
    fields = []
    for _ in range(rng.randint(1, 5)):
        value = "".join(rng.choices('abc1 ,""\\', k=rng.randrange(5)))
        if '"' in value or "," in value or rng.random() < 0.6:
            value = '"' + value.replace('"', '""') + '"'
        fields.append(value)
    return (",".join(fields),)
