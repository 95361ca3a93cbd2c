"""What is said of one reply."""

from typing import NamedTuple

from site_builder.judge.trial import Trial
from site_builder.model import STAGE_NAMES, Role, role_of

RESULTS = {
    "passed": "passes every published and held-out fixture",
    "overfit": "passes the published fixtures, and fails a held-out one",
    f"repeats_{STAGE_NAMES[Role.FAILURE]}": "behaves as the original failure does",
    f"repeats_{STAGE_NAMES[Role.ATTEMPT]}": "behaves as a known wrong fix does",
    "wrong": "first fails with a wrong value or type",
    "raised": "first fails by an exception, a crash, or the limit on memory or output",
    "timeout": "first fails by the limit on time",
    "invalid": "holds nothing that can be run, so check how the reply was read",
}
OVERFIT_FEEDBACK = (
    "Your answer passes the published checks, but is still wrong in other cases. "
    "Repair it for every input that it may get.\n"
)
LONGEST_VALUE = 2000
HANGS_IN_A_ROW = 3  # after so many, the fixtures that are left count as failed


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

    @property
    def passed(self) -> bool:
        return self.result == "passed"


def invalid(reason: str) -> Grade:
    return Grade("invalid", reason=reason, feedback=f"Your answer could not be run: {reason}.\n")


def denied(cause: str, label: str) -> Grade:
    feedback = f"Your answer could not be judged: {cause}.\n"
    return Grade("raised", label, cause, feedback=feedback, is_denied=True)


def overfit(in_full: Grade, label: str, held: bool) -> Grade:
    """The grade of a failure on a held-out fixture, with no more than may be told of that."""
    told = Grade("", reason=f"it fails {label}, whose values are held") if held else in_full
    return told._replace(
        result="overfit", first_failure=label, feedback=OVERFIT_FEEDBACK, fraction=1.0
    )


def result_of(trial: Trial) -> str:
    """A trial's result as it is reported: `repeats_attempt-2` becomes `repeats_attempt`."""
    role = role_of(trial.result.removeprefix("repeats_"))
    return f"repeats_{STAGE_NAMES[role]}" if role else trial.result


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."
