"""`export`: write the archive's tasks and their dataset card, if they leak nothing.

What the files are is decided in formats.py.
"""

from functools import partial
from pathlib import Path

from site_builder.archive import Archive, refuse_unasked
from site_builder.benchmark import formats
from site_builder.benchmark.answer_keys import prepare
from site_builder.benchmark.destinations import (
    real,
    refuse_foreign,
    refuse_site,
    refuse_sources,
)
from site_builder.common.files import replace_file
from site_builder.content.source import Part, Source
from site_builder.members.audit import leaks, public_anyway, unpublishable
from site_builder.model import Site
from site_builder.options import Options, Report
from site_builder.pipeline import examine
from site_builder.problems import Problem
from site_builder.render.theme import Theme
from site_builder.work.cache import ResultCache


def _shown_by_runs(site: Site, parts: list[Part], results: ResultCache, _: None) -> list[bytes]:
    examined = examine(parts, site, results)
    return public_anyway(examined) if examined.sound else []


def _paired(source: Source, snippets: list[bytes]) -> tuple[Source, list[bytes]]:
    return source, snippets


def _leaks(archive: Archive, files: dict[str, bytes]) -> list[Problem]:
    """An export is published as a site is, so it gets the same audit."""
    held = [(source, None) for source in archive.sources if source.held]
    if not (held or any(source.held for source in archive.set_aside)):
        return []
    sources = archive.work(partial(_shown_by_runs, archive.site), _paired, held)
    sources += [(source, []) for source in archive.sources if not source.held]
    sources += [(source, []) for source in archive.set_aside]
    return leaks(unpublishable(sources, archive.site, {}), files.items())


def export(out: Path, options: Options, include_held: bool) -> Report:
    folder = real(out)
    for name, is_ours in formats.FILES.items():
        refuse_sources(folder / name, options)
        if include_held:
            refuse_site(folder / name, options)
        refuse_foreign(folder / name, is_ours)
    archive = Archive(options)
    refuse_unasked(archive)
    prepared = prepare(archive, [False] * len(archive.sources), include_held, tries_tests=True)
    if not archive.report.ok:
        return archive.finish()
    tasks = [family.task for family in prepared if family.task]
    held = include_held and any(source.held for source in archive.sources)
    files = dict(formats.export_files(Theme(archive.site), tasks, held=held))
    if not include_held:
        archive.report.problems += _leaks(archive, files)
    if archive.report.ok:
        for name, data in files.items():
            replace_file(folder / name, data)
        for name in formats.FILES.keys() - files.keys():  # a split that has lost its last task
            (folder / name).unlink(missing_ok=True)
        archive.report.tasks = len(tasks)
        if archive.set_aside:
            drafts = len(archive.set_aside)
            archive.report.notices.append(f"Drafts left out: {drafts:,}. --drafts exports them.")
    return archive.finish()
