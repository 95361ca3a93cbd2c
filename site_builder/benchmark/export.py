"""`export`: write the archive's tasks and their dataset card, if they leak nothing.

What the files are is decided in formats.py, and for Harbor in harbor.py.
"""

from functools import partial
from pathlib import Path

from site_builder.archive import Archive, refuse_new_hidden_files
from site_builder.benchmark import formats, harbor
from site_builder.benchmark.answer_keys import prepare
from site_builder.benchmark.destinations import (
    real,
    refuse_foreign,
    refuse_site,
    refuse_sources,
    replace_folders,
)
from site_builder.common.files import replace_file
from site_builder.content.source import Part, Source
from site_builder.members.audit import leaks, public_anyway, unpublishable
from site_builder.model import Site
from site_builder.options import EXPORT_FORMATS, Options, Report
from site_builder.pipeline import examine
from site_builder.problems import Problem, UsageError, suggest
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


def _export_lines(folder: Path, options: Options, include_held: bool) -> Archive:
    for name, is_ours in formats.FILES.items():
        refuse_sources(folder / name, options)
        if include_held:
            refuse_site(folder / name, options)
        refuse_foreign(folder / name, is_ours)
    archive = Archive(options)
    refuse_new_hidden_files(archive)
    prepared = prepare(archive, [False] * len(archive.sources), include_held, tries_tests=True)
    if not archive.report.ok:
        return archive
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
    return archive


def _export_harbor(folder: Path, options: Options, include_held: bool, image: str) -> Archive:
    if image and not harbor.IMAGE_NAME.fullmatch(image):
        raise UsageError(f"{image[:80]!r} is not the name of an image, such as python:3.12.")
    refuse_sources(folder, options)
    refuse_site(folder / "*", options)
    archive = Archive(options)
    refuse_new_hidden_files(archive)
    tasks = harbor.task_folders(archive, include_held, image)
    if archive.report.ok and not include_held:
        # tests/ has the builder's source, and the same files again in the answer key.
        files = {
            f"{task_id}/{path}": data
            for task_id, tree in tasks.items()
            for path, data in tree.items()
            if not path.startswith("tests/")
        }
        archive.report.problems += _leaks(archive, files)
    if archive.report.ok:
        replace_folders(folder, tasks)
        archive.report.tasks = len(tasks)
    return archive


def export(out: Path, options: Options, include_held: bool, format: str, image: str) -> Report:
    if format not in EXPORT_FORMATS:
        raise UsageError(f"There is no format `{format}`. {suggest(format, EXPORT_FORMATS)}")
    if format == "harbor":
        archive = _export_harbor(real(out), options, include_held, image)
    elif image:
        raise UsageError("--image goes with --format harbor.")
    else:
        archive = _export_lines(real(out), options, include_held)
    if archive.report.ok and archive.set_aside:
        drafts = len(archive.set_aside)
        archive.report.notices.append(f"Drafts left out: {drafts:,}. --drafts exports them.")
    return archive.finish()
