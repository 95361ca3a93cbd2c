def generate(rng):
    base = rng.choice([rng.randrange(1000), 2**53 - 2, rng.randrange(2**53, 2**64), 2**64 - 4])
    cells = []
    for _ in range(rng.randint(1, 5)):
        digits = str(base + rng.randrange(4))
        scientific = f"{digits[0]}.{digits[1:] or 0}e{len(digits) - 1}"
        cells.append(rng.choice([digits, digits, f"{digits}.0", scientific]))
    if rng.random() < 0.1:
        cells.append(rng.choice([f"{base}.5", f"-{base + 1}", str(2**64 + base)]))
    return (cells,)
