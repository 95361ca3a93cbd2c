"""Where a test is, and why it failed, with no address or temporary path."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import os
import re
import sys
import tempfile
import tokenize
import traceback
import types
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any

from site_builder.runner.pytest_plugin import cause_of
from site_builder.suites.inside import SETTINGS_FILES

LONGEST = 2000
TELLING = 8  # a shorter piece of a path says nothing of the machine
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{8,}(?=[>,; ])| id='\d+'(?=>)")  # in a default repr
QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
ADDRESS_OUTSIDE_TEXT = re.compile(f"{ADDRESS.pattern}|({QUOTED})")
STATED_NAME = re.compile(r"[A-Z][A-Z0-9_]+|(?:expected|want|wanted)(?:_\w+)?|\w+_expected")
WRAPPERS = ("approx", "dict", "frozenset", "list", "range", "set", "sorted", "tuple")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@lru_cache(maxsize=None)
def _lines_of(code: types.CodeType) -> tuple[int, int]:
    # Not inspect.getsourcelines: its search of all modules takes a quarter of a short session.
    first = code.co_firstlineno
    block = inspect.getblock(linecache.getlines(code.co_filename)[first - 1 :])
    return first, first + max(len(block) - 1, 0)


def _nodes_at(frame: types.FrameType, line: int, kind: type[ast.stmt | ast.expr]) -> list[Any]:
    try:
        module = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    return [
        node
        for node in ast.walk(module)
        if isinstance(node, kind) and node.lineno <= line <= (node.end_lineno or 0)
    ]


def _asserted_comparisons(frame: types.FrameType, line: int) -> list[ast.Compare]:
    """Those of the `assert` at this line, if it is false only if the last thing it compared is.

    pytest tells of every comparison in a failed assertion, and of those that held too.
    """
    tests = [node.test for node in _nodes_at(frame, line, ast.Assert)]
    if len(tests) != 1:
        return []
    if isinstance(tests[0], ast.BoolOp) and isinstance(tests[0].op, ast.And):
        tests = tests[0].values
    return tests if all(isinstance(test, ast.Compare) for test in tests) else []


def _is_stated(node: ast.AST, parameters: Container[str] = ()) -> bool:
    """Whether the test spells this value out, rather than taking it from the code that it tests."""
    if isinstance(node, ast.Name):
        return node.id in parameters or bool(STATED_NAME.fullmatch(node.id))
    if isinstance(node, ast.Attribute):
        return bool(STATED_NAME.fullmatch(node.attr))
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call):
        if getattr(node.func, "attr", getattr(node.func, "id", "")) not in WRAPPERS:
            return False
        parts = [*node.args, *node.keywords]
    return all(_is_stated(part, parameters) for part in parts)


def _expected_side(
    operands: list[list[ast.expr]], operator: str, parameters: Container[str]
) -> str:
    """The side that is stated in each of these comparisons, while the other is not. Or nothing."""
    # A parameter on the left may be an argument that the code has changed.
    stated = {
        (_is_stated(left), _is_stated(right, parameters))
        for chain in operands
        for left, right in zip(chain, chain[1:])
    }
    if stated == {(False, True)}:
        return "right"
    if stated == {(True, False)} and operator == "==":  # no other reads the same both ways
        return "left"
    return ""


def without_cut_paths(text: str, paths: Iterable[str]) -> str:
    """pytest shortens a long repr with `...`, which can leave the start or the end of a path."""
    if "..." not in text:
        return text
    starts, ends = [], []
    for path in paths:
        starts += [path[:size] for size in range(TELLING, len(path))]
        ends += [path[-size:] for size in range(TELLING, len(path))]
    for start in sorted(starts, key=len, reverse=True):
        text = text.replace(f"{start}...", "...")
    for end in sorted(ends, key=len, reverse=True):
        text = text.replace(f"...{end}", "...")
    return text


class Explainer:
    def __init__(self, top: str, aliases: dict[str, str]) -> None:
        """`aliases` are what pages call the machine's folders. A text is cut only after that."""
        self.top = top
        self.aliases = {
            top + os.sep: "",
            repr(top): "'.'",
            tempfile.gettempdir(): "/tmp",
            **aliases,
        }
        self.compared: tuple[types.FrameType, dict[str, str]] | None = None

    def _tidy(self, text: str) -> str:
        text = without_cut_paths(text[: 2 * LONGEST], self.aliases)
        for path, alias in self.aliases.items():
            text = re.sub(rf"(?<![\w./]){re.escape(path)}", alias, text)
        text = text.encode(errors="backslashreplace").decode()
        return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"

    def _repr(self, value: object) -> str:
        try:
            text = repr(value)
        except Exception:
            return f"<{type(value).__name__}>"
        return self._tidy(ADDRESS_OUTSIDE_TEXT.sub(r"\1", text))

    def _summary(self, error: BaseException) -> str:
        cause, text = cause_of(error), ""
        with contextlib.suppress(Exception):
            text = self._tidy(ADDRESS.sub("", COLOUR.sub("", str(cause))))
        return f"{type(cause).__name__}: {text}" if text else type(cause).__name__

    def _relative(self, filename: str) -> str:
        """The path in the working folder, or nothing for a file elsewhere."""
        if not filename.startswith(self.top + os.sep):
            return ""
        return filename[len(self.top) + 1 :].replace(os.sep, "/")

    def place(self, item: Any) -> dict[str, Any]:
        path = item.nodeid.partition("::")[0]
        first = last = (item.location[1] or 0) + 1
        with contextlib.suppress(AttributeError, SyntaxError, ValueError, tokenize.TokenError):
            if hasattr(item, "dtest"):
                last = first + item.dtest.docstring.rstrip("\n").count("\n")
            else:
                code = inspect.unwrap(item.obj).__code__
                if self._relative(code.co_filename):
                    path, (first, last) = self._relative(code.co_filename), _lines_of(code)
        return {"path": path, "first_line": first, "last_line": last}

    def _sides(self, left: object, operator: str, right: object) -> dict[str, str]:
        return {"left": self._repr(left), "operator": operator, "right": self._repr(right)}

    def note_comparison(self, left: object, operator: str, right: object) -> None:
        frame: Any = sys._getframe()
        while frame.f_back and "@pytest_ar" not in frame.f_globals:  # pytest's mark on test code
            frame = frame.f_back
        self.compared = frame, self._sides(left, operator, right)

    def _failed_comparison(self, error: Any, parameters: Container[str]) -> dict[str, str]:
        """The two sides of the comparison that raised this error, or nothing."""
        compared, self.compared = self.compared, None
        if type(error).__name__ == "DocTestFailure":
            got, wanted = self._tidy(error.got.rstrip()), self._tidy(error.example.want.rstrip())
            return {"left": got, "operator": "==", "right": wanted, "expected": "right"}
        if not isinstance(error, AssertionError):
            return {}
        frames = list(traceback.walk_tb(error.__traceback__))
        if compared and compared[0] is frames[-1][0]:
            sides = compared[1]
            operands = [
                [each.left, *each.comparators] for each in _asserted_comparisons(*frames[-1])
            ]
            if operands:
                return {
                    **sides,
                    "expected": _expected_side(operands, sides["operator"], parameters),
                }
        for caller, (frame, _) in zip(frames, frames[1:]):  # pytest is not told of unittest's
            if frame.f_code.co_name == "assertEqual" and frame.f_globals.get("__unittest"):
                sides = self._sides(frame.f_locals["first"], "==", frame.f_locals["second"])
                calls = _nodes_at(*caller, ast.Call)
                operands = [
                    c.args[:2] for c in calls if getattr(c.func, "attr", "") == "assertEqual"
                ]
                return {**sides, "expected": _expected_side(operands, "==", parameters)}
        return {}

    def failure(self, item: Any, error: Any) -> dict[str, Any]:
        test = self.place(item)
        given = item.callspec.params if hasattr(item, "callspec") else {}
        detail: dict[str, Any] = {"message": self._summary(error)}
        detail.update(self._failed_comparison(error, given))
        for frame, line in traceback.walk_tb(error.__traceback__):
            is_in_file = self._relative(frame.f_code.co_filename) == test["path"]
            if is_in_file and test["first_line"] <= (line or 0) <= test["last_line"]:
                detail["failed_line"] = line
        if hasattr(error, "example"):  # of a doctest
            detail["failed_line"] = test["first_line"] + error.example.lineno
        if "operator" in detail:  # pytest's own account of the two is cut at random places
            own_words, *account = re.split(r"(?m)^(?:AssertionError: )?assert ", detail["message"])
            detail["message"] = own_words.strip().partition("\n")[0] if account else ""
        # A node id often has only the parameters' number, as in `test_size[arguments70]`.
        named = (f"{name}={self._repr(value)}" for name, value in given.items())
        return {**detail, "parameters": self._tidy(", ".join(named))}

    def collection_error(self, node: str, error: BaseException) -> dict[str, Any]:
        cause = error.__cause__ or error
        path, line = node.partition("::")[0], 1
        places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(cause.__traceback__)]
        if isinstance(cause, SyntaxError):
            places.append((cause.filename or "", cause.lineno or 1))
        for filename, number in places:
            if self._relative(filename):
                path, line = self._relative(filename), number or 1
        missing = ""
        if isinstance(cause, ModuleNotFoundError):
            missing = cause.name or ""
        return {"path": path, "line": line, "message": self._summary(cause), "missing": missing}

    def refusal(self, complaint: str) -> dict[str, Any]:
        """Why pytest would not start, from what it printed: a conftest.py or its settings."""
        text = self._tidy(COLOUR.sub("", complaint[-LONGEST:]))
        lines = [line for line in text.split("\n") if line.strip()]
        raised = [line[1:].strip() for line in lines if line.startswith("E ")]
        told = [line.strip() for line in lines if "error" in line.lower()]
        message = "\n".join(raised or told[-1:] or lines[-1:]) or "pytest did not start"
        # A file with its line says most, and then the last file that is named at all.
        numbered = re.findall(r"([^\s'\"]+\.\w+)(?::|\", line )(\d+)", text)
        named = [(path, "1") for path in re.findall(r"[^\s'\"]+\.\w+", text)]
        settings = [(path, "1") for path in reversed(SETTINGS_FILES)]
        places = [
            (path, int(line))
            for path, line in [*settings, *named, *numbered]
            if not os.path.isabs(path) and os.path.isfile(os.path.join(self.top, path))
        ]
        path, line = places[-1] if places else ("", 1)
        missing = "".join(re.findall(r"No module named '([\w.]+)'", message)[:1])
        return {"path": path, "line": line, "message": message, "missing": missing}
