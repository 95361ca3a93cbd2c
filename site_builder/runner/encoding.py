"""Values as strict JSON, and back. What JSON lacks becomes an object with one "$tag" key."""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import json
import math
import pathlib
import uuid
from typing import Any

MAX_DEPTH, MAX_BYTES = 100, 1 << 20
dumps = json.JSONEncoder().encode  # bound now, since case code may patch json


class OverLimit(BaseException):
    """A value is larger or deeper than a fixture may have."""


def encode_scalar(item: Any) -> Any:
    if item is None or isinstance(item, bool):
        return item
    if isinstance(item, int):
        item = int.__int__(item)  # a subclass counts as its base
        if abs(item) < 2**53:  # JavaScript reads larger integers wrongly
            return item
        return {"$int": str(item) if item.bit_length() <= 2048 else hex(item)}
    if isinstance(item, str):
        item = str.__str__(item)
        if item.isascii() or not any("\ud800" <= char <= "\udfff" for char in item):
            return item
        return {"$str": item.encode("unicode_escape").decode()}
    if isinstance(item, float):
        item = float.__float__(item)
        return item if math.isfinite(item) else {"$float": repr(item)}
    if isinstance(item, (bytes, bytearray)):
        return {"$bytes" if isinstance(item, bytes) else "$bytearray": item.hex()}
    if isinstance(item, pathlib.PurePath):  # a concrete path's class depends on the system
        name = "Path" if isinstance(item, pathlib.Path) else type(item).__name__
        return {"$path": [name, encode_scalar(item.as_posix())]}
    kind, tag = type(item), "$" + type(item).__name__.lower()
    if kind in (decimal.Decimal, datetime.date, uuid.UUID):
        return {tag: str(item)}
    if kind in (datetime.datetime, datetime.time):
        zone = item.tzinfo.key if type(item.tzinfo).__name__ == "ZoneInfo" else None
        return {tag: [item.isoformat(), zone, item.fold]}
    if kind in PARTS:
        return {tag: [encode_scalar(getattr(item, name)) for name in PARTS[kind]]}
    return {"$object": kind.__name__}


PARTS = {
    complex: ("real", "imag"),
    range: ("start", "stop", "step"),
    fractions.Fraction: ("numerator", "denominator"),
    datetime.timedelta: ("days", "seconds", "microseconds"),
}


def encode(value: Any, deepest: int = MAX_DEPTH) -> Any:
    room = MAX_BYTES

    def walk(item: Any, enclosing: "tuple[int, ...]") -> Any:
        nonlocal room
        kind = type(item)
        room -= len(item) + 2 if kind is str or kind is bytes else 2
        if room < 0:
            raise OverLimit("a value is too large")
        if len(enclosing) > deepest:
            raise OverLimit(f"a value is nested more than {MAX_DEPTH} deep")
        if kind is str or kind is int:
            return encode_scalar(item)
        if id(item) in enclosing:
            return {"$object": f"cyclic {kind.__name__}"}
        enclosing += (id(item),)
        if isinstance(item, enum.Enum):
            return {"$enum": [kind.__name__, item.name or "", walk(item.value, enclosing)]}
        if hasattr(kind, "__dataclass_fields__"):
            names = [field.name for field in dataclasses.fields(item)]
            fields = {name: walk(getattr(item, name), enclosing) for name in names}
            return {"$dataclass": [kind.__name__, fields]}
        if isinstance(item, dict):
            pairs = [[walk(key, enclosing), walk(item[key], enclosing)] for key in list(item)]
            is_json = all(type(key) is str and key[:1] != "$" for key, _ in pairs)
            return dict(pairs) if is_json else {"$dict": pairs}
        if isinstance(item, tuple):
            return {"$tuple": [walk(entry, enclosing) for entry in item]}
        if isinstance(item, (set, frozenset)):
            entries = sorted([walk(entry, enclosing) for entry in item], key=dumps)
            return {"$set" if isinstance(item, set) else "$frozenset": entries}
        if isinstance(item, collections.deque):
            return {"$deque": [[walk(entry, enclosing) for entry in item], item.maxlen]}
        if isinstance(item, list) or hasattr(kind, "__next__"):
            return [walk(entry, enclosing) for entry in item]
        return encode_scalar(item)

    return walk(value, ())


def decode_moment(kind: Any, text: str, zone: Any, fold: int) -> Any:
    moment = kind.fromisoformat(text).replace(fold=fold)
    return moment.replace(tzinfo=__import__("zoneinfo").ZoneInfo(zone)) if zone else moment


DECODERS: "dict[str, Any]" = {
    "$tuple": tuple,
    "$set": lambda items: set(sorted(items, key=hash)),  # noqa: C414 (filled in one order)
    "$frozenset": lambda items: frozenset(sorted(items, key=hash)),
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
    "$datetime": lambda parts: decode_moment(datetime.datetime, *parts),
    "$time": lambda parts: decode_moment(datetime.time, *parts),
}


def decode(text: str, names: "dict[str, Any]") -> Any:
    """A new value. A dataclass or an enum gets the class of its name in `names`, or a stand-in."""
    stand_ins: dict[str, Any] = {}
    members: dict[str, dict[str, Any]] = collections.defaultdict(dict)

    def note_member(data: "dict[str, Any]") -> Any:
        if "$enum" in data:
            name, member, value = data["$enum"]
            members[name][member or f"unnamed_{len(members[name])}"] = value
        return data

    def build(data: "dict[str, Any]") -> Any:
        tag, payload = next(iter(data.items()), ("", None))
        if tag not in ("$enum", "$dataclass"):
            return DECODERS[tag](payload) if tag[:1] == "$" else data
        name, kind = payload[0], names.get(payload[0])
        if tag == "$enum":
            if not isinstance(kind, enum.EnumMeta):
                if name not in stand_ins:
                    json.JSONDecoder(object_hook=note_member).decode(text)
                    stand_ins[name] = enum.Enum(name, decode(dumps(members[name]), names))
                kind = stand_ins[name]
            return kind(payload[2])
        if not hasattr(kind, "__dataclass_fields__"):
            if name not in stand_ins:
                stand_ins[name] = dataclasses.make_dataclass(name, payload[1], unsafe_hash=True)
            kind = stand_ins[name]
        made = object.__new__(kind)  # type: ignore[arg-type]
        for field, value in payload[1].items():
            object.__setattr__(made, field, value)  # this works for a frozen class too
        return made

    return json.JSONDecoder(object_hook=build).decode(text)
