NAMES = [
    "app web db log",
    "cli args net text",
    "site theme feed html",
    "game audio gfx math",
    "bot chat cron http",
]


def fixtures(variant):
    top, left, right, base = NAMES[variant - 1].split()
    return [
        ("no dependencies", ({}, top), [top]),
        ("chain", ({top: [left], left: [base]}, top), [base, left, top]),
        (
            "tree keeps the listed order",
            ({top: [right, left], left: [base]}, top),
            [right, base, left, top],
        ),
        (
            "diamond",
            ({top: [left, right], left: [base], right: [base]}, top),
            [base, left, right, top],
        ),
        (
            "direct and indirect dependency",
            ({top: [left, base], left: [base]}, top),
            [base, left, top],
        ),
        ("dependency listed twice", ({top: [base, base]}, top), [base, top]),
        ("package requires itself", ({top: [top]}, top), ValueError),
        ("cycle through the root", ({top: [left], left: [right], right: [top]}, top), ValueError),
        ("cycle below the root", ({top: [left], left: [base], base: [left]}, top), ValueError),
        ("cycle out of reach", ({top: [base], left: [right], right: [left]}, top), [base, top]),
    ]
