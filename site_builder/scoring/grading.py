"""Run samples in the sandbox. They get the arguments; the expected values stay out here."""

from collections.abc import Iterator
from contextlib import closing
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


def _try(trial: Trial, replies: Iterator[Reply]) -> None:
    for reply in replies:
        trial.add({"actual": reply.actual, "bases": reply.bases})
        if trial.decided:
            return


def grade(exam: Exam, source: str) -> Grade:
    if len(source) > limits.SOLVER_BYTES:
        return Grade("invalid")
    rules = msgspec.to_builtins(exam.rules)
    fixtures: list[Fixture] = [*exam.published, *exam.held_out]
    calls = [fixture.arguments for fixture in fixtures]
    with closing(sandbox().calls("sample", source, calls, exam.rules)) as replies:
        published = Trial([fixture.expected for fixture in exam.published], exam.known, rules)
        first = next(replies)
        if first.actual == INVALID:
            return Grade("invalid")
        published.add({"actual": first.actual, "bases": first.bases})
        _try(published, iter(()) if published.decided else replies)
        if published.first_failure:
            return Grade(published.result, exam.published[published.first_failure[0]].label)
        unseen = Trial([fixture.expected for fixture in exam.held_out], {}, rules)
        _try(unseen, replies)
    if unseen.first_failure:
        return Grade("overfit", exam.held_out[unseen.first_failure[0]].label)
    return Grade("passed")


def grade_batch(batch: tuple[Exam, list[str]]) -> list[Grade]:
    exam, sources = batch
    return [grade(exam, source) for source in sources]
