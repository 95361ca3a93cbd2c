"""Stages side by side: the files, lines and functions that differ, and the results that do."""

import ast
import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from site_builder.model import Case, Observation, Stage, TestDetail
from site_builder.suites.syntax import syntax_tree
from site_builder.values.encoding import identity

Edit = tuple[int, int, int, int]  # old[a:b] became new[c:d]
Span = tuple[int, int]  # a first and a last line

TEST_HELPER = re.compile(r"^tests/|(^|/)conftest\.py$")
WINDOW = 200  # difflib's time grows with the product of the lengths, or worse
# How much code a page or a trace shows.
WHOLE_LINES, WHOLE_CHARACTERS = 120, 12_000
LONGEST_FUNCTION = 60
AROUND = 8  # lines on each side of a change
LONGEST_LINE = 1000


def text_at(stage: Stage, path: str) -> str | None:
    """A file of the working folder. It is empty if it is missing, and None if it is not text."""
    try:
        text = stage.tree.get(path, b"").decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def lines_of(text: str) -> list[str]:
    """Lines as Python numbers them."""
    if not text:
        return []
    return re.sub(r"\r\n?", "\n", text).removesuffix("\n").split("\n")


def code_under_test(case: Case) -> dict[str, bytes]:
    """The broken stage's code, without its tests."""
    tests = {detail.path for detail in case.failure.result.tests.values()}
    return {
        path: data
        for path, data in case.failure.stage.tree.items()
        if case.suite.is_code(path) and path not in tests and not TEST_HELPER.search(path)
    }


def changed_paths(before: Stage, after: Stage) -> list[str]:
    """Code comes first, so that a long data file does not crowd it out of a page."""
    old, new = before.tree, after.tree
    paths = [path for path in old.keys() | new.keys() if old.get(path) != new.get(path)]
    return sorted(paths, key=lambda path: (not path.endswith(".py"), path))


def shared_start(left: str, right: str) -> int:
    """How many characters two texts have in common before they differ."""
    for index, (ours, theirs) in enumerate(zip(left, right, strict=False)):
        if ours != theirs:
            return index
    return min(len(left), len(right))


def edits(old: Sequence[Any], new: Sequence[Any]) -> Iterator[Edit]:
    """What changed. Long sequences are compared a window at a time, to keep the cost linear."""
    tail = 0
    while tail < min(len(old), len(new)) and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end, new_end = len(old) - tail, len(new) - tail
    i = j = 0
    while i < old_end or j < new_end:
        if i < old_end and j < new_end and old[i] == new[j]:
            i, j = i + 1, j + 1
            continue
        left, right = old[i : min(i + WINDOW, old_end)], new[j : min(j + WINDOW, new_end)]
        steps = difflib.SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        if len(steps) > 2 and WINDOW in (len(left), len(right)):
            steps = steps[: max(len(steps) // 2, 1)]  # the rest is judged with more to see
        yield from ((i + a, i + b, j + c, j + d) for kind, a, b, c, d in steps if kind != "equal")
        i, j = i + steps[-1][2], j + steps[-1][4]


@lru_cache(maxsize=16)
def functions(source: str) -> dict[Span, str]:
    """The names of a file's functions and methods. A span has decorators and inner functions."""
    tree = syntax_tree(source)
    if not tree:
        return {}
    waiting: list[tuple[str, ast.AST]] = [("", tree)]
    names = {}
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(part.lineno for part in [*node.decorator_list, node])
            names[first, node.end_lineno or first] = owner + node.name
        elif not isinstance(node, ast.expr):
            if isinstance(node, ast.ClassDef):
                owner += f"{node.name}."
            waiting += [(owner, child) for child in ast.iter_child_nodes(node)]
    return dict(sorted(names.items()))


@lru_cache(maxsize=16)
def changed_lines(before: str, after: str) -> tuple[Span, ...]:
    """The spans of `before` that change. For lines that are only added, the line above them."""
    spans = []
    for start, stop, _, _ in edits(lines_of(before), lines_of(after)):
        if start < stop:
            spans.append((start + 1, stop))
        else:
            spans.append((max(start, 1), max(start, 1)))
    return tuple(spans)


def functions_at(source: str, spans: Iterable[Span]) -> list[Span]:
    spans = list(spans)
    return [(a, b) for a, b in functions(source) if any(a <= d and c <= b for c, d in spans)]


def changes_in(failure: Stage, later: Iterable[Stage]) -> dict[str, list[Span]]:
    """The lines of the failure's files that any of the later stages changes."""
    spans: dict[str, list[Span]] = {}
    for stage in later:
        for path in changed_paths(failure, stage):
            before, after = text_at(failure, path), text_at(stage, path)
            if before:
                spans.setdefault(path, []).extend(changed_lines(before, after or ""))
    return spans


def lines_to_show(source: str, changes: list[Span]) -> list[int]:
    """The function around each change. Of a long one, its head and the lines near the change."""
    shown: set[int] = set()
    for first, last in changes:
        around = functions_at(source, [(first, last)])
        if not around or any(b - a >= LONGEST_FUNCTION for a, b in around):
            shown.update(range(first - AROUND, last + AROUND + 1))
        for a, b in around:
            shown.update(range(a, b + 1 if b - a < LONGEST_FUNCTION else a + 2))
    return sorted(shown.intersection(range(1, len(lines_of(source)) + 1)))


def is_short(text: str) -> bool:
    return len(text) <= WHOLE_CHARACTERS and text.count("\n") <= WHOLE_LINES


def shows_whole(stage: Stage) -> bool:
    return not stage.is_project and is_short(stage.solver.text)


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
    if not test or not test.path:
        return 2, 0
    return int(not test.operator), test.last_line - test.first_line


def smallest_failure(case: Case) -> Observation:
    """Of tests, it is the shortest of those that compared two values."""
    failing = (row for row in case.rows if not row.passed)
    if tests := case.failure.result.tests:
        return min(failing, key=lambda row: _size_of_test(tests.get(row.check)))
    return min(failing, key=lambda row: (row.input is None, len(repr((row.input, row.expected)))))


def common_path(case: Case) -> str:
    """What the names of all its tests start with, as in `tests/test_pool.py::`."""
    names = [row.check.partition("[")[0] for row in case.rows]
    if not case.failure.result.tests or not all("::" in name for name in names):
        return ""
    start = min(names)[: shared_start(min(names), max(names))]
    return re.sub(r"(?s)(.*(?:::|/))?.*", r"\1", start, count=1)


def distinct_inputs(cases: list[Case]) -> tuple[int, int]:
    """How many of a family's fixtures differ in their input, and how many there are."""
    inputs = [identity(row.input or row.check) for case in cases for row in case.rows]
    return len(set(inputs)), len(inputs)
