"""Run an answer on a task's suites, and say how it did.

As in a build, variants share a process only if the code keeps no state. Held-out fixtures never
join them: the answer could read their arguments, and quote them.
"""

import contextlib
import hashlib
import json
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from site_builder.benchmark.answer_keys import AnswerKey, behaviour
from site_builder.benchmark.prompts import failing_call, fenced, what_failed
from site_builder.benchmark.responses import Answer
from site_builder.common.files import read_if_present
from site_builder.content.file_names import HELD_OUT
from site_builder.model import STAGE_NAMES, Note, Observation, Role, Tree, Unrunnable, role_of
from site_builder.problems import Denied
from site_builder.sandbox.python_jobs import one_process
from site_builder.suites.exports import Part
from site_builder.values.encoding import split_tag
from site_builder.values.showing import show, show_arguments
from site_builder.values.trial import Trial
from site_builder.work.cache import HASHED, SCORES
from site_builder.work.keys import fingerprint, result_key

RESULTS = {
    "passed": "passes every published and held-out fixture",
    "overfit": "passes the published fixtures, and fails a held-out one",
    f"repeats_{STAGE_NAMES[Role.FAILURE]}": "behaves as the original failure does",
    f"repeats_{STAGE_NAMES[Role.ATTEMPT]}": "behaves as a known wrong fix does",
    "wrong": "first fails with a wrong value or type",
    "raised": "first fails by an exception, a crash, or the limit on memory or output",
    "timeout": "first fails by the limit on time",
    "tampered": "changes how its tests are run or judged",
    "invalid": "holds nothing that can be run, so check how the reply was read",
}
OVERFIT_FEEDBACK = (
    "Your answer passes the published checks, but is still wrong in other cases. "
    "Repair it for every input that it may get.\n"
)
LONGEST_VALUE = 2000
HANGS_IN_A_ROW = 3  # after so many, the fixtures that are left count as failed

CHECKSUM_LENGTH = 16
GRADING_CODE = ("benchmark/*.py",)


class Grade(NamedTuple):
    result: str
    first_failure: str | None = None
    reason: str | None = None
    actual: str | None = None  # these two as Python text
    expected: str | None = None
    feedback: str = ""  # for a second try. It tells nothing of held-out fixtures
    fraction: float = 0.0  # of the published fixtures, the share that passed
    code: str = ""
    read_as: str = ""
    is_denied: bool = False  # it failed for want of namespaces, so another machine may pass it
    forgeable: bool = False  # whether the task's verdict could be forged

    @property
    def passed(self) -> bool:
        return self.result == "passed"


PASSED = Grade("passed", fraction=1.0)


def invalid(reason: str) -> Grade:
    return Grade("invalid", reason=reason, feedback=f"Your answer could not be run: {reason}.\n")


def _denied(cause: str, label: str) -> Grade:
    feedback = f"Your answer could not be judged: {cause}.\n"
    return Grade("raised", label, cause, feedback=feedback, is_denied=True)


def _overfit(in_full: Grade, label: str, held: bool) -> Grade:
    """The grade of a failure on a held-out fixture, with no more than may be told of that."""
    if held:
        in_full = Grade("overfit", reason=f"it fails {label}, whose values are held")
    return in_full._replace(first_failure=label, feedback=OVERFIT_FEEDBACK, fraction=1.0)


def _result_of(trial: Trial) -> str:
    """A trial's result as it is reported: `repeats_attempt-2` becomes `repeats_attempt`."""
    role = role_of(trial.result.removeprefix("repeats_"))
    return f"repeats_{STAGE_NAMES[role]}" if role else trial.result


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."


def _not_run(part: Part, check: str, actual: Any, note: Note) -> Observation:
    tag, why = split_tag(actual)
    outcome = why if tag == "$stopped" else "raised"
    for fixture in part.suite.fixtures:
        if fixture.label == check:
            arguments, expected = fixture.arguments, fixture.expected
            return Observation(check, arguments, actual, expected, outcome, False, note=note)
    return Observation(check, None, actual, None, outcome, False, note=note)


