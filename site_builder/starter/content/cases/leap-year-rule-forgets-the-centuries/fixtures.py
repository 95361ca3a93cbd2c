def fixtures(variant):
    cycle = 1600 + 400 * variant
    return [
        ("century without a leap day", (cycle + 100,), 28),
        ("century halfway through the cycle", (cycle + 200,), 28),
        ("century with a leap day", (cycle,), 29),
        ("ordinary leap year", (cycle + 24,), 29),
        ("leap year just before a century", (cycle + 96,), 29),
        ("even year", (cycle + 26,), 28),
        ("odd year", (cycle + 1,), 28),
    ]
