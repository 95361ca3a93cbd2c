"""`check --against`, with a real repository and with built sites."""

import json
import shutil
import subprocess

import pytest
from driver import ATTEMPT, FIXTURES, ROOT, SECRET, Archive, foreign_record, need, tree
from format_2_tools import family

RELEASE = ROOT / "tests/frozen/release-1.0"
ONE_LESS = FIXTURES.replace('        ("size of zero", (variant, 0), ZeroDivisionError),\n', "")
# `check` starts the script of every stage, and most of these tests are only about ids.
BARE = {"variants": 1, "attempt": None, "fixed": None, "generate": None, "repair": None}


def git(archive, *arguments):
    need(shutil.which("git"), "git")
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    command = ["git", *settings, *arguments]
    return subprocess.run(command, cwd=archive.folder, check=True, capture_output=True).stdout


def commit(archive):
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        git(archive, *step)
    return "HEAD"


@pytest.fixture(params=["revision", "full", "compact"])
def publish(request, archive):
    """Keeps the archive as it is now, and gives what `--against` calls that."""

    def build():
        archive.write("site.toml", f'layout = "{request.param}"\n')
        archive.run("build")
        return "public"

    return (lambda: commit(archive)) if request.param == "revision" else build


def test_it_says_what_a_change_does(archive, publish, tmp_path):
    archive.family(generate=None)
    archive.family("retired", "T-011", **BARE)
    archive.add_record(foreign_record(attempt=None))
    reference = publish()
    assert "no change" in archive.run("check", "--against", reference).stdout

    archive.family(fixtures=ONE_LESS, attempt=ATTEMPT.replace("+ 1", "+ 2"), generate=None)
    archive.family("retired", "T-011", 'withdrawn = "Wrong."', broken="import gone\n", **BARE)
    archive.family("fresh", "T-021", title="``` <b>\x1b[2J", **BARE)
    summary = tmp_path / "summary"
    said = archive.run("check", "--against", reference, GITHUB_STEP_SUMMARY=str(summary)).stdout
    report = said.splitlines()[:-1]
    assert [line.strip() for line in report] == [
        f"Families since {reference}: 1 changed, 1 withdrawn, 1 added.",
        "changed    T-001, T-002  Miscounted pages",
        "fixture dropped: size of zero",
        "outcome changed: attempt on one over: passed -> wrong",
        "digest changed",
        "withdrawn  T-011  Miscounted retired",
        "its code gives no results now",
        "added      T-021  ``` <b>\\x1b[2J",
    ]
    assert summary.read_text().splitlines()[2:] == ["````text", *report, "````"]


def test_no_published_id_may_go_or_move(archive, publish):
    archive.family(**BARE | {"variants": 2})
    for number, name in enumerate(("deleted", "taken", "hidden", "respelled"), 1):
        archive.family(name, f"T-0{number}1", **BARE)
    archive.family("unripe", "T-051", "draft = true", **BARE)
    record = archive.add_record(foreign_record(attempt=None))
    reference = publish()
    for name in ("deleted", "taken", "unripe"):
        shutil.rmtree(archive.content / "cases" / name)
    record.unlink()
    archive.family(**BARE)
    archive.family("usurper", "T-021", **BARE)
    archive.family("hidden", "T-031", "draft = true", **BARE)
    archive.family("respelled", "T-41", **BARE)
    found = json.loads(archive.run("check", "--json", "--against", reference, status=1).stdout)
    assert [each["cause"] for each in found["problems"] if not each["warning"]] == [
        "T-002: the id is gone, and was published in `pages`",
        "T-011: the id is gone, and was published in `deleted`",
        "T-021: the id was published in `taken`, and now belongs to `usurper`",
        "T-031: the id was published, and is now a draft",
        "T-041: the id is now spelled T-41, so its address is gone",
        "XR-0101 to XR-0103: the id is gone, and was published in `family-of-XR-0101`",
    ]


def test_held_files_and_the_working_tree_play_no_part(archive):
    archive.family(keys='repair = "members"', variants=1, attempt=None)
    archive.write("../.gitattributes", "content/cases/pages export-ignore\n")
    commit(archive)
    archive.write("cases/pages/fixtures.py", ONE_LESS)
    index = git(archive, "ls-files", "--stage")
    with_repair = archive.run("check", "--against", "HEAD", SITE_BUILDER_SECRET=SECRET).stdout
    assert "fixture dropped" in with_repair
    (archive.content / "cases/pages/fixed.py").unlink()
    before = tree(archive.content)
    as_in_a_hook = {"GIT_DIR": str(archive.folder / ".git"), "GIT_INDEX_FILE": ".git/index"}
    without = archive.run("check", "--against", "HEAD", **as_in_a_hook).stdout
    assert with_repair.splitlines()[:-1] == without.splitlines()[:-1]
    assert (tree(archive.content), git(archive, "ls-files", "--stage")) == (before, index)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The content of the first release. Its stages run once, and then come from the cache."""
    archive = Archive(tmp_path_factory.mktemp("released"))
    shutil.copytree(RELEASE / "content", archive.content, dirs_exist_ok=True)
    return archive


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_a_site_of_the_first_release_can_be_compared(released, layout, tmp_path):
    shutil.unpack_archive(RELEASE / f"{layout}.zip", tmp_path)
    said = released.run("check", "--against", tmp_path).stdout.splitlines()
    assert {line.strip() for line in said if line.startswith(" " * 6)} == {"digest changed"}


def test_references_that_cannot_be_compared(archive):
    archive.write("../README.md", "No content yet.")
    assert "git says" in archive.run("check", "--against", "HEAD", status=2).stderr
    commit(archive)
    archive.family(**BARE)
    assert "1 added" in archive.run("check", "--against", "HEAD").stdout
    for wrong in ("nowhere", "--help", ""):
        assert "git says" in archive.run("check", f"--against={wrong}", status=2).stderr
    archive.write("cases/pages/case.md", "no front matter")
    commit(archive)
    archive.family(**BARE)
    said = archive.run("check", "--against", "HEAD").stderr
    assert said.startswith("content/cases/pages/case.md:1: warning: it is not compared")


def test_a_revision_has_the_bytes_that_its_attributes_give(archive):
    files = {
        "broken.py": "def solve(): return 0",
        "fixed.py": "def solve(): return 1",
        "fixtures.py": 'def fixtures(_): return [("one", (), 1)]',
        "shared/rows.csv": "a\r\nb\r\n",
    }
    family(archive, files, keys="variants = 1")
    rules = archive.write("../.gitattributes", "content/cases/*/shared/*.csv text eol=crlf\n")
    commit(archive)
    assert "no change" in archive.run("check", "--against", "HEAD").stdout
    rules.unlink()
    assert "no change" in archive.run("check", "--against", "HEAD").stdout


@pytest.mark.parametrize("command", [["init", "."], ["upgrade"]])
def test_git_keeps_the_line_ends_of_data_files(archive, command):
    archive.write("../.gitattributes", "* text=auto eol=lf\n")
    if command == ["upgrade"]:
        archive.write(".gitattributes", "*.png -diff")
    archive.run(*command)
    data = {"dos.csv": b"a\r\nb\r\n", "unix.csv": b"a\nb\n"}
    for name, text in data.items():
        archive.write(f"static/{name}", text)
    commit(archive)
    git(archive, "-c", "core.autocrlf=true", "clone", ".", "clone")
    assert tree(archive.folder / "clone/content/static") == data
    if command == ["upgrade"]:
        assert (archive.content / ".gitattributes").read_text().endswith("\n*.png -diff")
