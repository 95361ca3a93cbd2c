"""What is wrong with a family that has been run.

Each stage must do what its role demands and what its record claims, and do it again in a second
run. The records must fit in a bundle.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from site_builder.common import limits
from site_builder.common.visible import visible
from site_builder.judge.stages import shared_start
from site_builder.model import Case, Claim, File, Observation, Plan, Ran, Result, Role, Run
from site_builder.problems import Kind, Problem
from site_builder.values.encoding import encode, identity
from site_builder.values.matching import matches
from site_builder.values.showing import brief, first_difference
from site_builder.values.validity import well_formed
from site_builder.version import PYTHON

OBSERVED = [name for name in Observation.__struct_fields__ if name != "note"]
SORTED = json.JSONEncoder(sort_keys=True, check_circular=False)
AS_JSON = {"json_numbers": True}
SHOWN, LEAD_IN = 80, 20  # characters of a value in a message, and of them before the difference


def stage_names(ran: Ran) -> list[str]:
    """Every stage that the family has, or that one of its records makes a claim about."""
    return list(dict.fromkeys(n for plan, _ in ran.cases for n in (*plan.stages, *plan.claims)))


def stage_problems(name: str, ran: Ran) -> list[Problem]:
    cases = [case for _, case in ran.cases if name in case.runs]
    return [
        *ran.problems.get(name, ()),
        *_beside_the_failure(name, [case for case in cases if case.with_role(Role.FAILURE)]),
        *_against_its_role(name, cases),
        *(problem for plan, case in ran.cases for problem in _claim_problems(name, plan, case)),
        *_nearly_too_slow(name, cases),
    ]


def same_variants(ran: Ran) -> Iterator[Problem]:
    """Warn of a family folder whose variants add pages and nothing else."""
    cases = ran.complete
    if len(cases) < 2 or not cases[0].suite.fixtures or cases[0].failure.stage.script:
        return
    first, *others = ([(row.input, row.expected) for row in case.rows] for case in cases)
    if all(identity(rows) == identity(first) for rows in others):
        cause = f"all {len(cases)} variants have the same fixtures"
        remedy = "Set `variants = 1`, or let the fixtures depend on the variant."
        yield Problem(ran.cases[0][0].origin.path, cause, remedy, warning=True)


def _at(run: Run, cause: str, remedy: str, warning: bool = False) -> Problem:
    return Problem(run.stage.solver.path, cause, remedy, run.stage.solver.line, warning)


def _listed(cases: list[Case]) -> str:
    return ", ".join(f"variant {case.about.variant or 1} ({case.about.id})" for case in cases)


def _beside_the_failure(name: str, cases: list[Case]) -> Iterator[Problem]:
    """An attempt must differ from the failure, and every stage must have its fixtures."""

    def code(run: Run) -> object:
        return {path: data.strip() for path, data in run.stage.tree.items()}

    def fixtures(run: Run) -> list[object]:
        return [(row.check, row.expected) for row in run.result.observations]

    for case in cases:
        run = case.runs[name]
        if run.stage.role is Role.ATTEMPT and code(run) == code(case.failure):
            cause = f"the attempt is the same as {case.failure.stage.name}"
            yield _at(run, cause, "Write the fix that someone would try first, or remove it.")
            break
    odd = [case for case in cases if fixtures(case.runs[name]) != fixtures(case.failure)]
    if odd:
        cause = f"{name} has other fixtures than {odd[0].failure.stage.name} on {_listed(odd)}"
        yield _at(odd[0].runs[name], cause, "Give every stage the same ones.")


def is_as_its_role_says(run: Run) -> bool:
    """A repair passes every fixture, and any other stage fails one."""
    return run.result.passed == (run.stage.role is Role.REPAIR)


def _against_its_role(name: str, cases: list[Case]) -> Iterator[Problem]:
    wrong = [case for case in cases if not is_as_its_role_says(case.runs[name])]
    if not wrong:
        return
    run = wrong[0].runs[name]
    row = next((row for row in run.result.observations if not row.passed), None)
    if row:
        cause = (
            f"{name} fails on {_listed(wrong)}; first on `{row.check}`: "
            f"expected {brief(row.expected)}, got {brief(row.actual)}"
        )
        yield _at(run, cause, f"Mend it or the fixture; `check {wrong[0].about.id}` shows more.")
    else:
        cause = f"{name} passes every fixture of {_listed(wrong)}"
        yield _at(run, cause, "Add a fixture that it fails.")


def _nearly_too_slow(name: str, cases: list[Case]) -> Iterator[Problem]:
    """A warning if the stage may run out of time on a slower machine."""
    for case in cases:
        run = case.runs[name]
        for row in run.result.observations:
            if row.note.cpu > case.suite.limits.seconds / 4:
                where = f"`{row.check}` of {case.about.id}"
                cause = f"{name} uses over a quarter of its time limit on {where}"
                yield _at(run, cause, "Shrink the input, or raise [limits] seconds.", warning=True)
                return


def _agrees(recorded: Any, fresh: Any) -> bool:
    """Our records hold encoded values, and those of other archives hold plain JSON."""
    return SORTED.encode(recorded) == SORTED.encode(fresh) or matches(
        encode(recorded), fresh, AS_JSON
    )


def _excerpt(text: str, start: int) -> str:
    end = start + SHOWN
    before = "..." if start else ""
    after = "..." if end < len(text) else ""
    return f"{before}{text[start:end]}{after}"


def _difference(key: str, recorded: Any, fresh: Any) -> str:
    """Where the two part, with both values from just before that place."""
    encoded = recorded if well_formed(recorded) else encode(recorded)
    place, theirs, ours = first_difference(fresh, encoded, AS_JSON, into_text=False)
    place = key + place.removeprefix("result")
    start = 0
    if max(len(theirs), len(ours)) > SHOWN:
        start = max(shared_start(theirs, ours) - LEAD_IN, 0)
    return (
        f"at {_excerpt(place, 0)} the record has {_excerpt(theirs, start)}, "
        f"and the run gives {_excerpt(ours, start)}"
    )


def _disagreement(recorded: dict[str, Any], row: Observation) -> str:
    for key in OBSERVED:
        try:
            if key in recorded and not _agrees(recorded[key], getattr(row, key)):
                return _difference(key, recorded[key], getattr(row, key))
        except (MemoryError, RecursionError):
            return f"its `{key}` is larger or deeper than a value may be"
    return ""


def contradiction(claim: Claim, result: Result) -> str:
    """The first thing that a record says and a fresh run denies, or nothing."""
    rows = result.observations
    if claim.observations is not None:
        if len(claim.observations) != len(rows):
            return f"{len(claim.observations)} observations are recorded, and it makes {len(rows)}"
        for recorded, row in zip(claim.observations, rows, strict=True):
            if difference := _disagreement(recorded, row):
                return f"`{row.check}` is not as recorded: {difference}"
    if claim.exit_code not in (None, result.exit_code):
        return f"exit code {claim.exit_code} is recorded, and it exits {result.exit_code}"
    if claim.passed not in (None, result.passed):
        return "its recorded verdict is the opposite of the observed one"
    return ""


def is_other_python(version: str) -> bool:
    """Whether a record names a Python whose first two numbers are not those of this one."""
    named = re.search(r"[0-9]+\.[0-9]+", version)
    return bool(named and named[0].split(".") != PYTHON.split(".")[:2])


def _claim_problems(name: str, plan: Plan, case: Case) -> Iterator[Problem]:
    """What is wrong with the record's `verification` of one stage."""
    origin = plan.origin
    if name not in plan.claims:
        return
    if name not in plan.stages:
        cause = f"`verification.{name}` of {plan.about.id} is left out, as it has no script"
        remedy = f"Add `implementations.{name}`, or remove it."
        yield Problem(origin.path, cause, remedy, origin.line, warning=True)
    elif name in case.runs:
        difference = contradiction(plan.claims[name], case.runs[name].result)
        if not difference:
            return
        then = str(plan.about.provenance.get("python", ""))
        cause = f"a fresh run contradicts the {name} stage of {case.about.id}: {difference}"
        if is_other_python(then) and not plan.about.python:
            remedy = f"The record is wrong, unless its Python {visible(then[:40])} does give that."
            yield Problem(origin.path, cause, remedy, origin.line, kind=Kind.OTHER_PYTHON)
        else:
            yield Problem(origin.path, cause, "Mend the record.", origin.line)


