"""Make a generated input smaller. The builder and the browser share this."""

from collections.abc import Iterator
from typing import Any

from site_builder.values.encoding import identity

ROUNDS = 12
BATCH = 200


def size(arguments: Any) -> tuple[int, str]:
    text = identity(arguments)
    return len(text), text


def simpler_draws(draws: list[int]) -> Iterator[list[int]]:
    """Shrinking the draws, and not the arguments, keeps an input inside the contract."""
    for index, value in enumerate(draws):
        for lower in sorted({0, value // 16, value // 2, value - 1} - {value, -1}):
            yield [*draws[:index], lower, *draws[index + 1 :]]
        for width in (1, 2, 4):
            yield [*draws[:index], *draws[index + width :]]


def simpler(draws: list[int]) -> list[list[int]]:
    """One round's candidates."""
    candidates = list(simpler_draws(draws[:BATCH]))
    return candidates[:: len(candidates) // BATCH + 1]
