"""What the page can ask for. Each request is a conversation: it yields jobs, and ends in a report.

No case code runs here. Calls and replies cross the page as text, since JavaScript would turn 1.0
into 1.
"""

import json
import re
from typing import Any, NamedTuple

from site_builder.browser import gaps
from site_builder.browser.published import (
    Asking,
    Code,
    Files,
    Fixture,
    Published,
    Reply,
    Row,
    Variant,
    call_text,
    cut,
    result_of,
    returned,
    row_of,
)
from site_builder.common.visible import visible
from site_builder.values import matching, trial
from site_builder.values.encoding import identity, split_tag
from site_builder.values.trial import Trial

UNDECIDED = "undecided"
CHECKING = "Checking the browser"
STOPS = ("timeout", "limit", "crashed")
UNLIKE_THE_RECORD = "does not give the recorded result even for this case's own code"
NEVER_LOADS = "cannot load even this case's own code"
SKIPS = "skips this test"
HIDES_THE_FAULT = "does not show this fault: the broken code passes there too"
DRAWS = 300
SEARCHING = "Looking for a counterexample"
Report = dict[str, Any]
TYPED_INPUT = "site_builder.browser.typed_input"

_conversation: list[Asking[Report]] = []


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


def _gap_in(row: Row, reply: Reply, code: Code) -> str:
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
        if stage["role"] != "repair" and all(name in variant.rows for variant in family.variants)
    }
    return Trial(known, family.rules)


def _unloaded(family: Published, variant: Variant, reply: Reply) -> Asking[dict[str, Any]]:
    """The report on code that does not load, or whose tests cannot be collected."""
    error, gap = result_of(reply), reply["gap"]
    for cause in reply.get("errors", [])[:1]:
        error |= {**cause, "actual": "", "message": visible(cause["message"])}
    if not gap:
        first, *_ = yield from family.run(family.code(family.failure), variant, CHECKING, 0)
        if first.get("unloaded"):
            gap = NEVER_LOADS
    if gap:
        return {"verdict": UNDECIDED, "gap": gap, "error": error}
    is_endless = reply["actual"] == {"$stopped": "timeout"}
    return {"verdict": "endless" if is_endless else "unloaded", "error": error}


def _fails(rows: list[dict[str, Any]]) -> bool:
    return any(row["outcome"] != "passed" and not row["gap"] for row in rows)


def _run_fixtures(family: Published, code: Code) -> Asking[dict[str, Any]]:
    trial = _trial(family)
    rows: list[dict[str, Any]] = []
    for variant in family.variants:
        batch = []
        for row, reply in (yield from _run(family, code, variant, f"Running {variant.id}")):
            if reply.get("unloaded"):
                return (yield from _unloaded(family, variant, reply))
            trial.add(row)
            shown = row_of(family, code, row, reply)
            batch.append(shown | {"id": variant.id, "gap": _gap_in(row, reply, code)})
        # Once one failure is the code's own, those that repeat a recorded stage need no check.
        if _fails(batch) and not (trial.alike and _fails(rows)):
            for index in (yield from _unlike_the_record(family, variant)):
                if index < len(batch) and batch[index]["outcome"] != "passed":
                    batch[index]["gap"] = batch[index]["gap"] or UNLIKE_THE_RECORD
        rows += batch
        waited_in_vain = any(row["outcome"] in STOPS for row in batch) and not trial.alike
        if len(batch) < len(variant.fixtures) or waited_in_vain:
            break
    for row in rows:
        if row["gap"]:
            row["outcome"] = UNDECIDED
    total = sum(len(variant.fixtures) for variant in family.variants)
    report = {"rows": rows, "total": total}
    if _fails(rows):
        repeats = next(iter(trial.alike), "") if trial.seen == total else ""
        return {**report, "verdict": "failed", "repeats": repeats}
    for row in rows:
        if row["gap"]:
            return {**report, "verdict": UNDECIDED, "gap": row["gap"]}
    if (yield from _hides_the_fault(family)):
        return {**report, "verdict": UNDECIDED, "gap": HIDES_THE_FAULT}
    return {**report, "verdict": "passed"}


class Drawn(NamedTuple):
    fixture: Fixture
    draws: list[int]


class Comparison(NamedTuple):
    drawn: Drawn
    row: Row
    reply: Reply


def _expected(family: Published, reply: Reply) -> list[Any]:
    """What the repair's reply may make the expected value.

    An exception is an answer only if a published fixture shows that it can be.
    """
    if split_tag(reply["actual"])[0] == "$changed":
        return []
    if returned(reply):
        return [reply["actual"]]
    if reply["gap"]:
        return []
    for variant in family.variants:
        for fixture in variant.fixtures:
            expects_error = matching.expects_error(fixture.expected)
            if expects_error and matching.observe(fixture, reply, family.rules)["passed"]:
                return [fixture.expected]
    return []


