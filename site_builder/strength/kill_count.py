"""How many mutants the published fixtures catch. A build does this, and no more of strength."""

from site_builder.cache.results import ResultCache
from site_builder.model import HELD, Case, Family, Strength
from site_builder.strength.killers import killer, published_judges
from site_builder.strength.mutants import mutants
from site_builder.strength.scope import Region, regions

SESSIONS_FOR_A_PAGE = 8  # with tests, each mutant takes a pytest session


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
    if not tried:
        return Strength(0, 0)
    if not cases[0].suite.fixtures and len(tried) > SESSIONS_FOR_A_PAGE:
        step = len(tried) / SESSIONS_FOR_A_PAGE
        tried = [tried[int(number * step)] for number in range(SESSIONS_FOR_A_PAGE)]
    judges = published_judges(cases)
    killed = [mutant for mutant in tried if killer(judges, mutant.tree(repair.stage))]
    return Strength(len(killed), len(tried))


def strength(family: Family, cases: list[Case], results: ResultCache) -> Strength | None:
    if not is_measurable(cases):
        return None
    return results.get(f"{HELD}kills", cache_key(cases), Strength, lambda: _count(cases))[0]
