"""Runs in the sandbox: a record's script as it is, then again to note each call's arguments."""

from __future__ import annotations

import base64
import contextvars
import itertools
import json
import marshal
import os
import random
import sys
import types
from typing import Any

from site_builder.values.encoding import encode_plain


def encoded(arguments: list[Any]) -> Any:
    """Not by `encode`, which would use up an iterator before the solver gets it."""
    try:
        return encode_plain(arguments)
    except RecursionError:
        return None


class Main:
    """Stands for the script's module, in which pickle and typing look names up."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


class Namespace(dict):  # type: ignore[type-arg]
    """The globals of a script. It wraps `solve` as the script defines it, to note each call."""

    def __init__(self) -> None:
        self.calls: list[tuple[int, Any, Any]] = []  # observations so far, arguments, result
        self.inside = False

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, self.recording(value) if name == "solve" else value)

    def recording(self, solve: Any) -> Any:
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
    size = os.lseek(file, 0, os.SEEK_CUR)
    os.lseek(file, 0, os.SEEK_SET)
    printed = os.read(file, size)
    os.lseek(file, 0, os.SEEK_SET)
    return printed.decode(errors="replace").replace(os.linesep, "\n")


def execute(parts: tuple[types.CodeType, ...], namespace: Any) -> dict[str, Any]:
    """Do what `python script.py` does."""
    namespace.update(__name__="__main__", __file__="solver.py")
    sys.modules["__main__"] = Main(namespace)  # type: ignore[assignment]
    ending: dict[str, Any] = {"exit_code": 0}
    context = contextvars.Context()  # and so a new decimal context
    try:
        for code in parts:
            context.run(exec, code, namespace)
    except SystemExit as stop:
        if isinstance(stop.code, int):
            ending["exit_code"] = stop.code & 255
        elif stop.code is not None:
            print(stop.code, file=sys.stderr)
            ending["exit_code"] = int(bool(stop.code))
    except BaseException as error:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        ending = {"exit_code": 1, "error": ascii(f"{type(error).__name__}: {error}"[:300])[1:-1]}
        if trace and isinstance(error, LookupError):
            places = trace.tb_frame.f_code.co_positions()
            _, line, _, column = next(itertools.islice(places, trace.tb_lasti // 2, None))
            ending["failed_lookup"] = line or 0, column or 0
    for name, stream, file in (("stdout", sys.stdout, 1), ("stderr", sys.stderr, 2)):
        stream.flush()
        ending[name] = take_printed(file)
    return ending


def captured(namespace: Namespace, printed: str) -> list[dict[str, Any]]:
    """For each observation: its input, and what its printed form does not tell."""
    rows = namespace.get("observations")
    calls: dict[int, list[Any]] = {}
    for index, (position, arguments, result) in enumerate(namespace.calls):
        calls.setdefault(position if rows else index, []).append((arguments, result))
    rows = rows or json.loads(printed)["observations"]
    if len(namespace.calls) == len(rows):
        calls = {index: [call[1:]] for index, call in enumerate(namespace.calls)}
    entries = []
    for index, row in enumerate(rows):
        entry: dict[str, Any] = {"input": None, "indirect": True}
        if len(calls.get(index, [])) == 1:
            [(arguments, result)] = calls[index]
            entry["input"] = arguments
            if arguments is not None and (result is row["actual"] or result == row["actual"]):
                entry["indirect"] = False
        text = repr(row["expected"])
        if "(" in text or "{" in text:  # a tuple, or a dict whose keys may not be text
            entry["expected"] = encode_plain(row["expected"])
        entries.append(entry)
    return entries


def ending_of(run: dict[str, Any]) -> tuple[str, int]:
    """What must repeat: the last line of output and the exit code."""
    return run["stdout"].rstrip().rpartition("\n")[2], run["exit_code"]


def record_calls(parts: tuple[types.CodeType, ...]) -> dict[str, Any]:
    namespace = Namespace()
    run = execute(parts, namespace)
    try:
        run["captured"] = captured(namespace, ending_of(run)[0])
    except Exception:
        run["captured"] = []  # the builder says what is wrong with such output
    return run


def answer(job: dict[str, Any]) -> dict[str, Any]:
    parts = marshal.loads(base64.b64decode(job["code"]))
    if isinstance(parts, str):
        parts = (compile(parts, "solver.py", "exec", dont_inherit=True),)
    if job.get("only_capture"):
        return record_calls(parts)
    namespace: dict[str, Any] = {}
    plain = execute(parts, namespace)
    if "error" in plain:
        return plain
    if type(namespace.get("cases")) is list:
        plain["listed"] = len(namespace.pop("cases"))  # the second run can reuse its memory
    again = record_calls(parts)
    plain["repeats"] = ending_of(plain) == ending_of(again)
    plain["captured"] = again["captured"]
    return plain


def run(job: dict[str, Any], report: Any) -> None:
    report({"count": 1})
    os.dup2(job["stdout"], 1)  # the record keeps it apart from stderr
    random.seed(0)
    report(answer(job))