def _draw(family: Published, sources: list[Any], below: Drawn | None) -> Asking[list[Drawn]]:
    """Distinct inputs on which the repair has an answer, the smallest first."""
    assert family.repair
    repair = family.code(family.repair)
    shared = {path: place for path, place in repair.places.items() if place.startswith("shared/")}
    generator = Code(shared, {"generate.py": family.generator})
    calls = [[source] for source in sources]
    made = yield from family.call(
        generator, calls, SEARCHING, task="generate", entry="generate:generate"
    )
    values = [reply["actual"] for reply in made if returned(reply)]  # arguments, with their draws
    distinct = {identity(pair[0]): pair for pair in values}
    inputs = sorted(distinct.values(), key=lambda pair: trial.size(pair[0]))
    if below:
        limit = trial.size(below.fixture.arguments)
        inputs = [pair for pair in inputs if trial.size(pair[0]) < limit]
    replies = yield from family.call(repair, [arguments for arguments, _ in inputs], SEARCHING)
    pool, answers = [], []
    for (arguments, draws), reply in zip(inputs, replies, strict=False):
        for expected in _expected(family, reply):
            pool.append(Drawn(Fixture("Counterexample", arguments, expected), draws))
            answers.append(reply)
    rows = yield from family.observe([drawn.fixture for drawn in pool], answers, SEARCHING)
    return [drawn for drawn, row in zip(pool, rows, strict=True) if row["passed"]]


def _compare(family: Published, code: Code, pool: list[Drawn]) -> Asking[list[Comparison]]:
    """It ends early where the code is stopped."""
    fixtures = [drawn.fixture for drawn in pool]
    replies = yield from family.call(code, [fixture.arguments for fixture in fixtures], SEARCHING)
    rows = yield from family.observe(fixtures, replies, SEARCHING)
    return list(map(Comparison, pool, rows, replies))


def _first_failure(comparisons: list[Comparison], code: Code) -> Comparison | None:
    for comparison in comparisons:
        if not comparison.row["passed"] and not _gap_in(comparison.row, comparison.reply, code):
            return comparison
    return None


def _find_counterexample(family: Published, code: Code) -> Asking[dict[str, Any]]:
    """The seeds are not those of the held-out fixtures, which no page may show."""
    pool = yield from _draw(family, [f"reader/{number}" for number in range(DRAWS)], None)
    comparisons = yield from _compare(family, code, pool)
    best = _first_failure(comparisons, code)
    if not best:  # an input that the browser could not judge is no agreement
        return {"tried": sum(comparison.row["passed"] for comparison in comparisons)}
    if best.row["outcome"] != "timeout":  # each further try would take a whole time limit
        for _ in range(trial.ROUNDS):
            smaller = yield from _draw(family, trial.simpler(best.drawn.draws), best.drawn)
            better = _first_failure((yield from _compare(family, code, smaller)), code)
            if not better:
                break
            best = better
    return {"verdict": "refuted", "counterexample": row_of(family, code, best.row, best.reply)}


def _syntax_error(files: Files) -> Report | None:
    for path, text in files.items():
        try:
            if path.endswith(".py"):
                compile(text, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            message, line = getattr(error, "msg", str(error)), getattr(error, "lineno", 0) or 0
            details = {"message": visible(message), "path": path, "line": line}
            return {"verdict": "syntax", "error": details}
    return None


def fix(family: Published, files: Files, stage: str = "", search: bool = True) -> Asking[Report]:
    """Judge the broken stage, or another one, with a reader's files in place of its own."""
    if mistake := _syntax_error(files):
        return mistake
    code = family.code(stage or family.failure, files)
    report = yield from _run_fixtures(family, code)
    if search and report["verdict"] == "passed" and family.generator and family.repair:
        report |= yield from _find_counterexample(family, code)
    return report


def own_input(family: Published, files: Files, text: str, stages: list[str]) -> Asking[Report]:
    """Run stages on what a reader typed: arguments or, where the fixtures are tests, statements.

    The empty name stands for the reader's code.
    """
    if "" in stages and (mistake := _syntax_error(files)):
        return mistake
    call: Any = text
    job: dict[str, Any] = {"program": TYPED_INPUT, "task": "statements"}
    shown = visible(text)
    takes_arguments = "entry" in family.rules
    if takes_arguments:
        job |= {"task": "arguments", "signature": family.signature}
        [read] = yield from family.call(family.code(family.failure), [text], "Reading", **job)
        if not returned(read):
            return {"verdict": "unreadable", "error": result_of(read)}
        if '"$object"' in json.dumps(read["actual"]):
            return {"verdict": "unreadable", "error": {"message": "it is not plain data"}}
        job, call, shown = {}, read["actual"], call_text(family, read["actual"])
    results = []
    for name in stages:
        code = family.code(name) if name else family.code(family.failure, files)
        [reply] = yield from family.call(code, [call], "Running", **job)
        result = {"stage": name, **result_of(reply)}
        if not takes_arguments and type(reply["actual"]) is str:
            result["actual"] = cut(visible(reply["actual"], keep="\n"))
        results.append(result)
    return {"input": shown, "results": results}


REQUESTS: dict[str, Any] = {"fix": fix, "own input": own_input}


def _advance(replies: Any) -> str:
    try:
        return json.dumps(_conversation[0].send(replies))
    except StopIteration as end:
        return json.dumps({"report": end.value})


def begin(request: str) -> str:
    given = json.loads(request)
    _conversation[:] = [REQUESTS[given.pop("request")](Published(), **given)]
    return _advance(None)


def resume(answers: str) -> str:
    """Each answer is a reply as text, and the start of what its call printed."""
    return _advance([json.loads(text) | {"printed": start} for text, start in json.loads(answers)])
