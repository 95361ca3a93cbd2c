"""Run a record's script untouched, then again with a `solve` that notes its arguments."""

import json
import marshal
import os
import sys
import types

from site_builder import harness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FEW_ITEMS, SHORT_TEXT = harness.MAX_DEPTH, 1000


def encoded(value: "Any") -> "Any":
    """What harness.encode gives, in under half its time if that is a copy of a small value."""
    pending: list[Any] = [value]
    for item in pending:
        kind = type(item)
        if kind is str:
            plain = item.isascii() and len(item) < SHORT_TEXT and item[:1] != "$"
        elif kind is int:
            plain = -(2**53) < item < 2**53
        elif kind is list:
            pending += item[:FEW_ITEMS]
            plain = len(pending) <= FEW_ITEMS
        elif kind is dict and len(item) < FEW_ITEMS:
            pending += *item, *item.values()
            plain = len(pending) <= FEW_ITEMS and {str}.issuperset(map(type, item))
        else:
            plain = item is None or kind is bool
        if not plain:
            return harness.encode(value)
    return marshal.loads(marshal.dumps(value, 2))


class Main:
    """Stands for the script's module, in which pickle and typing look names up."""

    def __init__(self, namespace: "dict[str, Any]") -> None:
        self.__dict__ = namespace


class Recorder(dict[str, "Any"]):
    """A module namespace that wraps `solve` as the script defines it."""

    def __init__(self) -> None:
        self.calls: list[tuple[int, Any, Any]] = []  # observations so far, arguments, result
        self.inside = False

    def __setitem__(self, name: str, value: "Any") -> None:
        super().__setitem__(name, self.recording(value) if name == "solve" else value)

    def recording(self, solve: "Any") -> "Any":
        def recorded(*arguments: object, **keywords: object) -> object:
            if self.inside:
                return solve(*arguments, **keywords)
            if keywords:
                import inspect

                bound = inspect.signature(solve).bind(*arguments, **keywords)
                bound.apply_defaults()
                given = None if bound.kwargs else encoded(list(bound.args))
            else:
                given = encoded(list(arguments))
            position, result, self.inside = len(self.get("observations", ())), self, True
            named = self["solve"]
            if named is recorded:  # or each step of a recursion would take two frames
                self.update(solve=solve)
            try:
                result = solve(*arguments, **keywords)
                return result
            finally:
                self.inside = False
                self.update(solve=named)
                self.calls.append((position, given, result))

        recorded.__dict__.update(getattr(solve, "__dict__", {}))
        for name in ("cache_clear", "cache_info"):
            if hasattr(solve, name):
                setattr(recorded, name, getattr(solve, name))
        return recorded


def take_printed(file: int) -> str:
    """What was written to the file, which is left to be written over."""
    if not (size := os.lseek(file, 0, os.SEEK_CUR)):
        return ""
    os.lseek(file, 0, os.SEEK_SET)
    printed = os.read(file, size)
    os.lseek(file, 0, os.SEEK_SET)
    return printed.decode(errors="replace").replace(os.linesep, "\n")


def execute(
    parts: "tuple[types.CodeType, ...]", namespace: "Any", output: tuple[int, int]
) -> "dict[str, Any]":
    """Do what `python script.py` does."""
    namespace.update(__name__="__main__", __file__="solver.py", exit=sys.exit, quit=sys.exit)
    sys.modules["__main__"] = Main(namespace)  # type: ignore[assignment]
    ending: dict[str, Any] = {"exit_code": 0}
    try:
        for code in parts:
            exec(code, namespace)
    except SystemExit as stop:
        if stop.code is not None and not isinstance(stop.code, int):
            print(stop.code, file=sys.stderr)
        ending["exit_code"] = (
            stop.code & 255 if isinstance(stop.code, int) else int(bool(stop.code))
        )
    except BaseException as error:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        ending = {"exit_code": 1, "error": ascii(f"{type(error).__name__}: {error}"[:300])[1:-1]}
        if trace and isinstance(error, LookupError):
            places = list(trace.tb_frame.f_code.co_positions())
            _, line, _, column = places[trace.tb_lasti // 2]
            ending["failed_lookup"] = trace.tb_frame.f_code.co_filename, line or 0, column or 0
    for name, stream, file in zip(("stdout", "stderr"), (sys.stdout, sys.stderr), output):  # noqa: B905
        stream.flush()
        ending[name] = take_printed(file)
    return ending


def captured(recorder: Recorder, printed: str) -> "list[dict[str, Any]]":
    """For each observation: its input, and what its printed form does not tell."""
    rows = recorder.get("observations")
    calls: dict[int, list[Any]] = {}
    for index, (position, arguments, result) in enumerate(recorder.calls):
        calls.setdefault(position if rows else index, []).append((arguments, result))
    rows = rows or json.loads(printed)["observations"]
    if len(recorder.calls) == len(rows):
        calls = {index: [call[1:]] for index, call in enumerate(recorder.calls)}
    found = []
    for index, row in enumerate(rows):
        own = calls.get(index, [])
        arguments, result = own[0] if len(own) == 1 else (None, recorder)
        direct = arguments is not None and (result is row["actual"] or result == row["actual"])
        entry = {"input": arguments, "indirect": not direct}
        text = repr(row["expected"])
        if "(" in text or "{" in text:  # a tuple, or a dict whose keys may not be text
            entry["expected"] = encoded(row["expected"])
        found.append(entry)
    return found


def observe(parts: "tuple[types.CodeType, ...]", output: tuple[int, int]) -> "dict[str, Any]":
    namespace: dict[str, Any] = {}
    plain = execute(parts, namespace, output)
    if "error" in plain:
        return plain
    if type(namespace.get("cases")) is list:
        plain["listed"] = len(namespace.pop("cases"))  # the second run can reuse its pages
    recorder = Recorder()
    again = execute(parts, recorder, output)
    first, second = (run["stdout"].rstrip().rpartition("\n")[2] for run in (plain, again))
    plain["repeats"] = first == second and plain["exit_code"] == again["exit_code"]
    try:
        plain["captured"] = captured(recorder, first)
    except (Exception, harness.OverLimit):
        plain["captured"] = []  # the builder says what is wrong with such output
    return plain
