"""How `new --from-git` reads a history, and what it says of commits that give no draft."""

import pytest
from driver import tree
from histories import (
    CODE,
    FIX,
    FIXED,
    NEW_TESTS,
    START,
    TESTS,
    History,
    chosen,
    draft,
    keys_of,
    refusal,
)

from site_builder.common import limits


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "project")


def test_the_repository_is_unchanged_and_nothing_of_it_runs_unconfined(archive, history, tmp_path):
    mark = tmp_path / "ran"
    writing = f"import os\ntry: os.mkdir({str(mark)!r})\nexcept OSError: pass\n"
    files = {".gitattributes": "* filter=mark diff=mark", "setup.py": writing}
    history.commit(FIX | files | {"conftest.py": writing})
    script = f"#!/bin/sh\nmkdir '{mark}'\n"
    for name in ("post-checkout", "post-index-change", "reference-transaction"):
        (hook := history.folder / ".git/hooks" / name).write_text(script)
        hook.chmod(0o755)
    for key in ("filter.mark.smudge", "filter.mark.clean", "diff.mark.textconv", "core.fsmonitor"):
        history.git("config", key, str(hook))
    (history.folder / CODE).write_text("work in progress")
    before = tree(history.folder)
    assert (draft(archive, history) / "fixed" / CODE).read_text() == FIXED
    assert tree(history.folder) == before
    assert not mark.exists()


def test_a_range_run_twice_adds_nothing_and_a_merge_goes_in_by_name(archive, history):
    history.git("switch", "--quiet", "--create", "side")
    fix = history.commit(FIX)
    history.git("switch", "--quiet", "main")
    history.commit({"README.md": "Pages"})
    history.git("merge", "--quiet", "--no-edit", "side")
    command = ("new", "--from-git", history.folder.as_uri(), f"{history.root}..main")
    said = archive.run(*command).stdout
    for words in ("[3/3]", "changes no Python, ", "it is a merge", "1 draft from 3 commits"):
        assert words in said
    before = tree(archive.content)
    assert f"{fix[:7]} gives no draft: it is in the archive already" in archive.run(*command).stdout
    assert tree(archive.content) == before

    (archive.content / "cases").rename(archive.folder / "aside")
    merged = draft(archive, history)
    assert keys_of(merged)["title"] == "Count the last page"
    assert chosen(merged) == ["test_full", "test_partial"]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "it has no parent to compare with"),
        ({TESTS: NEW_TESTS}, "it changes only tests"),
        (FIX | {TESTS: "import pytest\npytest.importorskip('rare')"}, "could not import 'rare'"),
        (FIX | {TESTS: "import pytest\ndef test(): pytest.skip('no disk')"}, "skipped: no disk"),
        ({CODE: FIXED}, "no test goes from failing to passing"),
        (
            {CODE: "def pages(*_): raise ValueError('\\x1b[2J\\nno')", TESTS: NEW_TESTS},
            "test_partial still fails: ValueError",
        ),
        (
            {CODE: FIXED + "rows = pages", TESTS: "from paging.count import rows\n" + NEW_TESTS},
            "cannot import name 'rows'",
        ),
    ],
)
def test_a_commit_that_does_not_qualify_gets_one_line(archive, history, files, reason):
    if files:
        history.commit(files)
    done = archive.run("new", "--from-git", history.folder, "HEAD", status=1)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert reason in line
    assert line.isprintable()
    assert list(archive.content.iterdir()) == []


def test_a_shallow_clone_says_how_to_get_the_rest(archive, history, tmp_path):
    history.commit(FIX)
    history.git("clone", "--quiet", "--depth=1", history.folder.as_uri(), tmp_path / "shallow")
    command = ("new", "--from-git", tmp_path / "shallow")
    assert "git fetch --deepen=1" in archive.run(*command, "HEAD", status=1).stderr
    assert "git fetch --unshallow" in archive.run(*command, "HEAD~1", status=2).stderr


def test_a_partial_clone_says_how_to_get_the_rest(archive, history, tmp_path):
    history.commit(FIX)
    history.git("config", "uploadpack.allowFilter", "true")
    history.git(
        "clone", "--quiet", "--filter=blob:none", history.folder.as_uri(), tmp_path / "part"
    )
    history.folder = tmp_path / "part"
    assert "Run `git fetch --refetch --no-filter`" in refusal(archive, history)
    history.git("fetch", "--quiet", "--refetch", "--no-filter")
    assert chosen(draft(archive, history)) == ["test_full", "test_partial"]


def test_a_bare_repository_is_read_where_git_wants_it_named(archive, history, tmp_path):
    (tmp_path / "gitconfig").write_text("[safe]\nbareRepository = explicit\n")
    archive.env |= {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    for place in (history.folder.as_uri(), history.folder / ".git"):
        said = archive.run("new", "--from-git", place, "HEAD", status=1).stderr
        assert "it has no parent" in said


def test_wrong_usage(archive, history, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "COMMITS", 1)
    history.commit(FIX)
    history.commit(START)
    for arguments, words in [
        ((history.folder, "HEAD~2..HEAD"), "over the limit of 1 commits"),
        ((history.folder, "HEAD~1...HEAD"), "two dots"),
        ((history.folder, "HEAD~1..HEAD", "--attempt", "HEAD"), "not with a range"),
        ((history.folder, "nowhere"), "has no commit `nowhere`"),
        ((history.folder, "^HEAD"), "has no commit"),
        ((history.folder, f"HEAD:{CODE}"), "has no commit"),
        ((history.folder, "HEAD", "A title"), "not allowed with"),
        ((archive.content, "HEAD"), "cannot be read"),
        ((history.folder / "paging", "HEAD"), "not a git repository"),
        ((history.folder, "HEAD", "--add-test", "absent.py"), "is not a file"),
        ((tmp_path / "absent", "HEAD"), "neither a folder nor"),
        (((tmp_path / "absent").as_uri(), "HEAD"), "cannot be cloned"),
    ]:
        assert words in archive.run("new", "--from-git", *arguments, status=2).stderr
    assert "--from-git" in archive.run("new", "A title", "--attempt", "HEAD", status=2).stderr
    assert list(archive.content.iterdir()) == []
