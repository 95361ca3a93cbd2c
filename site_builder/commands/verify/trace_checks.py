"""Record a family's traces afresh, and compare them with those that the site has."""

from pathlib import Path
from typing import Any

import msgspec

from site_builder.cache.results import ResultCache
from site_builder.commands.verify.case_folders import PAGE
from site_builder.commands.verify.published_files import json_in, published_bytes
from site_builder.commands.verify.records import Verified, python_note
from site_builder.commands.verify.verification import Verification
from site_builder.common.files import read_if_present, shown
from site_builder.problems import ContentError, Kind, Problem, refuse
from site_builder.render.family_files import PACKED_TRACES, TRACE_FILE
from site_builder.traces.family_traces import (
    TRACE_VERSION,
    Trace,
    family_traces,
)

FoundTraces = dict[str, tuple[Path, Trace]]  # by case id, each with the file that it is in
REPEATS = 10  # an order that chance decides must show itself before a trace is called false


def _decoded(path: Path, kind: Any) -> Any:
    packed = path.name == PACKED_TRACES
    return json_in(published_bytes(path), kind, path, "the trace is damaged", packed)


def check_public_traces(
    verification: Verification, folders: list[Path], cases: list[Verified]
) -> None:
    found: FoundTraces = {}
    for folder in folders:
        with verification.step(folder.name):
            if (packed := folder / PACKED_TRACES).exists():
                traces = _decoded(packed, dict[str, Trace])
                if folder != folders[0] or traces.keys() - {each.name for each in folders}:
                    raise refuse(shown(packed), "it has a trace that is no part of this family")
                found |= {case_id: (packed, trace) for case_id, trace in traces.items()}
            if (path := folder / TRACE_FILE).exists():
                if folder.name in found:
                    raise refuse(shown(path), "the case has a trace already")
                found[folder.name] = path, _decoded(path, Trace)
            elif folder.name not in found and b' data-trace="' in read_if_present(folder / PAGE):
                raise refuse(shown(folder / PAGE), "the page offers a trace that the site lacks")
    check_traces(verification, found, cases)


def _fresh(cases: list[Verified]) -> dict[str, bytes]:
    if not all(each.case.suite.writes_scripts for each in cases):
        return {}
    traces = family_traces([each.case for each in cases], ResultCache())
    return {id: msgspec.json.encode(trace) for id, trace in traces.items()}


def check_traces(verification: Verification, found: FoundTraces, cases: list[Verified]) -> None:
    """A trace that cannot be repeated is reported as not checked, and is never called false."""
    records = {each.record["id"]: each.record for each in cases if each.record["id"] in found}
    for case_id in records:
        path, trace = found[case_id]
        if trace.get("version") != TRACE_VERSION:
            cause = "the trace has a version that this release does not know"
            raise ContentError(Problem(shown(path), cause, kind=Kind.NEWER_FORMAT))
    if not all(each.is_current for each in cases):
        for case_id in records:
            verification.leave("Not run again, as another release recorded it: the trace", case_id)
        return
    fresh = _fresh(cases) if records else {}
    differing = [id for id in records if fresh.get(id) != msgspec.json.encode(found[id][1])]
    suspects = [id for id in differing if not python_note(records[id])]
    for _ in range(REPEATS):
        again = _fresh(cases) if suspects else {}
        suspects = [id for id in suspects if again.get(id) == fresh.get(id)]
    for case_id in differing:
        file, other_python = shown(found[case_id][0]), python_note(records[case_id])
        if case_id not in suspects:
            cause = f"{case_id}: its trace is not checked, as runs differ{other_python}"
            warning = Problem(file, cause, "Its results were checked.", warning=True)
            verification.findings.problems.append(warning)
        else:
            verification.mismatch(file, case_id, "the trace is not what a fresh run gives")
