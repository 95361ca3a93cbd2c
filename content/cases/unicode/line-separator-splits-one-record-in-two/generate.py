def generate(rng):
    pieces = ["ok", "a", "bc", " ", "\n", "\r\n"] * 3 + list("\r\x0b\x0c\x1e\x85\u2028\u2029")
    return ("".join(rng.choices(pieces, k=rng.randrange(13))),)