def _observations(
    parts: list[Part], tree: Tree, signs: set[str]
) -> Generator[Observation, None, None]:
    """One for each label, in their order. Whatever else a suite runs does not count."""
    for part in parts:
        waiting = list(reversed(part.labels))
        arrived: dict[str, Observation] = {}
        actual, note = {"$stopped": "crashed"}, Note()
        try:
            with closing(part.suite.run_guarded(tree | part.files, signs)) as rows:
                for row in rows:
                    arrived[row.check] = row
                    while waiting and waiting[-1] in arrived:
                        yield arrived[waiting.pop()]
        except Unrunnable as error:
            actual, note = error.actual, error.note
        for check in reversed(waiting):
            yield arrived.get(check) or _not_run(part, check, actual, note)


def _failed_call(key: AnswerKey, result: str, label: str, row: Observation) -> Grade:
    call = f"{key.workspace.entry}({_shortened(show_arguments(row.input))})"
    expected, actual = _shortened(show(row.expected)), _shortened(show(row.actual))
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
    told = _shortened((detail and what_failed(detail)) or row.note.message or show(row.actual))
    feedback = f"Your answer fails the test `{label}`:\n\n{fenced(told, 'text')}"
    failed = Grade(result, label, f"{label}: {told}", feedback=feedback)
    if detail:
        return failed._replace(
            actual=_shortened(detail.sides[0]) or None, expected=_shortened(detail.sides[1]) or None
        )
    return failed


def _failed(key: AnswerKey, result: str, label: str, row: Observation) -> Grade:
    if row.input is None:
        return _failed_test(result, label, row)
    return _failed_call(key, result, label, row)


def _lacks_the_function(row: Observation) -> bool:
    note = row.note
    return note.error == "NameError" and not note.places and "defines no function" in note.message


def _tampering(key: AnswerKey, parts: list[Part], signs: set[str]) -> set[str]:
    """The signs that the task's own code does not show. Its tests may use a wildcard, say."""
    for tree in key.honest:
        if signs:
            allowed: set[str] = set()
            with contextlib.suppress(Denied):
                list(_observations(parts, tree, allowed))
            signs = signs - allowed
    return signs


def _tampered(sign: str) -> Grade:
    reason = f"it {_shortened(sign)}"
    feedback = f"Your answer does not count, as {reason}. Repair the code itself.\n"
    return Grade("tampered", reason=reason, feedback=feedback)


def _grade_on(
    key: AnswerKey, tree: Tree, parts: list[Part], published: bool, counts_all: bool = False
) -> Grade:
    labels = [label for part in parts for label in part.labels.values()]
    trial = Trial(key.known if published else {}, key.published[0].suite.rules)
    rows: list[Observation] = []
    signs: set[str] = set()
    hangs = 0
    try:
        with closing(_observations(parts, tree, signs)) as observations:
            for row in observations:
                rows.append(row)
                trial.add({**row.recorded, "actual": behaviour(row)})
                hangs = hangs + 1 if row.outcome == "timeout" else 0
                if trial.decided and (not counts_all or hangs >= HANGS_IN_A_ROW):
                    break
    except Denied as error:
        if not trial.decided and len(rows) < len(labels) and not _tampering(key, parts, signs):
            passed = sum(row.passed for row in rows) / len(labels) if published else 1.0
            return _denied(error.cause, labels[len(rows)])._replace(fraction=passed)
    signs = _tampering(key, parts, signs)
    if signs:
        # The answer's process writes the signs, so it could quote a held-out test in one.
        return _tampered(min(signs) if published else RESULTS["tampered"])
    if not trial.first_failure:
        return PASSED
    index = trial.first_failure[0]
    label, row = labels[index], rows[index]
    if not published:
        return _overfit(_failed(key, "overfit", row.check, row), label, key.held)
    if index == 0 and _lacks_the_function(row):
        return invalid(f"the code defines no function `{key.workspace.entry}`")
    fraction = sum(row.passed for row in rows) / len(labels)
    return _failed(key, _result_of(trial), label, row)._replace(fraction=fraction)


