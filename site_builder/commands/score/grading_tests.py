"""Run a task's pytest tests on an answer. It shares their process, so it could forge a pass."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain

from site_builder.commands.answer_keys import AnswerKey, behaviour
from site_builder.commands.score.grade import (
    HANGS_IN_A_ROW,
    Grade,
    cut,
    overfit,
    result_of,
)
from site_builder.formats.pytest_tests.outcomes import PASSED
from site_builder.formats.pytest_tests.pytest_format import observation
from site_builder.formats.pytest_tests.tester import Tested, Tester, TestReply
from site_builder.judge.trial import Trial
from site_builder.model import Rules, TestDetail, Tree
from site_builder.render.prompts import fenced, what_failed
from site_builder.sandbox.python_jobs import sandbox
from site_builder.values.showing import show


def _not_run(name: str, why: str, error: str = "") -> Tested:
    reply = TestReply(outcome="raised" if error else "wrong", error=error)
    return Tested(name, reply, TestDetail("", 0, 0, message=why))


def _run(
    tree: Tree, names: list[str], rules: Rules, variant: int = 1
) -> Generator[Tested, None, None]:
    """One outcome for each name. A test that an answer makes vanish or skip has failed."""
    with sandbox(Tester).session(tree, names, rules, variant) as (collected, results):
        present = {name for name, _ in collected.tests}
        done: dict[str, Tested] = {}
        for name in names:
            while name in present and name not in done and (tested := next(results, None)):
                done[tested.name] = tested
            if name in done and done[name].reply.outcome != "skipped":
                yield done[name]
            elif name in done or not collected.errors:
                yield _not_run(name, "the test was skipped or not found")
            else:
                why = f"the tests cannot be collected: {collected.errors[0].message}"
                yield _not_run(name, why, "CollectionError")


def _failed(result: str, label: str, tested: Tested) -> Grade:
    detail = tested.detail
    told = cut(what_failed(detail) or show(observation(tested).actual))
    feedback = f"Your answer fails the test `{label}`:\n\n{fenced(told, 'text')}"
    actual, expected = cut(detail.left) or None, cut(detail.right) or None
    return Grade(result, label, f"{label}: {told}", actual, expected, feedback)


def grade_by_tests(key: AnswerKey, tree: Tree, counts_all: bool) -> Grade:
    labels = [label for suite in key.suites for label in suite.labels]
    trial = Trial([PASSED] * len(labels), key.known, {})
    sessions = [_run(tree, suite.names, key.rules, suite.variant) for suite in key.suites]
    failure: tuple[str, Tested] | None = None
    passed = hangs = 0
    try:
        for label, tested in zip(labels, chain(*sessions), strict=True):
            row = observation(tested)
            actual = row.actual if row.passed else behaviour(row.actual, tested.detail)
            outcome = trial.add({"actual": actual, "bases": []})
            passed += outcome == "passed"
            hangs = hangs + 1 if outcome == "timeout" else 0
            if outcome != "passed" and not failure:
                failure = label, tested
            if trial.decided and not (counts_all and hangs < HANGS_IN_A_ROW):
                break
    finally:
        for session in sessions:
            session.close()
    if failure:
        return _failed(result_of(trial), *failure)._replace(fraction=passed / len(labels))
    if (unseen := key.held_out_tests).names:
        with closing(_run(tree | unseen.files, unseen.names, key.rules)) as results:
            for number, tested in enumerate(results, 1):
                if tested.reply.outcome != "passed":
                    in_full = _failed("overfit", tested.name, tested)
                    return overfit(in_full, f"held-out {number}", key.held)
    return Grade("passed", fraction=1.0)
