"""Any value as a short text.

It calls no `__repr__` of case code, which could change the run, and shows no address or hash order,
so that the same run always gives the same text.
"""

from __future__ import annotations

import collections
import enum
import os
import pkgutil
import re
import sys
import types
from itertools import islice
from typing import TYPE_CHECKING, Any

LONGEST, MOST_ENTRIES, DEEPEST = 200, 24, 3
LONGEST_RECORDED = 1000  # a page shows less of a value, but two runs may differ in the rest
SCALARS = frozenset({int, float, bool, str, bytes, complex, type(None)})
CODE = (type, types.FunctionType, types.ModuleType, types.BuiltinFunctionType, types.MethodType)
# Their classes have a `__repr__` that is safe to call.
TRUSTED = {
    "datetime",
    "decimal",
    "fractions",
    "ipaddress",
    "numpy",
    "pathlib",
    "re",
    "uuid",
    "zoneinfo",
}
if hasattr(sys, "stdlib_module_names"):
    STANDARD_LIBRARY = set(sys.stdlib_module_names)
else:  # before Python 3.10
    LIBRARY = os.path.dirname(os.__file__)
    MODULES = pkgutil.iter_modules([LIBRARY, os.path.join(LIBRARY, "lib-dynload")])
    STANDARD_LIBRARY = {*sys.builtin_module_names, *(module.name for module in MODULES)} - {"test"}
FOREIGN = (STANDARD_LIBRARY - {"types"}) | {"_pytest", "pluggy"}
PLAIN = (range, slice, bytearray, *SCALARS)
CONTAINERS = (list, tuple, dict, set, frozenset, collections.deque)
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", dict: "{}", set: "{}"}
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}")
if TYPE_CHECKING:
    Aliases = dict[str, str]  # what a page calls each folder of this machine, the longest first


def attributes(value: object) -> dict[str, Any]:
    """What an object stores, read without its properties or `__getattr__`."""
    found = {}
    for kind in type(value).__mro__[:-1]:
        if "__slots__" not in vars(kind):
            continue
        for name, slot in vars(kind).items():
            if type(slot) is types.MemberDescriptorType:
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:
                    continue
    try:
        return {**found, **object.__getattribute__(value, "__dict__")}
    except AttributeError:
        return found


