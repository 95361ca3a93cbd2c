def generate(rng):
    pieces = [r"\\", r"\\", r"\\", r"\n", r"\t", r"\q", "n", "n", "t", "t", "a", " "]
    text = "".join(rng.choices(pieces, k=rng.randrange(11)))
    return (text + rng.choice(["", "", "", "\\"]),)
