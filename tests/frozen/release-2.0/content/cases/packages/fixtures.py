def fixtures(variant):
    return [("two", (2,), 4)]
