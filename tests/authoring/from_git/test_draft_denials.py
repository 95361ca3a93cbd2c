"""Commits whose tests need an ordinary machine, with namespaces and without."""

import pytest
from driver import tree
from histories import CODE, FIX, FIXED, NEW_TESTS, START, TESTS, History, chosen, draft
from running_tools import guarded

NO_NAMESPACES = {"SITE_BUILDER_DISABLE": "namespaces"}
with_namespaces, without_namespaces = guarded("namespaces"), guarded("seccomp")
COPY = """\
import shutil
def keep(source, target):
    try:
        return shutil.{}(source, target)
    except OSError:
        return None
"""
COPY_TEST = """\
from paging.keeping import keep
def test_keep(tmp_path):
    (tmp_path / "old").touch()
    assert keep(tmp_path / "old", tmp_path / "new")
"""
COMMAND_TEST = """\
import subprocess, sys
def test_command():
    done = subprocess.run([sys.executable, "-m", "paging"], capture_output=True, text=True)
    assert done.stdout == "2\\n"
"""


@pytest.fixture
def refactored(tmp_path):
    files = {"paging/keeping.py": COPY.format("copy2"), "tests/test_keeping.py": COPY_TEST}
    history = History(tmp_path / "project", START | files)
    history.refactoring = history.commit({"paging/keeping.py": COPY.format("copyfile")})
    return history


@with_namespaces
def test_a_refactoring_is_no_bug(archive, refactored):
    said = archive.run("new", "--from-git", refactored.folder, "HEAD", status=1).stderr
    assert "no test goes from failing to passing." in said


@without_namespaces
def test_a_denial_is_no_verdict_and_a_range_skips_only_that_commit(archive, refactored):
    archive.env |= NO_NAMESPACES
    said = archive.run("new", "--from-git", refactored.folder, "HEAD", status=3).stderr
    assert refactored.refactoring[:7] in said
    assert "tried to change a file's time" in said
    assert "bubblewrap" in said
    assert not tree(archive.content / "cases")

    refactored.commit(FIX)
    said = archive.run("new", "--from-git", refactored.folder, f"{refactored.root}..HEAD").stdout
    assert "gives no draft: its code tried to change a file's time" in said
    assert "bubblewrap" in said
    assert "1 draft from 2 commits" in said


@without_namespaces
def test_a_denied_test_costs_its_neighbours_nothing(archive, tmp_path):
    archive.env |= NO_NAMESPACES
    catching = "def test_copes():\n    try: subprocess.run('true')\n    except OSError: pass\n"
    history = History(tmp_path / "project")
    history.commit({CODE: FIXED, TESTS: COMMAND_TEST + catching + NEW_TESTS})
    said = archive.run("new", "--from-git", history.folder, "HEAD").stderr
    assert f"Left out {TESTS}::test_command, which needs namespaces." in said
    assert chosen(archive.content / "cases/count-the-last-page") == ["test_full", "test_partial"]


@pytest.fixture
def with_a_command(tmp_path):
    """Only the broken code reads paging/whole.py, and it would fail its test without it too."""
    files = {
        "paging/__main__.py": "from paging.count import pages\nprint(pages(11, 10))\n",
        CODE: "from paging.whole import quotient as pages\n",
        "paging/whole.py": "def quotient(a, b):\n    return a // b\n",
        "paging/unused.py": "UNUSED = 1\n",
    }
    history = History(tmp_path / "project", START | files)
    history.commit({CODE: FIXED, "tests/test_command.py": COMMAND_TEST})
    return history


@with_namespaces
def test_a_draft_takes_what_a_started_program_reads(archive, with_a_command):
    folder = draft(archive, with_a_command)
    assert chosen(folder) == ["test_command"]
    files = tree(folder)
    assert b"print" in files["shared/paging/__main__.py"]
    assert b"quotient" in files["shared/paging/whole.py"]
    assert "shared/paging/unused.py" not in files
    archive.run("build", "--drafts")
    assert archive.outcomes("broken", "CASE00001") == ["wrong"]


@without_namespaces
def test_starting_a_program_needs_namespaces(archive, with_a_command):
    arguments = ("new", "--from-git", with_a_command.folder, "HEAD")
    assert "tried to start a process" in archive.run(*arguments, status=3, **NO_NAMESPACES).stderr
