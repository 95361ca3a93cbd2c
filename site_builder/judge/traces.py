"""The traces of a family's cases. Given its public cases, nothing here knows of a held repair."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from site_builder.common.visible import unmasked, visible
from site_builder.judge.parting import parting
from site_builder.judge.stages import changed_paths, lines_of, smallest_failure, text_at
from site_builder.model import HELD, Case, Follow, Observation, Recording, Role, Stage, Step, Suite
from site_builder.render import excerpts
from site_builder.render.code import LONGEST_LINE
from site_builder.render.excerpts import is_short, shows_whole
from site_builder.work.cache import ResultCache

# Which functions a trace follows.


WHOLE_FILE = [(1, 2**31)]


def _changed_functions(case: Case) -> set[tuple[str, str]]:
    """The path and name of each function that a later stage changes, adds or removes."""
    failure, found = case.failure.stage, set()
    for stage in (run.stage for run in case.runs.values()):
        for path in (each for each in changed_paths(failure, stage) if each.endswith(".py")):
            texts = text_at(failure, path) or "", text_at(stage, path) or ""
            for ours, theirs in (texts, texts[::-1]):
                touched = excerpts.functions_at(ours, excerpts.changed_lines(ours, theirs))
                found |= {(path, excerpts.functions(ours)[span]) for span in touched}
    return found


def _functions_named(stage: Stage, names: set[tuple[str, str]]) -> Follow:
    follow: Follow = {}
    for path, name in sorted(names):
        functions = excerpts.functions(text_at(stage, path) or "")
        follow.setdefault(path, []).extend(at for at in functions if functions[at] == name)
    return follow


def choices(case: Case) -> Iterator[dict[str, Follow]]:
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


# A recording as a page gets it: cut to its start, its end and the place where the runs part.


# Budgets in characters. An ordinary step takes about 30.
WHOLE, START, NEAR = 8000, 3000, 1000


def _cost(step: Step) -> int:
    return 20 + len(step.detail) + sum(len(a) + len(b) for a, b in step.changes.items())


def _as_far_as(steps: list[Step], indexes: Iterable[int], budget: int) -> list[int]:
    taken = []
    for index in indexes:
        taken.append(index)
        if (budget := budget - _cost(steps[index])) < 0:
            break
    return taken


def _kept(recording: Recording, parting: int | None) -> set[int]:
    steps, count = recording.steps, len(recording.steps)
    if sum(map(_cost, steps)) <= WHOLE:
        return set(range(count))
    kept = set(_as_far_as(steps, range(count), START))
    if recording.end != "long":
        budget = 0 if recording.end == "skipped" else NEAR
        kept.update(_as_far_as(steps, reversed(range(count)), budget))
    if parting is not None:
        kept.update(_as_far_as(steps, range(parting, -1, -1), NEAR))
        kept.update(_as_far_as(steps, range(parting, count), NEAR))
    return kept


def _code(stage: Stage, path: str, visited: set[int]) -> dict[int, str]:
    text = text_at(stage, path) or ""
    lines = lines_of(text)
    spans = [(number, number) for number in visited]
    numbers = range(1, len(lines) + 1) if is_short(text) else excerpts.lines_to_show(text, spans)
    shown = ((number, lines[number - 1]) for number in numbers)
    return {
        number: visible(line[:LONGEST_LINE], keep="\t") + "…" * (len(line) > LONGEST_LINE)
        for number, line in shown
    }


def published(stage: Stage, recording: Recording, parting: int | None) -> dict[str, Any]:
    """docs/formats.md describes the result."""
    kept, steps = _kept(recording, parting), []
    calls: list[dict[str, Any]] = []  # those that are running
    told: set[int] = set()  # the depths of those whose variables a reader can work out
    visited: dict[str, set[int]] = {}
    for index, (path, line, depth, changes, event, detail) in enumerate(recording.steps):
        depth = min(depth, max(len(calls) - (event != "call"), 0))
        changes = {visible(name): unmasked(visible(text)) for name, text in changes.items()}
        if event == "call" or not calls:
            calls[depth:] = [{"function": visible(detail), "file": visible(path), "variables": {}}]
            told.discard(depth)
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
            optional = {"depth": depth, "set": changes, "parts": index == parting}
            step |= {key: value for key, value in optional.items() if value}
            steps.append(step | ({event: unmasked(visible(detail))} if event else {}))
            visited.setdefault(path, set()).add(line)
        calls[depth]["variables"].update(changes)
    files = {visible(path): _code(stage, path, lines) for path, lines in visited.items()}
    return {"files": files, "steps": steps, "end": recording.end}


# The traces of a family's cases. Given its public cases, nothing here knows of a held repair.


Trace = dict[str, Any]

# Raise this when the same run gives another trace. `verify` then has to know both.
TRACE_VERSION = 1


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

    found: dict[str, Recording | None] = {}
    for number, (suite, rows) in enumerate(groups.items()):
        recordings, _ = results.get(
            f"{held}trace/{name}/{number}/{is_whole}/{len(follow)}",
            (suite, stage.tree, [row.recorded for row in rows.values()], follow),
            list[Recording | None],
            partial(suite.record, stage.tree, list(rows.values()), follow),
        )
        found |= zip(rows, recordings, strict=True)
    return [found[case.about.id] for case in cases]


def _trace(case: Case, recordings: dict[str, Recording]) -> Trace:
    failure, parts = case.failure.stage, {}
    if (repair := case.repair and case.repair.stage) and repair.name in recordings:
        both = recordings[failure.name], recordings[repair.name]
        parts = dict(
            zip((failure.name, repair.name), parting((failure, repair), *both) or (), strict=False)
        )
    return {
        "version": TRACE_VERSION,
        "fixture": visible(smallest_failure(case).check),
        "stages": {
            name: published(case.runs[name].stage, recording, parts.get(name))
            for name, recording in recordings.items()
        },
    }


def family_traces(cases: list[Case], results: ResultCache) -> dict[str, Trace]:
    """By case id. A case has none if its broken run cannot be recorded."""
    failure = cases[0].failure.stage.name
    follows: dict[str, Follow] = {}
    broken: list[Recording | None] = []
    for follows in choices(cases[0]):
        if all(broken := _recordings(cases, failure, follows[failure], results)):
            break
    if not any(broken):
        return {}
    recorded = {
        name: broken if name == failure else _recordings(cases, name, follow, results)
        for name, follow in follows.items()
    }
    traces = {}
    for index, case in enumerate(cases):
        own = {name: one for name, each in recorded.items() if (one := each[index])}
        if failure in own:
            traces[case.about.id] = _trace(case, own)
    return traces
