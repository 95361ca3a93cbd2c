"""The jobs that call a function: a solver's, or that of fixtures.py or generate.py."""

from __future__ import annotations

import enum
import functools
import importlib.machinery
import inspect
import os
import random
import sys
import time
import traceback
import types
from typing import Any

from site_builder.runner import calling
from site_builder.runner.calling import MAX_BYTES, MAX_DEPTH, as_raised, call, load
from site_builder.runner.child import work
from site_builder.runner.comparing import Named, Raised
from site_builder.suites.inside import script_jobs
from site_builder.suites.inside.recorder import Recorder, hash_by_number
from site_builder.values.encoding import DECODERS, decode, dumps, encode, encode_plain

if sys.platform == "linux":
    import resource  # noqa: F401 (every job needs it, so the warm process imports it)

SPARE_DRAWS = 1000  # zeros, for a generator that asks for more than it did before

# Each call loads the same files again, and need not compile them again.
LOADER: Any = importlib.machinery.SourceFileLoader
LOADER.source_to_code = functools.lru_cache(None)(LOADER.source_to_code)
_specs: dict[str, Any] = {}  # of the modules that calls have loaded, by their paths


def _import_again(name: str) -> Any:
    """Nor need it seek a lone file again, which costs more than most calls do."""
    path = os.path.join(sys.path[0], f"{name}.py")
    if name in sys.modules or path not in _specs:
        module = importlib.import_module(name)
        spec = getattr(module, "__spec__", None)
        if spec and spec.origin == path:
            _specs[path] = spec
        return module
    spec = _specs[path]
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(__spec__=spec, __loader__=spec.loader, __file__=path, __package__="")
    exec(spec.loader.source_to_code(spec.loader.get_data(path), path), vars(module))
    return sys.modules[name]


vars(calling).update(import_module=_import_again)


def _in_its_zone(tag: str, parts: list[Any]) -> Any:
    moment = DECODERS[tag](parts)
    if not parts[1]:
        return moment
    import zoneinfo  # late, since Python 3.8 lacks it

    return moment.replace(tzinfo=zoneinfo.ZoneInfo(parts[1]))


class Encoded:
    """A result that its task has encoded itself."""

    def __init__(self, data: Any) -> None:
        if len(dumps(data)) > MAX_BYTES:
            raise MemoryError("a value is too large")
        self.data = data


def arguments_from(data: Any) -> Any:
    """Encoded arguments as the literals of a script give them, with a class for each enum."""
    members: dict[str, dict[str, Any]] = {}

    def note_member(parts: list[Any]) -> Named:
        name, member, value = parts
        values = members.setdefault(name, {})
        values[member or f"unnamed_{len(values)}"] = calling.revived(value)
        return Named("enum", name, value, member)

    decoders = {**DECODERS, "$enum": note_member}
    decoders["$dataclass"] = lambda parts: calling.revived(Named("dataclass", *parts))
    for tag in ("$datetime", "$time"):
        decoders[tag] = functools.partial(_in_its_zone, tag)
    arguments = decode(data, decoders)
    if members:  # only now are all members of each enum known
        classes: dict[str, Any] = {name: enum.Enum(name, members[name]) for name in members}
        decoders["$enum"] = lambda parts: classes[parts[0]](parts[2])
        arguments = decode(data, decoders)
    return arguments


def places_of(error: BaseException, folder: str) -> list[tuple[str, int]]:
    """The last lines of case code that an exception passed through."""
    top, places = folder + os.sep, []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(top):
            places.append((frame.f_code.co_filename[len(top) :].replace(os.sep, "/"), line or 0))
    return places[-6:]


def reply_for(action: Any, *arguments: Any) -> dict[str, Any]:
    """The reply for what an action gives. That is a value as the runner makes it, or Encoded."""
    try:
        result = action(*arguments)
    except MemoryError as error:
        return {"actual": {"$stopped": "limit"}, "message": str(error)[:100], "is_last": True}
    except BaseException as error:
        result = as_raised(error)
    if isinstance(result, Encoded):
        return {"actual": result.data}
    reply = {"actual": encode_plain(result)}
    if isinstance(result, Raised):
        top = sys.path[0]  # it has another name in every host
        text = result.text.replace(top + os.sep, "./").replace(repr(top), "'.'")
        reply.update(bases=result.names, places=places_of(result.error, top))
        reply["message"] = text.encode(errors="backslashreplace").decode()
    return reply


