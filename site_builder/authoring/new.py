"""`new`: a blank family with the next free ids, and the writing of any new family folder."""

import contextlib
import dataclasses
import datetime
import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from site_builder.archive import Archive
from site_builder.common import ids
from site_builder.common.files import locked, shown
from site_builder.content.site_files import load_site
from site_builder.options import Options
from site_builder.pipeline import examine
from site_builder.problems import ContentError, UsageError, errors, refuse
from site_builder.render.theme import slug
from site_builder.sandbox.confinement import shortfall
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.site.output import LastBuild
from site_builder.version import PACKAGE
from site_builder.work.cache import ResultCache


def folder_name(title: str) -> str:
    letters = unicodedata.normalize("NFKD", re.sub(r"['\u2019]", "", title.casefold()))
    words = re.findall(r"[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))
    return slug("-".join(words)[:60].strip("-") or title)


def _toml_value(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, dict):
        pairs = (f"{_toml_value(key)} = {_toml_value(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        line = f"[{', '.join(map(_toml_value, value))}]"
        if len(line) <= 100:
            return line
        return "[\n" + "".join(f"    {_toml_value(item)},\n" for item in value) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_text(keys: Mapping[str, object]) -> str:
    """Keys with no value are left out."""
    return "".join(f"{key} = {_toml_value(value)}\n" for key, value in keys.items() if value)


def front_matter(keys: Mapping[str, object]) -> str:
    return f"+++\n{toml_text(keys)}+++\n"


def create_folder(folder: Path, files: Mapping[str, bytes | str], replace: bool = False) -> None:
    """Write files, by their paths in a new folder. It appears whole or not at all.

    The caller holds the content folder's lock, from before it chose the name and the ids.
    """
    if os.path.lexists(folder) and not replace:
        raise refuse(shown(folder), "this folder is there already", "Remove or rename it first.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # No build reads a folder of such a name, which matters if a killed command leaves it behind.
    with tempfile.TemporaryDirectory(".tmp", ".new-folder-", folder.parent) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        for name, data in files.items():
            path = Path(os.path.normpath(draft / name))
            if Path(os.path.normpath(draft)) not in path.parents:
                raise refuse(shown(folder), f"the path {name!r} leaves this folder", "Rename it.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        if replace and folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)


def next_id(archive: Archive) -> str:
    prefix = archive.site.id_prefix.upper()
    ours = [source for source in archive.sources if ids.id_key(source.ids[0])[0] == prefix]
    taken = [case_id for source in ours for case_id in source.ids]
    if ours and not ours[-1].is_folder:  # only a run tells how many ids a record derives
        if notice := shortfall(archive.options.require_sandbox):
            archive.options.announce(notice)
        try:
            taken += examine(ours[-1].read(), archive.site, ResultCache()).findings.ids
        finally:
            close_sandboxes()
    return ids.next_free(taken, archive.site.id_prefix)


@contextlib.contextmanager
def adding_to(options: Options, runs_code: bool = True) -> Iterator[Archive]:
    """The archive under its lock, so that no other command takes the same ids or name."""
    load_site(Path(options.content))  # so that a mistyped folder is not created
    with locked(Path(options.content)):
        index = LastBuild(options.cache_folder).index  # so only what has changed since is read
        with_drafts = dataclasses.replace(options, drafts=True)
        archive = Archive(with_drafts, index=index, runs_code=runs_code)
        if problems := errors(archive.report.problems):  # an unreadable family's ids are unknown
            raise ContentError(*problems)
        yield archive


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
