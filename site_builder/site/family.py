"""What a worker does with one family of a build: examine it, render its files, and stage them."""

from typing import NamedTuple

from msgspec.structs import replace

from site_builder.archive import drop_problems_if_withdrawn
from site_builder.benchmark.tasks import task_of
from site_builder.content.source import Part, Source
from site_builder.judge import killers
from site_builder.judge.examined import Examined
from site_builder.judge.traces import family_traces, is_traced
from site_builder.members import audit
from site_builder.members.sealing import Key
from site_builder.model import Findings, Neighbours, PublicFamily, Published, Site, Strength
from site_builder.pipeline import examine
from site_builder.problems import GET_NAMESPACES, ContentError, Denied, Problem
from site_builder.render.editor_kit import kit_files
from site_builder.render.family_files import family_files, notice_files, notice_summary, summary
from site_builder.render.page_packages import page_packages
from site_builder.render.theme import Theme
from site_builder.site.output import Entry, Staging
from site_builder.site.sealed_files import seal_repair
from site_builder.work.cache import ResultCache


class Rendered(NamedTuple):
    findings: Findings
    published: Published | None = None  # a family with a problem has neither of these two
    files: dict[str, bytes] = {}


def make_files(
    theme: Theme,
    show_held: bool,
    keep_going: bool,
    parts: list[Part],
    results: ResultCache,
    context: tuple[Neighbours, Key | None],
) -> Rendered:
    """This may run on a cluster. With `keep_going`, a denial stops no other family."""
    try:
        examined = examine(parts, theme.site, results, show_held)
        if examined.sound:
            try:
                published, files = _render(examined, theme, *context)
                if examined.sound:  # its generator or its mutants may have shown a problem
                    return Rendered(examined.findings, published, files)
            except ContentError as error:
                examined.report(error.problems)
        return Rendered(examined.findings)
    except Denied as denied:
        if not keep_going:
            raise
        return Rendered(Findings(problems=[Problem(parts[0].path, denied.cause, GET_NAMESPACES)]))


def _render(
    examined: Examined, theme: Theme, neighbours: Neighbours, key: Key | None
) -> tuple[Published, dict[str, bytes]]:
    """Seal what is held, and make the family's files, its summary and its task."""
    held, cases = examined.held, examined.public_cases
    held_was_run = held and all(case.repair for case in examined.cases)
    sealed, sealed_snippets = dict[str, bytes](), b""
    if held_was_run and key:
        sealed, sealed_snippets = seal_repair(examined, theme, key, neighbours.held_links)

    strength = shown_strength(examined, theme.site)
    traces = family_traces(cases, examined.results) if is_traced(cases[0]) else {}
    neighbours = replace(neighbours, held_links={})
    public = PublicFamily(cases, neighbours, held, held_was_run, bool(sealed), strength, traces)
    packages = page_packages(cases[0], examined.family)
    kit = kit_files(cases, examined.family.files.get("generate.py"), packages)
    files = family_files(theme, public, kit) | packages.files | sealed

    no_leaks = audit.public_anyway(examined)
    return Published(summary(theme, public), task_of(cases), sealed_snippets, no_leaks), files


def shown_strength(examined: Examined, site: Site) -> Strength | None:
    """The count of mutants caught, if the site shows one for this family."""
    if examined.held or not site.show_strength:
        return None
    if site.show_strength == "functions" and any(case.bundled_files for case in examined.cases):
        return None
    return examined.with_repair(killers.strength)


def stage_files(staging: Staging, theme: Theme, source: Source, rendered: Rendered) -> Entry:
    """Write a family's files to the staging folder. This runs on the builder's machine."""
    findings, published, files = rendered
    if source.withdrawal and drop_problems_if_withdrawn(source, findings):
        notice = notice_summary(findings.ids, source.name, source.title)
        published = Published(notice, None, b"", [])
        files = notice_files(theme, notice, source.withdrawal)
    return Entry(files=staging.put(files.items()), findings=findings, published=published)
