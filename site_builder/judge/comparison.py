"""Stages side by side."""

from site_builder.model import Case, Observation, TestDetail
from site_builder.values.encoding import identity


def change(before: Observation, after: Observation) -> str:
    """What a later stage did to a fixture, compared with the failure."""
    if after.passed:
        return "passed" if before.passed else "repaired"
    return "newly broken" if before.passed else "still failing"


def repair_column(case: Case) -> list[str]:
    """What the repair did to each fixture."""
    assert case.repair
    return list(map(change, case.rows, case.repair.result.observations))


def _size_of_test(test: TestDetail | None) -> tuple[int, int]:
    return (int(not test.operator), test.last_line - test.first_line) if test else (2, 0)


def smallest_failure(case: Case) -> Observation:
    """Of tests, it is the shortest of those that compared two values."""
    failing = (row for row in case.rows if not row.passed)
    if tests := case.failure.result.tests:
        return min(failing, key=lambda row: _size_of_test(tests.get(row.check)))
    return min(failing, key=lambda row: (row.input is None, len(repr((row.input, row.expected)))))


def distinct_inputs(cases: list[Case]) -> tuple[int, int]:
    """How many of a family's fixtures differ in their input, and how many there are."""
    inputs = [identity(row.input or row.check) for case in cases for row in case.rows]
    return len(set(inputs)), len(inputs)
