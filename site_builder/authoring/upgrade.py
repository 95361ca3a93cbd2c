"""`upgrade`: migrate the families that today's rules refuse, and refresh what `init` wrote.

A file that its owner has edited is left alone, and site.toml keeps its comments and encoding.
"""

import contextlib
import dataclasses
import hashlib
import json
import os
import re
import tempfile
import tomllib
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from site_builder.archive import Archive, refuse_new_hidden_files
from site_builder.authoring import init
from site_builder.common.files import create_file, locked, read_if_present, replace_file, shown
from site_builder.content.site_files import find, load_site
from site_builder.content.source import Source
from site_builder.legacy.archives import COPY_1_0, OLD_WORKFLOWS
from site_builder.legacy.families import Migration, migration
from site_builder.options import Options, Report
from site_builder.problems import collecting, refuse

NEWLINE = re.compile(r"\r\n?|\n")
COMMENTS = re.compile(r"(?:[ \t]*#[^\r\n]*(?:\r\n?|\n))+[ \t]*(?:\r\n?|\n)")

SOURCE = re.compile(r"git\+https://[\w.:/~@-]+|\./\.builder\b")
PYTHON = re.compile(r"(?<=python-version: \")3\.\d+")

CONTENT_FORMAT = 2  # the first format of content that has today's rules


def _did(verb: str, dry_run: bool) -> str:
    """The first words of a line that reports a step."""
    if dry_run:
        return f"Would {verb}"
    return {"add": "Added", "edit": "Edited", "refresh": "Refreshed", "set": "Set"}[verb]


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(NEWLINE.sub("\n", text), parse_float=str)  # nan equals nothing
    except tomllib.TOMLDecodeError:
        return None


def _with_key(text: str, key: str, value: int | str) -> str | None:
    """None if the key is there in a spelling that this does not find."""
    line_end = NEWLINE.search(text)
    newline = line_end[0] if line_end else "\n"
    literal = json.dumps(value, ensure_ascii=False)
    settings = _parsed(text) or {}
    if key not in settings:
        heading = COMMENTS.match(text)  # comments about the whole file
        start = heading.end() if heading else 0
        return f"{text[:start]}{key} = {literal}{newline}{text[start:]}"
    # What looks like the key may lie in a string, a comment or a table, so the parser decides.
    for match in re.finditer(rf"""{key}["']?[ \t]*=[ \t]*([^\s#]+)""", text):
        edited = text[: match.start(1)] + literal + text[match.end(1) :]
        if _parsed(edited) == {**settings, key: value}:
            return edited
    return None


def set_keys(path: Path, keys: dict[str, int | str]) -> None:
    """New keys go to the top."""
    data = read_if_present(path)
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    for key, value in reversed(keys.items()):
        edited = _with_key(text, key, value)
        if edited is None:
            raise refuse(shown(path), f"`{key}` cannot be edited", "Delete it, and upgrade again.")
        text = edited
    replace_file(path.resolve(), text.encode(encoding))


def _shape(workflow: str) -> str:
    """A workflow without what `init` fills in."""
    return PYTHON.sub("", SOURCE.sub("", workflow.replace("\r\n", "\n")))


def _is_untouched(copy: Path, present: dict[str, bytes]) -> bool:
    """Whether all that the folder holds is what `init` wrote, or what is made again from that."""
    if copy.is_symlink() or not copy.is_dir():
        return not os.path.lexists(copy)
    for path in copy.rglob("*"):
        name = path.relative_to(copy.parent)
        is_made_again = "__pycache__" in name.parts or path.name == ".DS_Store"
        if not (path.is_dir() or is_made_again or name.as_posix() in present):
            return False  # such as a hidden file, which the fingerprint leaves out
    noted = present.get(init.COPY_NOTE, b"").decode(errors="replace").strip()
    return not present or init.fingerprint(present) in (noted, COPY_1_0)


def _refresh_copy(folder: Path, dry_run: bool) -> Iterator[str]:
    copy, fresh = folder / init.COPY, init.builder_copy()
    present = init.files_in(copy, f"{init.COPY}/") if copy.is_dir() else {}
    if not _is_untouched(copy, present):
        yield (
            f"{shown(copy)} was edited, and stays. If it is an old one, delete it and run "
            "`upgrade` again to get a new copy."
        )
    elif init.fingerprint(present) != init.fingerprint(fresh):
        if not dry_run:
            with tempfile.TemporaryDirectory(prefix=f"{init.COPY}.", dir=folder) as draft:
                for name, data in fresh.items():
                    create_file(Path(draft, name), data)
                if copy.exists():
                    copy.rename(Path(draft, "old"))
                Path(draft, init.COPY).rename(copy)
        yield f"{_did('refresh', dry_run)} {shown(copy)}."


