"""The half that compares."""

import collections
import contextlib
import dataclasses
import decimal
from math import isclose  # bound now, since case code may patch math
from typing import Any


@dataclasses.dataclass(eq=False)
class Named:
    """A dataclass or an enum member, which counts by the name of its class."""

    kind: str
    name: str
    value: Any = None
    member: str = ""


@dataclasses.dataclass
class Raised:
    """An exception, with the names of its class and of that class's bases."""

    names: "list[str]"
    error: Any

    @property
    def text(self) -> str:
        with contextlib.suppress(BaseException):
            return str(self.error)[:10_000]
        return ""


def same(actual: Any, expected: Any, tolerance: Any = None, in_order: bool = False) -> bool:
    """Equal, and of the same type at every depth: 1 is neither 1.0 nor True."""
    kinds = {type(actual), type(expected)}
    if kinds in ({float}, {decimal.Decimal}) and "nan" in f"{actual}{expected}".lower():
        return str(actual) == str(expected)
    if kinds == {float} or (tolerance is not None and kinds == {float, int}):
        with contextlib.suppress(OverflowError):
            return isclose(actual, expected, rel_tol=tolerance or 0, abs_tol=tolerance or 0)
    if len(kinds) > 1:
        return False
    if kinds <= {set, frozenset} or (kinds == {dict} and not in_order):
        return same_in_any_order(by_hash(actual), by_hash(expected), tolerance)
    if kinds == {Named}:
        actual, expected = ([each.kind, each.name, each.value] for each in (actual, expected))
    elif kinds == {complex}:
        actual, expected = ([each.real, each.imag] for each in (actual, expected))
    elif kinds == {dict}:
        actual, expected = list(actual.items()), list(expected.items())
    if isinstance(expected, (list, tuple, collections.deque)):
        pairs = zip(actual, expected)
        return len(actual) == len(expected) and all(same(*p, tolerance, in_order) for p in pairs)
    if hasattr(expected, "tzinfo"):  # the same clock time and offset, not only the same instant
        return bool(actual.isoformat() == expected.isoformat())
    return bool(actual == expected)


def by_hash(value: Any) -> Any:
    keys = sorted(value, key=hash)
    return collections.deque(zip(keys, map(value.get, keys)) if type(value) is dict else keys)


def same_in_any_order(entries: Any, unpaired: Any, tolerance: Any) -> bool:
    """Sorting only makes this quick: values that match, such as two NaNs, may sort apart."""
    for entry in entries:
        for _ in range(len(unpaired)):
            if same(entry, unpaired[0], tolerance):
                unpaired.popleft()
                break
            unpaired.rotate(-1)
        else:
            return False
    return not unpaired


def outcome_of(result: Any, expected: Any, tolerance: Any = None, accept: Any = None) -> str:
    """Where several answers are right, `accept(result)` decides."""
    wants_error = isinstance(expected, Raised)
    if isinstance(result, Raised):
        is_right = wants_error and expected.names[0] in result.names
        if is_right and not isinstance(expected.error, type):  # it asks for a part of the text too
            is_right = "".join(expected.error.args) in result.text
        return "passed" if is_right else "raised"
    if wants_error or (isinstance(result, Named) and result.kind == "changed"):
        return "wrong"
    is_right = accept(result) if accept else same(result, expected, tolerance)
    return "passed" if is_right else "wrong"
