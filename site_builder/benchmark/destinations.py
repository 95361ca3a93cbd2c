"""Where `export` and `score` may write: over their own earlier output, and over nothing else."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from site_builder.common.files import SITE_MANIFEST, read_if_present, replace_file, shown
from site_builder.model import Tree
from site_builder.options import Options
from site_builder.problems import UsageError

LISTING = ".exported"  # in a folder, the hash and path of each file that `export` wrote there


def real(path: str | Path) -> Path:
    """Unlike `Path.resolve`, this does not fail on a link that loops."""
    return Path(os.path.realpath(path))


def refuse_sources(path: Path, options: Options) -> None:
    """Refuse a place in one of the folders that an archive is read from."""
    folders = {
        "the content": options.content,
        "the private folder": options.private,
        "the templates": Path(os.path.abspath(options.content)).with_name("templates"),
    }
    for name, folder in folders.items():
        if folder and real(path).is_relative_to(real(folder)):
            raise UsageError(f"{shown(path)} is in {name}. Choose another place.")


def refuse_site(path: Path, options: Options) -> None:
    """Refuse a place that would be published with a site."""
    usual = real(Path(os.path.abspath(options.content)).with_name("public"))
    for folder in real(path).parents:
        if folder == usual or (folder / SITE_MANIFEST).exists() or (folder / ".nojekyll").exists():
            raise UsageError(
                f"{shown(path)} is in a site, {shown(folder)}, where answers "
                "must not go. Choose another place."
            )


def refuse_foreign(path: Path, is_ours: Callable[[bytes], bool]) -> None:
    """Refuse to replace anything but an empty file, or one whose bytes pass `is_ours`."""
    nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
    if nearest != path:
        if not nearest.is_dir():
            raise UsageError(f"{shown(nearest)} is not a folder. Choose another place.")
    elif path.is_symlink() or not path.is_file():
        raise UsageError(f"{shown(path)} is not a regular file. Choose another place.")
    elif (data := path.read_bytes()) and not is_ours(data):
        raise UsageError(
            f"{shown(path)} would be overwritten, and is no earlier output of this kind. "
            "Move it away, or choose another place."
        )


def every_row(data: bytes, has_our_keys: Callable[[set[str]], bool]) -> bool:
    """Whether this is JSON Lines of objects, each of which passes a test of its keys."""
    try:
        rows = map(json.loads, data.splitlines())
        return all(isinstance(row, dict) and has_our_keys(set(row)) for row in rows)
    except (ValueError, RecursionError):
        return False


def _entry(path: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()} {path}"


def _listed(folder: Path) -> set[str]:
    return set(read_if_present(folder / LISTING).decode(errors="replace").split("\n")) - {""}


def _paths(entries: set[str]) -> set[str]:
    return {entry.partition(" ")[2] for entry in entries}


def _is_listing(data: bytes) -> bool:
    return bool(re.fullmatch(rb"([0-9a-f]{64} [^\n\0]+\n)*", data))


def _refuse_foreign_files(folder: Path, files: Tree) -> None:
    refuse_foreign(folder / LISTING, _is_listing)
    listed = _listed(folder)
    for path in sorted(_paths(listed) | files.keys()):
        file = folder / path
        if real(file.parent) != file.parent or not file.is_relative_to(folder):
            raise UsageError(f"{shown(file)} leads to another folder. Choose another place.")
        refuse_foreign(file, partial(lambda path, data: _entry(path, data) in listed, path))


def _replace_folder(folder: Path, files: Tree) -> None:
    def write_listing(entries: set[str]) -> None:
        replace_file(folder / LISTING, *(f"{entry}\n".encode() for entry in sorted(entries)))

    old, new = _listed(folder), {_entry(path, data) for path, data in files.items()}
    write_listing(old | new)  # so that a run which is cut off leaves nothing foreign
    for path, data in files.items():
        replace_file(folder / path, data)
        (folder / path).chmod(0o755 if data.startswith(b"#!") else 0o644)
    for path in _paths(old) - files.keys():
        (folder / path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            os.removedirs((folder / path).parent)  # the listing stops this at `folder`
    write_listing(new)
    if not files:
        (folder / LISTING).unlink()
        with contextlib.suppress(OSError):
            folder.rmdir()


def replace_folders(out: Path, folders: dict[str, Tree]) -> None:
    """Write these folders, and remove earlier ones. A file that anyone else wrote stays."""
    earlier: dict[str, Tree] = {listing.parent.name: {} for listing in out.glob(f"*/{LISTING}")}
    folders = earlier | folders
    for name, files in folders.items():
        _refuse_foreign_files(out / name, files)
    for name, files in folders.items():
        _replace_folder(out / name, files)
