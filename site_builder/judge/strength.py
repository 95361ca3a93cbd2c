"""All that `check --strength` finds: live mutants, and the other ways for wrong code to pass."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from site_builder.judge.held_out import HeldOut, held_out, input_gaps
from site_builder.judge.killers import (
    Generator,
    Judge,
    cache_key,
    failures,
    is_measurable,
    published_judge,
    repaired_regions,
    with_all_fixtures,
)
from site_builder.judge.mutants import (
    Mutant,
    cut,
    mutants,
    other_guesses,
    regions,
    short_key,
    telling_inputs,
    through_floats,
    unreached,
)
from site_builder.judge.stages import distinct_inputs
from site_builder.model import HELD, Case, Family, Fixture, Stage, Tree
from site_builder.work.cache import ResultCache

DRAWS = 1000
MOST_SEARCHED = 40  # live mutants for which an input is looked for, and near misses of a stage
MOST_NEAR_MISSES = 200  # tried for one stage
MOST_HANGS = 5  # of the repair, on the inputs that are derived for one near miss


class Survivor(Struct, frozen=True):
    line: int
    change: str
    key: str
    witness: Fixture | None  # a fixture that would kill it
    path: str
    searched: bool


class WeaknessKind(StrEnum):
    """Each starts the keys of its weaknesses in equivalent.toml."""

    UNREACHED = "unreached"
    NEAR_MISS = "near miss"
    HELD_OUT = "held-out"
    GENERATOR = "generator"


class Weakness(Struct, frozen=True):
    kind: WeaknessKind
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
        keys = {survivor.key for survivor in self.survivors if not survivor.witness}
        return keys | {weakness.key for weakness in self.weaknesses}

    def still_open(self, accepted: dict[str, str]) -> tuple[list[Survivor], list[Weakness]]:
        return (
            [live for live in self.survivors if live.witness or live.key not in accepted],
            [weakness for weakness in self.weaknesses if weakness.key not in accepted],
        )


def _weakness(
    kind: WeaknessKind, path: str, line: int, text: str, key: str, witness: Fixture | None = None
) -> Weakness:
    return Weakness(kind, path, line, text, short_key(f"{kind} :: {key}"), witness)


class _Study:
    """One family, with its published fixtures, its held-out ones and its generated inputs."""

    def __init__(self, family: Family, cases: list[Case], unseen: HeldOut) -> None:
        assert cases[0].repair
        self.cases, self.repair = cases, cases[0].repair.stage
        self.wrong = [run.stage for run in cases[0].wrong.values()]
        self.regions = repaired_regions(cases[0])
        self.suite = with_all_fixtures(cases)
        self.calls = list(self.suite.fixtures)
        self.published = published_judge(cases)
        self.held_out: Judge | None = None
        if unseen.suite:
            rows = list(unseen.suite.run(self.repair.tree | unseen.files))
            self.held_out = Judge([unseen.suite], rows, unseen.files)
        self.generator, self.pool = None, []
        if "generate.py" in family.files:
            self.generator = Generator(family, cases)
            self.pool = self.generator.draw(DRAWS)

    def _witnesses(self, live: list[Tree]) -> dict[int, Fixture]:
        """By position: a generated input or a held-out test on which each is wrong."""
        if self.generator and self.pool:
            return self.generator.witnesses(live, self.pool)
        if not self.held_out:
            return {}
        killers = map(self.held_out.killer, live)
        return {index: fixture for index, fixture in enumerate(killers) if fixture}

    def survivors(self, live: list[Mutant]) -> Iterator[Survivor]:
        witnesses = self._witnesses([mutant.tree(self.repair) for mutant in live[:MOST_SEARCHED]])
        for index, mutant in enumerate(live):
            path, searched = mutant.source.file.path, index < MOST_SEARCHED
            yield Survivor(
                mutant.line, mutant.change, mutant.key, witnesses.get(index), path, searched
            )

    def unreached(self) -> Iterator[Weakness]:
        reached = self.suite.reached(self.repair.tree)
        if reached is None:
            return
        for source, number in unreached(self.regions, reached):
            line = source.line(number)
            yield _weakness(WeaknessKind.UNREACHED, source.file.path, number, cut(line), line)

    def _derived_witness(self, near_miss: Mutant, stage: Stage) -> Fixture | None:
        """A published input, changed to suit the near miss, on which it is wrong."""
        if not self.calls:
            return None
        inputs = telling_inputs(near_miss, self.calls, stage is self.repair)
        # With no fixture that expects one, an exception does not count as an answer.
        suite = replace(self.published.suites[0], fixtures=())
        rows = suite.answered(self.repair.tree, inputs, MOST_HANGS)
        fixtures = [Fixture("derived", row.input, row.expected) for row in rows]
        for index in failures(suite, fixtures, near_miss.tree(stage)):
            return fixtures[index]
        return None

    def near_misses(self) -> Iterator[Weakness]:
        if not (self.calls or self.held_out):
            return  # nothing could show that one differs from the repair
        guesses = [
            (stage, mutants(regions(stage, self.repair), other_guesses)) for stage in self.wrong
        ]
        guesses.append((self.repair, mutants(self.regions, through_floats)))
        for stage, made in guesses:
            tried = made[:MOST_NEAR_MISSES]
            live = [guess for guess in tried if not self.published.killer(guess.tree(stage))]
            witnesses = self._witnesses([guess.tree(stage) for guess in live[:MOST_SEARCHED]])
            for index, guess in enumerate(live[:MOST_SEARCHED]):
                if witness := witnesses.get(index) or self._derived_witness(guess, stage):
                    path, key = guess.source.file.path, f"{stage.name} :: {guess.key}"
                    yield _weakness(
                        WeaknessKind.NEAR_MISS, path, guess.line, guess.change, key, witness
                    )

    def held_out_misses(self, killers: dict[Mutant, Fixture | None]) -> Iterator[Weakness]:
        if not self.held_out:
            return
        for stage in self.wrong:
            if not self.held_out.killer(stage.tree):
                witness, name = self.published.killer(stage.tree), stage.name
                yield _weakness(WeaknessKind.HELD_OUT, stage.solver.path, 1, name, name, witness)
        for mutant, witness in killers.items():
            if witness and not self.held_out.killer(mutant.tree(self.repair)):
                place = mutant.source.file.path, mutant.line
                yield _weakness(WeaknessKind.HELD_OUT, *place, mutant.change, mutant.key, witness)

    def generator_gaps(self) -> Iterator[Weakness]:
        if self.generator and self.pool:
            generated = [drawn.fixture for drawn in self.pool]
            for key, text in input_gaps(self.calls, generated):
                yield _weakness(WeaknessKind.GENERATOR, self.generator.file.path, 1, text, key)

    def measurement(self) -> Measurement:
        killers = {
            mutant: self.published.killer(mutant.tree(self.repair))
            for mutant in mutants(self.regions)
        }
        missed = list(self.unreached())
        return Measurement(
            len(killers),
            list(self.survivors([mutant for mutant, fixture in killers.items() if not fixture])),
            [(weakness.line, weakness.text) for weakness in missed],
            distinct_inputs(self.cases),
            len(self.pool),
            [*missed, *self.near_misses(), *self.generator_gaps(), *self.held_out_misses(killers)],
            has_tests=not self.calls,
        )


def measure(family: Family, cases: list[Case], results: ResultCache) -> Measurement | None:
    """None for a family without a repair."""
    if not is_measurable(cases):
        return None
    unseen = held_out(family, cases, results)
    generator = family.files.get("generate.py")
    paths = [run.stage.solver.path for run in cases[0].runs.values()]  # the findings name them
    key = (family.name, paths, generator, family.held_out_tests, cache_key(cases))

    def study() -> Measurement:
        return _Study(family, cases, unseen).measurement()

    return results.get(f"{HELD}strength", key, Measurement, study)[0]
