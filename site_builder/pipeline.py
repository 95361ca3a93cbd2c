"""One family from its files to its verdict. site/family.py goes on from there to its pages.

This reads no content and writes no output, so that it can run on a cluster.
"""

import msgspec
from msgspec.structs import replace

from site_builder.content.file_names import is_held
from site_builder.content.source import Part, load_family, place_of
from site_builder.judge import verdict
from site_builder.judge.examined import Examined
from site_builder.judge.running import run_family
from site_builder.judge.verdict import size_problems
from site_builder.members.commits import commit_leaks
from site_builder.model import Case, Family, Ran, Site
from site_builder.problems import ContentError
from site_builder.work.cache import ResultCache


def _shows_an_address(case: Case) -> bool:
    """As the `repr` of most objects does. It is another in each process."""
    given = [row.actual for run in case.runs.values() for row in run.result.observations]
    return b" at 0x" in msgspec.json.encode(given)


def examine(
    parts: list[Part],
    site: Site,
    results: ResultCache,
    show_held: bool = False,
    always_twice: bool = False,
) -> Examined:
    """Load, run and judge a family, given the bytes of its files. Every command starts here.

    Code that may draw on the clock or on chance is run twice, and with `always_twice` all code is.
    """
    place = place_of(parts)
    held = {part.name: part.path for part in parts if results.held and is_held(part.name)}
    try:
        family = load_family(parts, site)
    except ContentError as error:
        unloaded = Examined(
            Family("", place, [], held=False), Ran(), results, show_held, place, held
        )
        unloaded.report(error.problems)
        return unloaded

    ran = run_family(family, site, results)
    examined = Examined(family, ran, results, show_held, place, held)
    examined.findings.ids = [each.about.id for each in ran.complete or family.plans]
    examined.findings.runs, examined.findings.reused = ran.runs, ran.reused

    examined.report([*family.warnings, *ran.problems.get(None, ()), *verdict.same_variants(ran)])
    if family.held:
        examined.report(commit_leaks(family))
    for name in verdict.stage_names(ran):
        examined.report_stage(name, verdict.stage_problems(name, ran))
    examined.report(size_problems(family.plans[0].origin, ran.complete))
    runs = [(case.suite, run) for case in ran.complete[:1] for run in case.runs.values()]
    may_vary = always_twice or any(suite.may_vary(run.stage.tree) for suite, run in runs)
    may_vary = may_vary or any(map(_shows_an_address, ran.complete))
    if examined.sound and may_vary:
        again = run_family(family, site, results, lambda suite: replace(suite, repetition=1))
        for name in verdict.stage_names(ran):
            examined.report_stage(name, verdict.changes(name, ran, again, verdict.EACH_TIME))
    return examined
