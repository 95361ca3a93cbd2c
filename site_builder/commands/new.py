"""`new`: a blank family with the next free ids."""

import contextlib
import dataclasses
import datetime
from collections.abc import Iterator
from pathlib import Path

from site_builder.cache.results import ResultCache
from site_builder.commands.archive import Archive
from site_builder.commands.family_folder import create_folder, folder_name, front_matter
from site_builder.common import ids
from site_builder.common.files import shown
from site_builder.common.locks import locked
from site_builder.load.site_files import load_site
from site_builder.options import Options
from site_builder.pipeline import examine
from site_builder.problems import ContentError, UsageError, errors, refuse
from site_builder.sandbox.confinement import shortfall
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.version import PACKAGE


def _taken_ids(archive: Archive) -> list[str]:
    ours = [
        each
        for each in archive.sources
        if ids.id_key(each.ids[0])[0] == archive.site.id_prefix.upper()
    ]
    taken = [case_id for source in ours for case_id in source.ids]
    if ours and not ours[-1].is_folder:  # only a run tells how many ids a record derives
        if notice := shortfall(archive.options.require_sandbox):
            archive.options.announce(notice)
        try:
            taken += examine(ours[-1].read(), archive.site, ResultCache()).findings.ids
        finally:
            close_sandboxes()
    return taken


@contextlib.contextmanager
def adding_to(options: Options, runs_code: bool = True) -> Iterator[Archive]:
    """The archive under its lock, so that no other command takes the same ids or name."""
    load_site(Path(options.content))  # so that a mistyped folder is not created
    with locked(Path(options.content)):
        archive = Archive(dataclasses.replace(options, drafts=True), runs_code=runs_code)
        if problems := errors(archive.report.problems):  # an unreadable family's ids are unknown
            raise ContentError(*problems)
        yield archive


def next_id(archive: Archive) -> str:
    return ids.next_free(_taken_ids(archive), archive.site.id_prefix)


def _free_name(archive: Archive, title: str) -> str:
    name = folder_name(title)
    for source in archive.sources:
        if source.name == name:
            cause = f"this family is called `{name}` already"
            raise refuse(shown(source.path), cause, "Choose another title.")
    return name


def new_family(options: Options, title: str, category: str) -> tuple[Path, str]:
    """The folder, and its first id."""
    title = " ".join(title.split())
    if not title or not title.isprintable():
        raise UsageError("The title is one line of text.")
    files = {
        path.name.removesuffix(".txt"): path.read_text(encoding="utf-8")
        for path in sorted((PACKAGE / "starter/blank").glob("*.txt"))
    }
    with adding_to(options, runs_code=False) as archive:
        name, first = _free_name(archive, title), next_id(archive)
        keys = {
            "id": first,
            "family": name,
            "title": title,
            "category": category or "FILL IN: Name a category, such as Pagination.",
            "date": datetime.date.today(),
        }
        folder = archive.content / "cases" / name
        create_folder(folder, {**files, "case.md": front_matter(keys) + files["case.md"]})
    return folder, first
