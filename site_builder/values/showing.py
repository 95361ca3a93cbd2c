"""Encoded values and calls as Python text, and the place at which two values differ."""

import ast
import datetime
import keyword
import warnings
from functools import lru_cache
from typing import Any, NamedTuple

from site_builder.common.visible import unmasked, visible
from site_builder.values.encoding import decode, split_tag
from site_builder.values.matching import matches

STOPPED = {
    "timeout": "no answer in the time limit",
    "limit": "over the memory or output limit",
    "crashed": "the process died",
}


def show(data: Any) -> str:
    """An encoded value as a Python expression, or in words where there was no value."""
    text = repr(data)
    if "{'$" in text:
        text = _show_tagged(data)
    return unmasked(text)


def brief(data: Any) -> str:
    """The value, cut to fit into a message."""
    text = show(data)
    return text if len(text) <= 80 else f"{text[:77]}..."


def show_arguments(arguments: list[Any] | dict[str, Any] | None) -> str:
    if isinstance(arguments, dict):
        return ", ".join(f"{visible(name)}={show(value)}" for name, value in arguments.items())
    if arguments is None:
        return "not captured"
    return show(arguments)[1:-1]


def _show_tagged(data: Any) -> str:
    tag, payload = split_tag(data)
    if type(data) is list:
        return f"[{', '.join(map(_show_tagged, data))}]"
    if type(data) is not dict:
        return repr(data)
    match tag:
        case "" | "$dict":
            pairs = payload if tag else data.items()
            entries = [f"{_show_tagged(key)}: {_show_tagged(value)}" for key, value in pairs]
            return "{" + ", ".join(entries) + "}"
        case "$tuple" if len(payload) == 1:
            return f"({_show_tagged(payload[0])},)"
        case "$tuple":
            return f"({_show_tagged(payload)[1:-1]})"
        case "$set" | "$frozenset" if not payload:
            return f"{tag[1:]}()"
        case "$set":
            return "{" + _show_tagged(payload)[1:-1] + "}"
        case "$frozenset":
            return "frozenset({" + _show_tagged(payload)[1:-1] + "})"
        case "$deque":
            bound = "" if payload[1] is None else f", maxlen={payload[1]}"
            return f"deque({_show_tagged(payload[0])}{bound})"
        case "$int":
            return visible(payload)
        case "$float":
            return f"float({payload!r})"
        case "$decimal":
            return f"Decimal({payload!r})"
        case "$fraction":
            return f"Fraction({_show_tagged(payload)[1:-1]})"
        case "$datetime" | "$time":
            return _show_moment(tag[1:], *payload)
        case "$object":
            return f"<{visible(payload)}>"
        case "$raises":
            return f"raises {visible(payload)}"
        case "$error":
            return f"raises {visible(payload[0])}({payload[1]!r})"
        case "$dataclass":
            return f"{payload[0]}({show_arguments(payload[1])})"
        case "$enum" if payload[1].isidentifier() and not keyword.iskeyword(payload[1]):
            return f"{payload[0]}.{payload[1]}"
        case "$enum" | "$path":
            return f"{payload[0]}({_show_tagged(payload[-1])})"
        case "$range" if payload[2] == 1:
            return f"range({_show_tagged(payload[:2])[1:-1]})"
        case "$complex" | "$range":
            return f"{tag[1:]}({_show_tagged(payload)[1:-1]})"
        case "$bytearray":
            return repr(bytearray.fromhex(payload))
        case "$uuid":
            return f"UUID({payload!r})"
        case "$stopped":
            return STOPPED[payload]
        case "$changed":
            returned, after = map(_show_tagged, payload)
            return f"{returned}, and changed its arguments to {after[1:-1]}"
    return repr(decode(data)).removeprefix("datetime.")


