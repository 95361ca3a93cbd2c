"""The code on a case page: whole if it is short, or else in excerpts that link to their files."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from site_builder.common.visible import visible
from site_builder.judge.stages import (
    AROUND,
    LONGEST_FUNCTION,
    changed_paths,
    changes_in,
    is_short,
    lines_of,
    lines_to_show,
    text_at,
)
from site_builder.model import Case, Role, Stage, TestDetail, Tree
from site_builder.render import code

FILES = "files"  # the folder, beside a family's first page, of the files that its pages link to
# What each part of a page may take, in characters of HTML.
EXCERPTS_BUDGET, DIFFS_BUDGET, TESTS_BUDGET, TEST_BUDGET = 30_000, 60_000, 30_000, 10_000
LICENCE = re.compile(r"(?i:licen[cs]e|copying|notice)[^/]*(?<!\.py)")
CUT = '<span class="gap">  ... and more\n</span>'


class Listing(NamedTuple):
    """Some lines of one file."""

    path: str
    html: Markup
    link: str  # to the whole file, if that is published by itself


def _published_path(stage: Stage, path: str) -> str:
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
                files[_published_path(stage, path)] = stage.tree[path]
    return files


def _within(lines: Sequence[str], budget: int) -> Markup:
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
        return f"{self.folder}{quote(_published_path(stage, path))}?v={self.version}"

    def licences(self) -> list[tuple[str, str]]:
        """The name of each licence file at the top of a project, and the link to it."""
        paths = sorted(filter(LICENCE.fullmatch, self.failure.tree))
        return [(visible(path), link) for path in paths if (link := self.link(self.failure, path))]

    def _excerpt(self, path: str, numbers: list[int], budget: int, flagged: int = 0) -> Listing:
        lines = code.excerpt_lines(path, text_at(self.failure, path) or "", numbers, flagged)
        return Listing(visible(path), _within(lines, budget), self.link(self.failure, path))

    def of_failure(self) -> list[Listing]:
        """The functions that later stages change. Without such a stage, its own short files."""
        changes, listings, budget = changes_in(self.failure, self.later), [], EXCERPTS_BUDGET
        for path in changes or self.failure.own_paths:
            text = text_at(self.failure, path) or ""
            numbers = list(range(1, len(lines_of(text)) + 1))
            if path in changes and len(numbers) > LONGEST_FUNCTION:
                numbers = lines_to_show(text, changes[path])
            elif not is_short(text):
                numbers = []
            listings.append(self._excerpt(path, numbers, budget))
            budget -= len(listings[-1].html)
        return listings

    def changes_of(self, stage: Stage) -> list[Listing]:
        listings, budget = [], DIFFS_BUDGET // len(self.later)
        for path in changed_paths(self.failure, stage):
            before, after = text_at(self.failure, path), text_at(stage, path)
            lines: Sequence[str] = ()
            if before is not None and after is not None:
                lines = code.diff_lines(path, before, after)
            listings.append(Listing(visible(path), _within(lines, budget), self.link(stage, path)))
            budget -= len(listings[-1].html)
        return listings

    def of_test(self, test: TestDetail, flag_failure: bool = False) -> Listing:
        """A long test is shown from its head, and then near the line that failed."""
        numbers = range(test.first_line, test.last_line + 1)
        near = test.failed_line or test.first_line
        wanted = list(numbers)
        if len(numbers) > 3 * AROUND:
            wanted = [n for n in numbers if n < test.first_line + 3 or abs(n - near) <= AROUND]
        flagged = test.failed_line if flag_failure else 0
        return self._excerpt(test.path, wanted, TEST_BUDGET, flagged)

    def of_tests(self) -> dict[tuple[str, int], Listing]:
        """By path and line, the failing ones first, as far as the budget goes."""
        tests, listings, budget = self.case.failure.result.tests, {}, TESTS_BUDGET
        for row in sorted(self.case.rows, key=lambda row: row.passed):
            test = tests.get(row.check)
            if test and test.path and budget > 0 and (test.path, test.first_line) not in listings:
                listings[test.path, test.first_line] = listing = self.of_test(test)
                budget -= len(listing.html)
        return listings
