"""The run step: every stage of a family on every variant, whatever its suite."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

from site_builder.common import ids, limits
from site_builder.model import Case, Family, Plan, Ran, Role, Run, Site, Stage, Suite
from site_builder.problems import ContentError, Problem, refuse
from site_builder.sandbox.python_jobs import one_process
from site_builder.suites import syntax
from site_builder.suites.table import SUITES
from site_builder.work.cache import ResultCache

Problems = dict[str | None, tuple[Problem, ...]]


def _variants(
    family: Family, site: Site, results: ResultCache, problems: Problems
) -> list[tuple[Plan, Suite]]:
    found: dict[tuple[str, int], tuple[Plan, Suite]] = {}
    for kind in dict.fromkeys(plan.about.kind for plan in family.plans):
        plans = [plan for plan in family.plans if plan.about.kind == kind]
        variants = SUITES[kind].variants(plans, family, site, results)
        if variants.problems:
            problems[None] = variants.problems
        for plan, suite in variants.cases:
            key = ids.id_key(plan.about.id)
            if key not in found or plan in plans:  # a record replaces a derived case
                found[key] = plan, suite
    if len(found) > limits.VARIANTS:
        origin = family.plans[0].origin
        cause = f"it has more than {limits.VARIANTS} variants, which is the limit"
        raise refuse(origin.path, cause, "Split the family.", origin.line)
    return sorted(found.values(), key=lambda pair: pair[0].about.variant or 0)


def _check_syntax(stage: Stage) -> None:
    """A file that no fixture loads must compile all the same."""
    for file in stage.files:
        if file.path.lower().endswith(".py") and not syntax.syntax_tree(file.text):
            syntax.parse(file)  # which says why


def _runs_of(
    name: str, variants: list[tuple[Plan, Suite]], results: ResultCache
) -> Iterator[tuple[str, Run, bool]]:
    """For each case that has this stage: its id, the run, and whether that was in the cache."""
    variants = [(plan, suite) for plan, suite in variants if name in plan.stages]
    first, _ = variants[0]
    if not first.about.python:  # another Python may have syntax that the builder's lacks
        _check_syntax(first.stages[name])
    for plan, suite in variants:
        stage = plan.stages[name]
        script = suite.script(plan.about.id, stage)
        result, is_reused = suite.result(plan, stage, results)
        if result.observations:
            yield plan.about.id, Run(stage, script, result), is_reused


@one_process()
def run_family(
    family: Family,
    site: Site,
    results: ResultCache,
    varied: Callable[[Suite], Suite] | None = None,
) -> Ran:
    """`varied` gives the suite for another way of running, such as under another hash seed.

    A stage that has had a problem is left out of the later variants.
    """
    problems: Problems = {}
    try:
        variants = _variants(family, site, results, problems)
    except ContentError as error:
        return Ran([], {None: error.problems})
    if varied:
        variants = [(plan, varied(suite)) for plan, suite in variants]

    runs: dict[tuple[str, str], Run] = {}
    reused = 0
    for name in dict.fromkeys(name for plan, _ in variants for name in plan.stages):
        try:
            with one_process() if family.held else nullcontext():  # apart from the other stages
                for case_id, run, is_reused in _runs_of(name, variants, results):
                    runs[case_id, name] = run
                    reused += is_reused
        except ContentError as error:
            problems[name] = error.problems

    cases = []
    for plan, suite in variants:
        case_id = plan.about.id
        own = {name: runs[case_id, name] for name in plan.stages if (case_id, name) in runs}
        case = Case(plan.about, suite, own, plan.repair_note)
        cases.append((plan, suite.settled(case, results) if case.with_role(Role.FAILURE) else case))
    return Ran(cases, problems, len(runs), reused)
