"""Whether data from a sandboxed process or a record is a properly encoded value."""

import keyword
import math
import re
from functools import lru_cache
from typing import Any

from site_builder.runner.calling import MAX_DEPTH
from site_builder.values.encoding import decode, encode, identity, split_tag
from site_builder.values.showing import STOPPED

KNOWN_ESCAPE = re.compile(r"\\[\\nrtxuU]")


def well_formed(data: Any, depth: int = 0) -> bool:
    """Whether data from outside is something that a call could have given."""
    kind = type(data)
    if kind is str:
        return bool(data.isascii() or not re.search("[\ud800-\udfff]", data))
    if kind is not list and kind is not dict:
        return bool(math.isfinite(data) if kind is float else kind is not int or abs(data) < 2**53)
    if depth > 3 * MAX_DEPTH + 9:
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
        case ("$deque", [list(), int() | None]) | ("$changed", [_, list() | dict()]):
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
        case "$date", str():
            return len(payload) == 10 and _is_day(payload)
        case "$str", str():  # decoding an unknown escape would print a warning
            return "\\" not in KNOWN_ESCAPE.sub("", payload) and _is_canonical({tag: payload})
        case "$bytes" | "$float" | "$int", str():
            return _is_canonical({tag: payload})
        case "$timedelta", [int(), int(), int()]:
            return _is_canonical({tag: payload})
    return _fits_rich_tag(tag, payload)


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _fits_rich_tag(tag: str, payload: Any) -> bool:
    """Names are checked, since a script has them as code."""
    match tag, payload:
        case "$dataclass", [str(name), dict(fields)]:
            return all(map(is_name, (name, *fields)))
        case "$enum", [str(name), str(), _]:
            return is_name(name)
        case "$error", [str(), str()]:
            return True
        case "$complex", [_, _]:
            return all(type(part) is float or split_tag(part)[0] == "$float" for part in payload)
        case "$range", [_, _, step] if step != 0:
            return all(type(part) is int or split_tag(part)[0] == "$int" for part in payload)
        case "$bytearray", str():
            return _is_canonical({"$bytes": payload})
        case "$uuid", str():
            return bool(re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", payload))
        case "$path", ["Path" | "PurePosixPath" | "PureWindowsPath", text]:
            return type(text) is str or split_tag(text)[0] == "$str"
    return False


@lru_cache(maxsize=4096)  # every sample of a task gives much the same days
def _is_day(text: str) -> bool:
    return _is_canonical({"$date": text})


def _is_canonical(scalar: Any) -> bool:
    """Python reads many spellings of a value; only the one that encode() writes is accepted."""
    return _spelling(scalar) == identity(scalar)


def _spelling(scalar: Any) -> str | None:
    """The value decoded and encoded again, or None if it cannot be decoded."""
    try:
        return identity(encode(decode(scalar)))
    except (ValueError, ArithmeticError, MemoryError):
        return None
