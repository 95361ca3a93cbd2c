"""Fixtures that are never published, for telling a repair from a table of answers."""

from itertools import islice

from msgspec import Struct

from site_builder.cache.results import ResultCache
from site_builder.formats.calls.caller import Caller
from site_builder.formats.calls.family_code import code_of
from site_builder.model import HELD, Case, Family, File, Fixture
from site_builder.problems import Problem
from site_builder.sandbox.python_jobs import sandbox
from site_builder.strength.input_range import Range
from site_builder.strength.kill_count import repaired_regions, scripts_of
from site_builder.strength.mutants import mutants
from site_builder.strength.reference import Reference
from site_builder.values.encoding import identity

DRAWS = 200
MORE_DRAWS = 2000  # if the first ones miss a fault
FOR_EACH_FAULT = 10
TOTAL = 40
MOST_MUTANTS = 200  # that have a say in the choice


class HeldOut(Struct, frozen=True):
    fixtures: list[Fixture] = []
    never_failed: list[str] = []  # the wrong stages that pass them all


def _independent(reference: Reference, fixtures: list[Fixture]) -> list[Fixture]:
    """The fixtures, with expected values that do not depend on the order of the calls."""
    box, code, rules = sandbox(Caller), reference.code, reference.rules
    backwards = fixtures[::-1]
    replies = list(box.calls("solve", code, [each.arguments for each in backwards], rules))
    if all(map(reference.passes, replies, (each.expected for each in backwards))):
        return fixtures
    if rules.shares_process:  # they would be judged in one process, where no answer holds
        return []
    alone = ((each, box.call("solve", code, each.arguments, rules)) for each in fixtures)
    return [each._replace(expected=reply.actual) for each, reply in alone if reply.returned]


def _with_killers(
    reference: Reference, case: Case, fresh: list[Fixture], chosen: list[int]
) -> list[int]:
    """The chosen positions, and one more for each mutant that only another input catches."""
    for mutant in mutants(repaired_regions(case))[:MOST_MUTANTS]:
        order = list(dict.fromkeys([*chosen, *range(len(fresh))]))
        found = reference.first_failure(mutant.code(reference.stage), [fresh[i] for i in order])
        if found is not None and order[found] not in chosen:
            chosen = [*chosen, order[found]]
    return chosen


def _choose(cases: list[Case], generator: File, draws: int) -> HeldOut:
    reference = Reference(cases)
    published = {identity(fixture.arguments) for fixture in reference.published}
    drawn = reference.draw(generator, reference.seeds(draws))
    fresh = [each.fixture for each in drawn if identity(each.fixture.arguments) not in published]
    telling = {
        name: list(islice(reference.failures(code_of(run.stage), fresh, 2), FOR_EACH_FAULT))
        for name, run in cases[0].wrong.items()
    }
    faults = [index for found in telling.values() for index in found]
    if reference.rules.rich:  # format 1 keeps the choice that its members' bundles have
        firsts = [found[0] for found in telling.values() if found]
        faults = [
            *_with_killers(reference, cases[0], fresh, firsts),
            *Range(fresh).extremes(),
            *faults,
        ]
    wanted = dict.fromkeys([*faults, *range(len(fresh))])
    chosen = enumerate(sorted(islice(wanted, TOTAL)), 1)
    fixtures = [fresh[index]._replace(label=f"held-out {number}") for number, index in chosen]
    return HeldOut(
        _independent(reference, fixtures), [name for name, found in telling.items() if not found]
    )


def held_out(family: Family, cases: list[Case], results: ResultCache) -> HeldOut:
    generator = family.files.get("generate.py")
    if not generator or not all(case.repair for case in cases):
        return HeldOut()

    def choose() -> HeldOut:
        first = _choose(cases, generator, DRAWS)
        return _choose(cases, generator, MORE_DRAWS) if first.never_failed else first

    inputs = (family.name, generator.text, scripts_of(cases))
    return results.get(f"{HELD}held-out", inputs, HeldOut, choose)[0]


def generator_warnings(family: Family, found: HeldOut) -> list[Problem]:
    return [
        Problem(
            family.files["generate.py"].path,
            f"in {MORE_DRAWS:,} draws the generator finds no new input on which {name} fails",
            "Aim it at the boundary, or the held-out fixtures will miss this fault.",
            warning=True,
        )
        for name in found.never_failed
    ]
