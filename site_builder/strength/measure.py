"""All that `check --strength` finds: live mutants, and the other ways for wrong code to pass."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from site_builder.cache.results import ResultCache
from site_builder.formats.calls.caller import Caller, Code
from site_builder.formats.calls.family_code import code_of
from site_builder.judge.comparison import distinct_inputs
from site_builder.model import HELD, Case, Family, Fixture, Stage
from site_builder.sandbox.python_jobs import sandbox
from site_builder.strength import input_range, near_misses
from site_builder.strength.held_out import held_out
from site_builder.strength.kill_count import is_measurable, repaired_regions, scripts_of
from site_builder.strength.mutants import Mutant, cut, mutants, short_key
from site_builder.strength.scope import regions, unreached
from site_builder.strength.suites import FixtureSuite, PytestSuite, published_suite
from site_builder.strength.witnesses import witnesses

DRAWS = 1000
MOST_SEARCHED = 40  # live mutants for which an input is looked for, and near misses of a stage
MOST_NEAR_MISSES = 200  # tried for one stage


class Survivor(Struct, frozen=True):
    line: int
    change: str
    key: str
    witness: Fixture | None  # a fixture that would kill it
    path: str
    searched: bool


class Kind(StrEnum):
    """Each starts the keys of its weaknesses in equivalent.toml."""

    UNREACHED = "unreached"
    NEAR_MISS = "near miss"
    HELD_OUT = "held-out"
    GENERATOR = "generator"


class Weakness(Struct, frozen=True):
    kind: Kind
    path: str
    line: int
    text: str
    key: str
    witness: Fixture | None = None  # a fixture or a test that shows it


class Measurement(Struct, frozen=True):
    mutants: int
    survivors: list[Survivor]
    unreached: list[tuple[int, str]]
    distinct: tuple[int, int]
    inputs_tried: int
    weaknesses: list[Weakness]
    has_tests: bool

    def acceptable_keys(self) -> set[str]:
        """A mutant is not equivalent if an input or a held-out test tells it apart."""
        unexposed = (each for each in self.survivors if not each.witness)
        return {each.key for each in unexposed} | {each.key for each in self.weaknesses}

    def still_open(self, accepted: dict[str, str]) -> tuple[list[Survivor], list[Weakness]]:
        return (
            [each for each in self.survivors if each.witness or each.key not in accepted],
            [each for each in self.weaknesses if each.key not in accepted],
        )


def _weakness(
    kind: Kind, path: str, line: int, text: str, key: str, witness: Fixture | None = None
) -> Weakness:
    return Weakness(kind, path, line, text, short_key(f"{kind} :: {key}"), witness)


class _Study:
    """One family, with its published fixtures, its held-out ones and its generated inputs."""

    def __init__(self, family: Family, cases: list[Case], unseen: list[Fixture]) -> None:
        assert cases[0].repair
        self.cases, self.repair, self.unseen = cases, cases[0].repair.stage, unseen
        self.wrong = [run.stage for run in cases[0].wrong.values()]
        self.regions = repaired_regions(cases[0])
        self.suite = published_suite(cases)
        self.reference = self.suite.reference if isinstance(self.suite, FixtureSuite) else None
        self.generator = family.files.get("generate.py") if self.reference else None
        self.pool = []
        if self.reference and self.generator:
            self.pool = self.reference.draw(self.generator, self.reference.seeds(DRAWS))
        has_unseen_tests = cases[0].has_tests and family.held_out_tests
        self.unseen_tests = PytestSuite(cases, family.held_out_tests) if has_unseen_tests else None

    def _witnesses(self, live: list[Code]) -> dict[int, Fixture]:
        """By position: a generated input or a held-out test on which each is wrong."""
        if self.reference and self.generator:
            return witnesses(self.reference, self.generator, live, self.pool)
        found = map(self.unseen_tests.killer, live) if self.unseen_tests else ()
        return {index: test for index, test in enumerate(found) if test}

    def _escapes_held_out(self, code: Code) -> bool:
        if self.reference and self.unseen:
            return self.reference.first_failure(code, self.unseen) is None
        return bool(self.unseen_tests and not self.unseen_tests.killer(code))

    def survivors(self, live: list[Mutant]) -> Iterator[Survivor]:
        found = self._witnesses([each.code(self.repair) for each in live[:MOST_SEARCHED]])
        for index, each in enumerate(live):
            path, searched = each.source.file.path, index < MOST_SEARCHED
            yield Survivor(each.line, each.change, each.key, found.get(index), path, searched)

    def unreached(self) -> Iterator[Weakness]:
        if not (reference := self.reference):
            return
        calls, reached = [each.arguments for each in reference.published], dict[str, set[int]]()
        for trace in sandbox(Caller).calls("reach", reference.code, calls, reference.rules):
            for path, lines in trace.actual.items() if trace.returned else ():
                reached.setdefault(path, set()).update(lines)
        for source, number in unreached(self.regions, reached):
            line = source.line(number)
            yield _weakness(Kind.UNREACHED, source.file.path, number, cut(line), line)

    def _derived_witness(self, near_miss: Mutant, stage: Stage) -> Fixture | None:
        if not (reference := self.reference):
            return None
        inputs = near_misses.telling_inputs(near_miss, reference.published, stage is self.repair)
        fixtures = reference.answered(inputs)
        index = reference.first_failure(near_miss.code(stage), fixtures)
        return None if index is None else fixtures[index]

    def near_misses(self) -> Iterator[Weakness]:
        if not (self.reference or self.unseen_tests):
            return  # nothing could show that one differs from the repair
        guesses = [
            (stage, mutants(regions(stage, self.repair), near_misses.other_guesses))
            for stage in self.wrong
        ]
        guesses.append((self.repair, mutants(self.regions, near_misses.through_floats)))
        for stage, tried in guesses:
            live = [e for e in tried[:MOST_NEAR_MISSES] if not self.suite.killer(e.code(stage))]
            found = self._witnesses([each.code(stage) for each in live[:MOST_SEARCHED]])
            for index, each in enumerate(live[:MOST_SEARCHED]):
                if witness := found.get(index) or self._derived_witness(each, stage):
                    place, key = (each.source.file.path, each.line), f"{stage.name} :: {each.key}"
                    yield _weakness(Kind.NEAR_MISS, *place, each.change, key, witness)

    def held_out_misses(self, killers: dict[Mutant, Fixture | None]) -> Iterator[Weakness]:
        for stage in self.wrong:
            if self._escapes_held_out(code_of(stage)):
                witness, name = self.suite.killer(code_of(stage)), stage.name
                yield _weakness(Kind.HELD_OUT, stage.solver.path, 1, name, name, witness)
        for each, killer in killers.items():
            if killer and self._escapes_held_out(each.code(self.repair)):
                place = each.source.file.path, each.line
                yield _weakness(Kind.HELD_OUT, *place, each.change, each.key, killer)

    def generator_gaps(self) -> Iterator[Weakness]:
        if self.reference and self.generator and self.pool:
            generated = [each.fixture for each in self.pool]
            for key, text in input_range.gaps(self.reference.published, generated):
                yield _weakness(Kind.GENERATOR, self.generator.path, 1, text, key)

    def measurement(self) -> Measurement:
        killers = {e: self.suite.killer(e.code(self.repair)) for e in mutants(self.regions)}
        missed = list(self.unreached())
        return Measurement(
            len(killers),
            list(self.survivors([each for each, killer in killers.items() if not killer])),
            [(each.line, each.text) for each in missed],
            distinct_inputs(self.cases),
            len(self.pool),
            [*missed, *self.near_misses(), *self.generator_gaps(), *self.held_out_misses(killers)],
            self.cases[0].has_tests,
        )


def measure(family: Family, cases: list[Case], results: ResultCache) -> Measurement | None:
    """None for a family without a repair."""
    if not is_measurable(cases):
        return None
    unseen = held_out(family, cases, results).fixtures
    generator = family.files.get("generate.py")
    paths = [run.stage.solver.path for run in cases[0].runs.values()]  # the findings name them
    key = (family.name, paths, generator, family.held_out_tests, scripts_of(cases))

    def study() -> Measurement:
        return _Study(family, cases, unseen).measurement()

    return results.get(f"{HELD}strength", key, Measurement, study)[0]
