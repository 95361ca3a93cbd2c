"""Hash the case's objects by number, where Python would use their address.

A set of them then has the same order in every recording, so that `verify` can repeat it.
"""

from __future__ import annotations

import builtins
import os
import sys
import types
from typing import Any

BUILD_CLASS = builtins.__build_class__
EVENT_LOOPS = "asyncio.base_events"
_padding: list[object] = []


def _scatter_addresses() -> None:
    """Make an order that still comes of addresses vary from run to run, so that `verify` sees it.

    Left alone, it would repeat on one machine and differ on the next, as a forged trace does.
    """
    _padding[:] = [
        bytes(16 * size) if size else object()
        for size, draw in enumerate(os.urandom(32))
        for _ in range(draw % 8)
    ]


def _hash_tasks(by_number: Any) -> None:
    """Tasks and futures are written in C, so event loops are given subclasses to make instead."""
    for module, name in (("tasks", "Task"), ("futures", "Future")):
        real = vars(sys.modules[f"asyncio.{module}"])
        numbered = type(name, (real[name],), {"__hash__": by_number, "__module__": "asyncio"})
        stand_in = types.SimpleNamespace(**{**real, name: numbered})
        setattr(sys.modules[EVENT_LOOPS], module, stand_in)


def install() -> None:
    """For the classes that case code defines from now on, and for asyncio's tasks and futures."""
    folder = os.getcwd()
    numbers: dict[int, tuple[int, object]] = {}  # it keeps each object, so that no id is used twice

    def by_number(value: object) -> int:
        return numbers.setdefault(id(value), (len(numbers), value))[0]

    def build_class(body: Any, /, *arguments: Any, **keywords: Any) -> Any:
        made, code = BUILD_CLASS(body, *arguments, **keywords), body.__code__
        if code.co_name == "BaseEventLoop" and made.__module__ == EVENT_LOOPS:
            _hash_tasks(by_number)
        file = code.co_filename
        is_own = file[:1] != "<" and os.path.join(folder, file).startswith(folder)
        if not is_own or not isinstance(made, type):
            return made
        hashes = (vars(base).get("__hash__", by_number) for base in made.__mro__)
        natural = next(each for each in hashes if each is not by_number)
        is_decorated = code.co_firstlineno < sys._getframe(1).f_lineno
        if natural is not object.__hash__:
            inherited: object = made.__hash__
            if inherited is by_number:  # a mixin must not hide the hash of a later base
                type.__setattr__(made, "__hash__", natural)
        elif not is_decorated:  # `dataclass` chooses a hash by whether it finds one
            type.__setattr__(made, "__hash__", by_number)
        return made

    builtins.__build_class__ = build_class
    if EVENT_LOOPS in sys.modules:
        _hash_tasks(by_number)
    _scatter_addresses()
