"""Run a family's own files: its fixtures, its generator and its solvers."""

import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from types import CodeType
from typing import Any

import msgspec

from site_builder import harness, limits, syntax
from site_builder.model import File, Fixture, Note, Observation, Result, Rules
from site_builder.problems import ContentError, refuse
from site_builder.run.sandbox import Reply, Sandbox
from site_builder.values import show

PLAIN_DATA = "Use plain data: see Values in docs/reference.md."


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def failure(file: File, doing: str, reply: Reply) -> ContentError:
    cause = f"{doing}: {show(reply.actual)}{': ' * bool(reply.message)}{reply.message}"
    remedy = "Mend the file."
    if "ImportError" in reply.bases:
        remedy = "Import from the standard library only."
    elif reply.stopped:
        remedy = "Do less there, or raise [limits] in site.toml. Values may take 1 MiB in all."
    in_file = reply.lines and file.path.lower().endswith(".py")
    return refuse(file.path, cause, remedy, reply.lines[-1] if in_file else file.line)


def foreign_type(data: Any) -> str | None:
    """The type of the first thing in an encoded value that is not plain data."""
    if '"$object"' not in json.dumps(data):
        return None
    tag, payload = harness.split_tag(data)
    if tag == "$object":
        return str(payload)
    entries = data.values() if type(data) is dict else data if type(data) is list else ()
    return next(filter(None, map(foreign_type, entries)), None)


def read_fixtures(box: Sandbox, file: File, variant: int, rules: Rules) -> list[Fixture]:
    where = f"fixtures({variant})"
    reply = box.call("fixtures", syntax.sendable(file), [variant], rules)
    if not reply.returned:
        raise failure(file, f"{where} failed", reply)
    try:
        rows = msgspec.convert(reply.actual, list[tuple[str, list[Any], Any, bool]])
    except msgspec.ValidationError:
        raise refuse(file.path, f"{where} has a label that is not text", "Quote it.") from None
    if not rows:
        raise refuse(file.path, f"{where} gives no fixtures", "Return at least one.")
    if len(rows) > limits.FIXTURES:
        cause = f"{where} gives {len(rows):,} fixtures, over the limit of {limits.FIXTURES:,}"
        raise refuse(file.path, cause, "Keep those that probe a boundary.")
    for label, arguments, expected, _ in rows:
        if kind := foreign_type([arguments, expected]):
            raise refuse(file.path, f"{where}: `{label}` holds a {kind}", PLAIN_DATA)
    return [
        Fixture(label, arguments, {"$raises": expected} if raises else expected)
        for label, arguments, expected, raises in rows
    ]


def generated(
    box: Sandbox, file: File, sources: list[Any], rules: Rules
) -> Iterator[tuple[list[Any], list[Any]]]:
    """Arguments with their random draws. Seeds must work; edited draws may give nothing."""
    replies = box.calls("generate", syntax.sendable(file), [[each] for each in sources], rules)
    for source, reply in zip(sources, list(until_stopped(replies)), strict=False):
        match reply.actual:
            case [list() as arguments, list() as draws] if not foreign_type(arguments):
                yield arguments, draws
            case _ if isinstance(source, str) and reply.returned:
                raise refuse(
                    file.path, f"generate gives a {foreign_type(reply.actual)}", PLAIN_DATA
                )
            case _ if isinstance(source, str):
                raise failure(file, "generate failed", reply)


def until_stopped(replies: Iterator[Reply], patience: int = 1) -> Iterator[Reply]:
    """The replies up to that many hangs or crashes, each of which is slow."""
    for reply in replies:
        yield reply
        patience -= reply.stopped
        if not patience:
            return


def loaded(box: Sandbox, solver: File, rules: Rules) -> CodeType | str:
    """The solver's code, once it is known to load and to define `solve`."""
    code = syntax.sendable(solver)
    reply = box.call("load", code, [], rules)
    if not reply.returned:
        raise failure(solver, "it does not load", reply)
    return code


def run_stage(
    box: Sandbox, solver: File, code: CodeType | str, fixtures: list[Fixture], rules: Rules
) -> Result:
    started = time.perf_counter()
    # A process for each fixture, as in the script: nothing that one does can reach the next.
    replies = [box.call("solve", code, fixture.arguments, rules) for fixture in fixtures]
    elapsed = time.perf_counter() - started
    as_dicts = [msgspec.structs.asdict(reply) for reply in replies]
    printed, stderr = harness.report(fixtures, as_dicts, msgspec.to_builtins(rules))
    observations = [Observation(**row) for row in printed["observations"]]
    notes = {}
    for index, (row, reply) in enumerate(zip(observations, replies, strict=True)):
        wrong_call = "TypeError" in reply.bases and not reply.lines and "argument" in reply.message
        if row.outcome == "raised" and ("ImportError" in reply.bases or wrong_call):
            raise failure(solver, f"`{row.check}` cannot be run", reply)
        slow = reply.cpu > rules.seconds / 4
        if reply.bases or reply.printed or slow:
            notes[index] = Note(reply.message, reply.bases, reply.lines, reply.printed, slow)
    exit_code = 0 if printed["passed"] else 1
    stdout = json.dumps(printed) + "\n"
    return Result(observations, exit_code, stdout, stderr, round(elapsed * 1000, 3), now(), notes)
