def fixtures(variant):
    a, b, c, d, e, f = (f"s{number}" for number in range(variant, variant + 6))
    three, five = {a, b, c}, {a, b, c, d, e}
    return [
        ("growing, one old member in favour", (three, five, [c, d, e]), None),
        ("growing, second old member arrives", (three, five, [c, d, e, a]), 4),
        ("shrinking, departing members in favour", (five, three, [c, d, e]), None),
        ("shrinking, only two of five in favour", (five, three, [a, b]), None),
        ("one member replaced", (three, {a, b, d}, [a, b, c]), 2),
        ("no member in common", (three, {d, e, f}, [a, d, b, e]), 4),
        ("exactly half", ({a, b, c, d}, {a, b, c, d}, [a, b]), None),
        ("repeated vote", (three, three, [a, a, b]), 3),
        ("vote from an outsider", (three, three, [f, a, b]), 3),
        ("single server", ({a}, {a}, [a]), 1),
        ("no votes", (three, five, []), None),
    ]
