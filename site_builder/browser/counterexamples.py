"""Look for a small input on which a reader's code and the repair disagree."""

from typing import Any, NamedTuple

from site_builder.browser.fixture_run import gap_in
from site_builder.browser.published import Asking, Code, Fixture, Published, Reply, Row, returned
from site_builder.browser.rows import row_of
from site_builder.judge import shrinking
from site_builder.values import matching
from site_builder.values.encoding import identity, split_tag

DRAWS = 300
DOING = "Looking for a counterexample"


class Drawn(NamedTuple):
    fixture: Fixture
    draws: list[int]


class Found(NamedTuple):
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
        generator, calls, DOING, task="generate", entry="generate:generate"
    )
    distinct = {identity(each["actual"][0]): each["actual"] for each in made if returned(each)}
    inputs = sorted(distinct.values(), key=lambda each: shrinking.size(each[0]))
    if below:
        limit = shrinking.size(below.fixture.arguments)
        inputs = [each for each in inputs if shrinking.size(each[0]) < limit]
    replies = yield from family.call(repair, [arguments for arguments, _ in inputs], DOING)
    pool, answers = [], []
    for (arguments, draws), reply in zip(inputs, replies, strict=False):
        for expected in _expected(family, reply):
            pool.append(Drawn(Fixture("Counterexample", arguments, expected), draws))
            answers.append(reply)
    rows = yield from family.observe([drawn.fixture for drawn in pool], answers, DOING)
    return [drawn for drawn, row in zip(pool, rows, strict=True) if row["passed"]]


def _first_failure(family: Published, code: Code, pool: list[Drawn]) -> Asking[Found | None]:
    fixtures = [drawn.fixture for drawn in pool]
    replies = yield from family.call(code, [fixture.arguments for fixture in fixtures], DOING)
    rows = yield from family.observe(fixtures, replies, DOING)
    for drawn, row, reply in zip(pool, rows, replies, strict=False):
        if not row["passed"] and not gap_in(row, reply, code):
            return Found(drawn, row, reply)
    return None


def search(family: Published, code: Code) -> Asking[dict[str, Any]]:
    """The seeds are not those of the held-out fixtures, which no page may show."""
    pool = yield from _draw(family, [f"reader/{number}" for number in range(DRAWS)], None)
    if not (best := (yield from _first_failure(family, code, pool))):
        return {"tried": len(pool)}
    for _ in range(0 if best.row["outcome"] == "timeout" else shrinking.ROUNDS):
        smaller = yield from _draw(family, shrinking.simpler(best.drawn.draws), best.drawn)
        if not (better := (yield from _first_failure(family, code, smaller))):
            break
        best = better
    return {"verdict": "refuted", "counterexample": row_of(family, code, best.row, best.reply)}
