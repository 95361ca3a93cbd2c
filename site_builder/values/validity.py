"""Whether data from outside is a properly encoded value, and what it needs as Python source.

The data comes from a sandboxed process or a record. A script has it as literals, after the imports
and classes that those use.
"""

import builtins
import keyword
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from site_builder.runner.calling import MAX_DEPTH
from site_builder.values.encoding import EXACT, decode, encode_plain, split_tag
from site_builder.values.showing import STOPPED, show

DEEPEST = 3 * MAX_DEPTH + 9  # a dict with a tag takes three levels of JSON
SURROGATE = re.compile("[\ud800-\udfff]")
KNOWN_ESCAPE = re.compile(r"\\[\\nrtxuU]")
Fixtures = Sequence[tuple[str, Any, Any]]
Tagged = list[tuple[str, Any]]
IMPORTS = {
    "$date": ("datetime", "date"),
    "$datetime": ("datetime", "datetime"),
    "$time": ("datetime", "time"),
    "$timedelta": ("datetime", "timedelta"),
    "$decimal": ("decimal", "Decimal"),
    "$deque": ("collections", "deque"),
    "$fraction": ("fractions", "Fraction"),
    "$uuid": ("uuid", "UUID"),
}
MAKERS = {"$enum": "enum", "$dataclass": "dataclasses"}  # the modules that make stand-ins


def well_formed(data: Any) -> bool:
    """Whether data from outside is something that a call could have given."""
    return _all_well_formed([data], 0)


def _all_well_formed(values: Iterable[Any], depth: int) -> bool:
    for value in values:
        kind, holds = type(value), True
        if kind is int:
            holds = -EXACT < value < EXACT
        elif kind is str:
            holds = value.isascii() or not SURROGATE.search(value)
        elif kind is float:
            holds = math.isfinite(value)
        elif depth > DEEPEST and kind in (list, dict):
            holds = False
        elif kind is list:
            holds = _all_well_formed(value, depth + 1)
        elif kind is dict:  # the payload comes first, since the check of a tag may decode it
            holds = _all_well_formed([*value, *value.values()], depth + 1) and _fits_tag(value)
        if not holds:
            return False
    return True


def _is_name(text: str) -> bool:
    """A script has the names of classes and fields as code."""
    return text.isidentifier() and not keyword.iskeyword(text)


def _fits_tag(data: dict[str, Any]) -> bool:
    tag, payload = split_tag(data)
    match tag, payload:
        case "", _:
            return all(key[:1] != "$" for key in data)
        case ("$tuple" | "$set" | "$frozenset", list()) | ("$object" | "$raises", str()):
            return True
        case ("$deque", [list(), int() | None]) | ("$changed", [_, list() | dict()]):
            return True
        case "$error", [str(), str()]:
            return True
        case "$dict", list():
            return all(type(pair) is list and len(pair) == 2 for pair in payload)
        case "$stopped", str():
            return payload in STOPPED
        case "$bytes" | "$bytearray" | "$date" | "$float" | "$int" | "$uuid", str():
            return _is_canonical(data)
        case "$timedelta", [int(), int(), int()]:
            return _is_canonical(data)
        case "$decimal", str():  # a context may ask for a small e
            return _is_canonical({tag: payload.replace("e", "E")})
        case "$str", str():  # decoding an unknown escape would print a warning
            return "\\" not in KNOWN_ESCAPE.sub("", payload) and _is_canonical(data)
        case "$datetime" | "$time", [str(text), str() | None, 0 | 1 as fold] if type(fold) is int:
            return text.isascii() and _spelling(data) is not None
        case ("$fraction", [_, last]) | ("$range", [_, _, last]) if last != 0:
            return all(type(part) is int or split_tag(part)[0] == "$int" for part in payload)
        case "$complex", [_, _]:
            return all(type(part) is float or split_tag(part)[0] == "$float" for part in payload)
        case "$dataclass", [str(name), dict(fields)]:
            return all(map(_is_name, (name, *fields)))
        case "$enum", [str(name), str(), _]:
            return _is_name(name)
        case "$path", ["Path" | "PurePosixPath" | "PureWindowsPath", text]:
            return type(text) is str or split_tag(text)[0] == "$str"
    return False


