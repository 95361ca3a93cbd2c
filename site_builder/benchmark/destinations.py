"""Where `export` and `score` may write: over their own earlier output, and over nothing else."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from site_builder.common.files import SITE_MANIFEST, shown
from site_builder.options import Options
from site_builder.problems import UsageError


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
                f"{shown(path)} is in a site, {shown(folder)}, where repairs that are held "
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
