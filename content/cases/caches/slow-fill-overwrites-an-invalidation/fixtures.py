def fixtures(variant):
    old, new = 10 * variant, 11 * variant
    read_a, read_b, read_c = ("read", "a"), ("read", "b"), ("read", "c")
    end_a, end_b, write = ("finish", "a"), ("finish", "b"), ("write", new)
    miss_old, miss_new = ("miss", old), ("miss", new)
    return [
        ("write during a load", (old, [read_a, write, end_a, read_b]), [miss_old, miss_new]),
        (
            "old load finishes after a fresh one",
            (old, [read_a, write, read_b, end_b, end_a, read_c]),
            [miss_old, miss_new, ("hit", new)],
        ),
        (
            "old load finishes while a fresh one runs",
            (old, [read_a, write, read_b, end_a, read_c]),
            [miss_old, miss_new, miss_new],
        ),
        (
            "value is changed and changed back",
            (old, [read_a, write, ("write", old), end_a, read_b]),
            [miss_old, miss_old],
        ),
        ("undisturbed load", (old, [read_a, end_a, read_b]), [miss_old, ("hit", old)]),
        ("write after the load", (old, [read_a, end_a, write, read_b]), [miss_old, miss_new]),
        ("write before the load", (old, [write, read_a, end_a, read_b]), [miss_new, ("hit", new)]),
        (
            "first of two overlapping loads finishes",
            (old, [read_a, read_b, end_a, read_c]),
            [miss_old, miss_old, ("hit", old)],
        ),
        ("finish without a load", (old, [end_b, read_a]), [miss_old]),
        ("zero is cached", (old, [("write", 0), read_a, end_a, read_b]), [("miss", 0), ("hit", 0)]),
        ("no events", (old, []), []),
    ]
