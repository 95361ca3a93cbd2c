"""Judge someone's solver, reply by reply. The scorer and the browser share this rule."""

import json
from typing import Any

from site_builder.values import matching
from site_builder.values.encoding import split_tag


def as_printed(data: Any) -> Any:
    """An encoded value as a record's script would print it: JSON has no tuples or number keys."""
    tag, payload = split_tag(data)
    if tag == "$tuple" or type(data) is list:
        return [as_printed(entry) for entry in payload]
    if tag == "$dict":
        return {k if type(k) is str else json.dumps(k): as_printed(entry) for k, entry in payload}
    if type(data) is dict and not tag:
        return {key: as_printed(entry) for key, entry in data.items()}
    return data


class Trial:
    """`known` has, for each wrong stage, what it gave on each of the published fixtures."""

    def __init__(
        self, expected: list[Any], known: dict[str, list[Any]], rules: dict[str, Any]
    ) -> None:
        self.expected, self.known, self.rules = expected, known, rules
        self.alike = list(known)
        self.seen = 0
        self.first_failure: tuple[int, str] | None = None

    def add(self, reply: dict[str, Any]) -> str:
        index = self.seen
        actual = matching.observed(reply, self.expected[index])
        self.seen += 1
        try:
            outcome = matching.outcome(reply, self.expected[index], self.rules)
            self.alike = [
                name for name in self.alike if self._same(actual, self.known[name][index])
            ]
        except ArithmeticError:  # a forged reply can hold a Decimal that raises when compared
            outcome, self.alike = "crashed", []
        if outcome != "passed" and not self.first_failure:
            self.first_failure = index, outcome
        return outcome

    def _same(self, actual: Any, theirs: Any) -> bool:
        if actual == theirs and repr(actual) == repr(theirs):
            return True
        ours = as_printed(actual) if self.rules.get("json_numbers") else actual
        return matching.matches(ours, theirs, self.rules)

    @property
    def decided(self) -> bool:
        return self.seen == len(self.expected) or bool(self.first_failure and not self.alike)

    @property
    def result(self) -> str:
        if not self.first_failure:
            return "passed"
        if self.alike and self.seen == len(self.expected):
            return f"repeats_{self.alike[0]}"
        outcome = self.first_failure[1]
        return "raised" if outcome in ("crashed", "limit") else outcome
