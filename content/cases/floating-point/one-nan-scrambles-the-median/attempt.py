import math
from bisect import insort


def solve(samples: list[float | None]) -> float | None:
    ordered = []
    for sample in samples:
        if sample is not None and math.isfinite(sample):
            insort(ordered, sample)
    if not ordered:
        return None
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2
