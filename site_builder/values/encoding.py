"""Python values as strict JSON, and back. docs/formats.md lists the tags.

This is how values reach and leave the sandbox, so it runs there too, on Python 3.8 or later.
"""

from __future__ import annotations

import collections
import datetime
import decimal
import fractions
import json
import math
import pathlib
import uuid
from typing import Any

from site_builder.runner.calling import MAX_DEPTH, plain
from site_builder.runner.comparing import Named, Raised

EXACT = 2**53  # JavaScript reads larger integers wrongly
dumps = json.JSONEncoder().encode  # bound now, since case code may patch json
PARTS = {
    complex: ("real", "imag"),
    range: ("start", "stop", "step"),
    fractions.Fraction: ("numerator", "denominator"),
    datetime.timedelta: ("days", "seconds", "microseconds"),
}


def identity(data: Any) -> str:
    """Text that is equal only for equal encodings. Unlike ==, it keeps 1, 1.0 and True apart."""
    return dumps(data)


def split_tag(data: Any) -> tuple[str, Any]:
    """The tag and payload of an encoded value. Plain JSON has an empty tag."""
    if type(data) is dict and len(data) == 1:
        for key, payload in data.items():
            if key[:1] == "$":
                return key, payload
    return "", data


def encode(value: Any, deepest: int = MAX_DEPTH) -> Any:
    """Raises MemoryError for a value that is larger or deeper than a fixture may have."""
    return encode_plain(plain(value, deepest))


def encode_plain(item: Any) -> Any:
    """Encode what the runner gives. What JSON lacks becomes an object with one "$tag" key."""
    kind = type(item)
    if kind is int:
        if -EXACT < item < EXACT:
            return item
        return {"$int": str(item) if item.bit_length() <= 2048 else hex(item)}
    if kind is str:
        if item.isascii() or not any("\ud800" <= char <= "\udfff" for char in item):
            return item
        return {"$str": item.encode("unicode_escape").decode()}
    if kind is list:
        return [encode_plain(entry) for entry in item]
    if kind is dict:
        pairs = [[encode_plain(key), encode_plain(entry)] for key, entry in item.items()]
        is_json = all(type(key) is str and key[:1] != "$" for key, _ in pairs)
        return dict(pairs) if is_json else {"$dict": pairs}
    if item is None or kind is bool:
        return item
    if kind is float:
        return item if math.isfinite(item) else {"$float": repr(item)}
    if kind is Raised:
        return {"$raises": item.names[0]}
    if kind is Named:
        value = encode_plain(item.value)
        payloads = {"enum": [item.name, item.member, value], "dataclass": [item.name, value]}
        return {f"${item.kind}": {**payloads, "object": item.name, "changed": value}[item.kind]}

    tag = f"${kind.__name__.lower()}"
    if kind is tuple:
        return {tag: encode_plain(list(item))}
    if kind is set or kind is frozenset:
        return {tag: sorted(encode_plain(list(item)), key=dumps)}
    if kind is collections.deque:
        return {tag: [encode_plain(list(item)), item.maxlen]}
    if kind is bytes or kind is bytearray:
        return {tag: item.hex()}
    if kind is decimal.Decimal or kind is datetime.date or kind is uuid.UUID:
        return {tag: str(item)}
    if kind is datetime.datetime or kind is datetime.time:
        zone = item.tzinfo.key if type(item.tzinfo).__name__ == "ZoneInfo" else None
        return {tag: [item.isoformat(), zone, item.fold]}
    for known, names in PARTS.items():
        if kind is known:
            return {tag: [encode_plain(getattr(item, name)) for name in names]}
    if isinstance(item, pathlib.PurePath) and kind.__module__.startswith("pathlib"):
        name = "Path" if isinstance(item, pathlib.Path) else kind.__name__  # as on any system
        return {"$path": [name, encode_plain(item.as_posix())]}
    return {"$object": kind.__name__}


DECODERS: dict[str, Any] = {
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$deque": lambda parts: collections.deque(*parts),
    "$int": lambda text: int(text, 0),
    "$float": float,
    "$str": lambda text: text.encode().decode("unicode_escape"),
    "$bytes": bytes.fromhex,
    "$bytearray": bytearray.fromhex,
    "$decimal": decimal.Decimal,
    "$uuid": uuid.UUID,
    "$complex": lambda parts: complex(*parts),
    "$range": lambda parts: range(*parts),
    "$fraction": lambda parts: fractions.Fraction(*parts),
    "$path": lambda parts: getattr(pathlib, parts[0])(parts[1]),
    "$date": datetime.date.fromisoformat,
    "$timedelta": lambda parts: datetime.timedelta(*parts),
    # These two keep their offset, by which they are compared, and not the name of their zone.
    "$datetime": lambda parts: datetime.datetime.fromisoformat(parts[0]).replace(fold=parts[2]),
    "$time": lambda parts: datetime.time.fromisoformat(parts[0]).replace(fold=parts[2]),
    "$enum": lambda parts: Named("enum", parts[0], parts[2], parts[1]),
    "$dataclass": lambda parts: Named("dataclass", *parts),
    "$object": lambda name: object(),  # which equals nothing else
    "$changed": lambda parts: Named("changed", "", parts),
    "$raises": lambda name: Named("raises", name),
    "$error": lambda parts: Named("raises", *parts),
    "$stopped": lambda why: Named("stopped", why),
}


def decode(data: Any, decoders: dict[str, Any] = DECODERS) -> Any:
    """The value as the runner compares it. No class of case code is involved."""
    if type(data) is list:
        return [decode(entry, decoders) for entry in data]
    if type(data) is not dict:
        return data
    tag, payload = split_tag(data)
    if tag:
        return decoders[tag](decode(payload, decoders))
    return {key: decode(entry, decoders) for key, entry in data.items()}
