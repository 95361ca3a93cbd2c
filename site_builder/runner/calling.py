"""The half that loads and calls. It never sees an expected value."""

import builtins
import collections
import contextvars
import dataclasses
import enum
import functools
import os
import pickle
import random
import sys
import types
from importlib import import_module
from typing import Any

from site_builder.runner.comparing import Named, Raised, same

MAX_DEPTH, MAX_BYTES = 100, 1 << 20
CONTAINERS = (list, dict, tuple, set, frozenset, collections.deque)
SCALARS: Any = {float: float.__float__, int: int.__int__, str: str.__str__, bytes: bytes}


def rebuilt(container: Any, convert: Any, *more: Any) -> Any:
    """A container as its built-in base, with each entry converted."""
    base: Any
    for base in CONTAINERS:
        if isinstance(container, base):
            break
    if base is dict:
        return {convert(key, *more): convert(entry, *more) for key, entry in container.items()}
    entries = [convert(entry, *more) for entry in container]
    if base in (set, frozenset):  # filled in one order, so that it is read in one
        entries.sort(key=hash)
    return base(entries, container.maxlen) if base is collections.deque else base(entries)


def plain(value: Any, deepest: int = MAX_DEPTH) -> Any:
    """A subclass as its built-in base and an iterator as a list, at every depth."""
    room = MAX_BYTES

    def walk(item: Any, around: Any) -> Any:
        nonlocal room
        kind = type(item)
        room -= 2 + (item.bit_length() // 4 if isinstance(item, int) else 0)
        room -= len(item) if isinstance(item, (str, bytes, bytearray)) else 0
        if room < 0 or len(around) > deepest:
            raise MemoryError("a value is too large, or nested more than 100 deep")
        if kind in SCALARS or kind is bool or item is None:
            return item
        if id(item) in around:
            return Named("object", f"cyclic {kind.__name__}")
        around += (id(item),)
        if isinstance(item, enum.Enum):
            return Named("enum", kind.__name__, walk(item.value, around), item.name or "")
        if dataclasses.is_dataclass(kind):
            fields = {each.name: getattr(item, each.name) for each in dataclasses.fields(item)}
            return Named("dataclass", kind.__name__, walk(fields, around[:-1]))
        if isinstance(item, CONTAINERS):
            return rebuilt(item, walk, around)
        for scalar, convert in SCALARS.items():
            if isinstance(item, scalar):
                return convert(item)
        return [walk(entry, around) for entry in item] if hasattr(kind, "__next__") else item

    return walk(value, ())


def fresh(value: Any, names: Any) -> Any:
    """A copy in which no two parts are one object. A class gives way to its namesake in `names`."""
    kind, own = type(value), names.get(type(value).__name__)
    if kind in CONTAINERS:
        return rebuilt(value, fresh, names)
    if isinstance(value, enum.Enum):
        return own(value.value) if isinstance(own, enum.EnumMeta) else value
    if kind not in SCALARS and dataclasses.is_dataclass(kind):
        chosen: Any = own if dataclasses.is_dataclass(own) else kind
        made = object.__new__(chosen)
        for name, field in vars(value).items():
            object.__setattr__(made, name, fresh(field, names))
        return made
    return pickle.loads(pickle.dumps(value))


def enter_project() -> "set[str]":
    """Let imports start in the working folder and its src/. Gives their modules, and `package.`."""
    roots = [os.getcwd(), os.path.abspath("src")]
    sys.path[:0] = roots
    os.environ["PYTHONPATH"] = os.pathsep.join([*roots, os.getenv("PYTHONPATH", "")])
    names = set()
    for entry in (entry for root in roots if os.path.isdir(root) for entry in os.scandir(root)):
        is_code = entry.name.endswith(".py") or os.path.exists(f"{entry.path}/__init__.py")
        if is_code or entry.name not in sys.modules:  # a plain folder hides no other module
            name = entry.name.partition(".")[0]
            names.update([name, f"{name}."] if entry.is_dir() else [name])
    return names - {"__main__"}


def forget(modules: "set[str]") -> None:
    packages = tuple(name for name in modules if name.endswith("."))
    inner = [name for name in sys.modules if name.startswith(packages)] if packages else []
    for name in (*modules, *inner):
        sys.modules.pop(name, None)


def load(entry: str, modules: "set[str]") -> Any:
    """The function that `entry` names, newly loaded, and the names in its module."""
    module_name, _, path = entry.rpartition(":")
    forget(modules)
    random.seed(0)
    function: Any = import_module(module_name or "solver")
    names = vars(function)
    for name in path.split("."):
        function = getattr(function, name, None)
    if not callable(function):
        raise NameError(f"the file defines no function `{entry}`")
    return function, names


def as_raised(error: Any) -> Raised:
    """An exception or its class. A home-made class cannot pass for the built-in of its name."""
    names = []
    for kind in (error if isinstance(error, type) else type(error)).__mro__:
        is_namesake = getattr(builtins, kind.__name__, kind) is not kind
        names.append(f"solver.{kind.__name__}" if is_namesake else kind.__name__)
    return Raised(names, error)


async def finished(result: Any) -> Any:
    result = await result if hasattr(result, "__await__") else result
    return [item async for item in result] if hasattr(result, "__anext__") else result


def call(rules: Any, given: Any, modules: "set[str]") -> Any:
    """What newly loaded code gives on a copy of the arguments. Over a limit, it is MemoryError."""
    arguments = before = None
    context = contextvars.Context()  # and so a new decimal context
    try:
        function, names = context.run(load, rules["entry"], modules)
        arguments = fresh(given, names)
        before = plain(fresh(given, names), MAX_DEPTH + 1) if rules.get("keeps_arguments") else None
        unnamed, named = ((), arguments) if type(arguments) is dict else (arguments, {})
        result = context.run(function, *unnamed, **named)
        if hasattr(type(result), "__await__") or hasattr(type(result), "__anext__"):
            result = context.run(import_module("asyncio").run, finished(result))
        result = context.run(plain, result)
    except MemoryError:
        raise
    except BaseException as error:
        result = as_raised(error)
    if before is not None and not same(plain(arguments, MAX_DEPTH + 1), before, in_order=True):
        return Named("changed", "", [result, plain(arguments, MAX_DEPTH + 1)])
    return result


def revived(value: Any) -> Any:
    """A plain value with a stand-in class for each dataclass and enum, as `fresh` takes it."""
    if isinstance(value, CONTAINERS):
        return rebuilt(value, revived)
    if not isinstance(value, Named):
        return value
    inner = revived(value.value)
    if value.kind == "enum":
        return stand_in("enum", value.name, (value.member or "unnamed", pickle.dumps(inner)))(inner)
    return stand_in("dataclass", value.name, tuple(inner))(**inner)


@functools.lru_cache(None)
def stand_in(kind: str, name: str, parts: Any) -> Any:
    if kind == "enum":
        return enum.Enum(name, {parts[0]: pickle.loads(parts[1])})
    return dataclasses.make_dataclass(name, parts, unsafe_hash=True)


def accepts(code: str, arguments: Any, result: Any) -> bool:
    """Ask the family's `accept`, which gets values of its own classes."""
    module = sys.modules["accept"] = types.ModuleType("accept")
    exec(compile(code, "accept.py", "exec"), vars(module))
    given = tuple(arguments) if type(arguments) is list else arguments
    return bool(module.accept(*fresh([given, revived(result)], vars(module))))


def expectation(expected: Any) -> Any:
    kind = expected if isinstance(expected, type) else type(expected)
    return as_raised(expected) if issubclass(kind, BaseException) else plain(expected)
