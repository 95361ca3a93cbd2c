"""Encoded values as the builder handles them: checked, shown as Python, and told apart."""

import datetime
import json
import marshal
import math
import re
import warnings
from typing import Any, NamedTuple

from site_builder import harness
from site_builder.harness import split_tag
from site_builder.visible import unmasked, visible

SHAPES = bytes.maketrans(b"123456789E{}", b"000000000e[]")
NOT_BRACKETS = bytes(set(range(256)) - set(b"[]"))
PLAIN_DEPTH = 12
STOPPED = {
    "timeout": "no answer in the time limit",
    "limit": "over the memory or output limit",
    "crashed": "the process died",
}


def is_plain_json(text: bytes) -> bool:
    """A quick test that JSON text needs no tag and is not deep. It may say no when it is."""
    shape = text.translate(SHAPES)
    if any(mark in shape for mark in (b'"$', b"NaN", b"Infinity", b"\\", b"0" * 16, b"0e")):
        return False
    outside_strings = b"".join(shape.split(b'"')[::2])
    brackets = outside_strings.translate(None, NOT_BRACKETS)
    for _ in range(PLAIN_DEPTH):
        brackets = brackets.replace(b"[]", b"")
    return not brackets


def well_formed(data: Any, depth: int = 0) -> bool:
    """Whether data from outside is something that harness.call() could have given."""
    kind = type(data)
    if kind is str:
        return bool(data.isascii() or not re.search("[\ud800-\udfff]", data))
    if kind is not list and kind is not dict:
        return bool(math.isfinite(data) if kind is float else kind is not int or abs(data) < 2**53)
    if depth > 3 * harness.MAX_DEPTH + 9:
        return False
    tag, payload = split_tag(data)
    if tag:
        return well_formed(payload, depth + 1) and _fits_tag(tag, payload)
    if kind is dict and not all(key[:1] != "$" and well_formed(key) for key in data):
        return False
    for entry in data.values() if kind is dict else data:  # noqa: SIM110 (half the stack depth)
        if not well_formed(entry, depth + 1):
            return False
    return True


def _fits_tag(tag: str, payload: Any) -> bool:
    match tag, payload:
        case ("$tuple" | "$set" | "$frozenset", list()) | ("$object" | "$raises", str()):
            return True
        case ("$deque", [list(), int() | None]) | ("$changed", [_, list()]):
            return True
        case "$datetime" | "$time", [str(text), str() | None, 0 | 1 as fold] if type(fold) is int:
            return text.isascii() and _spelling({tag: [text, None, fold]}) is not None
        case "$dict", list():
            return all(type(pair) is list and len(pair) == 2 for pair in payload)
        case "$stopped", str():
            return payload in STOPPED
        case "$fraction", [_, denominator] if denominator != 0:
            return all(type(part) is int or split_tag(part)[0] == "$int" for part in payload)
        case "$decimal", str():  # a context may ask for a small e
            return _is_canonical({tag: payload.replace("e", "E")})
        case "$bytes" | "$date" | "$float" | "$int" | "$str", str():
            return _is_canonical({tag: payload})
        case "$timedelta", [int(), int(), int()]:
            return _is_canonical({tag: payload})
    return False


def _is_canonical(scalar: Any) -> bool:
    """Python reads many spellings of a value; the harness writes and compares only one."""
    return _spelling(scalar) == identity(scalar)


