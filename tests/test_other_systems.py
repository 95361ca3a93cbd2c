"""What macOS and Windows need, as far as Linux can show it."""

import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
from driver import ROOT
from packaging.requirements import Requirement
from previewing import serving

from site_builder.work import pool


@pytest.mark.parametrize(
    ("system", "machine", "newest"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_cryptography_stays_at_a_release_that_has_a_wheel(system, machine, newest):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    locked = (ROOT / "requirements/build.txt").read_text().splitlines()
    here = {"sys_platform": system, "platform_machine": machine}

    def needs(lines):
        found = [Requirement(line) for line in lines if line.startswith("cryptography")]
        return [need.specifier for need in found if not need.marker or need.marker.evaluate(here)]

    [pin] = needs(locked)
    assert all("49.0" in allowed for allowed in needs(declared)) is newest
    assert all(str(pin).removeprefix("==") in allowed for allowed in needs(declared))


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(pool, "_pool_map", lambda function, items, jobs: [jobs])
    assert list(pool.local_map(str, range(200), 128)) == [61]


def test_the_preview_ignores_the_machines_media_types(archive):
    archive.family(variants=1, attempt=None)
    wanted = {"js": "text/javascript", "css": "text/css", "wasm": "application/wasm"}
    for ending in wanted:
        archive.write(f"static/file.{ending}", "")
    misled = f"""\
import mimetypes, site_builder.cli
for ending in {list(wanted)}:
    mimetypes.add_type("text/plain", "." + ending)
site_builder.cli.main()"""
    with serving([sys.executable, "-c", misled, "serve"], archive.folder) as server:
        found = {end: server.get(f"/file.{end}").getheader("Content-Type") for end in wanted}
    assert found == wanted


def test_pagefind_keeps_the_system_root_and_nothing_else(archive, monkeypatch):
    environments, run = [], subprocess.run

    def noting(command, **options):
        environments.append(options.get("env"))
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", noting)
    archive.family(variants=1, attempt=None)
    archive.run("build", "--jobs", "1", SYSTEMROOT="C:/Windows")
    assert {"SYSTEMROOT": "C:/Windows"} in environments
