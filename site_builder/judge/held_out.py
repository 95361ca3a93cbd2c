"""Fixtures that are never published, for telling a repair from a table of answers.

They are the tests in a family's held-out/ folder, or else calls drawn from its generate.py.
Drawn calls should reach the sizes and the characters that the published inputs have.
"""

import string
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from site_builder.content.folder import has_doctests
from site_builder.judge.killers import Generator, cache_key, failures, repaired_regions
from site_builder.judge.mutants import mutants
from site_builder.model import HELD, Case, Family, Fixture, Suite, Tree, Unrunnable
from site_builder.problems import Problem, refuse
from site_builder.values.encoding import decode, identity, split_tag
from site_builder.values.matching import expects_error
from site_builder.work.cache import ResultCache

DRAWS = 200
MORE_DRAWS = 2000  # if the first ones miss a fault
FOR_EACH_FAULT = 10
TOTAL = 40
MOST_MUTANTS = 200  # that have a say in the choice


class Measure(NamedTuple):
    slack: int  # how many times smaller than the published ones generated values may stay
    ordinary: int  # published values up to this need no match
    wording: str


MEASURES = {
    "number": Measure(10, 100, "numbers of {:,} digits"),
    "text": Measure(2, 16, "text of length {:,}"),
    "items": Measure(2, 8, "{:,} items"),
}
ASCII_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


@cache
def _class_of(char: str) -> str:
    """Letters and digits stand for their like. Each ASCII sign stands for itself."""
    if char.isascii():
        return next((chars for chars in ASCII_CLASSES if char in chars), char)
    return f"{unicodedata.category(char)[0]} {ord(char) > 0xFFFF}"


def _parts(data: Any) -> Iterator[Any]:
    """The numbers, texts and collections in an encoded value."""
    tag, payload = split_tag(data)
    if tag in ("$int", "$str", "$bytes", "$decimal"):
        value = decode(data)
        if tag != "$decimal":
            yield value
        elif value.is_finite():
            yield 10 ** min(max(value.adjusted(), 0), 5000)
    elif tag in ("$tuple", "$set", "$frozenset", "$dict"):
        yield from _parts(payload)
    elif tag == "$deque":
        yield from _parts(payload[0])
    elif tag == "$dataclass":
        yield from _parts(payload[1])
    elif not tag:
        yield data
        if type(data) is dict:
            data = [*data, *data.values()]
        if type(data) is list:
            for item in data:
                yield from _parts(item)


class InputRange:
    """Each size and each class of character, with the position of an input that has it."""

    def __init__(self, fixtures: list[Fixture]) -> None:
        self.sizes: dict[tuple[str, str], tuple[int, int]] = {}  # by argument and measure
        self.characters: dict[str, tuple[str, int]] = {}
        self.arguments: set[str] = set()
        for index, (_, given, expected) in enumerate(fixtures):
            if expects_error(expected):
                continue
            named = given.items() if isinstance(given, dict) else enumerate(given, 1)
            for name, argument in named:
                self.arguments.add(str(name))
                for part in _parts(argument):
                    self._add(str(name), part, index)

    def _add(self, argument: str, part: Any, index: int) -> None:
        if type(part) in (int, float):
            measure, size = "number", int(abs(part))
        elif isinstance(part, str | bytes):
            measure, size = "text", len(part)
        elif isinstance(part, list | dict):
            measure, size = "items", len(part)
        else:
            return
        if size > self.sizes.get((argument, measure), (0, 0))[0]:
            self.sizes[argument, measure] = size, index
        if isinstance(part, str):
            for char in dict.fromkeys(part):
                self.characters.setdefault(_class_of(char), (char, index))

    def largest(self, argument: str, measure: str) -> int:
        """An argument may be named on one side and numbered on the other: then any counts."""
        names = [argument] if argument in self.arguments else self.arguments
        return max((self.sizes.get((name, measure), (0, 0))[0] for name in names), default=0)

    def extremes(self) -> list[int]:
        return [index for _, index in (*self.sizes.values(), *self.characters.values())]


