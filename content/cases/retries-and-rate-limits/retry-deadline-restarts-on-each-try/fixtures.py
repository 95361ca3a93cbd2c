def fixtures(variant):
    unit = 100 * variant
    budget = 10 * unit

    def call(*replies):
        return (budget, unit, list(replies))

    slow = (4 * unit, False)
    return [
        (
            "slow failures use up the budget",
            call(slow, slow, slow, (unit, True)),
            ("timeout", 9 * unit, 2),
        ),
        (
            "retry starts just before the deadline",
            call((8 * unit, False), (9 * unit, True)),
            ("timeout", budget, 2),
        ),
        (
            "retry ends one millisecond late",
            call(slow, (5 * unit + 1, True)),
            ("timeout", budget, 2),
        ),
        ("retry ends exactly at the deadline", call(slow, (5 * unit, True)), ("ok", budget, 2)),
        (
            "pause would end at the deadline",
            call((9 * unit, False), (0, True)),
            ("timeout", 9 * unit, 1),
        ),
        (
            "pause ends one millisecond before the deadline",
            call((9 * unit - 1, False), (0, True)),
            ("ok", budget - 1, 2),
        ),
        ("first try succeeds", call((unit, True), slow), ("ok", unit, 1)),
        ("first try outlasts the budget", call((2 * budget, True), slow), ("timeout", budget, 1)),
        (
            "every try fails quickly",
            call((1, False), (1, False), (1, False)),
            ("error", 2 * unit + 3, 3),
        ),
        ("only try fails at the deadline", call((budget, False)), ("error", budget, 1)),
    ]
