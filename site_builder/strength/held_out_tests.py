"""Tests that are never published: those in a family's held-out/ folder."""

from msgspec import Struct

from site_builder.cache.results import ResultCache
from site_builder.formats.pytest_tests.tester import Tester
from site_builder.model import HELD, Case, Family, Rules, Tree
from site_builder.problems import Problem, refuse
from site_builder.sandbox.python_jobs import sandbox


class HeldOutTests(Struct, frozen=True):
    files: Tree = {}  # they are laid over a copy of the code, which no published test has seen
    names: list[str] = []
    never_failed: list[str] = []  # the wrong stages that pass them all


def folders_of(files: Tree) -> list[str]:
    """What selects these tests."""
    return sorted({path.partition("/")[0] for path in files})


def _passed_by_repair(family: Family, name: str, tree: Tree, rules: Rules) -> list[str]:
    files = family.held_out_tests
    [folder] = folders_of(files)
    passed = []
    with sandbox(Tester).session(tree | files, [folder], rules) as (collected, results):
        for error in collected.errors:
            cause = f"pytest cannot collect the held-out tests on {name}: {error.message}"
            path = error.path if error.path in files else folder
            raise refuse(f"{family.path}/{path}", cause, "Mend the file.", error.line)
        for test, reply, detail in results:
            if reply.outcome == "passed":
                passed.append(test)
            elif reply.outcome != "skipped":
                cause = (
                    f"{name} fails the held-out test `{test}`: {detail.message or reply.outcome}"
                )
                path, line = f"{family.path}/{detail.path}", detail.failed_line or detail.first_line
                raise refuse(path, cause, "Mend the test or the repair.", line)
    if not passed:
        remedy = "Name its files test_*.py, or remove it."
        raise refuse(f"{family.path}/{folder}", "this folder has no test that runs", remedy)
    return passed


def _passes(tree: Tree, files: Tree, names: list[str], rules: Rules) -> bool:
    with sandbox(Tester).session(tree | files, names, rules) as (collected, results):
        complete = len(collected.tests) == len(names)
        return complete and all(each.reply.outcome == "passed" for each in results)


def held_out_tests(family: Family, cases: list[Case], results: ResultCache) -> HeldOutTests:
    """Every repair has to pass them."""
    first, files = cases[0], family.held_out_tests
    if not (files and first.repair):
        return HeldOutTests()
    if not first.has_tests:
        cause = "only a family whose fixtures are tests can have held-out tests"
        raise refuse(f"{family.path}/{min(files)}", cause, "Write generate.py instead.")
    trees = {name: run.stage.tree for name, run in first.runs.items()}

    def run_all() -> tuple[list[str], list[str]]:
        repairs = [name for name in trees if name not in first.wrong]
        passed = [_passed_by_repair(family, name, trees[name], first.rules) for name in repairs]
        names = [name for name in passed[0] if all(name in own for own in passed)]
        return names, [n for n in first.wrong if _passes(trees[n], files, names, first.rules)]

    kind = tuple[list[str], list[str]]
    kept, _ = results.get(f"{HELD}held-out-tests", (files, trees, first.rules), kind, run_all)
    return HeldOutTests(files, *kept)


def weak_test_warnings(family: Family, found: HeldOutTests) -> list[Problem]:
    return [
        Problem(
            f"{family.path}/{folders_of(found.files)[0]}",
            f"{name} passes every held-out test",
            "Add one that it fails, or an answer that only mends the published tests will pass.",
            warning=True,
        )
        for name in found.never_failed
    ]
