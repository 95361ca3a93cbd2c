"""What a child does. Each kind of job wraps case code in a function that the harness calls."""

import json
import marshal
import os
import sys
import time
import types

from site_builder import harness
from site_builder.run.inside import record_script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ENCODER = json.JSONEncoder()
INVALID = {"$object": "code that does not compile, or has no solve"}


def nameless_file(name: str) -> int:
    if hasattr(os, "memfd_create"):  # some builds for Linux lack it too
        return os.memfd_create(name)
    if sys.platform == "win32":
        return os.open(name, os.O_RDWR | os.O_CREAT | os.O_BINARY | os.O_TEMPORARY)
    file = os.open(name, os.O_RDWR | os.O_CREAT)
    os.unlink(name)
    return file


def catch_output() -> tuple[int, int]:
    """Point stdout and stderr at files, which the limit on file size then bounds."""
    files = nameless_file("stdout"), nameless_file("stderr")
    os.dup2(files[0], 1)
    os.dup2(files[1], 2)
    return files


def defined(code: types.CodeType, name: str) -> "Any":
    module = harness.load_module(code)
    if not callable(getattr(module, name, None)):
        raise NameError(f"the file defines no function `{name}`")
    return getattr(module, name)


def load(code: types.CodeType) -> None:
    defined(code, "solve")


def fixtures(code: types.CodeType, variant: int) -> "list[Any]":
    rows = []
    for number, row in enumerate(defined(code, "fixtures")(variant) or (), 1):
        if not isinstance(row, tuple | list) or len(row) != 3:
            raise TypeError(f"fixture {number} is not (label, arguments, expected)")
        label, arguments, expected = row
        if not isinstance(arguments, tuple | list):
            raise TypeError(f"the arguments of fixture {number} are not a tuple, such as (value,)")
        raises = isinstance(expected, type) and issubclass(expected, BaseException)
        rows.append([label, list(arguments), expected.__name__ if raises else expected, raises])
    return rows


def generate(code: types.CodeType, source: "str | list[int]") -> "list[Any]":
    """Arguments and the random draws behind them, from a seed or from earlier draws."""
    import random

    drawn: list[int] = []
    seeded = random.Random(source) if isinstance(source, str) else None

    class Recorded(random.Random):
        def getrandbits(self, bits: int, /) -> int:
            if seeded:
                value = seeded.getrandbits(bits)
            elif len(drawn) < len(source) + 1000:
                value = int(source[len(drawn)]) if len(drawn) < len(source) else 0
            else:
                raise EOFError("out of draws")
            drawn.append(value & ((1 << bits) - 1))
            return drawn[-1]

        def random(self) -> float:
            return self.getrandbits(53) / 2**53

    arguments = defined(code, "generate")(Recorded(0))
    if not isinstance(arguments, tuple | list):
        raise TypeError("generate did not return a tuple of arguments, such as (value,)")
    return [list(arguments), drawn]


def reach(code: types.CodeType, *arguments: object) -> list[int]:
    lines = set()

    def trace(frame: types.FrameType, event: str, _: object) -> "Any":
        if frame.f_code.co_filename != "solver.py":
            return None
        lines.add(frame.f_lineno or 0)
        return trace

    sys.settrace(trace)
    try:
        harness.load_solver(code)(*arguments)
    except Exception:
        pass  # a fixture may expect it
    finally:
        sys.settrace(None)
    return sorted(lines)


WRAPPERS: "dict[str, Any]" = {
    "load": load,
    "fixtures": fixtures,
    "generate": generate,
    "reach": reach,
}


def answer(kind: str, code: types.CodeType, arguments: "Any", rules: "Any") -> "dict[str, Any]":
    if kind in ("solve", "sample"):
        reply = harness.run_solver(code, arguments, rules)
        never_called = "bases" in reply and not reply["lines"]
        if (
            kind == "sample"
            and never_called
            and not callable(getattr(sys.modules.get("solver"), "solve", None))
        ):
            return {"actual": INVALID}
        return reply

    def wrapped(*values: object) -> object:
        return WRAPPERS[kind](code, *values)

    return harness.isolated(lambda: harness.call(lambda: wrapped, arguments, {}))


def compile_or_none(source: str) -> types.CodeType | None:
    try:
        return compile(source, "solver.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def perform(job: "dict[str, Any]", replies: int, output: tuple[int, int]) -> None:
    kind, code, rules = job["kind"], job["code"], job["rules"]
    dumps, write, clock = ENCODER.encode, os.write, time.process_time
    for index, arguments in enumerate(job["calls"]):
        if index:
            for file in output:
                os.lseek(file, 0, os.SEEK_SET)
        harness.limit_cpu(rules["seconds"])
        started = clock()
        if isinstance(code, str):
            code = compile_or_none(code)
        if code is None:
            reply: dict[str, Any] = {"actual": INVALID}
        elif kind == "script":
            parts = (code[0], marshal.loads(code[1])) if isinstance(code, tuple) else (code,)
            reply = record_script.observe(parts, output)
        else:
            reply = answer(kind, code, arguments, rules)
        reply["cpu"] = clock() - started
        line = dumps(reply).encode() + b"\n"
        while line:
            line = line[write(replies, line) :]
