"""The runner's comparing half, applied to encoded values. The builder and the editor share this."""

from typing import Any

from site_builder.runner.comparing import Raised, outcome_of, same
from site_builder.values.encoding import decode, split_tag

# Decoding or comparing a forged value can raise any of these.
FORGED = (ArithmeticError, LookupError, TypeError, ValueError, RecursionError)


def tolerance_of(rules: dict[str, Any]) -> float | None:
    """A stored script compares as JSON does, where 1 and 1.0 are one number."""
    tolerance: float | None = rules.get("tolerance")
    if tolerance is None and rules.get("json_numbers"):
        return 0.0
    return tolerance


def matches(actual: Any, expected: Any, rules: dict[str, Any]) -> bool:
    try:
        return same(decode(actual), decode(expected), tolerance_of(rules))
    except FORGED:
        return False


def expects_error(expected: Any) -> bool:
    return split_tag(expected)[0] in ("$raises", "$error")


def error_value(name: str, message: str) -> dict[str, Any]:
    return {"$error": [name, message[:300].partition(" at 0x")[0]]}


def asks_accept(fixture: Any, reply: dict[str, Any], rules: dict[str, Any]) -> bool:
    has_returned = split_tag(reply["actual"])[0] not in ("$stopped", "$raises", "$changed")
    return bool(rules.get("accept")) and has_returned and not expects_error(fixture[2])


def observe(
    fixture: Any, reply: dict[str, Any], rules: dict[str, Any], accepted: bool = False
) -> dict[str, Any]:
    """An observation, as a record has it. `accepted` is the answer of `accept`, if it was asked.

    A reply has `actual`, and for an exception its `bases` and its `message`.
    """
    label, arguments, expected = fixture
    actual = reply["actual"]
    (tag, payload), (expected_tag, error) = split_tag(actual), split_tag(expected)
    try:
        result, wanted = decode(actual), decode(expected)
        if tag == "$raises":
            result = Raised(reply.get("bases", []), reply.get("message", ""))
        if expected_tag == "$raises":
            wanted = Raised([error], Exception)
        elif expected_tag == "$error":
            wanted = Raised(error[:1], Exception(error[1]))
            if tag == "$raises":  # only here is an exception's text part of the value
                actual = error_value(payload, result.text)
        accept = (lambda _: accepted) if rules.get("accept") else None
        outcome = outcome_of(result, wanted, tolerance_of(rules), accept)
    except FORGED:
        outcome = "crashed"
    if tag == "$stopped":
        outcome = payload
    row = {"check": label, "input": arguments, "actual": actual, "expected": expected}
    return {**row, "outcome": outcome, "passed": outcome == "passed"}