def _checked_arguments(given: object, complaint: str) -> dict[str, Any] | list[Any]:
    if isinstance(given, dict) and all(type(key) is str and key.isidentifier() for key in given):
        return dict(given)
    if not isinstance(given, (tuple, list)):
        raise TypeError(f"{complaint}, such as (value,)")
    return list(given)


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
        label, given, expected = row
        given = _checked_arguments(given, f"the arguments of fixture {number} are not a tuple")
        texts = expected.args if isinstance(expected, BaseException) else ()
        if len(texts) > 1 or not all(isinstance(text, str) for text in texts):
            raise TypeError(f"the exception of fixture {number} takes one text, to find in its own")
        expected = encode_plain(calling.expectation(expected))
        if texts:
            expected = {"$error": [expected["$raises"], encode(texts[0])]}
        rows.append([encode(label), encode(given, MAX_DEPTH + 1), expected])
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
    given = _checked_arguments(given, "generate did not return a tuple of arguments")
    return encode([given, drawn], MAX_DEPTH + 2)


INSPECTIONS: dict[str, Any] = {"signature": signature, "fixtures": fixtures, "generate": generate}


def inspect_function(job: dict[str, Any], given: Any, modules: set[str]) -> Encoded:
    """Give the loaded function to one of the three above, which encodes its own result."""
    function, _ = load(job["entry"], modules)
    return Encoded(INSPECTIONS[job["task"]](function, *given))


def solve(job: dict[str, Any], given: Any, modules: set[str]) -> Any:
    return call(job, arguments_from(given), modules)


def accept(job: dict[str, Any], given: Any, modules: set[str]) -> bool:
    """The code of `accept` is the job's solver."""
    with open("solver.py", encoding="utf-8") as file:
        return calling.accepts(file.read(), *arguments_from(given))


def reach(job: dict[str, Any], given: Any, modules: set[str]) -> Encoded:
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
        solve(job, given, modules)
    finally:
        sys.settrace(None)
    return Encoded({path: sorted(numbers) for path, numbers in lines.items()})


TASKS: dict[str, Any] = {"call": solve, "accept": accept, "reach": reach}
TASKS.update(dict.fromkeys(INSPECTIONS, inspect_function))


def record(job: dict[str, Any], given: Any, modules: set[str]) -> dict[str, Any]:
    arguments, never_ends = given
    arguments, result = arguments_from(arguments), None
    with Recorder(job["follow"], never_ends, job["aliases"]) as recorder:
        result = call(job, arguments, modules)
    reply = {"actual": encode_plain(result), "recording": recorder.recording()}
    return {**reply, "is_last": never_ends}


def timed(report: Any) -> Any:
    """A way of reporting that adds the CPU time since the reply before."""
    clock = time.process_time  # bound now, since case code may patch time
    started = clock()

    def report_with_time(reply: dict[str, Any]) -> None:
        nonlocal started
        report({**reply, "cpu": clock() - started})
        started = clock()

    return report_with_time


def run(job: dict[str, Any], report: Any) -> None:
    """Report whether the code loads, and then what each of the job's `calls` gives."""
    report = timed(report)
    task = job.get("task", "call")
    if task == "script":
        script_jobs.run(job, report)
        return
    if "solver" in job:
        with open("solver.py", "wb") as file:
            file.write(job["solver"].encode("latin-1"))
    modules = calling.enter_project()
    if task == "record":
        hash_by_number()
    opening = reply_for(lambda: bool(load(job["entry"], modules)))
    if opening["actual"] is not True:
        report(opening)
        return
    report({"count": len(job["calls"])})
    for given in job["calls"][job["first"] :]:
        if task == "record":
            report(record(job, given, modules))
        else:
            report(reply_for(TASKS[task], job, given, modules))


def run_while_it_stays(job: dict[str, Any], report: Any) -> None:
    path = sys.path[:]
    run(job, report)
    while "next" in job:
        sys.path[:] = path  # as it was before the job entered its project
        run({"stdout": job["stdout"], **job["next"]()}, report)


def main(job: dict[str, Any], write: Any) -> None:
    work(run_while_it_stays, job, write)
