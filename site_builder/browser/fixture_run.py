"""Run a reader's code on the published fixtures, and say only what the browser can know."""

import json
import re
from typing import Any

from site_builder.browser import gaps
from site_builder.browser.published import Asking, Code, Published, Reply, Row, Variant
from site_builder.browser.rows import result_of, row_of
from site_builder.common.visible import visible
from site_builder.judge.trial import Trial

UNDECIDED = "undecided"
CHECKING = "Checking the browser"
STOPS = ("timeout", "limit", "crashed")
UNLIKE_THE_RECORD = "does not give the recorded result even for this case's own code"
NEVER_LOADS = "cannot load even this case's own code"
SKIPS = "skips this test"
HIDES_THE_FAULT = "does not show this fault: the broken code passes there too"


def _stops(variant: Variant, stage: str) -> int:
    return sum(row["outcome"] in STOPS for row in variant.rows[stage])


def _run(
    family: Published, code: Code, variant: Variant, doing: str
) -> Asking[list[tuple[Row, Reply]]]:
    # Waiting out loops pays only while the code may be repeating a recorded stage.
    patience = max(_stops(variant, stage) for stage in variant.rows)
    replies = yield from family.run(code, variant, doing, patience)
    rows = yield from family.observe(variant.fixtures, replies, doing)
    return list(zip(rows, replies, strict=True))


def gap_in(row: Row, reply: Reply, code: Code) -> str:
    """Why this outcome may be the browser's doing. Code that got round a gap has passed."""
    if row["passed"] and reply["actual"] != {"$raises": reply.get("gap_error")}:
        return ""
    if reply.get("outcome") == "skipped":
        return reply["gap"] or SKIPS
    uses_maxsize = code.is_edited and any("maxsize" in text for text in code.texts.values())
    values = json.dumps([row["input"], row["expected"]])
    if not row["passed"] and uses_maxsize and re.search(r"\d{10}", values):
        return gaps.NARROW
    return str(reply["gap"])


def _unlike_the_record(family: Published, variant: Variant) -> Asking[list[int]]:
    """The fixtures on which code of the case itself behaves otherwise here, for no known reason."""
    stage = family.repair or family.failure
    if stage not in variant.rows or _stops(variant, stage):
        return []
    ran = yield from _run(family, family.code(stage), variant, CHECKING)
    return [
        index
        for index, (row, reply) in enumerate(ran)
        if row["outcome"] != variant.rows[stage][index]["outcome"] and not reply["gap"]
    ]


def _hides_the_fault(family: Published) -> Asking[bool]:
    for variant in family.variants:
        recorded = variant.rows[family.failure]
        if _stops(variant, family.failure) or all(row["passed"] for row in recorded):
            continue
        ran = yield from _run(family, family.code(family.failure), variant, CHECKING)
        return all(row["passed"] for row, _ in ran)
    return False


def _trial(family: Published) -> Trial:
    known = {
        name: [row["actual"] for variant in family.variants for row in variant.rows[name]]
        for name, stage in family.stages.items()
        if stage["role"] != "repair" and all(name in each.rows for each in family.variants)
    }
    return Trial(known, family.rules)


def _unloaded(family: Published, variant: Variant, reply: Reply) -> Asking[dict[str, Any]]:
    """The report on code that does not load, or whose tests cannot be collected."""
    error, gap = result_of(reply), reply["gap"]
    for cause in reply.get("errors", [])[:1]:
        error |= {**cause, "actual": "", "message": visible(cause["message"])}
    if not gap:
        own, *_ = yield from family.run(family.code(family.failure), variant, CHECKING, 0)
        if own.get("unloaded"):
            gap = NEVER_LOADS
    if gap:
        return {"verdict": UNDECIDED, "gap": gap, "error": error}
    is_endless = reply["actual"] == {"$stopped": "timeout"}
    return {"verdict": "endless" if is_endless else "unloaded", "error": error}


def _fails(rows: list[dict[str, Any]]) -> bool:
    return any(row["outcome"] != "passed" and not row["gap"] for row in rows)


def run_fixtures(family: Published, code: Code) -> Asking[dict[str, Any]]:
    trial = _trial(family)
    rows: list[dict[str, Any]] = []
    for variant in family.variants:
        own = []
        for row, reply in (yield from _run(family, code, variant, f"Running {variant.id}")):
            if reply.get("unloaded"):
                return (yield from _unloaded(family, variant, reply))
            trial.add(row)
            shown = row_of(family, code, row, reply)
            own.append(shown | {"id": variant.id, "gap": gap_in(row, reply, code)})
        # Once one failure is the code's own, those that repeat a recorded stage need no check.
        if _fails(own) and not (trial.alike and _fails(rows)):
            for index in (yield from _unlike_the_record(family, variant)):
                if index < len(own) and own[index]["outcome"] != "passed":
                    own[index]["gap"] = own[index]["gap"] or UNLIKE_THE_RECORD
        rows += own
        waited_in_vain = any(row["outcome"] in STOPS for row in own) and not trial.alike
        if len(own) < len(variant.fixtures) or waited_in_vain:
            break
    for row in rows:
        row["outcome"] = UNDECIDED if row["gap"] else row["outcome"]
    total = sum(len(variant.fixtures) for variant in family.variants)
    report = {"rows": rows, "total": total}
    if _fails(rows):
        repeats = next(iter(trial.alike), "") if trial.seen == total else ""
        return {**report, "verdict": "failed", "repeats": repeats}
    if gap := next((row["gap"] for row in rows if row["gap"]), ""):
        return {**report, "verdict": UNDECIDED, "gap": gap}
    if (yield from _hides_the_fault(family)):
        return {**report, "verdict": UNDECIDED, "gap": HIDES_THE_FAULT}
    return {**report, "verdict": "passed"}
