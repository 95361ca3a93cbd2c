"""Fixtures that are never published, for telling a repair from a table of answers.

They are the tests in a family's held-out/ folder, or else calls drawn from its generate.py.
"""

from contextlib import closing
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from site_builder.cache.results import ResultCache
from site_builder.load.running_keys import has_doctests
from site_builder.model import HELD, Case, Family, Fixture, Suite, Tree, Unrunnable
from site_builder.problems import Problem, refuse
from site_builder.strength.generated import Generator
from site_builder.strength.input_range import Range
from site_builder.strength.kill_count import cache_key, repaired_regions
from site_builder.strength.killers import failures
from site_builder.strength.mutants import mutants
from site_builder.values.encoding import identity

DRAWS = 200
MORE_DRAWS = 2000  # if the first ones miss a fault
FOR_EACH_FAULT = 10
TOTAL = 40
MOST_MUTANTS = 200  # that have a say in the choice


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
        found = next(failures(generator.quick_suite, ordered, tree), None)
        if found is not None and order[found] not in chosen:
            chosen = [*chosen, order[found]]
    return chosen


def _choose(generator: Generator, case: Case, draws: int) -> tuple[list[Fixture], list[str]]:
    """The fixtures, and the wrong stages that fail on no new input."""
    published = {identity(fixture.arguments) for fixture in generator.suite.fixtures}
    drawn = [each.fixture for each in generator.draw(draws)]
    fresh = [fixture for fixture in drawn if identity(fixture.arguments) not in published]
    telling = {}
    for name, run in case.wrong.items():
        failed = failures(generator.quick_suite, fresh, run.stage.tree, patience=2)
        telling[name] = list(islice(failed, FOR_EACH_FAULT))
    firsts = [found[0] for found in telling.values() if found]
    wanted = [*_with_killers(generator, case, fresh, firsts), *Range(fresh).extremes()]
    wanted += [index for found in telling.values() for index in found]
    wanted += range(len(fresh))
    chosen = enumerate(sorted(islice(dict.fromkeys(wanted), TOTAL)), 1)
    fixtures = [fresh[index]._replace(label=f"held-out {number}") for number, index in chosen]
    if list(failures(generator.suite, fixtures[::-1], generator.repair)):
        fixtures = []  # the repair's answers depend on the order of the calls, so none holds
    return fixtures, [name for name, found in telling.items() if not found]


def _generated(family: Family, cases: list[Case], results: ResultCache) -> HeldOut:
    def choose() -> tuple[list[Fixture], list[str]]:
        generator = Generator(family, cases)
        fixtures, never_failed = _choose(generator, cases[0], DRAWS)
        if never_failed:
            return _choose(generator, cases[0], MORE_DRAWS)
        return fixtures, never_failed

    key = (family.name, family.files["generate.py"].text, family.shared, cache_key(cases))
    kind = tuple[list[Fixture], list[str]]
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
    suite = whole.of_tests(names, doctests, required=True)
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


def held_out_warnings(family: Family, found: HeldOut) -> list[Problem]:
    warnings = []
    for name in found.never_failed:
        if found.files:
            path = f"{family.path}/{_folder_of(found.files)}"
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
