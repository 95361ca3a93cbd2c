"""The half that compares. It runs no case code, and no solver's process gets what it expects."""

import collections
import decimal
import json
import math
from typing import Any


def split_tag(data: Any) -> "tuple[str, Any]":
    """The tag and payload of an encoded value. Plain JSON has an empty tag."""
    if type(data) is dict and len(data) == 1:
        for key, payload in data.items():
            if key[:1] == "$":
                return key, payload
    return "", data


def matches(actual: Any, expected: Any, rules: "dict[str, Any]") -> bool:
    """Whether two encoded values are equal, with the same types at every depth."""
    (tag, ours), (expected_tag, theirs) = split_tag(actual), split_tag(expected)
    kinds, tolerance = {tag or type(ours), expected_tag or type(theirs)}, rules.get("tolerance")
    if kinds == {float} or (tolerance is not None and kinds in ({float, int}, {float, "$int"})):
        numbers = [int(each, 0) if type(each) is str else each for each in (ours, theirs)]
        if max(map(abs, numbers)) >= 2**1024 - 2**970:  # no float is that large
            return False
        return math.isclose(*numbers, rel_tol=tolerance or 0, abs_tol=tolerance or 0)
    if len(kinds) > 1 or tag == "$object":
        return kinds == {float, int} and bool(rules.get("json_numbers")) and bool(ours == theirs)
    if tag in ("$dict", "$set", "$frozenset"):
        return matches_in_any_order(ours, theirs, rules)
    if tag in ("$datetime", "$time", "$deque"):  # not the zone's name, the fold or maxlen
        return matches(ours[0], theirs[0], rules)
    if tag == "$enum":  # not the member's name
        return matches(ours[::2], theirs[::2], rules)
    if tag == "$decimal" and "NaN" not in ours + theirs:
        return decimal.Decimal(ours) == decimal.Decimal(theirs)
    if tag == "$range" and all(type(part) is int for part in ours + theirs):
        return range(*ours) == range(*theirs)
    if type(ours) is list:
        return len(ours) == len(theirs) and all(map(matches, ours, theirs, [rules] * len(ours)))
    if type(ours) is dict:
        return ours.keys() == theirs.keys() and all(
            matches(ours[k], theirs[k], rules) for k in ours
        )
    return bool(ours == theirs)


def matches_in_any_order(ours: Any, theirs: Any, rules: "dict[str, Any]") -> bool:
    """Sorting is not enough: values that match, such as 0.0 and -0.0, may sort apart."""
    unpaired = collections.deque(sorted(theirs, key=json.dumps))
    for entry in sorted(ours, key=json.dumps):
        for _ in range(len(unpaired)):
            if matches(entry, unpaired[0], rules):
                unpaired.popleft()
                break
            unpaired.rotate(-1)
        else:
            return False
    return not unpaired


def expects_error(expected: Any) -> bool:
    return split_tag(expected)[0] in ("$raises", "$error")


def question_for_accept(fixture: Any, reply: "dict[str, Any]", rules: "dict[str, Any]") -> Any:
    """The job that asks the family's `accept` about a result, if that is what decides."""
    _, arguments, expected = fixture
    has_returned = split_tag(reply["actual"])[0] not in ("$stopped", "$raises")
    if not rules.get("accept") or expects_error(expected) or not has_returned:
        return None
    given = {"$tuple": arguments} if type(arguments) is list else arguments
    calls = [json.dumps([given, reply["actual"]])]
    return {**rules, "entry": "accept", "calls": calls, "keeps_arguments": False, "as_bool": True}


def observe(
    fixture: Any, reply: "dict[str, Any]", rules: "dict[str, Any]", accepted: Any = None
) -> "dict[str, Any]":
    """Judge a reply. `accepted` is the answer of `accept`, where that was asked."""
    label, arguments, expected = fixture
    actual = reply["actual"]
    tag, payload = split_tag(actual)
    if tag == "$stopped":
        outcome = payload
    elif tag == "$raises":
        expected_tag, name = split_tag(expected)
        text, part = reply.get("message", ""), ""
        if expected_tag == "$error":  # only then is the exception's text part of the value
            name, part = name
            actual = {"$error": [payload, text[:300].partition(" at 0x")[0]]}
        is_right = expects_error(expected) and name in reply.get("bases", ()) and part in text
        outcome = "passed" if is_right else "raised"
    else:
        is_right = matches(actual, expected, rules) if accepted is None else accepted
        outcome = "passed" if is_right else "wrong"
    row = {"check": label, "input": arguments, "actual": actual, "expected": expected}
    return {**row, "outcome": outcome, "passed": outcome == "passed"}
