"""Whether a record told the truth about what its stages do."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from site_builder.common.visible import visible
from site_builder.model import Case, Claim, Observation, Plan, Result
from site_builder.problems import Kind, Problem
from site_builder.values.encoding import encode
from site_builder.values.matching import matches
from site_builder.values.showing import first_difference
from site_builder.values.validity import well_formed
from site_builder.version import PYTHON

OBSERVED = [name for name in Observation.__struct_fields__ if name != "note"]
SORTED = json.JSONEncoder(sort_keys=True, check_circular=False)
AS_JSON = {"json_numbers": True}
SHOWN, LEAD_IN = 80, 20  # characters of a value in a message, and of them before the difference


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
    same = len(list(takewhile(bool, map(str.__eq__, theirs, ours))))
    start = max(same - LEAD_IN, 0) if max(len(theirs), len(ours)) > SHOWN else 0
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
            if found := _disagreement(recorded, row):
                return f"`{row.check}` is not as recorded: {found}"
    if claim.exit_code not in (None, result.exit_code):
        return f"exit code {claim.exit_code} is recorded, and it exits {result.exit_code}"
    if claim.passed not in (None, result.passed):
        return "its recorded verdict is the opposite of the observed one"
    return ""


def is_other_python(version: str) -> bool:
    """Whether a record names a Python whose first two numbers are not those of this one."""
    named = re.search(r"[0-9]+\.[0-9]+", version)
    return bool(named and named[0].split(".") != PYTHON.split(".")[:2])


def claim_problems(name: str, plan: Plan, case: Case) -> Iterator[Problem]:
    """What is wrong with the record's `verification` of one stage."""
    origin = plan.origin
    if name not in plan.claims:
        return
    if name not in plan.stages:
        cause = f"`verification.{name}` of {plan.about.id} is left out, as it has no script"
        remedy = f"Add `implementations.{name}`, or remove it."
        yield Problem(origin.path, cause, remedy, origin.line, warning=True)
    elif name in case.runs and (found := contradiction(plan.claims[name], case.runs[name].result)):
        then = str(plan.about.provenance.get("python", ""))
        cause = f"a fresh run contradicts the {name} stage of {case.about.id}: {found}"
        if is_other_python(then):
            remedy = f"The record is wrong, unless its Python {visible(then[:40])} does give that."
            yield Problem(origin.path, cause, remedy, origin.line, kind=Kind.OTHER_PYTHON)
        else:
            yield Problem(origin.path, cause, "Mend the record.", origin.line)
