"""Builds in this process, which spares each of them the start of a command."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from driver import EPOCH, Archive, environment, tree

from site_builder import api
from site_builder.options import Options

# Unlike the driver's: the audit refuses a held repair that another family publishes.
HELD_FIXED = "def solve(total, size):\n    return -(-total // size)\n"


def small_archive(folder, families=3, **env):
    archive = Archive(folder, **{"SOURCE_DATE_EPOCH": EPOCH, **env})
    for number in range(families):
        archive.family(f"f{number}", f"T-{number}01")
    return archive


def its_environment(archive):
    return mock.patch.dict(os.environ, environment(**archive.env), clear=True)


def options(archive, **given):
    return Options(**{"content": archive.content, "jobs": 1, **given})


def build(archive, out=None, keep_going=False, **given):
    with its_environment(archive):
        return api.build(out or archive.public, options(archive, **given), keep_going=keep_going)


def snapshot(folder):
    """Files with their bytes, and folders too, since an empty one is a leftover."""
    folders = {f"{p.relative_to(folder).as_posix()}/": b"" for p in folder.rglob("*") if p.is_dir()}
    return tree(folder) | folders


def cold(archive, **given):
    """What a build gives with no cache and no earlier output."""
    with tempfile.TemporaryDirectory() as scratch:
        report = build(archive, Path(scratch, "out"), cache=Path(scratch, "cache"), **given)
        site = snapshot(Path(scratch, "out"))
    assert "index.html" in site, report.problems
    return site


def differences(folder, expected):
    found = snapshot(folder)
    return sorted(name for name in {*found, *expected} if found.get(name) != expected.get(name))


def stamps(folder):
    """What changes when a file is written again, even with the same bytes."""
    return {
        path.relative_to(folder).as_posix(): (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file()
    }


def remove(path):
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