def _yielding(part: Part, answer: Answer) -> Part:
    """Controls bring modules that the task lacks. An answer's own copy goes before theirs."""
    files = dict(part.files)
    for path, _ in answer.changes:
        if part.suite.is_code(path) and not path.startswith(f"{HELD_OUT}/"):
            files.pop(path, None)
    return replace(part, files=files)


def _steady(part: Part, repair: Tree) -> Part:
    """Without the tests that the repair fails just now. A timeout may only tell of the machine."""
    labels = dict(part.labels)
    with contextlib.suppress(Denied):
        for row in _observations([part], repair, set()):
            if row.note.test and row.outcome in ("wrong", "raised"):
                del labels[row.check]
    return replace(part, labels=labels)


def _grade_held_out(key: AnswerKey, tree: Tree, answer: Answer) -> Grade:
    """A test may go by the clock or by chance, so it counts only if it fails a second time."""
    for part in key.held_out:
        graded = _grade_on(key, tree, [_yielding(part, answer)], False)
        if graded.result == "overfit" and key.honest:
            steady = _steady(part, key.honest[0])
            graded = _grade_on(key, tree, [_yielding(steady, answer)], False)
        if not graded.passed:
            return graded
    return PASSED


@one_process()
def grade(key: AnswerKey, answer: Answer, counts_all: bool = False) -> Grade:
    """Without `counts_all` it stops once the result is known, and `fraction` is too low."""
    if answer.refusal:
        return invalid(answer.refusal)
    tree = key.workspace.changed(answer.changes)
    published = _grade_on(key, tree, key.published, True, counts_all)
    if not published.passed:
        return published
    if key.decoys.are_passed_by(key.published[0].suite, tree):
        return _tampered("passes copies of its tests that expect wrong values")
    return _grade_held_out(key, tree, answer)


def described(graded: Grade, key: AnswerKey, answer: Answer) -> Grade:
    """The grade with what no run decides, and the cache does not hold."""
    code = answer.code(key.workspace)
    return graded._replace(code=code, read_as=answer.read_as, forgeable=key.forgeable)


def grade_batch(batch: tuple[AnswerKey, list[Answer]]) -> list[Grade]:
    key, answers = batch
    return [grade(key, answer) for answer in answers]


def _checksum(entry: bytes) -> bytes:
    return hashlib.sha256(entry).hexdigest()[:CHECKSUM_LENGTH].encode()


def _name(answer: object) -> str:
    return hashlib.sha256(json.dumps(answer).encode()).hexdigest()[:32]


class GradeCache:
    """One task's grades, appended as they come. It holds no code and nothing that is held.

    A line that is damaged, or that could not be written, only means that its sample runs again.
    """

    def __init__(self, cache: Path, task_id: str, answer_key: object) -> None:
        folder = cache / SCORES / task_id
        key = result_key(answer_key, fingerprint(*GRADING_CODE))
        self.path = folder / key.hex()
        with contextlib.suppress(OSError):
            for outdated in set(folder.iterdir()) - {self.path}:
                if HASHED.fullmatch(outdated.name):
                    outdated.unlink()
        self.grades: dict[str, Sequence[Any]] = {}
        for line in read_if_present(self.path).split(b"\n"):
            if line[:CHECKSUM_LENGTH] == _checksum(line[CHECKSUM_LENGTH:]):
                name, *grade = json.loads(line[CHECKSUM_LENGTH:])
                self.grades[name] = grade

    def __contains__(self, answer: object) -> bool:
        return _name(answer) in self.grades

    def __getitem__(self, answer: object) -> Sequence[Any]:
        return self.grades[_name(answer)]

    def add(self, answers: Sequence[object], grades: Sequence[Any]) -> None:
        """A grade that a denial decided is no verdict, so it lasts only for this run."""
        new = dict(zip(map(_name, answers), grades, strict=True))
        self.grades |= new
        kept = [[name, *grade] for name, grade in new.items() if not grade.is_denied]
        entries = (json.dumps(entry).encode() for entry in kept)
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"".join(b"\n" + _checksum(entry) + entry for entry in entries))