def _is_canonical(scalar: Any) -> bool:
    """Python reads many spellings of a value; only the one that encode() writes is accepted."""
    return _spelling(scalar) == repr(scalar)


def _spelling(scalar: Any) -> str | None:
    """The value decoded and encoded again, or None if it cannot be decoded."""
    try:
        return repr(encode_plain(decode(scalar)))
    except (ValueError, ArithmeticError):
        return None


def tagged(data: Any) -> Tagged:
    """The tag and payload of every tagged value in encoded data, at any depth."""
    found, waiting = [], [data]
    while waiting:
        item = waiting.pop()
        if type(item) is list:
            waiting += reversed(item)
        elif type(item) is dict:
            tag, payload = split_tag(item)
            if tag:
                found.append((tag, payload))
            waiting += reversed(item.values())
    return found


def _enum_members(values: Tagged) -> dict[str, dict[str, Any]]:
    """For each enum, the encoded values of the members that occur, by name."""
    enums: dict[str, dict[str, Any]] = {}
    for tag, payload in values:
        if tag == "$enum":
            kind, name, value = payload
            members = enums.setdefault(kind, {})
            if value not in members.values():  # a combination of flags may have no name
                members[name or f"unnamed_{len(members)}"] = value
    return enums


def _is_built_in_error(name: str) -> bool:
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, BaseException)


def _imports(values: Tagged) -> Iterator[tuple[str, str]]:
    for tag, payload in values:
        if tag in IMPORTS:
            yield IMPORTS[tag]
        if tag == "$path":
            yield "pathlib", payload[0]
        elif tag in ("$datetime", "$time") and payload[1]:
            yield "zoneinfo", "ZoneInfo"
        elif tag in ("$datetime", "$time") and payload[0].endswith("+00:00"):
            yield "datetime", "UTC"


def _stand_ins(fixtures: Fixtures, values: Tagged) -> Iterator[tuple[str, str]]:
    """A class for each dataclass, enum and home-made exception, since those go by their names."""
    for name, members in _enum_members(values).items():
        yield name, f"enum.Enum({name!r}, {show({'$dict': list(map(list, members.items()))})})"
    for tag, payload in values:
        if tag == "$dataclass":
            name, fields = payload
            yield name, f"dataclasses.make_dataclass({name!r}, {list(fields)}, unsafe_hash=True)"
    for _, _, expected in fixtures:
        tag, payload = split_tag(expected)
        if tag in ("$raises", "$error"):
            name = payload if tag == "$raises" else payload[0]
            if not _is_built_in_error(name):
                own_name = name.removeprefix("solver.")
                yield name.replace(".", "_"), f"type({own_name!r}, (Exception,), {{}})"


def definitions(fixtures: Fixtures) -> list[str]:
    """The lines that go before the fixtures. Raises ValueError if a name cannot be used."""
    values = tagged(list(map(list, fixtures)))
    imports = sorted(set(_imports(values)))
    lines = [
        f"from {module} import {', '.join(name for home, name in imports if home == module)}"
        for module in dict(imports)
    ]
    lines += [f"import {module}" for tag, module in MAKERS.items() if tag in dict(values)]
    taken = {name: "" for _, name in imports}
    for name, definition in _stand_ins(fixtures, values):
        if not _is_name(name) or re.fullmatch(r"[a-z_]+|FIXTURES|FILES|RULES", name):
            raise ValueError(f"a script cannot have a class called `{name}`")
        if name not in taken:
            lines.append(f"{name} = {definition}")
        if taken.setdefault(name, definition) != definition:
            raise ValueError(f"two different classes are called `{name}`")
    return lines
