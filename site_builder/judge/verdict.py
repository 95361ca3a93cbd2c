"""Whether each stage did its part, and whether a record told the truth."""

import json
from collections.abc import Iterator
from typing import Any

from site_builder import harness
from site_builder.model import Case, Claim, Observation, Plan, Result, Stage
from site_builder.problems import Problem
from site_builder.values import identical, show
from site_builder.version import PYTHON

Ran = list[tuple[Plan, Case]]
OBSERVED = frozenset(Observation.__struct_fields__)


def _at(stage: Stage, cause: str, remedy: str, warning: bool = False) -> Problem:
    return Problem(stage.solver.path, cause, remedy, stage.solver.line, warning)


def _listed(cases: list[Case]) -> str:
    return ", ".join(f"variant {case.about.variant or 1} ({case.about.id})" for case in cases)


def _brief(value: Any) -> str:
    text = show(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def stage_problems(name: str, ran: Ran) -> list[Problem]:
    having = [(plan, case) for plan, case in ran if name in case.stages]
    cases = [case for _, case in having]
    return [
        *_part_played(name, cases),
        *(problem for plan, case in having for problem in _contradictions(name, plan, case)),
        *_cautions(name, cases),
        *_unfounded_claims(name, ran),
    ]


def _part_played(name: str, cases: list[Case]) -> Iterator[Problem]:
    def same_text(case: Case) -> bool:
        return case.stages[name].solver.text.strip() == case.stages["broken"].solver.text.strip()

    def same_fixtures(case: Case) -> bool:
        ours = case.stages[name].result.observations
        return [(r.check, r.expected) for r in ours] == [(r.check, r.expected) for r in case.rows]

    comparable = [case for case in cases if "broken" in case.stages]
    if name == "attempt" and (copies := list(filter(same_text, comparable))):
        remedy = "Write the fix that someone would try first, or remove it."
        yield _at(copies[0].stages[name], "the attempt is the same as broken", remedy)
    if odd := [case for case in comparable if not same_fixtures(case)]:
        cause = f"{name} has other fixtures than broken on {_listed(odd)}"
        yield _at(odd[0].stages[name], cause, "Give every stage the same ones.")
    wrong = [case for case in cases if case.stages[name].result.passed != (name == "fixed")]
    if wrong and name == "fixed":
        stage = wrong[0].stages[name]
        row = next(row for row in stage.result.observations if not row.passed)
        cause = (
            f"fixed fails on {_listed(wrong)}; first on `{row.check}`: "
            f"expected {_brief(row.expected)}, got {_brief(row.actual)}"
        )
        yield _at(stage, cause, f"Mend it or the fixture; `check {wrong[0].about.id}` shows more.")
    elif wrong:
        cause = f"{name} passes every fixture of {_listed(wrong)}"
        yield _at(wrong[0].stages[name], cause, "Add a fixture that it fails.")


def _agrees(recorded: dict[str, Any], row: Observation) -> bool:
    def same(key: str) -> bool:
        claimed, fresh = recorded[key], getattr(row, key)
        try:
            if json.dumps(claimed, sort_keys=True) == json.dumps(fresh, sort_keys=True):
                return True
            return harness.matches(harness.encode(claimed), fresh, {"json_numbers": True})
        except (harness.OverLimit, RecursionError):
            return False

    return all(map(same, recorded.keys() & OBSERVED))


def _is_exact(recorded: list[dict[str, Any]], rows: list[Observation]) -> bool:
    """A quick test of a whole stage. It may say no where every row agrees."""
    keys = [key for key in recorded[0] if key in OBSERVED] if recorded else []
    return identical(recorded, [{key: getattr(row, key) for key in keys} for row in rows])


def contradiction(claim: Claim, result: Result) -> str:
    """The first thing that a record says and a fresh run denies, or nothing."""
    rows = result.observations
    if claim.observations is not None and not _is_exact(claim.observations, rows):
        if len(claim.observations) != len(rows):
            return f"{len(claim.observations)} observations are recorded, and it makes {len(rows)}"
        for recorded, row in zip(claim.observations, rows, strict=True):
            if not _agrees(recorded, row):
                return f"`{row.check}` is not as recorded: it gives {_brief(row.actual)}"
    if claim.exit_code not in (None, result.exit_code):
        return f"exit code {claim.exit_code} is recorded, and it exits {result.exit_code}"
    if claim.passed not in (None, result.passed):
        return "its recorded verdict is the opposite of the observed one"
    return ""


def _contradictions(name: str, plan: Plan, case: Case) -> Iterator[Problem]:
    if name in plan.claims and (
        found := contradiction(plan.claims[name], case.stages[name].result)
    ):
        then = str(plan.about.provenance.get("python", "unknown"))
        cause = (
            f"a fresh run contradicts the {name} stage of {case.about.id}: {found} "
            f"(recorded with Python {then}, run with Python {PYTHON})"
        )
        remedy = "Mend the record."
        if then.split(".")[:2] != PYTHON.split(".")[:2]:
            remedy = (
                "The Python version may be the cause: try the recorded one, or mend the record."
            )
        yield Problem(plan.origin.path, cause, remedy, plan.origin.line)


def _unfounded_claims(name: str, ran: Ran) -> Iterator[Problem]:
    for plan, _ in ran:
        if name in plan.claims and name not in plan.scripts and name not in plan.solvers:
            cause = f"`verification.{name}` of {plan.about.id} is left out, as it has no script"
            remedy = f"Add `implementations.{name}`, or remove it."
            yield Problem(plan.origin.path, cause, remedy, plan.origin.line, warning=True)


def _cautions(name: str, cases: list[Case]) -> Iterator[Problem]:
    slow = denied = False
    for case in cases:
        stage = case.stages[name]
        for index, note in stage.result.notes.items():
            where = f"`{stage.result.observations[index].check}` of {case.about.id}"
            if note.slow and not slow:
                slow = True
                cause = f"{name} uses over a quarter of its time limit on {where}"
                yield _at(stage, cause, "Shrink the input, or raise [limits] seconds.", True)
            if "PermissionError" in note.bases and "[Errno" in note.message and not denied:
                denied = True
                cause = f"the sandbox denied {name} something on {where}: {note.message}"
                remedy = "Its script may give another result outside the sandbox; avoid the access."
                yield _at(stage, cause, remedy, True)


def seed_changes(name: str, first: Ran, second: Ran) -> list[Problem]:
    """A warning if a stage's results depend on the hash seed."""
    again = {case.about.id: case.stages.get(name) for _, case in second}
    for _, case in first:
        if stage := case.stages.get(name):
            other = again.get(case.about.id)
            rows = other.result.observations if other else []
            for index, row in enumerate(stage.result.observations):
                if repr(rows[index : index + 1]) != repr([row]):
                    cause = (
                        f"{name} changes with the hash seed, on `{row.check}` of {case.about.id}"
                    )
                    return [_at(stage, cause, "Do not depend on set order, time or chance.", True)]
    return []
