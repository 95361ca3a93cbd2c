"""The jobs that call a function: a solver's, or that of fixtures.py or generate.py."""

from __future__ import annotations

import inspect
import os
import random
import sys
import types
from typing import Any

from site_builder.runner.calling import attempt, call, encode_fixture, load, run_calls
from site_builder.runner.child import work
from site_builder.runner.encoding import MAX_DEPTH, decode, encode
from site_builder.suites.inside import script_jobs, steady_hashes
from site_builder.suites.inside.recorder import Recorder

SPARE_DRAWS = 1000  # zeros, for a generator that asks for more than it did before


def _check_arguments(given: object, complaint: str) -> None:
    if isinstance(given, dict) and all(type(key) is str and key.isidentifier() for key in given):
        return
    if not isinstance(given, (tuple, list)):
        raise TypeError(f"{complaint}, such as (value,)")


def signature(function: Any) -> str:
    """Without annotations, and with `...` for a default that shows an address."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        default = Ellipsis if " at 0x" in repr(parameter.default) else parameter.default
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters))[1:-1].replace("=Ellipsis", "=...")


def fixtures(function: Any, variant: int) -> list[Any]:
    rows = []
    for number, row in enumerate(function(variant) or (), 1):
        if not isinstance(row, (tuple, list)) or len(row) != 3:
            raise TypeError(f"fixture {number} is not (label, arguments, expected)")
        _check_arguments(row[1], f"the arguments of fixture {number} are not a tuple")
        texts = row[2].args if isinstance(row[2], BaseException) else ()
        if len(texts) > 1 or not all(isinstance(text, str) for text in texts):
            raise TypeError(f"the exception of fixture {number} takes one text, to find in its own")
        rows.append(encode_fixture(*row))
    return rows


def generate(function: Any, source: str | list[int]) -> Any:
    """Arguments and the random draws behind them, from a seed or from earlier draws."""
    drawn: list[int] = []
    seeded = random.Random(source) if isinstance(source, str) else None

    class Recorded(random.Random):
        def getrandbits(self, bits: int, /) -> int:
            if seeded:
                value = seeded.getrandbits(bits)
            elif len(drawn) < len(source):
                value = int(source[len(drawn)])
            elif len(drawn) < len(source) + SPARE_DRAWS:
                value = 0
            else:
                raise EOFError("out of draws")
            drawn.append(value & ((1 << bits) - 1))
            return drawn[-1]

        def random(self) -> float:
            return self.getrandbits(53) / 2**53

    given = function(Recorded(0))
    _check_arguments(given, "generate did not return a tuple of arguments")
    return encode([dict(given) if isinstance(given, dict) else list(given), drawn], MAX_DEPTH + 2)


def inspect_function(job: dict[str, Any], text: str, own_modules: set[str]) -> dict[str, Any]:
    """Give the loaded function to one of the three above, which encodes its own result."""

    def answer() -> Any:
        function, _ = load(job["entry"], own_modules)
        return INSPECTIONS[job["task"]](function, *decode(text, {}))

    return attempt(answer)


INSPECTIONS: dict[str, Any] = {"signature": signature, "fixtures": fixtures, "generate": generate}


def reach(job: dict[str, Any], text: str, own_modules: set[str]) -> dict[str, Any]:
    """The lines that a call runs, by file."""
    top = sys.path[0] + os.sep
    lines: dict[str, set[int]] = {}

    def trace(frame: types.FrameType, event: str, _: object) -> Any:
        if not frame.f_code.co_filename.startswith(top):
            return None
        path = frame.f_code.co_filename[len(top) :].replace(os.sep, "/")
        lines.setdefault(path, set()).add(frame.f_lineno or 0)
        return trace

    sys.settrace(trace)
    try:
        call(job, text, own_modules)
    finally:
        sys.settrace(None)
    return {"actual": {path: sorted(numbers) for path, numbers in lines.items()}}


def record(job: dict[str, Any], text: str, own_modules: set[str]) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    steady_hashes.install()
    with Recorder(job["follow"], job["never_ends"], job["aliases"]) as recorder:
        reply = call(job, text, own_modules)
    return {"actual": reply.get("actual"), "recording": recorder.recording()}


ANSWERS = {"call": call, "reach": reach, "record": record}
ANSWERS.update(dict.fromkeys(INSPECTIONS, inspect_function))


def run(job: dict[str, Any], report: Any) -> None:
    if job.get("task") == "script":
        script_jobs.run(job, report)
    else:
        run_calls(job, report, ANSWERS[job.get("task", "call")])


def main(job: dict[str, Any], write: Any) -> None:
    work(run, job, write)
