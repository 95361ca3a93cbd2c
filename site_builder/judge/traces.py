"""The traces of a family's cases. Given its public cases, nothing here knows of a held repair."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any

from msgspec.structs import replace

from site_builder.common.visible import unmasked, visible
from site_builder.judge.marking import find_mark
from site_builder.judge.stages import (
    LONGEST_LINE,
    changed_lines,
    changed_paths,
    functions,
    functions_at,
    is_short,
    lines_of,
    lines_to_show,
    shows_whole,
    smallest_failure,
    text_at,
)
from site_builder.judge.trace_notes import Note, bug_notes, failure_note
from site_builder.model import HELD, Case, Follow, Observation, Recording, Role, Stage, Step, Suite
from site_builder.sandbox.python_jobs import one_process
from site_builder.suites.inside.short_repr import LONGEST, shortened
from site_builder.work.cache import ResultCache

Trace = dict[str, Any]
Notes = dict[str, tuple[int, Note]]  # each with its step, by the key that it has there

# Raise this when a run gives another trace. `verify` does not repeat an earlier release's.
TRACE_VERSION = 2

# Budgets in characters. An ordinary step takes about 30.
WHOLE, START, NEAR = 8000, 2000, 1500
WHOLE_FILE = [(1, 2**31)]


def _changed_functions(case: Case) -> set[tuple[str, str]]:
    """The path and name of each function that a later stage changes, adds or removes."""
    failure, names = case.failure.stage, set()
    for run in case.runs.values():
        for path in changed_paths(failure, run.stage):
            if not path.endswith(".py"):
                continue
            before, after = text_at(failure, path) or "", text_at(run.stage, path) or ""
            for text, other in ((before, after), (after, before)):
                for span in functions_at(text, changed_lines(text, other)):
                    names.add((path, functions(text)[span]))
    return names


def _functions_named(stage: Stage, names: set[tuple[str, str]]) -> Follow:
    follow: Follow = {}
    for path, name in sorted(names):
        defined = functions(text_at(stage, path) or "")
        follow.setdefault(path, []).extend(span for span in defined if defined[span] == name)
    return follow


def _choices(case: Case) -> Iterator[dict[str, Follow]]:
    """What to follow in each stage, from narrow to wide, since a fixture may call none of it.

    First the changed functions, then the files that the stages differ in, then all the code.
    """
    stages, failure = [run.stage for run in case.runs.values()], case.failure.stage
    if not shows_whole(failure) and (changed := _changed_functions(case)):
        yield {stage.name: _functions_named(stage, changed) for stage in stages}
    own = {path for stage in stages for path in stage.own_paths if path.endswith(".py")}
    everything = own | {path for path in failure.tree if path.endswith(".py")}
    for paths in dict.fromkeys(tuple(sorted(each)) for each in (own, everything) if each):
        yield dict.fromkeys(case.runs, dict.fromkeys(paths, WHOLE_FILE))


def _cost(step: Step) -> int:
    cost = 20 + min(len(step.detail), LONGEST)
    for name, text in step.changes.items():
        cost += len(name) + min(len(text), LONGEST)
    return cost


def _as_far_as(steps: list[Step], indexes: Iterable[int], budget: int) -> list[int]:
    taken = []
    for index in indexes:
        taken.append(index)
        budget -= _cost(steps[index])
        if budget < 0:
            break
    return taken


def _kept(recording: Recording, marked: list[int]) -> set[int]:
    steps, count = recording.steps, len(recording.steps)
    if sum(map(_cost, steps)) <= WHOLE:
        return set(range(count))
    kept = set(_as_far_as(steps, range(count), START))
    if recording.end != "long":
        budget = 0 if recording.end == "skipped" else NEAR
        kept.update(_as_far_as(steps, reversed(range(count)), budget))
    for index in marked:
        kept.update(_as_far_as(steps, range(index, -1, -1), NEAR))
        kept.update(_as_far_as(steps, range(index, count), NEAR))
    return kept


def _code(stage: Stage, path: str, visited: set[int]) -> dict[int, str]:
    text = text_at(stage, path) or ""
    lines = lines_of(text)
    numbers = list(range(1, len(lines) + 1))
    if not is_short(text):
        numbers = lines_to_show(text, [(number, number) for number in visited])
    shown = {}
    for number in numbers:
        line = lines[number - 1]
        shown[number] = visible(line[:LONGEST_LINE], keep="\t")
        if len(line) > LONGEST_LINE:
            shown[number] += "…"
    return shown


@lru_cache(maxsize=1024)
def _shown(value: str) -> str:
    return unmasked(visible(shortened(value)))


def _published(stage: Stage, recording: Recording, notes: Notes) -> dict[str, Any]:
    """docs/formats.md describes the result."""
    kept, steps = _kept(recording, [index for index, _ in notes.values()]), []
    calls: list[dict[str, Any]] = []  # those that are running
    told: set[int] = set()  # the depths of those whose variables a reader can work out
    visited: dict[str, set[int]] = {}
    for index, (path, line, depth, changes, event, detail) in enumerate(recording.steps):
        deepest = len(calls) if event == "call" else max(len(calls) - 1, 0)
        depth = min(depth, deepest)
        changes = {visible(name): _shown(text) for name, text in changes.items()}
        if event == "call" or not calls:
            calls[depth:] = [{"function": visible(detail), "file": visible(path), "variables": {}}]
            told.discard(depth)
        # A long value may have changed only where it is cut.
        changes = dict(
            each for each in changes.items() if each not in calls[depth]["variables"].items()
        )
        if index not in kept:
            told.clear()
        else:
            step: dict[str, Any] = {"line": line}
            if index and index - 1 not in kept:
                step["number"] = index + 1
            if recording.end == "skipped" and index == len(recording.steps) - 1:
                step["number"] = None
            if depth not in told:
                step["frame"] = {**calls[depth], "variables": dict(calls[depth]["variables"])}
                told.add(depth)
            optional = {"depth": depth, "set": changes}
            step |= {key: value for key, value in optional.items() if value}
            if event:
                step[event] = _shown(detail)
            step |= {key: note for key, (at, note) in notes.items() if at == index}
            steps.append(step)
            visited.setdefault(path, set()).add(line)
        calls[depth]["variables"].update(changes)
    for _, note in notes.values():
        for path, line in note.get("lines", ()):
            visited.setdefault(path, set()).add(line)
        if "lines" in note:
            note["lines"] = [(visible(path), line) for path, line in note["lines"]]
    files = {visible(path): _code(stage, path, lines) for path, lines in visited.items()}
    return {"files": files, "steps": steps, "end": recording.end}


def is_traced(case: Case) -> bool:
    """Family folders in Python have traces, and imported records have none."""
    is_folder = all(run.stage.script is None for run in case.runs.values())
    return is_folder and case.suite.language == "python"


def _recordings(
    cases: list[Case], name: str, follow: Follow, results: ResultCache
) -> list[Recording | None]:
    """One for each case, of the fixture that is its smallest failure."""
    stage = cases[0].runs[name].stage
    is_whole = all(spans == WHOLE_FILE for spans in follow.values())
    is_narrowed = cases[0].repair and (stage.places or not is_whole)
    held = HELD if stage.role is Role.REPAIR or is_narrowed else ""

    # Variants whose suites differ only in their fixtures are recorded together.
    groups: dict[Suite, dict[str, Observation]] = {}
    for case in cases:
        smallest = smallest_failure(case)
        index = next(index for index, row in enumerate(case.rows) if row is smallest)
        rows = groups.setdefault(replace(case.suite, fixtures=()), {})
        rows[case.about.id] = case.runs[name].result.observations[index]

    by_case: dict[str, Recording | None] = {}
    for number, (suite, rows) in enumerate(groups.items()):
        recordings, _ = results.get(
            f"{held}trace/{name}/{number}/{is_whole}/{len(follow)}",
            (suite, stage.tree, [row.recorded for row in rows.values()], follow),
            list[Recording | None],
            partial(suite.record, stage.tree, list(rows.values()), follow),
        )
        by_case |= zip(rows, recordings, strict=True)
    return [by_case[case.about.id] for case in cases]


def _trace(case: Case, recordings: dict[str, Recording]) -> Trace:
    failure = case.failure.stage
    broken = recordings[failure.name]
    notes: dict[str, Notes] = {name: {} for name in recordings}
    failing, _ = notes[failure.name]["fails"] = failure_note(case, broken)
    if case.repair and case.repair.stage.name in recordings:
        stages = failure, case.repair.stage
        if mark := find_mark(stages, broken, recordings[stages[1].name], failing):
            for name, note in bug_notes(mark, stages).items():
                notes[name]["bug"] = note
    return {
        "version": TRACE_VERSION,
        "fixture": visible(smallest_failure(case).check),
        "stages": {
            name: _published(case.runs[name].stage, recording, notes[name])
            for name, recording in recordings.items()
        },
    }


def family_traces(cases: list[Case], results: ResultCache) -> dict[str, Trace]:
    """By case id. A case has none if its broken run cannot be recorded."""
    with one_process(not results.held):
        return _traces(cases, results)


def _traces(cases: list[Case], results: ResultCache) -> dict[str, Trace]:
    failure = cases[0].failure.stage.name
    follows: dict[str, Follow] = {}
    broken: list[Recording | None] = []
    for follows in _choices(cases[0]):
        broken = _recordings(cases, failure, follows[failure], results)
        if all(broken):
            break
    if not any(broken):
        return {}
    recorded = {
        name: broken if name == failure else _recordings(cases, name, follow, results)
        for name, follow in follows.items()
    }
    traces = {}
    for index, case in enumerate(cases):
        recordings = {}
        for name, of_stage in recorded.items():
            if recording := of_stage[index]:
                recordings[name] = recording
        if failure in recordings:
            traces[case.about.id] = _trace(case, recordings)
    return traces
