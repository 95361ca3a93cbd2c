"""What is reused, what is not, and what is forgotten."""

import ast
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib

import pytest
from building_helpers import (
    HELD_FIXED,
    build,
    differences,
    its_environment,
    options,
    remove,
    small_archive,
    snapshot,
)
from driver import BROKEN, FIXED, FIXTURES, ROOT, SECRET, environment, foreign_record, tree
from manual import commands
from packaging.requirements import Requirement

from site_builder import api, version
from site_builder.problems import MachineError
from site_builder.sandbox.python_jobs import Interpreter
from site_builder.site import family
from site_builder.suites.calls import Calls
from site_builder.work import cache, keys
from site_builder.work.cache import RUNS, SCORES


@pytest.fixture
def built(tmp_path):
    archive = small_archive(tmp_path, families=2)
    archive.cache = tmp_path / ".cache"
    assert build(archive).runs == 12
    return archive


def test_only_what_an_edit_decides_runs_again(built):
    for path in built.content.rglob("*"):
        os.utime(path, (1, 1))
    assert build(built).runs == 0
    for name, text, runs in [
        ("cases/f0/repair.md", "Round up.", 0),
        ("cases/f0/broken.py", BROKEN.replace("// size", "%  size"), 2),  # of the same length
        ("cases/f0/fixtures.py", FIXTURES.replace("(variant, 0)", "(1, 0)"), 3),  # of variant 2
        ("site.toml", 'name = "Another"', 0),
        ("site.toml", "[limits]\nseconds = 3", 12),
        ("site.toml", "[limits]\nseconds = 3\nmemory_mb = 400", 12),
    ]:
        os.utime(built.write(name, text), (1, 1))
        report = build(built)
        assert (report.runs, report.reused) == (runs, 12 - runs), name


def test_an_edited_record_is_read_again(built):
    for title in ("Pages are lost", "Pages are lost", "Pages are torn"):
        os.utime(built.add_record(foreign_record("XR-1", title=title)), (1, 1))
        assert build(built).ok
        assert title in built.page("T-101")  # as the link to the next family


def test_another_python_runs_everything_again(built, monkeypatch):
    monkeypatch.setattr(version, "PYTHON", "3.0.0")
    memos = (keys.fingerprint, keys.builder_fingerprint)
    try:
        for memo in memos:
            memo.cache_clear()
        assert build(built).runs == 12
    finally:
        for memo in memos:
            memo.cache_clear()


def test_the_key_covers_every_module_that_running_uses():
    package = version.PACKAGE
    covered = {path for pattern in keys.RUNNING_CODE for path in package.glob(pattern)}
    covered = {path for path in covered if path.suffix == ".py"}
    imported = {
        ROOT / f"{module.replace('.', '/')}.py"
        for path in covered
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for module in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
    }
    assert package / "values/encoding.py" in imported
    # Problems are never stored, and the version is in every key. So are the suite and the tree,
    # which are all that a run gets from the content and the options.
    missing = {
        path.relative_to(package).parts[0]
        for path in imported - covered
        if path.is_file() and path.is_relative_to(package)
    }
    assert missing <= {"problems.py", "version.py", "content", "options.py"}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a library's metadata over that of the installed ones."""

    def lay(name, requirement="absent"):
        (folder := tmp_path / "site-packages" / f"{name}.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: any\nRequires-Dist: {requirement}\n")
        monkeypatch.syspath_prepend(folder.parent)
        keys.libraries.cache_clear()

    yield lay
    keys.libraries.cache_clear()


@pytest.mark.parametrize(
    ("library", "runs", "renders"),
    [
        ("pytest", 12, True),
        ("pluggy", 12, True),
        ("Pygments", 12, True),
        ("mdit_py_plugins", 0, True),
        ("pagefind_bin", 0, True),
        ("hypothesis", 0, False),
    ],
)
def test_another_library_version_redoes_what_it_decides(
    built, monkeypatch, install, library, runs, renders
):
    real = family.family_files
    monkeypatch.setattr(family, "family_files", lambda *given: real(*given) | {"marker": b""})
    install(f"{library}-99")
    assert build(built).runs == runs
    assert (built.public / "marker").exists() == renders


def test_keys_hold_every_dependency_and_what_that_comes_to_need(install):
    project = tomllib.loads((keys.PACKAGE.parent / "pyproject.toml").read_text())["project"]
    needs = map(Requirement, project["dependencies"])
    here = {each.name.replace("-", "_") for each in needs if not each.marker}
    held = {name.partition("-")[0] for name in keys.libraries()}
    assert here - held == set(keys.DECIDE_NOTHING) & here

    install("pytest-99", "New.Helper (>=1)")
    install("new_helper-1", 'for-its-tests; extra == "test"')
    install("for_its_tests-1")
    assert "new_helper-1" in keys.libraries()
    assert "for_its_tests-1" not in keys.libraries()


def test_keys_hold_the_edition_of_the_time_zones(install, tmp_path, monkeypatch):
    (tmp_path / "tzdata.zi").write_text("# version 2099c\n")
    monkeypatch.setitem(sysconfig.get_config_vars(), "TZPATH", str(tmp_path))
    keys.libraries.cache_clear()
    assert "zoneinfo-2099c" in keys.libraries(*keys.DECIDE_ONLY_PAGES)


def test_a_folder_of_the_users_loses_nothing_as_the_cache(archive):
    archive.family()
    names = ["pages.msgpack", f"runs/{'a' * 32}", f"scores/T-999/{'b' * 64}"]
    theirs = [archive.write(f"../work/{name}", "mine") for name in names]
    archive.run("build", "--cache", "work")
    assert ", 0 runs" in archive.run("build", "--cache", "work", "--out", "again").stdout
    assert {path.read_text() for path in theirs} == {"mine"}


