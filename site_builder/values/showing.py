"""Encoded values and calls as Python text, and the place at which two values differ."""

import ast
import datetime
import keyword
import warnings
from functools import lru_cache, partial
from typing import Any, NamedTuple

from site_builder.common.visible import unmasked, visible
from site_builder.values.encoding import DECODERS, decode, split_tag
from site_builder.values.matching import matches

STOPPED = {
    "timeout": "no answer in the time limit",
    "limit": "over the memory or output limit",
    "crashed": "the process died",
}


def show(data: Any) -> str:
    """An encoded value as a Python expression, or in words where there was no value."""
    return unmasked(repr(decode(data, SHOWN)))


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


class Verbatim(str):
    """Text that `repr` leaves as it is, inside a list or a dict too."""

    __repr__ = str.__str__


def _verbatim(tag: str, payload: Any) -> Verbatim:
    return Verbatim(_show_tagged(tag, payload))


# Decoding with these gives something whose `repr` is the text to show.
SHOWN = {tag: partial(_verbatim, tag) for tag in DECODERS} | {"$tuple": tuple}


def _entries_text(entries: list[Any]) -> str:
    return ", ".join(map(repr, entries))


def _show_tagged(tag: str, payload: Any) -> str:
    match tag:
        case "$dict":
            return "{" + ", ".join(f"{key!r}: {value!r}" for key, value in payload) + "}"
        case "$set" | "$frozenset" if not payload:
            return f"{tag[1:]}()"
        case "$set":
            return "{" + _entries_text(payload) + "}"
        case "$frozenset":
            return "frozenset({" + _entries_text(payload) + "})"
        case "$deque" if payload[1] is None:
            return f"deque({payload[0]!r})"
        case "$deque":
            return f"deque({payload[0]!r}, maxlen={payload[1]})"
        case "$int":
            return visible(payload)
        case "$float":
            return f"float({payload!r})"
        case "$decimal":
            return f"Decimal({payload!r})"
        case "$fraction":
            return f"Fraction({_entries_text(payload)})"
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
            return f"{payload[0]}({payload[-1]!r})"
        case "$range" if payload[2] == 1:
            return f"range({_entries_text(payload[:2])})"
        case "$complex" | "$range":
            return f"{tag[1:]}({_entries_text(payload)})"
        case "$stopped":
            return STOPPED[payload]
        case "$changed":
            return f"{payload[0]!r}, and changed its arguments to {repr(payload[1])[1:-1]}"
    return repr(DECODERS[tag](payload)).removeprefix("datetime.")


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
    while type(actual) is type(expected) and (into_text or type(actual) is not str):
        if split_tag(actual)[0] != split_tag(expected)[0]:
            break
        ours, theirs = _entries(actual), _entries(expected)
        for key in theirs | ours:
            if key not in ours:
                return Difference(f"{place}[{key}]", show(theirs[key]), "nothing")
            if key not in theirs:
                return Difference(f"{place}[{key}]", "nothing", show(ours[key]))
            if not matches(ours[key], theirs[key], rules):
                place, actual, expected = f"{place}[{key}]", ours[key], theirs[key]
                break
        else:
            break
        if type(actual) is str and len(actual) == 1:
            break
    return Difference(place, show(expected), show(actual))


def _entries(data: Any) -> dict[Any, Any]:
    tag, payload = split_tag(data)
    if tag == "$deque":
        return dict(enumerate(payload[0]))
    if tag == "$tuple" or type(data) in (list, str):
        return dict(enumerate(payload))
    if tag == "$dict":
        return {show(key): entry for key, entry in payload}
    if type(data) is dict and not tag:
        return {show(key): entry for key, entry in data.items()}
    return {}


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
    are_distinct = len(set(names)) == len(names)
    if isinstance(arguments, list) and len(arguments) <= len(names) and are_distinct:
        arguments = dict(zip(names, arguments, strict=False))
    return show_arguments(arguments)


def function_name(entry: str) -> str:
    return entry.rpartition(":")[2]


def call_text(
    arguments: list[Any] | dict[str, Any] | None, entry: str, signature: str | None
) -> str:
    given = named_arguments(arguments, signature)
    return given if arguments is None else f"{function_name(entry)}({given})"