def _figure(measure: str, size: int) -> int:
    if measure != "number":
        return size
    if size.bit_length() < 2048:
        return len(str(size))
    return int(size.bit_length() * 0.30103) + 1  # Python refuses to print a very long number


def input_gaps(published: list[Fixture], generated: list[Fixture]) -> Iterator[tuple[str, str]]:
    """A key and a sentence for each thing that only the published inputs have."""
    wanted, made = InputRange(published), InputRange(generated)
    for (argument, measure), (size, index) in wanted.sizes.items():
        slack, ordinary, wording = MEASURES[measure]
        reached = made.largest(argument, measure)
        if size > ordinary and size > slack * reached:
            yield (
                f"argument {argument} :: {measure}",
                f"argument {argument} has {wording.format(_figure(measure, size))} in "
                f"`{published[index].label}`, and at most {_figure(measure, reached):,} here",
            )
    missing = [
        example for name, example in wanted.characters.items() if name not in made.characters
    ]
    if missing:
        chars = "".join(sorted(char for char, _ in missing))
        label = published[missing[0][1]].label
        yield (
            f"characters :: {chars!a}",
            f"no generated input has characters like {chars!a}, as in `{label}`",
        )


class HeldOut(Struct, frozen=True):
    """Code is judged by `suite.run(tree | files)`."""

    suite: Suite | None = None
    files: Tree = {}  # laid over a copy of the code, which no published test has seen
    never_failed: list[str] = []  # the wrong stages that pass them all

    @property
    def fixtures(self) -> list[Fixture]:
        """Those that are plain calls."""
        return list(self.suite.fixtures) if self.suite else []


def _with_killers(
    generator: Generator, case: Case, fresh: list[Fixture], chosen: list[int]
) -> list[int]:
    """The chosen positions, and one more for each mutant that only another input catches."""
    assert case.repair
    for mutant in mutants(repaired_regions(case))[:MOST_MUTANTS]:
        order = list(dict.fromkeys([*chosen, *range(len(fresh))]))
        ordered, tree = [fresh[index] for index in order], mutant.tree(case.repair.stage)
        failed = next(failures(generator.quick_suite, ordered, tree), None)
        if failed is not None and order[failed] not in chosen:
            chosen = [*chosen, order[failed]]
    return chosen


def _choose(family: Family, cases: list[Case]) -> tuple[list[Fixture], list[str]]:
    """The fixtures, and the wrong stages that fail on no new input."""
    generator, case = Generator(family, cases), cases[0]
    published = {identity(fixture.arguments) for fixture in generator.suite.fixtures}
    for draws in (DRAWS, MORE_DRAWS):
        drawn = [drawn.fixture for drawn in generator.draw(draws)]
        fresh = [fixture for fixture in drawn if identity(fixture.arguments) not in published]
        telling = {}
        for name, run in case.wrong.items():
            failed = failures(generator.quick_suite, fresh, run.stage.tree, patience=2)
            telling[name] = list(islice(failed, FOR_EACH_FAULT))
        if all(telling.values()):
            break
    firsts = [indexes[0] for indexes in telling.values() if indexes]
    wanted = [*_with_killers(generator, case, fresh, firsts), *InputRange(fresh).extremes()]
    wanted += [index for indexes in telling.values() for index in indexes]
    wanted += range(len(fresh))
    chosen = enumerate(sorted(islice(dict.fromkeys(wanted), TOTAL)), 1)
    fixtures = [fresh[index]._replace(label=f"held-out {number}") for number, index in chosen]
    if list(failures(generator.suite, fixtures[::-1], generator.repair)):
        fixtures = []  # the repair's answers depend on the order of the calls, so none holds
    return fixtures, [name for name, indexes in telling.items() if not indexes]


