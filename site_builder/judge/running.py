"""The run step: every stage of a family on every variant, whatever its suite."""

from collections.abc import Callable

from site_builder.cache.results import ResultCache
from site_builder.common import ids, limits
from site_builder.model import Case, Family, Plan, Ran, Role, Run, Site, Stage, Suite
from site_builder.problems import ContentError, Problem, refuse
from site_builder.suites import syntax
from site_builder.suites.table import SUITES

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
        if file.path.lower().endswith(".py"):
            syntax.parse(file)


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

    cases: list[tuple[Plan, Case]] = []
    reuses = []
    for plan, suite in variants:
        suite, runs = varied(suite) if varied else suite, {}
        for name, stage in plan.stages.items():
            if name in problems:
                continue
            try:
                if not cases:
                    _check_syntax(stage)
                script = suite.script(plan.about.id, stage)
                result, is_reused = suite.result(plan, stage, results)
            except ContentError as error:
                problems[name] = error.problems
                continue
            if result.observations:
                runs[name] = Run(stage, script, result)
                reuses.append(is_reused)
        case = Case(plan.about, suite, runs, plan.repair_note)
        cases.append((plan, suite.settled(case, results) if case.with_role(Role.FAILURE) else case))
    return Ran(cases, problems, len(reuses), sum(reuses))
