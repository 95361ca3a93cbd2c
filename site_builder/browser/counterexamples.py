"""Look for a small input on which a reader's code and the repair disagree."""

from typing import Any, NamedTuple

from site_builder.browser.fixture_run import gap_in
from site_builder.browser.published import Asking, Code, Published, Reply, expected_of, returned
from site_builder.browser.rows import row_of
from site_builder.judge import shrinking
from site_builder.values import matching
from site_builder.values.encoding import identity, split_tag

DRAWS = 300
DOING = "Looking for a counterexample"


class Drawn(NamedTuple):
    arguments: Any
    draws: list[int]
    expected: Any


class Found(NamedTuple):
    drawn: Drawn
    reply: Reply
    outcome: str


def _expected(family: Published, reply: Reply) -> list[Any]:
    """What the repair's reply makes the expected value, if anything.

    An exception is an answer only if a published fixture shows that it can be.
    """
    if returned(reply):
        is_answer = matching.outcome(reply, reply["actual"], family.rules) == "passed"
        return [reply["actual"]] * (is_answer and split_tag(reply["actual"])[0] != "$changed")
    shown = (expected_of(row) for variant in family.variants for row in variant.fixtures)
    raising = (each for each in shown if matching.expects_error(each) and not reply["gap"])
    return [each for each in raising if matching.outcome(reply, each, family.rules) == "passed"][:1]


def _draw(family: Published, sources: list[Any], below: Drawn | None) -> Asking[list[Drawn]]:
    """Distinct inputs on which the repair has an answer, the smallest first."""
    assert family.repair
    places = family.stages[family.repair]["places"].items()
    shared = {path: place for path, place in places if place.startswith("shared/")}
    calls = [[source] for source in sources]
    made = yield from family.job("generate", family.generator, calls, DOING, places=shared)
    distinct = {identity(each["actual"][0]): each["actual"] for each in made if returned(each)}
    inputs = sorted(distinct.values(), key=lambda each: shrinking.size(each[0]))
    if below:
        inputs = [each for each in inputs if shrinking.size(each[0]) < shrinking.size(below[0])]
    replies = yield from family.run(Code(family.repair, {}), [e[0] for e in inputs], DOING)
    return [
        Drawn(arguments, draws, expected)
        for (arguments, draws), reply in zip(inputs, replies, strict=False)
        for expected in _expected(family, reply)
    ]


def _first_failure(family: Published, code: Code, pool: list[Drawn]) -> Asking[Found | None]:
    replies = yield from family.run(code, [each.arguments for each in pool], DOING)
    for drawn, reply in zip(pool, replies, strict=False):
        outcome = matching.outcome(reply, drawn.expected, family.rules)
        if outcome != "passed" and not gap_in(reply, outcome, code, drawn.arguments):
            return Found(drawn, reply, outcome)
    return None


def search(family: Published, code: Code) -> Asking[dict[str, Any]]:
    """The seeds are not those of the held-out fixtures, which no page may show."""
    pool = yield from _draw(family, [f"reader/{number}" for number in range(DRAWS)], None)
    if not (best := (yield from _first_failure(family, code, pool))):
        return {"tried": len(pool)}
    for _ in range(0 if best.outcome == "timeout" else shrinking.ROUNDS):
        smaller = yield from _draw(family, shrinking.simpler(best.drawn.draws), best.drawn)
        if not (better := (yield from _first_failure(family, code, smaller))):
            break
        best = better
    (arguments, _, expected), reply, outcome = best
    row = row_of(family, "Counterexample", arguments, expected, reply, outcome)
    return {"verdict": "refuted", "counterexample": row}
