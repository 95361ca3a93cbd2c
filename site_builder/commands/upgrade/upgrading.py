"""Migrate the families of format 1 that today's rules refuse, and refresh what `init` wrote."""

import contextlib
import dataclasses
from functools import partial
from pathlib import Path

from site_builder.commands.archive import Archive
from site_builder.commands.build.hidden_files import refuse_unasked
from site_builder.commands.upgrade.format_key import set_keys
from site_builder.commands.upgrade.starter_files import keep_line_ends, refresh
from site_builder.common.files import replace_file, shown
from site_builder.common.locks import locked
from site_builder.legacy.families import Migration, migration
from site_builder.load.case_keys import read_keys
from site_builder.load.site_files import find, load_site
from site_builder.load.source import Source
from site_builder.load.text import read_file
from site_builder.model import Site
from site_builder.options import Options, Report

TODAYS = 2  # the first format of content that has today's rules


def _as_it_is(_: Source, found: Migration) -> Migration:
    return found


def _has_format_1(source: Source, site: Site) -> bool:
    if not (source.is_folder and source.listed):
        return False
    keys, _ = read_keys(read_file(Path(source.first_file.path)), source.name, site)
    return keys.format == 1


def _migrate_families(archive: Archive, dry_run: bool) -> list[str]:
    folders = [source for source in archive.sources if _has_format_1(source, archive.site)]
    step = partial(migration, archive.site)
    migrations = archive.work(step, _as_it_is, [(source, None) for source in folders])
    lines = []
    for source, found in zip(folders, migrations, strict=True):
        lines += [f"{shown(source.path)}: {remark}" for remark in found.remarks]
        archive.report.problems += found.problems
        for name, piece in source.pieces:
            if name in found.edits:
                text, what = found.edits[name]
                lines.append(f"{'Would edit' if dry_run else 'Edited'} {shown(piece.path)}: {what}")
                if not dry_run:
                    replace_file(Path(piece.path).resolve(), text.encode())
    return lines


def _set_format(archive: Archive, dry_run: bool) -> str:
    settings = find(archive.content, "site.toml") or archive.content / "site.toml"
    keys: dict[str, int | str] = {"format": TODAYS}
    if not archive.site.feed_id:
        # Release 1.0 made the feed's ids from the site's name, and this keeps them.
        keys["feed_id"] = archive.site.name
    if not dry_run:
        set_keys(settings, keys)
    return f"{'Would set' if dry_run else 'Set'} `format = {TODAYS}` in {shown(settings)}."


def upgrade(options: Options, dry_run: bool) -> tuple[Report, list[str]]:
    """What was done, or would be, as lines to print."""
    content = Path(options.content)
    load_site(content)  # so that a mistyped folder is not created
    with contextlib.nullcontext() if dry_run else locked(content):
        archive = Archive(dataclasses.replace(options, drafts=True))
        refuse_unasked(archive)  # a refreshed copy of the builder would erase its evidence
        if not archive.report.ok:
            return archive.finish(), ["Nothing was changed. Mend these problems first."]
        lines = _migrate_families(archive, dry_run) or ["No family has to change."]
        if archive.site.format < TODAYS:
            lines.append(_set_format(archive, dry_run))
        lines += refresh(content.resolve().parent, dry_run)
        for folder in (content, options.private_folder):
            if folder and folder.is_dir():
                lines += keep_line_ends(folder, dry_run)
        return archive.finish(), lines