class Unsteady(NamedTuple):
    """What it means that a stage gives something else in one way of running it again."""

    cause: str
    remedy: str
    warning: bool


EACH_TIME = Unsteady(
    "{stage} gives another result each time, on {fixture}, so nobody could check it",
    "Pass the time in, and seed every source of chance.",
    warning=False,
)
BY_HASH_SEED = Unsteady(
    "{stage} changes with the hash seed, on {fixture}",
    "Do not depend on set order, time or chance.",
    warning=True,
)
BY_ORDER = Unsteady(
    "what {stage} gives on {fixture} depends on the fixtures before it",
    "Leave no state outside the case's own code, as in a logger or a file.",
    warning=True,
)


def changes(name: str, first: Ran, second: Ran, meaning: Unsteady) -> list[Problem]:
    """The first fixture on which a stage differs between two runs of its family, if any."""
    again = {case.about.id: case.runs.get(name) for case in second.complete}
    for case in first.complete:
        if run := case.runs.get(name):
            other = again.get(case.about.id)
            # By name, since tests whose parameters come from a set are collected in any order.
            rows = other.result.observations if other else []
            repeated = {(row.check, identity(row.recorded)) for row in rows}
            for row in run.result.observations:
                if (row.check, identity(row.recorded)) not in repeated:
                    fixture = f"`{row.check}` of {case.about.id}"
                    cause = meaning.cause.format(stage=name, fixture=fixture)
                    return [_at(run, cause, meaning.remedy, warning=meaning.warning)]
    return []


def _bytes_of(run: Run) -> int:
    """A script is in a bundle twice: in the record, and as a file."""
    observations = [row.recorded for row in run.result.observations]
    return len(msgspec.json.encode((observations, run.result.stdout, run.script, run.script)))


def size_problems(origin: File, cases: list[Case]) -> list[Problem]:
    """A problem if the records do not fit in a bundle that `verify` will read."""
    total = sum(
        len(msgspec.json.encode(case.about)) + sum(map(_bytes_of, case.runs.values()))
        for case in cases
    )
    if cases and cases[0].bundled_files:
        stages, files = cases[0].runs, cases[0].bundled_files
        total += sum(map(len, files.values()))
        count = len(files) + len(cases) * (len(stages) + 1) + 10
        if count > limits.BUNDLE_FILES:
            cause = (
                f"its bundle would have {count:,} files, over the limit of {limits.BUNDLE_FILES:,}"
            )
            return [Problem(origin.path, cause, "Use fewer variants or stages.", origin.line)]
    if total <= limits.FAMILY_BYTES:
        return []
    cause = (
        f"the family's records take {total / limits.MIB:,.0f} MiB, "
        f"over the limit of {limits.FAMILY_BYTES // limits.MIB} MiB"
    )
    return [Problem(origin.path, cause, "Use fixtures with smaller results.", origin.line)]
