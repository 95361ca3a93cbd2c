from dataclasses import dataclass


@dataclass
class Tally:
    counts: dict
    total: int


def fixtures(variant):
    return [
        ("repeats", (["a"] * (variant + 2),), Tally({"a": variant + 2}, variant + 2)),
        ("by name", {"words": [], "least": 0}, ValueError("positive")),
    ]