def replaced_by(make):
    return lambda path: (remove(path), make(path))


DAMAGE = {
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 1),
    "one byte": lambda path: path.write_bytes((b := path.read_bytes())[:99] + b"?" + b[99:]),
    "another shape": lambda path: path.write_bytes(cache.pack([1, {"a": 2}])),
    "a folder": replaced_by(lambda path: (path / "inside").mkdir(parents=True)),
    "a pipe": replaced_by(lambda path: os.mkfifo(path)),
    "a loop": replaced_by(lambda path: path.symlink_to(path)),
}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and pipes")
def test_a_damaged_cache_is_a_miss_and_heals(built):
    site = snapshot(built.public)
    for name, damage in DAMAGE.items():
        for file in tree(built.cache):
            damage(built.cache / file)
        assert build(built).runs == 12, name
        assert differences(built.public, site) == []
        remove(built.public / "cases")
        assert build(built).runs == 0, name


@pytest.mark.parametrize("name", [".cache", f".cache/{RUNS}"])
def test_a_file_where_a_cache_folder_belongs_is_left_alone(built, name):
    remove(built.cache)
    (built.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (built.folder / name).write_bytes(b"mine")
    report = build(built)
    assert report.ok and any("results are not kept" in each for each in report.notices)
    assert (built.folder / name).read_bytes() == b"mine"


def test_a_fault_of_the_machine_is_not_stored(built, monkeypatch):
    def killed(*_):
        raise MachineError("killed")

    built.write("cases/f0/broken.py", f"{BROKEN}# edited\n")
    with monkeypatch.context() as patch, pytest.raises(MachineError):
        patch.setattr(Calls, "observe", killed)
        build(built)
    report = build(built)
    assert report.ok
    assert report.runs == 2


def test_an_unused_slot_is_dropped_after_a_few_edits():
    def use(blob, edition, *slots):
        store = cache.ResultCache([blob], False, None, edition)
        reused = [store.get(slot, "key", int, lambda: 1)[1] for slot in slots]
        return store.dump(), reused

    blob, _ = use(b"", b"0", "used", "idle")
    for edition in (b"0", b"0", b"0", b"0", b"1", b"2", b"2"):
        blob, _ = use(blob, edition, "used")
    assert use(blob, b"2", "used", "idle")[1] == [True, True]
    blob, _ = use(blob, b"3", "used")
    assert use(blob, b"3", "used", "idle")[1] == [True, False]


def test_old_entries_are_dropped(built):
    samples = built.folder / "samples.jsonl"
    lines = [json.dumps({"task_id": task, "solution": FIXED}) for task in ("T-001", "T-101")]
    samples.write_text("\n".join(lines))
    with its_environment(built):
        assert api.score(samples, options(built)).report.ok
    (built.cache / RUNS / f".{'0' * 32}.77.tmp").write_bytes(b"left by a kill")
    (built.cache / RUNS / "notes.txt").write_bytes(b"mine")
    built.write("cases/f1/case.md", "being edited")
    build(built)
    assert len(os.listdir(built.cache / RUNS)) == 4
    remove(built.content / "cases/f1")
    assert build(built).runs == 0
    assert os.listdir(built.cache / SCORES) == ["T-001"]
    [kept, notes] = sorted((built.cache / RUNS).iterdir())
    assert notes.name == "notes.txt"

    def has_attempt():
        return any("attempt" in name for name in cache.ResultCache([kept.read_bytes()]).slots)

    assert has_attempt()
    remove(built.content / "cases/f0/attempt.py")
    for edit in range(cache.IDLE_EDITIONS):
        built.write("cases/f0/repair.md", f"Edit {edit}.")
        build(built)
    assert not has_attempt()


def test_merged_shards_leave_nothing_to_run(tmp_path, monkeypatch):
    archive = small_archive(tmp_path / "here", families=1, SITE_BUILDER_SECRET=SECRET)
    archive.family("held", "T-501", keys='repair = "members"', fixed=HELD_FIXED)
    archive.add_record(foreign_record())
    archive.write("site.toml", "show_strength = true")
    elsewhere = small_archive(tmp_path / "elsewhere", families=0, **archive.env)
    shutil.copytree(archive.content, elsewhere.content, dirs_exist_ok=True)
    *checks, merging = commands("docs/large-archives.md", "Shards on GitHub Actions")
    for arguments in checks:
        elsewhere.run(*arguments)
    shards = [(elsewhere.folder / name).rename(archive.folder / name) for name in merging[-2:]]
    assert [len(tree(shard)) for shard in shards] == [2, 1]
    assert build(elsewhere).runs == 18
    monkeypatch.setattr(Interpreter, "replies", lambda *_: pytest.fail("case code ran"))
    done = archive.run(*merging, "typo")
    assert "0 runs, 18 reused" in done.stdout
    assert re.search(r"no cache at \S*typo", done.stdout + done.stderr)
    assert differences(archive.public, snapshot(elsewhere.public)) == []
    remove(archive.public)
    assert build(archive).runs == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only(tmp_path):
    archive = small_archive(tmp_path, TERM="xterm", COLUMNS="100")
    screen, terminal = os.openpty()
    process = subprocess.Popen(
        archive.command("build", "--jobs", 2),
        cwd=tmp_path,
        env=environment(**archive.env),
        stdout=subprocess.PIPE,
        stderr=terminal,
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    last = rb"Built 6 cases, 18 runs, 0 reused, [\d.]+ s; [\d.]+ MiB in public\n"
    assert re.fullmatch(last, process.communicate()[0])
    assert b"1/3" in shown and b"3/3" in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l")  # the cursor is back
    assert "Running" not in archive.run("build", "--cache", "other").stderr
