def fixtures(variant):
    return [("two", (["tea", "jam"],), 7), ("twice", (["tea"] * 2,), 6)]
