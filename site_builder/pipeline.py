"""One family from its files to its pages. It reads no content and writes no output."""

import posixpath

from msgspec.structs import replace

from site_builder.benchmark.tasks import task_of
from site_builder.content.file_names import is_held
from site_builder.content.source import RECORD, Part, load_family
from site_builder.judge import killers, verdict
from site_builder.judge.examined import Examined
from site_builder.judge.running import run_family
from site_builder.judge.traces import family_traces, is_traced
from site_builder.judge.verdict import size_problems
from site_builder.members import audit
from site_builder.members.sealing import Key
from site_builder.model import Neighbours, PublicFamily, Published, Ran, Site, Strength
from site_builder.problems import ContentError, Denied
from site_builder.render.editor_kit import kit_files
from site_builder.render.family_files import family_files, summary
from site_builder.render.theme import Theme
from site_builder.site.sealed_files import seal_repair
from site_builder.work.cache import ResultCache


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
    first = parts[0]
    place = first.path if first.name == RECORD else posixpath.dirname(first.path)
    held = {part.name: part.path for part in parts if results.held and is_held(part.name)}
    try:
        family = load_family(parts, site)
    except ContentError as error:
        unloaded = Examined(None, Ran(), results, show_held, place, held)
        unloaded.report(error.problems)
        return unloaded

    try:
        ran = run_family(family, site, results)
    except Denied as denied:
        raise Denied(denied.tried, family=place) from None
    examined = Examined(family, ran, results, show_held, place, held)
    examined.findings.ids = [each.about.id for each in ran.complete or family.plans]
    examined.findings.runs, examined.findings.reused = ran.runs, ran.reused

    examined.report([*family.warnings, *ran.problems.get(None, ()), *verdict.same_variants(ran)])
    if family.held:
        examined.report(verdict.problems(family))
    for name in verdict.stage_names(ran):
        examined.report_stage(name, verdict.stage_problems(name, ran))
    examined.report(size_problems(family.plans[0].origin, ran.complete))
    runs = [(case.suite, run) for case in ran.complete[:1] for run in case.runs.values()]
    may_vary = always_twice or any(suite.may_vary(run.stage.tree) for suite, run in runs)
    if examined.sound and may_vary:
        again = run_family(family, site, results, lambda suite: replace(suite, repetition=1))
        for name in verdict.stage_names(ran):
            examined.report_stage(name, verdict.repeat_changes(name, ran, again))
    return examined


def shown_strength(examined: Examined, site: Site) -> Strength | None:
    """The count of mutants caught, if the site shows one for this family."""
    is_project = any(case.bundled_files for case in examined.cases)
    shown = not is_project if site.show_strength == "functions" else site.show_strength
    return examined.with_repair(killers.strength) if shown and not examined.held else None


def render(
    examined: Examined, theme: Theme, neighbours: Neighbours, key: Key | None
) -> tuple[Published, dict[str, bytes]]:
    """Seal what is held, and make the family's files, its summary and its task."""
    held, cases = examined.held, examined.public_cases
    held_was_run = held and all(case.repair for case in examined.cases)
    links, neighbours = neighbours.held_links, replace(neighbours, held_links={})
    sealed, sealed_snippets = (
        seal_repair(examined, theme, key, links) if held_was_run and key else ({}, b"")
    )
    measured = shown_strength(examined, theme.site)
    traces = family_traces(cases, examined.results) if is_traced(cases[0]) else {}

    kit = kit_files(cases, examined.family.files.get("generate.py") if examined.family else None)
    public = PublicFamily(cases, neighbours, held, held_was_run, bool(sealed), measured, traces)
    published = Published(
        summary(theme, public), task_of(cases), sealed_snippets, audit.public_anyway(examined)
    )
    return published, family_files(theme, public, kit) | sealed
