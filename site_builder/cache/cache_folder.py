"""The cache folder. Nothing that is wrong with it stops a command, short of a full disk."""

import contextlib
import errno
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from site_builder.common import ids
from site_builder.common.files import replace_file, shown

# The user may name any folder as the cache, so files are replaced and deleted only below this one.
OWN = "site-builder"
RUNS = f"{OWN}/runs"
SCORES = f"{OWN}/scores"
PAGES = f"{OWN}/pages.msgpack"

HASHED = re.compile(r"[0-9a-f]{32}|[0-9a-f]{64}")
HALF_WRITTEN = re.compile(rf"\.({HASHED.pattern}|pages\.msgpack)\.\d+\.tmp")


def save(path: Path, *data: bytes) -> None:
    try:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        replace_file(path, *data)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise


def notices(cache: Path, merged: Sequence[Path]) -> list[str]:
    """Why work that the user expects to be saved will be done again."""
    found = [
        f"warning: there is no cache at {shown(each)}." for each in merged if not each.is_dir()
    ]
    with contextlib.suppress(OSError):
        (cache / RUNS).mkdir(parents=True, exist_ok=True)
    if not (os.path.isdir(cache / RUNS) and os.access(cache / RUNS, os.W_OK)):
        found.append(
            f"warning: results are not kept, as {shown(cache / RUNS)} is not a folder that can be "
            "written to. Delete the cache, or choose another with --cache."
        )
    return found


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _drop_all_but(folder: Path, wanted: set[str]) -> None:
    for name in _names(folder):
        if name not in wanted and (HASHED.fullmatch(name) or HALF_WRITTEN.fullmatch(name)):
            with contextlib.suppress(OSError):
                (folder / name).unlink()


def drop_old(cache: Path, families: set[str], first_ids: Iterable[str]) -> None:
    """Forget the families that the archive no longer has, and what killed commands left."""
    _drop_all_but(cache / OWN, set(filter(HASHED.fullmatch, _names(cache / OWN))))
    _drop_all_but(cache / RUNS, families)
    if scored := _names(cache / SCORES):
        tasks = set(map(ids.id_key, first_ids))
        for name in scored:
            if ids.PATTERN.fullmatch(name) and ids.id_key(name) not in tasks:
                _drop_all_but(cache / SCORES / name, set())
                with contextlib.suppress(OSError):
                    (cache / SCORES / name).rmdir()
