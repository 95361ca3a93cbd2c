"""A family's fixtures as a judge of changed code, which stops at the first failure."""

from collections.abc import Sequence
from contextlib import closing

from msgspec.structs import replace

from site_builder.model import Case, Fixture, Observation, Suite, Tree, Unrunnable

# Changed code counts as hanging after this long, or after so many times the repair's slowest call.
QUICK_SECONDS = 0.1
SLOWER = 10


def quick(suite: Suite, rows: Sequence[Observation]) -> Suite:
    """The suite with a time limit that suits code which is nearly that which gave these rows."""
    slowest = max((row.note.cpu for row in rows), default=0.0)
    # A test that fails also takes time to explain.
    least = QUICK_SECONDS if suite.fixtures else 2.5 * QUICK_SECONDS
    seconds = min(suite.limits.seconds, max(least, SLOWER * slowest))
    return replace(suite, limits=replace(suite.limits, seconds=seconds))


def first_failure(suite: Suite, tree: Tree, first: Fixture) -> Fixture | None:
    """Code that cannot be run at all fails the `first` fixture."""
    try:
        with closing(suite.run(tree)) as rows:
            for row in rows:
                if not row.passed:
                    return Fixture(row.check, row.input, row.expected)
    except Unrunnable:
        return first
    return None


def killer(cases: list[Case], tree: Tree) -> Fixture | None:
    """The first published fixture that this code fails."""
    for case in cases:
        assert case.repair
        rows = case.repair.result.observations
        first = Fixture(rows[0].check, rows[0].input, rows[0].expected)
        if found := first_failure(quick(case.suite, rows), tree, first):
            return found
    return None
