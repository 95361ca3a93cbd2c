"""Refresh what `init` wrote beside the content, unless its owner has edited it."""

import hashlib
import os
import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from site_builder.commands import init
from site_builder.common.files import create_file, read_if_present, replace_file, shown

# The copy that release 1.0 wrote, which left no note of its own. See init.fingerprint().
COPY_1_0 = "a43e2f4a1c18ff246971d19e789bd0423f0c179e8a97da68d1dd2a978788a8f8"
# The SHA-256 of the _shape() of each workflow that an earlier release wrote.
OLD_WORKFLOWS = (
    "776da78c5969bdee4a264334164f9963c956ea923458ce34e12de9d253851482",  # 1.0
    "190c6b0c0a390c23b0e8c61e1f6c6da44c1f39c119db20e2dd4ac9434b57ae21",  # 1.1
)
SOURCE = re.compile(r"git\+https://[\w.:/~@-]+|\./\.builder\b")
PYTHON = re.compile(r"(?<=python-version: \")3\.\d+")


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
        yield f"{'Would refresh' if dry_run else 'Refreshed'} {shown(copy)}."


def refresh(folder: Path, dry_run: bool) -> Iterator[str]:
    path = folder / init.WORKFLOW
    text = read_if_present(path).decode(errors="replace")
    sources, pythons = set(SOURCE.findall(text)), set(PYTHON.findall(text))
    own_source = f"./{init.COPY}"
    wants_copy = (folder / init.COPY).is_dir() or own_source in sources
    if sources and pythons:
        # An address names a commit of the old builder, so it cannot stay.
        wanted = own_source if wants_copy else init.installed_from() or own_source
        fresh = init.workflow(wanted, min(pythons))
        digest = hashlib.sha256(_shape(text).encode()).hexdigest()
        if digest in OLD_WORKFLOWS and len(sources) == len(pythons) == 1:
            wants_copy = wanted == own_source
            if not dry_run:
                replace_file(path.resolve(), fresh.encode())
            yield f"{'Would refresh' if dry_run else 'Refreshed'} {shown(path)}."
        elif _shape(text) != _shape(fresh):
            yield (
                f"{shown(path)} was edited, and stays. Compare it with the one that `init` writes "
                "in an empty folder."
            )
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
            f"{'Would set' if dry_run else 'Set'} `* -text` in {shown(path)}, so that git keeps "
            "line ends. Commit it, but no file of which only the line ends differ."
        )