def _generated(family: Family, cases: list[Case], results: ResultCache) -> HeldOut:
    key = (family.name, family.files["generate.py"].text, family.shared, cache_key(cases))
    kind = tuple[list[Fixture], list[str]]
    choose = partial(_choose, family, cases)
    (fixtures, never_failed), _ = results.get(f"{HELD}held-out", key, kind, choose)
    if not fixtures:
        return HeldOut(never_failed=never_failed)
    return HeldOut(replace(cases[0].suite, fixtures=tuple(fixtures)), {}, never_failed)


def _folder_of(files: Tree) -> str:
    return min(files).partition("/")[0]


def _passed_by_repair(family: Family, suite: Suite, name: str, tree: Tree) -> list[str]:
    files = family.held_out_tests
    folder = _folder_of(files)
    try:
        rows = list(suite.run(tree | files))
    except Unrunnable as error:
        for path, line in error.note.places:
            cause = f"the held-out tests cannot be run on {name}: {error}"
            where = f"{family.path}/{path if path in files else folder}"
            raise refuse(where, cause, error.remedy, line) from None
        raise refuse(f"{family.path}/{folder}", str(error), error.remedy) from None
    if not rows:
        raise refuse(f"{family.path}/{folder}", "every test is skipped", "Add one that runs.")
    for row in rows:
        if not row.passed:
            path, line, why = folder, 1, row.outcome
            if test := row.note.test:
                path, line = test.path, test.failed_line or test.first_line
                why = test.message or why
            cause = f"{name} fails the held-out test `{row.check}`: {why}"
            raise refuse(f"{family.path}/{path}", cause, "Mend the test or the repair.", line)
    return [row.check for row in rows]


def _passes(suite: Suite, tree: Tree) -> bool:
    try:
        with closing(suite.run(tree)) as rows:
            return all(row.passed for row in rows)
    except Unrunnable:
        return False


def _written(family: Family, case: Case, results: ResultCache) -> HeldOut:
    """The tests of held-out/ that every repair runs. It has to pass them."""
    files = family.held_out_tests
    folder = _folder_of(files)
    doctests = has_doctests((folder,), files)
    whole = case.suite.of_tests([folder], doctests)
    if not whole:
        cause = "only a family whose fixtures are tests can have held-out tests"
        raise refuse(f"{family.path}/{min(files)}", cause, "Write generate.py instead.")
    trees = {name: run.stage.tree for name, run in case.runs.items()}

    def run_repairs() -> list[str]:
        repairs = [name for name in trees if name not in case.wrong]
        passed = [_passed_by_repair(family, whole, name, trees[name]) for name in repairs]
        return [name for name in passed[0] if all(name in names for names in passed)]

    key = (whole, files, trees)
    names, _ = results.get(f"{HELD}held-out-tests", key, list[str], run_repairs)
    suite = whole.of_tests([folder], doctests, required=names)
    if not (names and suite):
        return HeldOut()

    def run_wrong_stages() -> list[str]:
        return [name for name in case.wrong if _passes(suite, trees[name] | files)]

    never_failed, _ = results.get(f"{HELD}held-out-misses", key, list[str], run_wrong_stages)
    return HeldOut(suite, files, never_failed)


def held_out(family: Family, cases: list[Case], results: ResultCache) -> HeldOut:
    if not all(case.repair for case in cases):
        return HeldOut()
    if family.held_out_tests:
        return _written(family, cases[0], results)
    if "generate.py" in family.files:
        return _generated(family, cases, results)
    return HeldOut()


def held_out_warnings(family: Family, unseen: HeldOut) -> list[Problem]:
    warnings = []
    for name in unseen.never_failed:
        if unseen.files:
            path = f"{family.path}/{_folder_of(unseen.files)}"
            cause = f"{name} passes every held-out test"
            remedy = (
                "Add one that it fails, or an answer that only mends the published tests will pass."
            )
        else:
            path = family.files["generate.py"].path
            cause = (
                f"in {MORE_DRAWS:,} draws the generator finds no new input on which {name} fails"
            )
            remedy = "Aim it at the boundary, or the held-out fixtures will miss this fault."
        warnings.append(Problem(path, cause, remedy, warning=True))
    return warnings
