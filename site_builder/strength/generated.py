"""New fixtures from generate.py and the repair, and small ones that tell other code from it."""

from typing import Any, NamedTuple

from site_builder.judge import shrinking
from site_builder.model import Case, Family, Fixture, Tree
from site_builder.strength.killers import failures, quick, with_all_fixtures
from site_builder.values.encoding import identity


class Drawn(NamedTuple):
    fixture: Fixture
    draws: list[int]


def _size(drawn: Drawn) -> tuple[int, str]:
    return shrinking.size(drawn.fixture.arguments)


class Generator:
    def __init__(self, family: Family, cases: list[Case]) -> None:
        assert cases[0].repair
        self.family, self.file = family, family.files["generate.py"]
        self.repair = cases[0].repair.stage.tree
        self.suite = with_all_fixtures(cases)
        self.quick_suite = quick(self.suite, [])  # for other code, on all that has been drawn

    def draw(self, count: int) -> list[Drawn]:
        """The same fixtures each time."""
        return self._from([f"{self.family.name}/{number}" for number in range(count)])

    def _from(self, sources: list[Any]) -> list[Drawn]:
        """Distinct inputs, leaving out those on which the repair has no answer."""
        made = self.suite.generated(self.file, sources, self.family.shared)
        distinct = {identity(arguments): (arguments, draws) for arguments, draws in made}
        inputs = [arguments for arguments, _ in distinct.values()]
        rows = list(self.suite.answered(self.repair, inputs))
        needed = quick(self.suite, rows)
        if needed.limits.seconds > self.quick_suite.limits.seconds:
            self.quick_suite = needed
        found = []
        for row in rows:
            arguments, draws = distinct[identity(row.input)]
            found.append(Drawn(Fixture(row.check, arguments, row.expected), draws))
        return found

    def _smallest_failure(self, tree: Tree, pool: list[Drawn]) -> Drawn | None:
        ordered = sorted(pool, key=_size)
        for index in failures(self.quick_suite, [drawn.fixture for drawn in ordered], tree):
            return ordered[index]
        return None

    def _simpler(self, drawn: Drawn) -> list[Drawn]:
        return self._from(shrinking.simpler(drawn.draws))

    def _shrunk(self, tree: Tree, best: Drawn) -> Drawn:
        for _ in range(shrinking.ROUNDS):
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
        found: dict[int, Fixture] = {}
        while pool:
            fresh = []
            for index, tree in enumerate(live):
                if index not in found and (telling := self._smallest_failure(tree, pool)):
                    fresh.append(self._shrunk(tree, telling))
                    found[index] = fresh[-1].fixture
            if len(found) == len(live):
                break
            pool = fresh + [near for drawn in fresh for near in self._simpler(drawn)]
        return found
