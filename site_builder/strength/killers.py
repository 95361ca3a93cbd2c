"""Fixtures as a judge of changed code, which stops at the first failure."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace

from site_builder.model import Case, Fixture, Observation, Suite, Tree, Unrunnable
from site_builder.suites.python import never_ends
from site_builder.values.encoding import identity

# Changed code counts as hanging after this long, or after so many times the repair's slowest call.
QUICK_SECONDS = 0.1
QUICK_TEST_SECONDS = 0.25  # a test that fails also takes time to explain
SLOWER = 10
FEW_TESTS = 12  # so few cost less to run than a new order costs to confirm


def quick(suite: Suite, rows: Sequence[Observation]) -> Suite:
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
                patience -= never_ends(row)
                if not patience:
                    return
    except Unrunnable:
        yield 0


def _fixture_of(row: Observation) -> Fixture:
    return Fixture(row.check, row.input, row.expected)


class Judge:
    """One suite, which the repair has passed with these rows. `files` are laid over all code."""

    def __init__(self, suite: Suite, repair: Tree, rows: list[Observation], files: Tree) -> None:
        self.suite, self.repair, self.rows, self.files = quick(suite, rows), repair, rows, files
        self.order: list[str] = []  # none, for the suite's own
        self.preferred: set[str] = set()
        self.may_reorder = not suite.fixtures and len(rows) > FEW_TESTS

    def _first_failure(self, tree: Tree, order: list[str]) -> Fixture | None:
        try:
            with closing(self.suite.run(tree | self.files, order)) as rows:
                return next((_fixture_of(row) for row in rows if not row.passed), None)
        except Unrunnable:
            return _fixture_of(self.rows[0])

    def prefer(self, names: list[str]) -> None:
        """Run these tests first from now on, unless the tests depend on their order."""
        if not self.may_reorder or self.preferred.issuperset(names):
            return
        order = list(dict.fromkeys([*names, *self.order, *(row.check for row in self.rows)]))
        self.may_reorder = self._first_failure(self.repair, order) is None
        if self.may_reorder:
            self.order = order
            self.preferred.update(names)

    def killer(self, tree: Tree) -> Fixture | None:
        found = self._first_failure(tree, self.order)
        if found:
            self.prefer([found.label])
        return found


def _judge_of_all_variants(cases: list[Case], repair: Tree) -> Judge | None:
    """All distinct fixtures in one process, led by those that a wrong stage fails.

    None if the repair does not pass that, since it keeps state between calls.
    """
    suite = with_all_fixtures(cases)
    if not suite.fixtures:
        return None
    wrong_rows = [row for run in cases[0].wrong.values() for row in run.result.observations]
    telling = {row.check for row in wrong_rows if not row.passed}
    distinct = {identity(fixture[1:]): fixture for fixture in suite.fixtures}.values()
    ordered = sorted(distinct, key=lambda fixture: fixture.label not in telling)
    suite = replace(suite, fixtures=tuple(ordered))
    rows = list(suite.run(repair))
    if not all(row.passed for row in rows):
        return None
    return Judge(suite, repair, rows, {})


def published_judges(cases: list[Case]) -> list[Judge]:
    assert cases[0].repair
    repair = cases[0].repair.stage.tree
    if judge := _judge_of_all_variants(cases, repair):
        return [judge]
    judges = []
    for case in cases:
        assert case.repair
        judges.append(Judge(case.suite, repair, case.repair.result.observations, {}))
    judges[0].prefer([row.check for row in cases[0].rows if not row.passed])
    return judges


def killer(judges: list[Judge], tree: Tree) -> Fixture | None:
    """The first fixture that this code fails."""
    for judge in judges:
        if found := judge.killer(tree):
            return found
    return None
