"""Run an answer on a task's suites, and say how it did.

As in a build, variants share a process only if the code keeps no state. Held-out fixtures never
join them: the answer could read their arguments, and quote them.
"""

from collections.abc import Generator
from contextlib import closing
from typing import Any

from site_builder.commands.answer_keys import AnswerKey, behaviour
from site_builder.commands.score.answers.reading import Answer
from site_builder.commands.score.grade import (
    HANGS_IN_A_ROW,
    Grade,
    cut,
    denied,
    invalid,
    overfit,
    result_of,
)
from site_builder.judge.trial import Trial
from site_builder.model import Note, Observation, Tree, Unrunnable
from site_builder.problems import Denied
from site_builder.render.prompts import failing_call, fenced, what_failed
from site_builder.suites.exports import Part
from site_builder.values.encoding import split_tag
from site_builder.values.showing import show, show_arguments


def _not_run(part: Part, check: str, actual: Any, note: Note) -> Observation:
    tag, why = split_tag(actual)
    outcome = why if tag == "$stopped" else "raised"
    for fixture in part.suite.fixtures:
        if fixture.label == check:
            arguments, expected = fixture.arguments, fixture.expected
            return Observation(check, arguments, actual, expected, outcome, False, note=note)
    return Observation(check, None, actual, None, outcome, False, note=note)


def _observations(parts: list[Part], tree: Tree) -> Generator[Observation, None, None]:
    """One for each label, in their order. Whatever else a suite runs does not count."""
    for part in parts:
        waiting = list(reversed(part.labels))
        arrived: dict[str, Observation] = {}
        actual, note = {"$stopped": "crashed"}, Note()
        try:
            with closing(part.suite.run(tree | part.files)) as rows:
                for row in rows:
                    arrived[row.check] = row
                    while waiting and waiting[-1] in arrived:
                        yield arrived[waiting.pop()]
        except Unrunnable as error:
            actual, note = error.actual, error.note
        for check in reversed(waiting):
            yield arrived.get(check) or _not_run(part, check, actual, note)


def _failed_call(key: AnswerKey, result: str, label: str, row: Observation) -> Grade:
    call = f"{key.workspace.entry}({cut(show_arguments(row.input))})"
    expected, actual = cut(show(row.expected)), cut(show(row.actual))
    told = actual
    if row.note.message:
        told += f": {row.note.message}"
    for path, line in row.note.places[-1:]:
        told += f" ({path}, line {line})" if key.workspace.is_project else f" (line {line})"
    is_example = "accept" in key.published[0].suite.rules
    wanted = f"an answer such as {expected}" if is_example else expected
    reason = f"{call}: expected {wanted}, got {told}"
    example = failing_call(call, expected, told, is_example)
    feedback = f"Your answer fails the check `{label}`:\n\n{example}"
    return Grade(result, label, reason, actual, expected, feedback)


def _failed_test(result: str, label: str, row: Observation) -> Grade:
    detail = row.note.test
    told = cut((detail and what_failed(detail)) or row.note.message or show(row.actual))
    feedback = f"Your answer fails the test `{label}`:\n\n{fenced(told, 'text')}"
    found = Grade(result, label, f"{label}: {told}", feedback=feedback)
    if detail:
        return found._replace(actual=cut(detail.left) or None, expected=cut(detail.right) or None)
    return found


def _failed(key: AnswerKey, result: str, label: str, row: Observation) -> Grade:
    if row.input is None:
        return _failed_test(result, label, row)
    return _failed_call(key, result, label, row)


def _lacks_the_function(row: Observation) -> bool:
    note = row.note
    return note.error == "NameError" and not note.places and "defines no function" in note.message


def _grade_on(
    key: AnswerKey, tree: Tree, parts: list[Part], published: bool, counts_all: bool = False
) -> Grade:
    labels = [label for part in parts for label in part.labels.values()]
    trial = Trial(key.known if published else {}, key.published[0].suite.rules)
    rows: list[Observation] = []
    hangs = 0
    try:
        with closing(_observations(parts, tree)) as observations:
            for row in observations:
                rows.append(row)
                trial.add({**row.recorded, "actual": behaviour(row)})
                hangs = hangs + 1 if row.outcome == "timeout" else 0
                if trial.decided and (not counts_all or hangs >= HANGS_IN_A_ROW):
                    break
    except Denied as error:
        if not trial.decided and len(rows) < len(labels):
            passed = sum(row.passed for row in rows) / len(labels) if published else 1.0
            return denied(error.cause, labels[len(rows)])._replace(fraction=passed)
    if not trial.first_failure:
        return Grade("passed", fraction=1.0)
    index = trial.first_failure[0]
    label, row = labels[index], rows[index]
    if not published:
        return overfit(_failed(key, "overfit", row.check, row), label, key.held)
    if index == 0 and _lacks_the_function(row):
        return invalid(f"the code defines no function `{key.workspace.entry}`")
    fraction = sum(row.passed for row in rows) / len(labels)
    return _failed(key, result_of(trial), label, row)._replace(fraction=fraction)


def grade(key: AnswerKey, answer: Answer, counts_all: bool = False) -> Grade:
    """Without `counts_all` it stops once the result is known, and `fraction` is too low."""
    if answer.refusal:
        return invalid(answer.refusal)
    tree = key.workspace.changed(answer.changes)
    parts, suite = key.published, key.published[0].suite
    if len(parts) > 1 and suite.keeps_no_state(tree):
        parts = [Part.of_calls(suite, [each for part in parts for each in part.suite.fixtures])]
    found = _grade_on(key, tree, parts, True, counts_all)
    if found.passed and key.held_out:
        return _grade_on(key, tree, key.held_out, False)
    return found


def grade_batch(batch: tuple[AnswerKey, list[Answer]]) -> list[Grade]:
    key, answers = batch
    return [grade(key, answer) for answer in answers]
