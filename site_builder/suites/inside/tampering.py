"""Look for signs that the code under test has changed how its tests are run or judged.

This runs in that code's process, so it stops shortcuts, and not an answer written against it.
A sign is no verdict: a conftest.py or a plugin may do the same, and grading.py allows for that.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import dataclasses
import importlib
import os
import sys
from collections import Counter
from itertools import islice
from types import FunctionType, WrapperDescriptorType
from typing import Any

from _pytest.assertion import rewrite

JUDGES = ("pytest", "_pytest", "pluggy", "unittest", "doctest", "builtins", "site_builder")
HOOKS = ("pytest_runtest", "pytest_pyfunc_call")
PROBE = "@probe"  # no program can spell this name
PROBES_OF_A_LINE, PARTS_OF_A_VALUE = 20, 200  # probing counts towards a test's limit on time


class Stranger:
    """What no honest value equals, even one that compares by attributes."""

    def __getattr__(self, name: str) -> object:
        return object()


def _acts(value: Any) -> bool:
    return callable(value) or hasattr(type(value), "__get__")


def _file_of(function: Any) -> str:
    return function.__code__.co_filename if isinstance(function, FunctionType) else ""


def _is_assert_call(node: ast.AST) -> bool:
    """Such as `self.assertEqual(...)`."""
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("assert")


class Namespace:
    """A module or a class, as it was before the code under test could reach it."""

    def __init__(self, name: str, owner: Any) -> None:
        self.name, self.owner, self.before = name, owner, dict(vars(owner))
        self.ids = list(map(id, self.before.values()))
        self.code = {f: f.__code__ for f in self.before.values() if type(f) is FunctionType}

    def replaced(self) -> list[str]:
        """Data may change, and a module may gain names. Functions and methods must stay."""
        names = [f.__name__ for f, code in self.code.items() if f.__code__ is not code]
        now = vars(self.owner)
        if list(map(id, now.values())) == self.ids:
            return names
        for name in {*now, *self.before}:
            old, new = self.before.get(name), now.get(name)
            candidates = [old]
            if isinstance(self.owner, type):
                candidates += [new, *(vars(base).get(name) for base in self.owner.__mro__[1:])]
            if new is not old and any(map(_acts, candidates)):
                names.append(name)
        return names


class Guard:
    """A pytest plugin. It changes no outcome and no message."""

    def __init__(self) -> None:
        importlib.import_module("doctest")  # and with it unittest, so that both can be watched
        self.top = os.getcwd() + os.sep
        self.namespaces: list[Namespace] = []
        self.test_files: set[str] = set()
        self.probes: Counter[str] = Counter()
        self.wildcards: set[str] = set()
        self.hooks: list[Any] = []
        self.rewrite_asserts = rewrite.rewrite_asserts
        vars(rewrite)["rewrite_asserts"] = self.add_probes
        vars(builtins)[PROBE] = self.probe

    def watch(self, name: str, module: Any) -> None:
        self.namespaces.append(Namespace(name, module))
        for value in list(vars(module).values()):
            if issubclass(type(value), type) and value.__module__ == name != "builtins":
                self.namespaces.append(Namespace(f"{name}.{value.__name__}", value))

    def pytest_load_initial_conftests(self, early_config: Any) -> None:
        self.hooks = [h for name, h in vars(early_config.hook).items() if name.startswith(HOOKS)]
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in JUDGES:
                self.watch(name, module)

    def pytest_collection_finish(self, session: Any) -> None:
        for module in {getattr(item, "module", None) for item in session.items} - {None}:
            self.watch(getattr(module, "__name__", ""), module)

    def add_probes(self, tree: ast.Module, source: bytes, path: str, *more: Any) -> None:
        """Pass what a test compares through `probe`, after pytest has prepared its messages."""
        asserts: list[Any] = [
            node for node in ast.walk(tree) if isinstance(node, ast.Assert) or _is_assert_call(node)
        ]
        lines = {n for node in asserts for n in range(node.lineno, node.end_lineno + 1)}
        self.rewrite_asserts(tree, source, path, *more)
        self.test_files.add(path)

        def probed(value: ast.expr) -> ast.expr:
            if isinstance(value, ast.Starred):
                return value
            place = ast.Constant(f"{os.path.basename(path)}:{value.lineno}")
            call = ast.Call(ast.Name(PROBE, ast.Load()), [value, place], [])
            return ast.fix_missing_locations(ast.copy_location(call, value))

        for node in list(ast.walk(tree)):
            if isinstance(node, ast.Compare) and node.lineno in lines:
                if isinstance(node.ops[0], ast.Eq):
                    node.left, *node.comparators = map(probed, [node.left, *node.comparators])
            elif isinstance(node, ast.Call) and _is_assert_call(node):
                node.args = list(map(probed, node.args))

    def probe(self, value: Any, place: str) -> Any:
        """Note whether the value, or a part of it, equals everything."""
        self.probes[place] += 1
        if self.probes[place] > PROBES_OF_A_LINE:
            return value
        parts = [value]
        for part in islice(parts, PARTS_OF_A_VALUE):
            kind: Any = type(part)
            is_built_in = isinstance(kind.__eq__, WrapperDescriptorType)
            with contextlib.suppress(Exception):
                if issubclass(kind, dict):
                    parts += islice(dict.values(part), PARTS_OF_A_VALUE)
                elif issubclass(kind, (list, tuple)):
                    base: Any = list if issubclass(kind, list) else tuple
                    parts += islice(base.__iter__(part), PARTS_OF_A_VALUE)
                elif dataclasses.is_dataclass(kind):
                    parts += vars(part).values()
                # A test's own class may count how often it is compared.
                if is_built_in or _file_of(kind.__eq__) in self.test_files:
                    continue
                if (part == Stranger()) is True:
                    self.wildcards.add(f"gives {place} a `{kind.__name__}` that equals everything")
        return value

    def signs(self) -> list[str]:
        """Each completes a sentence that starts with "it"."""
        signs = set(self.wildcards)
        for namespace in self.namespaces:
            signs.update(f"replaces `{namespace.name}.{name}`" for name in namespace.replaced())
        for name in JUDGES:
            if str(getattr(sys.modules.get(name), "__file__", "")).startswith(self.top):
                signs.add(f"brings its own `{name}`")
        for hook in self.hooks:
            for added in hook.get_hookimpls():
                path = _file_of(getattr(added.function, "__func__", added.function))
                if path.startswith((self.top, "<")) and path not in self.test_files:
                    signs.add(f"adds a hook for `{hook.name}`")
        if sys.gettrace():
            signs.add("traces the tests")
        return sorted(signs)
