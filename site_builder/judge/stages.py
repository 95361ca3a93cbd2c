"""Stages side by side."""

import re

from site_builder.model import Case, Observation, Stage, TestDetail
from site_builder.values.encoding import identity

# The files of a stage as text, and which of them another stage changes.


TEST_HELPER = re.compile(r"^tests/|(^|/)conftest\.py$")


def text_at(stage: Stage, path: str) -> str | None:
    """A file of the working folder. It is empty if it is missing, and None if it is not text."""
    try:
        text = stage.tree.get(path, b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def lines_of(text: str) -> list[str]:
    """Lines as Python numbers them."""
    return re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n") if text else []


def code_under_test(case: Case) -> dict[str, bytes]:
    """The broken stage's Python files, without its tests."""
    tests = {detail.path for detail in case.failure.result.tests.values()}
    return {
        path: data
        for path, data in case.failure.stage.tree.items()
        if path.endswith(".py") and path not in tests and not TEST_HELPER.search(path)
    }


def changed_paths(before: Stage, after: Stage) -> list[str]:
    """Code comes first, so that a long data file does not crowd it out of a page."""
    old, new = before.tree, after.tree
    paths = [path for path in old.keys() | new.keys() if old.get(path) != new.get(path)]
    return sorted(paths, key=lambda path: (not path.endswith(".py"), path))


# Stages side by side.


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
