"""`export`: write the archive's tasks and their dataset card, if they leak nothing.

What the files are is decided in formats.py, and for Harbor in harbor.py.
"""

from pathlib import Path

from site_builder.archive import Archive, refuse_new_hidden_files
from site_builder.benchmark import formats, harbor
from site_builder.benchmark.answer_keys import Prepared, prepare
from site_builder.benchmark.destinations import (
    real,
    refuse_foreign,
    refuse_site,
    refuse_sources,
    replace_folders,
)
from site_builder.common.files import replace_file
from site_builder.members.audit import leaks, unpublishable
from site_builder.model import Tree
from site_builder.options import EXPORT_FORMATS, Options, Report
from site_builder.problems import UsageError, suggest
from site_builder.render.theme import Theme


def _audit(archive: Archive, prepared: list[Prepared], files: Tree) -> None:
    """An export is published as a site is, so it gets the same audit."""
    sources = [
        (source, family.public_snippets)
        for source, family in zip(archive.sources, prepared, strict=True)
    ]
    sources += [(source, []) for source in archive.set_aside]
    if snippets := unpublishable(sources, archive.site, {}):
        archive.report.problems += leaks(snippets, files.items())


def _export_lines(archive: Archive, folder: Path, include_held: bool) -> None:
    prepared = prepare(archive, [False] * len(archive.sources), include_held, for_export=True)
    if not archive.report.ok:
        return
    tasks = [family.task for family in prepared if family.task]
    held = include_held and any(source.held for source in archive.sources)
    files = dict(formats.export_files(Theme(archive.site), tasks, held=held))
    if not include_held:
        _audit(archive, prepared, files)
    if archive.report.ok:
        for name, data in files.items():
            replace_file(folder / name, data)
        for name in formats.FILES.keys() - files.keys():  # a split that has lost its last task
            (folder / name).unlink(missing_ok=True)
        archive.report.tasks = len(tasks)


def _export_harbor(archive: Archive, folder: Path, include_held: bool, image: str) -> None:
    """A held family's verifier needs its held-out fixtures and its repair, so it is all or none."""
    wanted = [include_held or not source.held for source in archive.sources]
    prepared = prepare(archive, wanted, for_export=True)
    if not archive.report.ok:
        return
    tasks = harbor.task_folders(archive, prepared, image)
    if not include_held:
        # tests/ has the builder's source, and the same files again in the answer key.
        files = {
            f"{task_id}/{path}": data
            for task_id, tree in tasks.items()
            for path, data in tree.items()
            if not path.startswith("tests/")
        }
        _audit(archive, prepared, files)
    if archive.report.ok:
        replace_folders(folder, tasks)
        archive.report.tasks = len(tasks)


def _check_usage(
    folder: Path, options: Options, include_held: bool, format: str, image: str
) -> None:
    if format not in EXPORT_FORMATS:
        raise UsageError(f"There is no format `{format}`. {suggest(format, EXPORT_FORMATS)}")
    if format == "harbor":
        if image and not harbor.IMAGE_NAME.fullmatch(image):
            raise UsageError(f"{image[:80]!r} is not the name of an image, such as python:3.12.")
        refuse_sources(folder, options)
        refuse_site(folder / "*", options)
    elif image:
        raise UsageError("--image goes with --format harbor.")
    else:
        for name, is_ours in formats.FILES.items():
            refuse_sources(folder / name, options)
            if include_held:
                refuse_site(folder / name, options)
            refuse_foreign(folder / name, is_ours)


def export(out: Path, options: Options, include_held: bool, format: str, image: str) -> Report:
    folder = real(out)
    _check_usage(folder, options, include_held, format, image)
    archive = Archive(options)
    refuse_new_hidden_files(archive)
    if format == "harbor":
        _export_harbor(archive, folder, include_held, image)
    else:
        _export_lines(archive, folder, include_held)
    if archive.report.ok and archive.set_aside:
        drafts = len(archive.set_aside)
        archive.report.notices.append(f"Drafts left out: {drafts:,}. --drafts exports them.")
    return archive.finish()
