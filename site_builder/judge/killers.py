"""Find a fixture that changed code fails: among the published ones, or drawn from generate.py.

A build counts the mutants that the published fixtures kill. strength.py measures the rest.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from msgspec.structs import replace

from site_builder.judge.mutants import Region, mutants, regions
from site_builder.model import (
    HELD,
    Case,
    Family,
    Fixture,
    Observation,
    Strength,
    Suite,
    Tree,
    Unrunnable,
)
from site_builder.suites.python import never_ends
from site_builder.values import trial
from site_builder.values.encoding import identity
from site_builder.work.cache import ResultCache

# Changed code counts as hanging after this long, or after so many times the repair's slowest call.
QUICK_SECONDS = 0.1
QUICK_TEST_SECONDS = 0.25  # a test that fails also takes time to explain
SLOWER = 10
SESSIONS_FOR_A_PAGE = 8  # with tests, each mutant takes a pytest session


def _quick(suite: Suite, rows: Sequence[Observation]) -> Suite:
    """The suite with a time limit that suits code which is nearly that which gave these rows."""
    slowest = max((row.note.cpu for row in rows), default=0.0)
    least = QUICK_SECONDS if suite.fixtures else QUICK_TEST_SECONDS
    seconds = min(suite.limits.seconds, max(least, SLOWER * slowest))
    return replace(suite, limits=replace(suite.limits, seconds=seconds))


def with_all_fixtures(cases: list[Case]) -> Suite:
    """One suite with the fixtures of every variant."""
    fixtures = tuple(fixture for case in cases for fixture in case.suite.fixtures)
    return replace(cases[0].suite, fixtures=fixtures)


def failures(
    suite: Suite, fixtures: Sequence[Fixture], tree: Tree, patience: int = 1
) -> Iterator[int]:
    """The positions of those that the code fails, up to so many hangs or crashes."""
    if not fixtures:
        return
    try:
        with closing(replace(suite, fixtures=tuple(fixtures)).run(tree)) as rows:
            for index, row in enumerate(rows):
                if not row.passed:
                    yield index
                if never_ends(row):
                    patience -= 1
                if not patience:
                    return
    except Unrunnable:
        yield 0


class Judge:
    """Suites that the repair has passed with these rows. `files` are laid over all code."""

    def __init__(self, suites: list[Suite], rows: list[Observation], files: Tree) -> None:
        self.suites = [_quick(suite, rows) for suite in suites]
        self.rows, self.files = rows, files

    def killer(self, tree: Tree) -> Fixture | None:
        """The first fixture that this code fails."""
        for suite in self.suites:
            try:
                with closing(suite.run(tree | self.files)) as rows:
                    failed = next((row for row in rows if not row.passed), None)
            except Unrunnable:
                failed = self.rows[0]
            if failed:
                return Fixture(failed.check, failed.input, failed.expected)
        return None


def published_judge(cases: list[Case]) -> Judge:
    repairs = [case.repair for case in cases if case.repair]
    rows = [row for repair in repairs for row in repair.result.observations]
    if not cases[0].suite.writes_scripts:  # a record's own script does not time each call
        rows = list(with_all_fixtures(cases).run(repairs[0].stage.tree))
    return Judge([case.suite for case in cases], rows, {})


def is_measurable(cases: list[Case]) -> bool:
    if not (cases and cases[0].suite.language == "python"):
        return False
    return all(case.repair and not all(row.indirect for row in case.rows) for case in cases)


def repaired_regions(case: Case) -> list[Region]:
    assert case.repair
    return regions(case.repair.stage, case.failure.stage)


def cache_key(cases: list[Case]) -> object:
    """All of a family's code, fixtures and rules."""
    trees = {name: run.stage.tree for name, run in cases[0].runs.items()}
    return trees, [case.suite for case in cases]


def _count(cases: list[Case]) -> Strength:
    repair = cases[0].repair
    assert repair
    tried = mutants(repaired_regions(cases[0]))
    if not cases[0].suite.fixtures and len(tried) > SESSIONS_FOR_A_PAGE:
        step = len(tried) / SESSIONS_FOR_A_PAGE
        tried = [tried[int(number * step)] for number in range(SESSIONS_FOR_A_PAGE)]
    judge = published_judge(cases)
    killed = [mutant for mutant in tried if judge.killer(mutant.tree(repair.stage))]
    return Strength(len(killed), len(tried))


def strength(family: Family, cases: list[Case], results: ResultCache) -> Strength | None:
    if not is_measurable(cases):
        return None
    return results.get(f"{HELD}kills", cache_key(cases), Strength, lambda: _count(cases))[0]


class Drawn(NamedTuple):
    fixture: Fixture
    draws: list[int]


def _size(drawn: Drawn) -> tuple[int, str]:
    return trial.size(drawn.fixture.arguments)


class Generator:
    """Fixtures from generate.py and the repair, and small ones that tell other code from it."""

    def __init__(self, family: Family, cases: list[Case]) -> None:
        assert cases[0].repair
        self.family, self.file = family, family.files["generate.py"]
        self.repair = cases[0].repair.stage.tree
        self.suite = with_all_fixtures(cases)
        self.quick_suite = _quick(self.suite, [])  # for other code, on all that has been drawn

    def draw(self, count: int) -> list[Drawn]:
        """The same fixtures each time."""
        return self._from([f"{self.family.name}/{number}" for number in range(count)])

    def _from(self, sources: list[Any]) -> list[Drawn]:
        """Distinct inputs, leaving out those on which the repair has no answer."""
        made = self.suite.generated(self.file, sources, self.family.shared)
        distinct = {identity(arguments): (arguments, draws) for arguments, draws in made}
        inputs = [arguments for arguments, _ in distinct.values()]
        rows = list(self.suite.answered(self.repair, inputs))
        needed = _quick(self.suite, rows)
        if needed.limits.seconds > self.quick_suite.limits.seconds:
            self.quick_suite = needed
        drawn = []
        for row in rows:
            arguments, draws = distinct[identity(row.input)]
            drawn.append(Drawn(Fixture(row.check, arguments, row.expected), draws))
        return drawn

    def _smallest_failure(self, tree: Tree, pool: list[Drawn]) -> Drawn | None:
        ordered = sorted(pool, key=_size)
        for index in failures(self.quick_suite, [drawn.fixture for drawn in ordered], tree):
            return ordered[index]
        return None

    def _simpler(self, drawn: Drawn) -> list[Drawn]:
        return self._from(trial.simpler(drawn.draws))

    def _shrunk(self, tree: Tree, best: Drawn) -> Drawn:
        for _ in range(trial.ROUNDS):
            smaller = [drawn for drawn in self._simpler(best) if _size(drawn) < _size(best)]
            better = self._smallest_failure(tree, smaller)
            if not better:
                break
            best = better
        return best

    def witnesses(self, live: list[Tree], pool: list[Drawn]) -> dict[int, Fixture]:
        """A small input on which each of the `live` trees is wrong, by its position.

        A shrunk input lies on a boundary, so it and its neighbours are tried on the others too.
        """
        witnesses: dict[int, Fixture] = {}
        while pool:
            fresh = []
            for index, tree in enumerate(live):
                if index in witnesses:
                    continue
                if telling := self._smallest_failure(tree, pool):
                    fresh.append(self._shrunk(tree, telling))
                    witnesses[index] = fresh[-1].fixture
            if len(witnesses) == len(live):
                break
            pool = fresh + [near for drawn in fresh for near in self._simpler(drawn)]
        return witnesses
