from collections import Counter
from dataclasses import dataclass


@dataclass
class Tally:
    counts: dict
    total: int


async def tally(words, *, least=1):
    if least < 1:
        raise ValueError("least must be positive")
    counts = Counter(words[:2])
    return Tally(counts, counts.total())
