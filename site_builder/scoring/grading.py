"""Run samples in the sandbox. They get the arguments; the expected values stay out here."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

import msgspec

from site_builder import limits
from site_builder.judge.trial import Trial
from site_builder.model import Fixture
from site_builder.run.inside.jobs import INVALID
from site_builder.run.sandbox import Reply, sandbox
from site_builder.scoring.tasks import Exam

RESULTS = (
    "passed",
    "overfit",
    "repeats_broken",
    "repeats_attempt",
    "wrong",
    "raised",
    "timeout",
    "invalid",
)


class Grade(NamedTuple):
    result: str
    first_failure: str | None = None


def _first_failure(trial: Trial, fixtures: list[Fixture], replies: Iterator[Reply]) -> str | None:
    """Take replies until the trial is decided, and give the label of the first failed fixture."""
    while not trial.decided:
        reply = next(replies)
        trial.add({"actual": reply.actual, "bases": reply.bases})
    return fixtures[trial.first_failure[0]].label if trial.first_failure else None


def grade(exam: Exam, source: str) -> Grade:
    if len(source) > limits.SOLVER_BYTES:
        return Grade("invalid")
    rules = msgspec.to_builtins(exam.rules)
    calls = [fixture.arguments for fixture in (*exam.published, *exam.held_out)]
    with closing(sandbox().calls("sample", source, calls, exam.rules)) as replies:
        first = next(replies)
        if first.actual == INVALID:
            return Grade("invalid")
        published = Trial([fixture.expected for fixture in exam.published], exam.known, rules)
        if label := _first_failure(published, exam.published, chain([first], replies)):
            return Grade(published.result, label)
        unseen = Trial([fixture.expected for fixture in exam.held_out], {}, rules)
        if label := _first_failure(unseen, exam.held_out, replies):
            return Grade("overfit", label)
    return Grade("passed")


def grade_batch(batch: tuple[Exam, list[str]]) -> list[Grade]:
    exam, sources = batch
    return [grade(exam, source) for source in sources]