def _ends(entries: Any, base: Any, size: int, depth: int, aliases: Aliases) -> list[str]:
    """The first and last entries of a container."""

    def shown(entry: Any) -> str:
        if base is dict:
            return f"{_text(entry[0], depth, aliases)}: {_text(entry[1], depth, aliases)}"
        return _text(entry, depth, aliases)

    most = MOST_ENTRIES // depth**2
    if base in (set, frozenset):
        if size > 20 * MOST_ENTRIES:
            return [f"… {size} in all"]
        texts = sorted(map(shown, base.__iter__(entries)), key=lambda text: (len(text), text))
        return texts if size <= most else [*texts[:most], "…"]
    if base is dict:
        entries = dict.items(entries)
        forward = iter(entries)
    else:
        forward = base.__iter__(entries)
    if size <= most:
        return list(map(shown, forward))
    last = islice(reversed(entries), most // 2)
    return [*map(shown, islice(forward, most // 2)), "…", *reversed(list(map(shown, last)))]


def _container(value: Any, base: Any, depth: int, aliases: Aliases) -> str:
    kind, size = type(value), base.__len__(value)
    if kind in (list, tuple) and size <= MOST_ENTRIES and SCALARS.issuperset(map(type, value)):
        return repr(value)
    if issubclass(kind, collections.OrderedDict):  # its order is not that of the dict beneath it
        value = dict(collections.OrderedDict.items(value))
    inner = ""
    if depth < DEEPEST:
        inner = ", ".join(_ends(value, base, size, depth + 1, aliases))
    elif size:
        inner = "…"
    if base is tuple and size == 1:
        inner += ","
    opening, closing = tuple(BRACKETS.get(base, "{}" if base is frozenset else "[]"))
    text = f"{opening}{inner}{closing}"
    if kind in BRACKETS and (size or kind is not set):
        return text
    if base is tuple:
        return kind.__name__ + text
    if not size:
        return f"{kind.__name__}()"
    return f"{kind.__name__}({text})"


def _text(value: Any, depth: int, aliases: Aliases) -> str:
    kind = type(value)
    if kind is list or kind is dict or kind is tuple:  # most values, so they are asked for first
        return _container(value, kind, depth, aliases)
    # Paths are renamed before a text is cut, perhaps through one.
    if kind is str:
        value = _renamed(value, aliases)
    elif kind is bytes:
        value = os.fsencode(_renamed(os.fsdecode(value), aliases))
    elif kind is re.Match and _has_path(value[0], aliases):  # these two cut their own text
        return f"<re.Match object; match={_text(value[0], depth, aliases)}>"
    elif kind is re.Pattern and _has_path(value.pattern, aliases):
        return f"re.compile({_text(value.pattern, depth, aliases)})"
    if kind in (str, bytes) and len(value) > LONGEST:
        return f"{value[: LONGEST // 2]!r}…{value[-LONGEST // 4 :]!r}"
    if kind is int and value.bit_length() > 4000:
        return f"<an int of {value.bit_length()} bits>"
    if kind in PLAIN:
        return repr(value)
    if issubclass(kind, enum.Enum):
        return f"{kind.__name__}.{value._name_}"
    if issubclass(kind, CONTAINERS):
        base = next(base for base in CONTAINERS if issubclass(kind, base))
        return _container(value, base, depth, aliases)
    if str(kind.__module__).partition(".")[0] in TRUSTED:
        return re.sub(r"\n\s*", " ", repr(value)).replace("datetime.", "")  # numpy breaks lines
    if issubclass(kind, CODE):
        return f"<{getattr(value, '__name__', kind.__name__)}>"
    if issubclass(kind, BaseException):
        return kind.__name__ + _text(value.args, depth, aliases).replace(",)", ")")
    for scalar in (str, bytes, int, float):
        if issubclass(kind, scalar):
            return f"{kind.__name__}({scalar.__repr__(value)})"
    fields = {}
    if depth < DEEPEST and is_case_object(value):
        fields = attributes(value)
    if not fields:
        return f"<{kind.__name__}>"
    shown = [
        f"{name}={_text(field, depth + 1, aliases)}" for name, field in islice(fields.items(), 8)
    ]
    if len(fields) > len(shown):
        shown.append("…")
    return f"{kind.__name__}({', '.join(shown)})"


def is_case_object(value: object) -> bool:
    """Whether its class is the case's own. The insides of any other tell of the machine."""
    package = str(type(value).__module__).partition(".")[0]
    return package not in FOREIGN and package not in TRUSTED


def _renamed(text: str, aliases: Aliases) -> str:
    if os.sep not in text:
        return text
    for path, alias in aliases.items():
        if path in text:
            pattern = re.escape(path)
            if not path.endswith(os.sep):
                pattern += r"(?![\w-])"
            if path.count(os.sep) < 3:  # so short a path may be the end of one that is only data
                pattern = rf"(?:(?<![\w./])|(?<=://)|(?<=\\n)){pattern}"
            text = re.sub(pattern, alias, text)
    return text


def _has_path(value: str | bytes, aliases: Aliases) -> bool:
    text = os.fsdecode(value)
    return _renamed(text, aliases) != text


def shortened(text: str, longest: int = LONGEST) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest * 2 // 3]}…{text[-longest // 3 :]}"


def short_repr(value: object, aliases: Aliases) -> str:
    try:
        text = _text(value, 0, aliases)
    except Exception:  # such as a list that another thread changes
        text = f"<{type(value).__name__}>"
    if " at 0x" in text:
        text = ADDRESS.sub("", text)
    return _renamed(text, aliases)
