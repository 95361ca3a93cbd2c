"""`upgrade`: migrate the families that today's rules refuse, and refresh what `init` wrote.

A file that its owner has edited is left alone, and site.toml keeps its comments and encoding.
"""

import contextlib
import dataclasses
import json
import os
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from site_builder.archive import Archive, refuse_new_hidden_files
from site_builder.authoring import init
from site_builder.authoring.new import create_folder
from site_builder.common.files import locked, read_if_present, replace_file, sha256, shown
from site_builder.content.site_files import find, load_site
from site_builder.legacy.archives import COPY_1_0, OLD_WORKFLOWS
from site_builder.legacy.families import migration
from site_builder.options import Options, Report
from site_builder.problems import collecting, refuse

NEWLINE = re.compile(r"\r\n?|\n")
COMMENTS = re.compile(r"(?:[ \t]*#[^\r\n]*(?:\r\n?|\n))+[ \t]*(?:\r\n?|\n)")

SOURCE = re.compile(r"git\+https://[\w.:/~@-]+|\./\.builder\b")
PYTHON = re.compile(r"(?<=python-version: \")3\.\d+")

CONTENT_FORMAT = 2  # the first format of content that has today's rules
PAST_TENSE = {"add": "Added", "edit": "Edited", "refresh": "Refreshed", "set": "Set"}


class Step(NamedTuple):
    verb: str
    what: str  # the rest of the sentence that reports it
    take: Callable[[], None]


Steps = Iterator[Step | str]  # with remarks between them


def _writing(path: Path, data: bytes) -> Callable[[], None]:
    return partial(replace_file, path.resolve(), data)


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(NEWLINE.sub("\n", text), parse_float=str)  # nan equals nothing
    except tomllib.TOMLDecodeError:
        return {}


def _with_key(text: str, key: str, value: int | str, path: Path) -> str:
    """A new key goes to the top, below any comments about the whole file."""
    literal = json.dumps(value, ensure_ascii=False)
    line_end, heading = NEWLINE.search(text), COMMENTS.match(text)
    newline = line_end[0] if line_end else "\n"
    top = heading.end() if heading else 0
    edits = [f"{text[:top]}{key} = {literal}{newline}{text[top:]}"]
    for match in re.finditer(rf"""{key}["']?[ \t]*=[ \t]*([^\s#]+)""", text):
        edits.append(text[: match.start(1)] + literal + text[match.end(1) :])
    # What looks like the key may lie in a string, a comment or a table, so the parser decides.
    for edited in edits:
        if _parsed(edited) == _parsed(text) | {key: value}:
            return edited
    raise refuse(shown(path), f"`{key}` cannot be edited", "Delete it, and upgrade again.")


def _set_format(archive: Archive) -> Step:
    path = find(archive.content, "site.toml") or archive.content / "site.toml"
    data = read_if_present(path)
    encoding = json.detect_encoding(data)
    text = data.decode(encoding)
    if not archive.site.feed_id:
        # Release 1.0 made the feed's ids from the site's name, and this keeps them.
        text = _with_key(text, "feed_id", archive.site.name, path)
    text = _with_key(text, "format", CONTENT_FORMAT, path)
    what = f"`format = {CONTENT_FORMAT}` in {shown(path)}."
    return Step("set", what, _writing(path, text.encode(encoding)))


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


def _refresh_copy(folder: Path) -> Steps:
    copy, fresh = folder / init.COPY, init.builder_copy()
    present = init.files_in(copy, f"{init.COPY}/") if copy.is_dir() else {}
    if not _is_untouched(copy, present):
        yield (
            f"{shown(copy)} was edited, and stays. If it is an old one, delete it and run "
            "`upgrade` again to get a new copy."
        )
    elif init.fingerprint(present) != init.fingerprint(fresh):
        files = {name.removeprefix(f"{init.COPY}/"): data for name, data in fresh.items()}
        yield Step("refresh", f"{shown(copy)}.", partial(create_folder, copy, files, replace=True))


def _refresh_workflows(folder: Path) -> Steps:
    path = folder / init.WORKFLOW
    text = read_if_present(path).decode(errors="replace")
    sources, pythons = set(SOURCE.findall(text)), set(PYTHON.findall(text))
    copy_source = f"./{init.COPY}"
    wants_copy = (folder / init.COPY).is_dir() or copy_source in sources
    if sources and pythons:
        # An address names a commit of the old builder, so it cannot stay.
        wanted = copy_source if wants_copy else init.installed_from() or copy_source
        fresh = init.workflow(wanted, min(pythons))
        if sha256(_shape(text)) in OLD_WORKFLOWS and len(sources) == len(pythons) == 1:
            wants_copy, sources = wanted == copy_source, {wanted}
            yield Step("refresh", f"{shown(path)}.", _writing(path, fresh.encode()))
        elif _shape(text) != _shape(fresh):
            yield (
                f"{shown(path)} was edited, and stays. Compare it with the one that `init` writes "
                "in an empty folder."
            )
        drafts = folder / init.DRAFTS_WORKFLOW
        if not os.path.lexists(drafts):
            added = init.workflow(min(sources), min(pythons), init.DRAFTS_WORKFLOW)
            what = f"{shown(drafts)}, which is off until you name a project."
            yield Step("add", what, _writing(drafts, added.encode()))
    if wants_copy:
        yield from _refresh_copy(folder)


def _keep_line_ends(folder: Path) -> Steps:
    """Our rule goes above any of the user's, which then overrule it."""
    path = folder / init.ATTRIBUTES
    theirs = path.read_bytes() if path.exists() else b""
    if init.KEEP_BYTES not in theirs.splitlines():
        what = (
            f"`* -text` to {shown(path)}, so that git keeps line ends. "
            "If git then shows other files as changed, leave those out of your commit."
        )
        yield Step(
            "add", what, _writing(path, init.ATTRIBUTES_TEXT + theirs.removeprefix(BOM_UTF8))
        )


def _migrate_families(archive: Archive) -> Steps:
    folders = [source for source in archive.sources if source.listed and source.format == 1]
    step, assignments = partial(migration, archive.site), [(source, None) for source in folders]
    for source, needed in archive.work(step, lambda *pair: pair, assignments):
        yield from (f"{shown(source.path)}: {remark}" for remark in needed.remarks)
        archive.report.problems += needed.problems
        for name, piece in source.pieces:
            if name in needed.edits:
                text, what = needed.edits[name]
                path = Path(piece.path)
                yield Step("edit", f"{shown(path)}: {what}", _writing(path, text.encode()))


def _steps(archive: Archive) -> Steps:
    yield from list(_migrate_families(archive)) or ["No family has to change."]
    if archive.site.format < CONTENT_FORMAT:
        yield _set_format(archive)
    yield from _refresh_workflows(archive.content.resolve().parent)
    for folder in (archive.content, archive.options.private_folder):
        if folder and folder.is_dir():
            yield from _keep_line_ends(folder)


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
        lines = []
        for step in list(_steps(archive)):  # so a refusal comes before the first change
            if isinstance(step, str):
                lines.append(step)
            elif dry_run:
                lines.append(f"Would {step.verb} {step.what}")
            else:
                step.take()
                lines.append(f"{PAST_TENSE[step.verb]} {step.what}")
        return archive.finish(), lines
