"""Run the mutants of a reference solver, and look for small inputs that expose the live ones."""

from collections.abc import Iterator

from msgspec import Struct

from site_builder.judge.comparison import distinct_inputs
from site_builder.model import Case, Family, File, Fixture
from site_builder.run.cache import FamilyCache
from site_builder.run.sandbox import sandbox
from site_builder.strength.mutants import Mutant, mutants, unreached
from site_builder.strength.reference import Drawn, Reference
from site_builder.values import identity

DRAWS = 1000
SHRINK_ROUNDS = 12
SHRINK_BATCH = 200


class Survivor(Struct, frozen=True):
    line: int
    change: str
    key: str
    witness: Fixture | None  # a fixture that would kill it


class Measurement(Struct, frozen=True):
    mutants: int
    survivors: list[Survivor]
    unreached: list[tuple[int, str]]
    distinct: tuple[int, int]
    inputs_tried: int


def _size(drawn: Drawn) -> tuple[int, str]:
    text = identity(drawn.fixture.arguments)
    return len(text), text


def simpler_draws(draws: list[int]) -> Iterator[list[int]]:
    """Shrinking the draws, and not the arguments, keeps an input inside the contract."""
    for index, value in enumerate(draws):
        for lower in sorted({0, value // 16, value // 2, value - 1} - {value, -1}):
            yield [*draws[:index], lower, *draws[index + 1 :]]
        for width in (1, 2, 4):
            yield [*draws[:index], *draws[index + width :]]


def _first_telling(reference: Reference, mutant: Mutant, pool: list[Drawn]) -> Drawn | None:
    ordered = sorted(pool, key=_size)
    index = next(reference.failures(mutant.source, [each.fixture for each in ordered]), None)
    return None if index is None else ordered[index]


def _witness(
    reference: Reference, generator: File, mutant: Mutant, pool: list[Drawn]
) -> Fixture | None:
    best = _first_telling(reference, mutant, pool)
    if best is None:
        return None
    for _ in range(SHRINK_ROUNDS):
        candidates = list(simpler_draws(best.draws[:SHRINK_BATCH]))
        spread = candidates[:: len(candidates) // SHRINK_BATCH + 1]
        smaller = [each for each in reference.draw(generator, spread) if _size(each) < _size(best)]
        if not (better := _first_telling(reference, mutant, smaller)):
            break
        best = better
    return best.fixture


def _measure(cases: list[Case], generator: File | None) -> Measurement:
    reference = Reference(cases)
    fixtures = list({identity(each[1:]): each for each in reference.published}.values())
    calls = [fixture.arguments for fixture in fixtures]
    timed = sandbox().calls("solve", reference.code, calls, reference.rules)
    reference.slowest = max((reply.cpu for reply in timed), default=0.0)
    traces = sandbox().calls("reach", reference.code, calls, reference.rules)
    reached = {
        n for trace in traces if type(trace.actual) is list for n in trace.actual if type(n) is int
    }
    everyone = mutants(reference.solver)
    live = [
        each for each in everyone if next(reference.failures(each.source, fixtures), None) is None
    ]
    pool = reference.draw(generator, reference.seeds(DRAWS)) if generator and live else []
    survivors = [
        Survivor(*each[:3], _witness(reference, generator, each, pool) if generator else None)
        for each in live
    ]
    missed = unreached(reference.solver, reached)
    return Measurement(len(everyone), survivors, missed, distinct_inputs(cases), len(pool))


def measure(family: Family, cases: list[Case], store: FamilyCache) -> Measurement | None:
    """None for a family without a reference solver."""
    if not all("fixed" in case.stages and case.fixtures for case in cases):
        return None
    generator = family.files.get("generate.py")
    key = (
        family.name,
        generator and generator.text,
        [case.stages["fixed"].script for case in cases],
    )
    return store.get("held/strength", key, Measurement, lambda: _measure(cases, generator))[0]
