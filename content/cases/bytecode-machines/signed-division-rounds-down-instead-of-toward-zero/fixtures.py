def both(a, b):
    return ([a, b, "div", a, b, "rem"],)


def fixtures(variant):
    q = variant + 2
    b = variant + 1
    a = q * b + 1
    big = 2**60 + variant
    low, high = -(2**63), 2**63 - 1
    return [
        ("both positive", both(a, b), [q, 1]),
        ("negative dividend", both(-a, b), [-q, -1]),
        ("negative divisor", both(a, -b), [-q, 1]),
        ("both negative", both(-a, -b), [q, -1]),
        ("exact negative quotient", both(-q * b, b), [-q, 0]),
        ("quotient between -1 and 0", both(-1, b), [0, -1]),
        ("quotient wider than 53 bits", both(3 * big + 2, 3), [big, 2]),
        ("smallest integer by -1", both(low, -1), [low, 0]),
        ("divisor of one", both(a, 1), [a, 0]),
        ("one divided by -1", both(1, -1), [-1, 0]),
        ("-1 divided by one", both(-1, 1), [-1, 0]),
        ("sum wraps", ([high, variant, "add"],), [low + variant - 1]),
        ("product wraps", ([2**62 + variant, 4, "mul"],), [4 * variant]),
        ("divisor of zero", ([a, 0, "div"],), ZeroDivisionError),
    ]
