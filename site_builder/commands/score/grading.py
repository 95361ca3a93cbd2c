"""Run an answer in the sandbox. It gets the arguments; the expected values stay out here.

A build gives each variant a process, and in format 1 each fixture. Starting those would be most of
a grade's time, so the published fixtures share one, and a failure is confirmed in the build's way.
Held-out fixtures never join them: the answer could read their arguments, and quote them.
"""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass

import msgspec

from site_builder.commands.answer_keys import AnswerKey
from site_builder.commands.score.answers.reading import Answer
from site_builder.commands.score.grade import (
    HANGS_IN_A_ROW,
    Grade,
    cut,
    invalid,
    overfit,
    result_of,
)
from site_builder.commands.score.grading_tests import grade_by_tests
from site_builder.formats.calls.call_jobs import INVALID
from site_builder.formats.calls.caller import Caller, Code, Reply
from site_builder.judge.trial import Trial
from site_builder.model import Fixture
from site_builder.render.prompts import failing_call
from site_builder.sandbox.python_jobs import sandbox
from site_builder.values.showing import show, show_arguments

Failure = tuple[Fixture, Reply]


@dataclass
class Sitting:
    """One answer on one task's fixtures."""

    key: AnswerKey
    code: Code
    counts_all: bool  # whether to go on once the result is known, for `fraction`
    as_built: bool = False  # whether the fixtures are divided among processes as in a build
    failure: Failure | None = None

    def _processes(self, groups: list[list[Fixture]], as_built: bool) -> list[list[Fixture]]:
        fixtures = [fixture for group in groups for fixture in group]
        if not as_built:
            return [fixtures]
        return groups if self.key.rules.shares_process else [[each] for each in fixtures]

    def _replies(self, processes: Iterable[list[Fixture]]) -> Generator[Reply, None, None]:
        for fixtures in processes:
            calls = [fixture.arguments for fixture in fixtures]
            yield from sandbox(Caller).calls("sample", self.code, calls, self.key.rules)

    def _try(self, groups: list[list[Fixture]], published: bool) -> tuple[str, int]:
        """The result, and how many fixtures passed."""
        fixtures = [fixture for group in groups for fixture in group]
        known = self.key.known if published else {}
        rules = msgspec.to_builtins(self.key.rules)
        trial = Trial([fixture.expected for fixture in fixtures], known, rules)
        passed = hangs = 0
        with closing(self._replies(self._processes(groups, self.as_built))) as replies:
            for fixture, reply in zip(fixtures, replies, strict=True):
                if reply.actual == INVALID and published and not trial.seen:
                    return "invalid", 0
                outcome = trial.add(reply.facts)
                passed += outcome == "passed"
                hangs = hangs + 1 if outcome == "timeout" else 0
                if outcome != "passed" and not self.failure:
                    self.failure = fixture, reply
                goes_on = published and self.counts_all and hangs < HANGS_IN_A_ROW
                if trial.decided and not goes_on:
                    break
        return result_of(trial), passed

    def _failed(self, result: str) -> Grade:
        assert self.failure
        fixture, reply = self.failure
        call = f"{self.key.workspace.entry}({cut(show_arguments(fixture.arguments))})"
        expected, actual = cut(show(fixture.expected)), cut(show(reply.actual))
        told = actual + f": {reply.message}" * bool(reply.message)
        if reply.lines:
            told += f" ({f'{reply.file}, ' * bool(reply.file)}line {reply.lines[-1]})"
        is_example = bool(self.key.rules.accept)
        reason = f"{call}: expected {'an answer such as ' * is_example}{expected}, got {told}"
        example = failing_call(call, expected, told, is_example)
        feedback = f"Your answer fails the check `{fixture.label}`:\n\n{example}"
        grade = Grade(result, fixture.label, reason, actual, expected, feedback)
        return overfit(grade, fixture.label, self.key.held) if result == "overfit" else grade

    def grade(self) -> Grade:
        result, passed = self._try(self.key.variants, published=True)
        if result == "invalid":
            return invalid(f"the code defines no function `{self.key.workspace.entry}`")
        if result == "passed" and self._try([self.key.held_out], published=False)[0] != "passed":
            result = "overfit"
        grade = Grade(result) if result == "passed" else self._failed(result)
        return grade._replace(fraction=passed / sum(map(len, self.key.variants)))

    def failed_by_sharing(self) -> bool:
        """Whether its first failure changes if the fixtures share processes as in a build."""
        if not self.failure:
            return False
        fixture, shared = self.failure
        for groups in (self.key.variants, [self.key.held_out]):
            for process in self._processes(groups, as_built=True)[1:]:  # the first ran as it is
                if fixture in process:
                    *_, again = self._replies([process[: process.index(fixture) + 1]])
                    return (again.actual, again.text) != (shared.actual, shared.text)
        return False


def grade(key: AnswerKey, answer: Answer, counts_all: bool = False) -> Grade:
    """Without `counts_all` it stops once the result is known, and `fraction` is too low."""
    if answer.refusal:
        return invalid(answer.refusal)
    workspace = key.workspace
    if key.suites:
        return grade_by_tests(key, workspace.changed(answer.changes), counts_all)
    code = workspace.changed(answer.changes) if workspace.is_project else answer.code(workspace)
    sitting = Sitting(key, code, counts_all)
    found = sitting.grade()
    if sitting.failed_by_sharing():
        return Sitting(key, code, counts_all, as_built=True).grade()
    return found


def grade_batch(batch: tuple[AnswerKey, list[Answer]]) -> list[Grade]:
    key, answers = batch
    return [grade(key, answer) for answer in answers]
