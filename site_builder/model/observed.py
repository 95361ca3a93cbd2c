"""What a run gives: an observation for each fixture, and on request a recording of one."""

import json
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct


class TestDetail(Struct, frozen=True, omit_defaults=True):
    """Where a test is, and why it failed. It is published, and enters no digest."""

    path: str  # in the working folder
    first_line: int
    last_line: int
    failed_line: int = 0
    left: str = ""  # the two sides of the comparison that failed, as Python prints them
    operator: str = ""
    right: str = ""
    message: str = ""
    parameters: str = ""  # of a failed test that has any, as keyword arguments


class Note(Struct, frozen=True, omit_defaults=True):
    """What is known of an observation beyond its record."""

    error: str = ""  # the class of the exception that a call raised
    message: str = ""
    places: list[tuple[str, int]] = []  # the files and lines that it passed through, innermost last
    printed: str = ""
    cpu: float = 0.0
    test: TestDetail | None = None


class Observation(Struct, frozen=True, omit_defaults=True):
    check: str
    input: list[Any] | dict[str, Any] | None  # None for a test, and where no one call was made
    actual: Any
    expected: Any
    outcome: str
    passed: bool
    typed_expected: Any = None  # where printing lost a type, such as a tuple's
    indirect: bool = False  # the script did more than compare what one call of solve gave
    note: Note = Note()

    @property
    def recorded(self) -> dict[str, Any]:
        """The observation as a record has it."""
        row = {"check": self.check, "input": self.input, "actual": self.actual}
        row |= {"expected": self.expected, "outcome": self.outcome, "passed": self.passed}
        if self.typed_expected is not None:
            row["typed_expected"] = self.typed_expected
        if self.indirect:
            row["indirect"] = True
        return row


class Result(Struct, frozen=True):
    """What one stage did on one variant."""

    observations: list[Observation]
    exit_code: int
    stdout: str
    stderr: str
    elapsed_ms: float
    observed_at: str
    variants: int = 0  # how many variants a stored script lists, if that is known

    @classmethod
    def of(cls, rows: list[Observation], seconds: float, observed_at: str) -> "Result":
        """These observations, with what a script of ours prints for them."""
        passed = all(row.passed for row in rows)
        printed = [
            {"check": row.check, "outcome": row.outcome, "passed": row.passed} for row in rows
        ]
        stdout = json.dumps({"observations": printed, "passed": passed})
        stderr = "".join(
            f"{row.check}: {row.note.error}: {row.note.message}\n"
            for row in rows
            if row.outcome == "raised" and row.note.error
        )
        return cls(
            rows, int(not passed), f"{stdout}\n", stderr, round(seconds * 1000, 3), observed_at
        )

    @property
    def score(self) -> int:
        return sum(row.passed for row in self.observations)

    @property
    def passed(self) -> bool:
        return all(row.passed for row in self.observations)

    @property
    def tests(self) -> dict[str, TestDetail]:
        """By name, where the fixtures are tests."""
        return {row.check: row.note.test for row in self.observations if row.note.test}


Follow = dict[str, list[tuple[int, int]]]  # for each file, the spans of lines to record
Text = Annotated[str, Meta(max_length=2000)]
# Why a recording stops early. After "skipped" comes one last step: the end of a long run.
End = Literal["", "long", "skipped", "stuck", "died", "unsteady"]


class Step(NamedTuple):
    """A line that ran, and what came of it."""

    path: Text
    line: Annotated[int, Meta(ge=0, lt=2**31)]
    depth: Annotated[int, Meta(ge=0, le=2000)]
    changes: Annotated[dict[Text, Text], Meta(max_length=200)]
    event: Literal["", "call", "return", "raise", "yield", "wait"]
    detail: Text  # the function that is called, or the value that leaves it


class Recording(Struct, frozen=True):
    steps: Annotated[list[Step], Meta(max_length=10_000)]
    end: End
