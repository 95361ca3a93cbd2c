"""The traces of a family's cases. Given its public cases, nothing here knows of a held repair."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from site_builder.cache.results import ResultCache
from site_builder.common.visible import visible
from site_builder.judge.comparison import smallest_failure
from site_builder.model import HELD, Case, Follow, Observation, Recording, Role, Suite
from site_builder.traces import following
from site_builder.traces.cutting import published
from site_builder.traces.parting import parting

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
    is_whole = all(spans == following.WHOLE_FILE for spans in follow.values())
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
    for follows in following.choices(cases[0]):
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