def refresh(folder: Path, dry_run: bool) -> Iterator[str]:
    path = folder / init.WORKFLOW
    text = read_if_present(path).decode(errors="replace")
    sources, pythons = set(SOURCE.findall(text)), set(PYTHON.findall(text))
    copy_source = f"./{init.COPY}"
    wants_copy = (folder / init.COPY).is_dir() or copy_source in sources
    if sources and pythons:
        # An address names a commit of the old builder, so it cannot stay.
        wanted = copy_source if wants_copy else init.installed_from() or copy_source
        fresh = init.workflow(wanted, min(pythons))
        digest = hashlib.sha256(_shape(text).encode()).hexdigest()
        if digest in OLD_WORKFLOWS and len(sources) == len(pythons) == 1:
            wants_copy, sources = wanted == copy_source, {wanted}
            if not dry_run:
                replace_file(path.resolve(), fresh.encode())
            yield f"{_did('refresh', dry_run)} {shown(path)}."
        elif _shape(text) != _shape(fresh):
            yield (
                f"{shown(path)} was edited, and stays. Compare it with the one that `init` writes "
                "in an empty folder."
            )
        drafts = folder / init.DRAFTS_WORKFLOW
        if not os.path.lexists(drafts):
            if not dry_run:
                added = init.workflow(min(sources), min(pythons), init.DRAFTS_WORKFLOW)
                create_file(drafts, added.encode())
            yield f"{_did('add', dry_run)} {shown(drafts)}, which is off until you name a project."
    if wants_copy:
        yield from _refresh_copy(folder, dry_run)


def keep_line_ends(folder: Path, dry_run: bool) -> Iterator[str]:
    """Our rule goes above any of the user's, which then overrule it."""
    path = folder / init.ATTRIBUTES
    theirs = path.read_bytes() if path.exists() else b""
    if init.KEEP_BYTES not in theirs.splitlines():
        if not dry_run:
            replace_file(path.resolve(), init.ATTRIBUTES_TEXT, theirs.removeprefix(BOM_UTF8))
        yield (
            f"{_did('add', dry_run)} `* -text` to {shown(path)}, so that git keeps line ends. "
            "If git then shows other files as changed, leave those out of your commit."
        )


def _as_it_is(_: Source, needed: Migration) -> Migration:
    return needed


def _migrate_families(archive: Archive, dry_run: bool) -> list[str]:
    folders = [source for source in archive.sources if source.listed and source.format == 1]
    step = partial(migration, archive.site)
    migrations = archive.work(step, _as_it_is, [(source, None) for source in folders])
    lines = []
    for source, needed in zip(folders, migrations, strict=True):
        lines += [f"{shown(source.path)}: {remark}" for remark in needed.remarks]
        archive.report.problems += needed.problems
        for name, piece in source.pieces:
            if name in needed.edits:
                text, what = needed.edits[name]
                lines.append(f"{_did('edit', dry_run)} {shown(piece.path)}: {what}")
                if not dry_run:
                    replace_file(Path(piece.path).resolve(), text.encode())
    return lines


def _set_format(archive: Archive, dry_run: bool) -> str:
    settings = find(archive.content, "site.toml") or archive.content / "site.toml"
    keys: dict[str, int | str] = {"format": CONTENT_FORMAT}
    if not archive.site.feed_id:
        # Release 1.0 made the feed's ids from the site's name, and this keeps them.
        keys["feed_id"] = archive.site.name
    if not dry_run:
        set_keys(settings, keys)
    return f"{_did('set', dry_run)} `format = {CONTENT_FORMAT}` in {shown(settings)}."


def upgrade(options: Options, dry_run: bool) -> tuple[Report, list[str]]:
    """What was done, or would be, as lines to print."""
    content = Path(options.content)
    load_site(content)  # so that a mistyped folder is not created
    with contextlib.nullcontext() if dry_run else locked(content):
        archive = Archive(dataclasses.replace(options, drafts=True))
        with collecting(archive.report.problems):
            refuse_new_hidden_files(archive)  # a newer copy of the builder would erase its evidence
        if not archive.report.ok:
            return archive.finish(), ["Nothing was changed. Mend these problems, and run it again."]
        lines = _migrate_families(archive, dry_run) or ["No family has to change."]
        if archive.site.format < CONTENT_FORMAT:
            lines.append(_set_format(archive, dry_run))
        lines += refresh(content.resolve().parent, dry_run)
        for folder in (content, options.private_folder):
            if folder and folder.is_dir():
                lines += keep_line_ends(folder, dry_run)
        return archive.finish(), lines
