"""The code on a case page: whole if it is short, or else in excerpts that link to their files."""

import ast
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from site_builder.common.visible import visible
from site_builder.judge.stages import changed_paths, lines_of, text_at
from site_builder.model import Case, Role, Stage, TestDetail, Tree
from site_builder.render import code
from site_builder.render.code import edits
from site_builder.suites.syntax import parsed

# The parts of the broken code that a page shows, where it is too long to show whole.


Span = tuple[int, int]  # a first and a last line

LONGEST_FUNCTION = 60
AROUND = 8


@lru_cache(maxsize=16)
def functions(source: str) -> dict[Span, str]:
    """The names of a file's functions and methods. A span has decorators and inner functions."""
    tree = parsed(source)
    waiting: list[tuple[str, ast.AST]] = [("", tree)] if tree else []
    found = {}
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(each.lineno for each in [*node.decorator_list, node])
            found[first, node.end_lineno or first] = owner + node.name
        elif not isinstance(node, ast.expr):
            owner += f"{node.name}." if isinstance(node, ast.ClassDef) else ""
            waiting += ((owner, each) for each in ast.iter_child_nodes(node))
    return dict(sorted(found.items()))


@lru_cache(maxsize=16)
def changed_lines(before: str, after: str) -> tuple[Span, ...]:
    """The spans of `before` that change. For lines that are only added, the line above them."""
    changes = edits(lines_of(before), lines_of(after))
    return tuple((a + 1, b) if a < b else (max(a, 1), max(a, 1)) for a, b, _, _ in changes)


def functions_at(source: str, spans: Iterable[Span]) -> list[Span]:
    spans = list(spans)
    return [(a, b) for a, b in functions(source) if any(a <= d and c <= b for c, d in spans)]


def changes_in(failure: Stage, later: Iterable[Stage]) -> dict[str, list[Span]]:
    """The lines of the failure's files that any of the later stages changes."""
    found: dict[str, list[Span]] = {}
    for stage in later:
        for path in changed_paths(failure, stage):
            if before := text_at(failure, path):
                found.setdefault(path, []).extend(changed_lines(before, text_at(stage, path) or ""))
    return found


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


# The code on a case page: whole if it is short, or else in excerpts that link to their files.


FILES = "files"  # the folder, beside a family's first page, of the files that its pages link to
WHOLE_LINES, WHOLE_CHARACTERS = 120, 12_000
# What each part of a page may take, in characters of HTML.
EXCERPTS_BUDGET, DIFFS_BUDGET, TESTS_BUDGET, TEST_BUDGET = 30_000, 60_000, 30_000, 10_000
LICENCE = re.compile(r"(?i:licen[cs]e|copying|notice)[^/]*(?<!\.py)")
CUT = '<span class="gap">  ... and more\n</span>'


class Listing(NamedTuple):
    """Some lines of one file."""

    path: str
    html: Markup
    link: str  # to the whole file, if that is published by itself


def is_short(text: str) -> bool:
    return len(text) <= WHOLE_CHARACTERS and text.count("\n") <= WHOLE_LINES


def shows_whole(stage: Stage) -> bool:
    return not stage.places and is_short(stage.solver.text)


def published_path(stage: Stage, path: str) -> str:
    """A file's path from the family's first page. As .txt, GitHub Pages shows it in the browser."""
    return f"{FILES}/{stage.places[path]}.txt"


def linked_files(case: Case) -> Tree:
    """The text files that a project's page links to. Stages share the address of a shared file."""
    failure, files = case.failure.stage, {}
    stages = [run.stage for run in case.runs.values()]
    changed = {path for stage in stages for path in changed_paths(failure, stage)}
    tests = {test.path for test in case.failure.result.tests.values()}
    for stage in stages:
        licences = filter(LICENCE.fullmatch, stage.tree)
        for path in sorted({*changed, *tests, *licences, *stage.own_paths} & stage.tree.keys()):
            if text_at(stage, path) is not None:
                files[published_path(stage, path)] = stage.tree[path]
    return files


def _within(lines: list[str] | tuple[str, ...], budget: int) -> Markup:
    for index, line in enumerate(lines):
        budget -= len(line)
        if budget < 0:
            return Markup("".join(lines[:index]) + CUT)
    return Markup("".join(lines))


class Listings:
    """Makes the listings of one page."""

    def __init__(self, case: Case, folder: str | None, version: str) -> None:
        """`folder` leads to the family's first page. A sealed part has none, and no links."""
        self.case, self.folder, self.failure = case, folder, case.failure.stage
        self.version = version
        self.later = [run.stage for run in case.with_role(Role.ATTEMPT, Role.REPAIR).values()]

    def link(self, stage: Stage, path: str) -> str:
        if self.folder is None or path not in stage.tree or text_at(stage, path) is None:
            return ""
        return f"{self.folder}{quote(published_path(stage, path))}?v={self.version}"

    def licences(self) -> list[tuple[str, str]]:
        """The name of each licence file at the top of a project, and the link to it."""
        paths = sorted(filter(LICENCE.fullmatch, self.failure.tree))
        return [(visible(path), link) for path in paths if (link := self.link(self.failure, path))]

    def _excerpt(self, path: str, numbers: list[int], budget: int, flagged: int = 0) -> Listing:
        lines = code.excerpt_lines(text_at(self.failure, path) or "", numbers, flagged)
        return Listing(visible(path), _within(lines, budget), self.link(self.failure, path))

    def of_failure(self) -> list[Listing]:
        """The functions that later stages change. Without such a stage, its own short files."""
        changes, found, budget = changes_in(self.failure, self.later), [], EXCERPTS_BUDGET
        for path in changes or self.failure.own_paths:
            text = text_at(self.failure, path) or ""
            numbers = list(range(1, len(lines_of(text)) + 1))
            if path in changes and len(numbers) > LONGEST_FUNCTION:
                numbers = lines_to_show(text, changes[path])
            elif not is_short(text):
                numbers = []
            found.append(self._excerpt(path, numbers, budget))
            budget -= len(found[-1].html)
        return found

    def changes_of(self, stage: Stage) -> list[Listing]:
        found, budget = [], DIFFS_BUDGET // len(self.later)
        for path in changed_paths(self.failure, stage):
            before, after = text_at(self.failure, path), text_at(stage, path)
            lines = () if before is None or after is None else code.diff_lines(before, after)
            found.append(Listing(visible(path), _within(lines, budget), self.link(stage, path)))
            budget -= len(found[-1].html)
        return found

    def of_test(self, test: TestDetail, flag_failure: bool = False) -> Listing:
        """A long test is shown from its head, and then near the line that failed."""
        numbers = range(test.first_line, test.last_line + 1)
        near = test.failed_line or test.first_line
        if len(numbers) > 3 * AROUND:
            wanted = [n for n in numbers if n < test.first_line + 3 or abs(n - near) <= AROUND]
        else:
            wanted = list(numbers)
        return self._excerpt(test.path, wanted, TEST_BUDGET, test.failed_line * flag_failure)

    def of_tests(self) -> dict[tuple[str, int], Listing]:
        """By path and line, the failing ones first, as far as the budget goes."""
        tests, found, budget = self.case.failure.result.tests, {}, TESTS_BUDGET
        for row in sorted(self.case.rows, key=lambda row: row.passed):
            test = tests.get(row.check)
            if test and budget > 0 and (test.path, test.first_line) not in found:
                found[test.path, test.first_line] = listing = self.of_test(test)
                budget -= len(listing.html)
        return found