def _spelling(scalar: Any) -> str | None:
    """How the harness would write the value, if it is one."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of unknown escapes
            return identity(harness.encode(harness.decode(scalar)))
    except (ValueError, ArithmeticError, harness.OverLimit):
        return None


def show(data: Any) -> str:
    """An encoded value as a Python expression, or in words where there was no value."""
    text = repr(data)
    if "{'$" in text:
        text = _show_tagged(data)
    return unmasked(text)


def show_arguments(arguments: list[Any] | None) -> str:
    return "not captured" if arguments is None else show(arguments)[1:-1]


def _show_tagged(data: Any) -> str:
    tag, payload = split_tag(data)
    if type(data) is list:
        return f"[{', '.join(map(_show_tagged, data))}]"
    if type(data) is not dict:
        return repr(data)
    match tag:
        case "" | "$dict":
            pairs = payload if tag else data.items()
            return (
                "{" + ", ".join([f"{_show_tagged(k)}: {_show_tagged(v)}" for k, v in pairs]) + "}"
            )
        case "$tuple":
            return f"({_show_tagged(payload)[1:-1]}{',' * (len(payload) == 1)})"
        case "$set" | "$frozenset":
            inner = f"{{{_show_tagged(payload)[1:-1]}}}" if payload else ""
            return inner if inner and tag == "$set" else f"{tag[1:]}({inner})"
        case "$deque":
            bound = "" if payload[1] is None else f", maxlen={payload[1]}"
            return f"deque({_show_tagged(payload[0])}{bound})"
        case "$int":
            return visible(payload)
        case "$float" | "$decimal":
            return f"{'float' if tag == '$float' else 'Decimal'}({payload!r})"
        case "$fraction":
            return f"Fraction({_show_tagged(payload)[1:-1]})"
        case "$datetime" | "$time":
            return _show_moment(tag[1:], *payload)
        case "$object":
            return f"<{visible(payload)}>"
        case "$raises":
            return f"raises {visible(payload)}"
        case "$stopped":
            return STOPPED[payload]
        case "$changed":
            returned, after = map(_show_tagged, payload)
            return f"{returned}, and changed its arguments to {after[1:-1]}"
    return repr(harness.decode(data)).removeprefix("datetime.")


def _show_moment(kind: str, text: str, zone: str | None, fold: int) -> str:
    moment = getattr(datetime, kind).fromisoformat(text)
    if moment.tzinfo and not zone and moment.utcoffset():  # the offset reads best as ISO text
        return f"{kind}.fromisoformat({text!r}){'.replace(fold=1)' * fold}"
    plain = repr(moment.replace(tzinfo=None, fold=fold)).removeprefix("datetime.")
    tzinfo = f"ZoneInfo({zone!r})" if zone else "UTC" if moment.tzinfo else ""
    return f"{plain[:-1]}, tzinfo={tzinfo})" if tzinfo else plain


class Difference(NamedTuple):
    place: str
    expected: str
    actual: str


def first_difference(actual: Any, expected: Any, rules: dict[str, Any]) -> Difference:
    """The innermost place at which two values that do not match first part."""
    place = "result"
    while True:
        ours, theirs = _entries(actual), _entries(expected)
        alike = type(actual) is type(expected) and split_tag(actual)[0] == split_tag(expected)[0]
        if not alike or ours is None or theirs is None:
            return Difference(place, show(expected), show(actual))
        for key in {**theirs, **ours}:
            if key not in ours or key not in theirs:
                sides = (show(side[key]) if key in side else "nothing" for side in (theirs, ours))
                return Difference(f"{place}[{key}]", *sides)
            if not harness.matches(ours[key], theirs[key], rules):
                place, actual, expected = f"{place}[{key}]", ours[key], theirs[key]
                break
        else:
            return Difference(place, show(expected), show(actual))
        if type(actual) is str and len(actual) == 1:
            return Difference(place, show(expected), show(actual))


def _entries(data: Any) -> dict[Any, Any] | None:
    tag, payload = split_tag(data)
    if tag in ("$tuple", "$deque") or type(data) in (list, str):
        return dict(enumerate(payload[0] if tag == "$deque" else payload))
    if tag == "$dict" or (type(data) is dict and not tag):
        return {show(key): entry for key, entry in (payload if tag else data.items())}
    return None


def identity(data: Any) -> str:
    """Equal for equal encodings only: unlike ==, it keeps 1, 1.0 and True apart."""
    return json.dumps(data)


def identical(ours: Any, theirs: Any) -> bool:
    """A quick test that plain data is the same in every type and in the order of its keys."""
    try:
        return marshal.dumps(ours, 2) == marshal.dumps(theirs, 2)  # later versions mark sharing
    except ValueError:  # nested too deeply
        return False


def fixture_source(fixture: tuple[str, Any, Any]) -> str:
    """A fixture as it is written in fixtures.py."""
    label, arguments, expected = fixture
    tag, name = split_tag(expected)
    wanted = name if tag == "$raises" else show(expected)
    return f"({show(label)}, {show({'$tuple': arguments})}, {wanted})"
