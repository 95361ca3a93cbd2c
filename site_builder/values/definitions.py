"""The imports and classes that fixtures need, where they are written out as Python."""

import builtins
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from site_builder.values.encoding import split_tag
from site_builder.values.showing import show
from site_builder.values.validity import is_name

Fixtures = Sequence[tuple[str, Any, Any]]
TAG = re.compile(rb'\{(?:"(\$[a-z]+)":|(?=["}]))')  # in a string, its quotes would be escaped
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
NAMED = {*IMPORTS, "$path", "$enum", "$dataclass"}  # the tags whose literals use a name


def tagged(data: Any) -> "list[tuple[str, Any]]":
    """The tag and payload of every tagged value in encoded data, at any depth."""
    found, waiting = [], [data]
    while waiting:
        item = waiting.pop()
        if type(item) is list:
            waiting += reversed(item)
        elif type(item) is dict:
            tag, payload = split_tag(item)
            found += [(tag, payload)] if tag else []
            waiting += reversed(item.values())
    return found


def enum_members(data: Any) -> "dict[str, dict[str, Any]]":
    """For each enum in encoded data, the encoded values of the members that occur, by name."""
    enums: dict[str, dict[str, Any]] = {}
    for tag, payload in tagged(data):
        if tag == "$enum":
            kind, name, value = payload
            members = enums.setdefault(kind, {})
            if value not in members.values():  # a combination of flags may have no name
                members[name or f"unnamed_{len(members)}"] = value
    return enums


def tags_in(data: object) -> set[str]:
    """The tags in encoded data, and "" if it has a plain dict."""
    return {tag.decode() for tag in set(TAG.findall(msgspec.json.encode(data)))}


def is_built_in_error(name: str) -> bool:
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, BaseException)


def _imports(values: list[Any]) -> Iterator[tuple[str, str]]:
    for tag, payload in tagged(values):
        if tag in IMPORTS:
            yield IMPORTS[tag]
        if tag == "$path":
            yield "pathlib", payload[0]
        elif tag in ("$datetime", "$time") and payload[1]:
            yield "zoneinfo", "ZoneInfo"
        elif tag in ("$datetime", "$time") and payload[0].endswith("+00:00"):
            yield "datetime", "UTC"


def _stand_ins(fixtures: Fixtures, values: list[Any]) -> Iterator[tuple[str, str]]:
    """A class for each dataclass, enum and home-made exception, since those go by their names."""
    for name, members in enum_members(values).items():
        yield name, f"enum.Enum({name!r}, {show({'$dict': list(map(list, members.items()))})})"
    for tag, payload in tagged(values):
        if tag == "$dataclass":
            name, fields = payload
            yield name, f"dataclasses.make_dataclass({name!r}, {list(fields)}, unsafe_hash=True)"
    for _, _, expected in fixtures:
        tag, payload = split_tag(expected)
        if tag in ("$raises", "$error"):
            name = payload if tag == "$raises" else payload[0]
            if not is_built_in_error(name):
                own_name = name.removeprefix("solver.")
                yield name.replace(".", "_"), f"type({own_name!r}, (Exception,), {{}})"


def definitions(fixtures: Fixtures) -> list[str]:
    """The lines that go before the fixtures. Raises ValueError if a name cannot be used."""
    values = list(map(list, fixtures)) if tags_in(fixtures) & NAMED else []
    imports = sorted(set(_imports(values)))
    lines = [
        f"from {module} import {', '.join(name for each, name in imports if each == module)}"
        for module in dict(imports)
    ]
    lines += [f"import {module}" for tag, module in MAKERS.items() if tag in tags_in(values)]
    taken = {name: "" for _, name in imports}
    for name, definition in _stand_ins(fixtures, values):
        if not is_name(name) or re.fullmatch(r"[a-z_]+|FIXTURES|FILES|RULES", name):
            raise ValueError(f"a script cannot have a class called `{name}`")
        if name not in taken:
            lines.append(f"{name} = {definition}")
        if taken.setdefault(name, definition) != definition:
            raise ValueError(f"two different classes are called `{name}`")
    return lines