def _show_moment(kind: str, text: str, zone: str | None, fold: int) -> str:
    moment = getattr(datetime, kind).fromisoformat(text)
    if moment.tzinfo and not zone and moment.utcoffset():  # the offset reads best as ISO text
        call = f"{kind}.fromisoformat({text!r})"
        return f"{call}.replace(fold=1)" if fold else call
    plain = repr(moment.replace(tzinfo=None, fold=fold)).removeprefix("datetime.")
    if zone:
        return f"{plain[:-1]}, tzinfo=ZoneInfo({zone!r}))"
    if moment.tzinfo:
        return f"{plain[:-1]}, tzinfo=UTC)"
    return plain


class Difference(NamedTuple):
    place: str
    expected: str
    actual: str


def first_difference(
    actual: Any, expected: Any, rules: dict[str, Any], into_text: bool = True
) -> Difference:
    """The innermost place at which two values that do not match first part."""
    place = "result"
    while True:
        if type(actual) is str and not into_text:
            return Difference(place, show(expected), show(actual))
        ours, theirs = _entries(actual), _entries(expected)
        alike = type(actual) is type(expected) and split_tag(actual)[0] == split_tag(expected)[0]
        if not alike or ours is None or theirs is None:
            return Difference(place, show(expected), show(actual))
        for key in {**theirs, **ours}:
            if key not in ours or key not in theirs:
                sides = (show(side[key]) if key in side else "nothing" for side in (theirs, ours))
                return Difference(f"{place}[{key}]", *sides)
            if not matches(ours[key], theirs[key], rules):
                place, actual, expected = f"{place}[{key}]", ours[key], theirs[key]
                break
        else:
            return Difference(place, show(expected), show(actual))
        if type(actual) is str and len(actual) == 1:
            return Difference(place, show(expected), show(actual))


def _entries(data: Any) -> dict[Any, Any] | None:
    tag, payload = split_tag(data)
    if tag == "$deque":
        return dict(enumerate(payload[0]))
    if tag == "$tuple" or type(data) in (list, str):
        return dict(enumerate(payload))
    if tag == "$dict":
        return {show(key): entry for key, entry in payload}
    if type(data) is dict and not tag:
        return {show(key): entry for key, entry in data.items()}
    return None


def fixture_parts(fixture: tuple[str, Any, Any]) -> tuple[str, str, str]:
    """The label, the arguments and the expected value, as they are written in fixtures.py."""
    label, arguments, expected = fixture
    tag, error = split_tag(expected)
    if tag == "$raises":
        wanted = error.replace(".", "_")
    elif tag == "$error":
        wanted = f"{error[0].replace('.', '_')}({show(error[1])})"
    else:
        wanted = show(expected)
    if type(arguments) is list:
        arguments = {"$tuple": arguments}
    return show(label), show(arguments), wanted


def fixture_source(fixture: tuple[str, Any, Any]) -> str:
    return f"({', '.join(fixture_parts(fixture))})"


@lru_cache(maxsize=16)
def parameter_names(signature: str) -> tuple[str, ...]:
    """The parameters that a call may name, in order. A record's signature may be any text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            function = ast.parse(f"def f({signature}): pass").body[0]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    assert isinstance(function, ast.FunctionDef)
    if function.args.posonlyargs:
        return ()
    return tuple(parameter.arg for parameter in function.args.args)


def named_arguments(arguments: list[Any] | dict[str, Any] | None, signature: str | None) -> str:
    """They stay unnamed where Python would not take their names."""
    names = parameter_names(signature or "")
    if isinstance(arguments, list) and len(arguments) <= len(set(names)) == len(names):
        arguments = dict(zip(names, arguments, strict=False))
    return show_arguments(arguments)


def function_name(entry: str) -> str:
    return entry.rpartition(":")[2]


def call_text(
    arguments: list[Any] | dict[str, Any] | None, entry: str, signature: str | None
) -> str:
    given = named_arguments(arguments, signature)
    return given if arguments is None else f"{function_name(entry)}({given})"
