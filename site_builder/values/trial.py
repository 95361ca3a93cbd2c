"""Judge someone's code observation by observation, and make a failing input smaller.

The builder and the browser share these rules.
"""

import json
from collections.abc import Iterator
from typing import Any

from site_builder.values import matching
from site_builder.values.encoding import decode, encode_plain, identity

ROUNDS = 12  # of shrinking
BATCH = 200  # candidates in a round


def size(arguments: Any) -> tuple[int, str]:
    text = identity(arguments)
    return len(text), text


def _simpler_draws(draws: list[int]) -> Iterator[list[int]]:
    """Shrinking the draws, and not the arguments, keeps an input inside the contract."""
    for index, value in enumerate(draws):
        for lower in sorted({0, value // 16, value // 2, value - 1} - {value, -1}):
            yield [*draws[:index], lower, *draws[index + 1 :]]
        for width in (1, 2, 4):
            yield [*draws[:index], *draws[index + width :]]


def simpler(draws: list[int]) -> list[list[int]]:
    """One round's candidates."""
    candidates = list(_simpler_draws(draws[:BATCH]))
    return candidates[:: len(candidates) // BATCH + 1]


class Trial:
    """`known` has, for each wrong stage, what it gave on each of the published fixtures."""

    def __init__(self, known: dict[str, list[Any]], rules: dict[str, Any]) -> None:
        self.alike = dict(known)  # the stages that have given the same so far
        self.rules = rules
        self.seen = 0
        self.first_failure: tuple[int, str] | None = None

    def add(self, row: dict[str, Any]) -> None:
        """Take the next observation, as a record has it."""
        self.alike = {
            name: given
            for name, given in self.alike.items()
            if self._same(row["actual"], given[self.seen])
        }
        if not row["passed"] and not self.first_failure:
            self.first_failure = self.seen, row["outcome"]
        self.seen += 1

    def _same(self, actual: Any, theirs: Any) -> bool:
        if repr(actual) == repr(theirs):  # even objects, which match nothing
            return True
        if self.rules.get("json_numbers"):  # as a record's script would print it
            try:
                actual = encode_plain(json.loads(json.dumps(decode(actual))))
            except matching.FORGED:
                return False
        return matching.matches(actual, theirs, self.rules)

    @property
    def decided(self) -> bool:
        """Whether no further observation can change the result."""
        return bool(self.first_failure and not self.alike)

    @property
    def result(self) -> str:
        if not self.first_failure:
            return "passed"
        for name, given in self.alike.items():
            if self.seen == len(given):
                return f"repeats_{name}"
        outcome = self.first_failure[1]
        return "raised" if outcome in ("crashed", "limit") else outcome
