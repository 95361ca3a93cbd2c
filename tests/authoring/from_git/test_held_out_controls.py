"""A draft as a task: what judges it beside its published tests, and what its prompt tells."""

import io
import json
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from driver import SECRET, need
from histories import (
    BROKEN,
    CODE,
    FIX,
    FIXED,
    OLD_TESTS,
    START,
    TESTS,
    History,
    draft,
    everything_in,
    keys_of,
)
from scoring_tools import exported, scored

from site_builder.authoring.from_git.new_names import defined_names
from site_builder.benchmark.prompts import PEERS, _with_peers
from site_builder.benchmark.workspace import unified_diff
from site_builder.members.roster import KEYRING_PATH, open_keyring
from site_builder.sandbox import confinement

TITLE = "def title(text):\n    return text.title()\n"
OTHERS = {
    CODE: BROKEN + TITLE,
    "tests/words.txt": "far away words",
    "tests/test_title.py": """\
import os
from paging.count import title

def test_title():
    assert title(open("tests/words.txt").read()) == "Far Away Words"

def test_never():
    assert False

def test_by_the_seed():
    assert os.environ["PYTHONHASHSEED"] != "0"
""",
    "tests/test_secret.py": "def test_key():\n    assert open('tests/.env').read()\n",
    "tests/.env": "TOKEN=swordfish",
    "tests/test_unloadable.py": "import no_such_package\n",
}


def controls_of(folder):
    return tomllib.loads((folder / "held-out/controls.toml").read_text())["tests"]


def results(archive, path, before, *answers):
    edits = [unified_diff({path: before}, [(path, answer)]) for answer in answers]
    samples = [{"task_id": "CASE00001", "completion": edit} for edit in edits]
    _, rows = scored(archive, samples, "--drafts")
    return [row["result"] for row in rows]


def test_a_checkout_is_judged_on_its_own_copy_of_a_module_that_only_controls_use(archive, tmp_path):
    test = "from paging.words import title\ndef test_title(): assert title('a b') == 'A B'\n"
    others = {"paging/words.py": TITLE, "tests/test_words.py": test}
    history = History(tmp_path / "project", START | others)
    history.commit(FIX)
    assert (draft(archive, history) / "held-out/controls/paging/words.py").exists()
    shutil.copytree(tmp_path / "project", tmp_path / "spoiled")
    (tmp_path / "spoiled/paging/words.py").write_text(TITLE.replace(".title()", ""))
    folders = [str(tmp_path / name) for name in ("project", "spoiled")]
    _, rows = scored(archive, [{"task_id": "CASE00001", "folder": f} for f in folders], "--drafts")
    assert [row["result"] for row in rows] == ["passed", "overfit"]


def test_a_fix_that_breaks_another_test_of_the_project_does_not_pass(archive, tmp_path):
    history = History(tmp_path / "project", START | OTHERS)
    history.commit(FIX | {CODE: FIXED + TITLE})
    folder = draft(archive, history)
    assert controls_of(folder) == ["tests/test_title.py::test_title"]
    assert "swordfish" not in everything_in(folder)
    shortcut = FIXED + TITLE.replace("text.title()", "text")
    assert results(archive, CODE, OTHERS[CODE], FIXED + TITLE, shortcut) == ["passed", "overfit"]

    # A build does not run them, and check does.
    (folder / "held-out/controls/tests/words.txt").write_text("far away and wrong")
    archive.run("build", "--drafts")
    assert "far away" not in everything_in(archive.public).lower()
    said = archive.run("check", status=1).stderr
    assert "fixed fails the control `tests/test_title.py::test_title`" in said


@pytest.mark.slow
def test_a_member_gets_them_although_they_resemble_the_published_tests(archive, tmp_path):
    archive.write("site.toml", 'repair = "members"\n')
    archive.env = {"SITE_BUILDER_SECRET": SECRET}
    twin = OLD_TESTS + "\ndef test_none():\n    assert pages(0, 10) == 0\n"
    history = History(tmp_path / "project", START | {"tests/test_twin.py": twin})
    history.commit(FIX)
    draft(archive, history)
    code = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    archive.run("build", "--drafts")
    assert "test_none" not in everything_in(archive.public)

    key = open_keyring((archive.public / KEYRING_PATH).read_bytes(), code)
    path, bundle = "cases/CASE00001/bundle.sealed", tmp_path / "bundle"
    opened = key.open(path, (archive.public / path).read_bytes())
    zipfile.ZipFile(io.BytesIO(opened)).extractall(bundle)
    (bundle / "mine.py").write_text("def pages(total, size):\n    return 2\n")
    for answer, verdict in (("fixed", "passed"), ("mine.py", "overfit")):
        command = [sys.executable, "score.py", answer]
        done = subprocess.run(command, cwd=bundle, capture_output=True, text=True)
        assert done.stdout.split()[-1] == verdict, done.stderr


def test_tests_that_a_crash_keeps_from_running_are_controls_too(archive, tmp_path):
    need(confinement.has_namespaces(), "bubblewrap")
    need(shutil.which("awk"), "awk")
    code = "BEGIN { print (n == 0 ? 0 : int(%s / 10)) }\n"
    start = 'is() { [ "$(awk -v n=$1 -f pages.awk)" = $2 ]; }\n'
    new = 'is 11 2 || { echo "not ok - eleven"; exit 1; }\necho "ok - eleven"\n'
    old = 'is 0 0 || printf "not "\necho "ok - none"\necho 1..1\n'
    history = History(tmp_path / "project", {"pages.awk": code % "n", "tests/t.sh": start + old})
    history.commit({"pages.awk": code % "(n + 9)", "tests/t.sh": start + new + old})
    folder = draft(
        archive,
        history,
        "--command",
        'sh tests/t.sh >"$REPORT"',
        "--report",
        "tap",
        "--tool",
        "awk",
    )
    assert (keys_of(folder)["tests"], controls_of(folder)) == (["eleven"], ["none"])
    answers = (code % "(n + 9)", "BEGIN { print 2 }\n")
    assert results(archive, "pages.awk", code % "n", *answers) == ["passed", "overfit"]


def test_a_prompt_gives_the_new_names_and_every_failing_test_but_no_commit(archive, tmp_path):
    history = History(tmp_path / "project")
    history.git("remote", "add", "origin", "git@github.com:lib/Paging.git")
    fixed = "def pages(total, size, round_up=False):\n    spare = round_up * (size - 1)\n"
    fixed += "    return (total + spare).__floordiv__(size)\n"
    tests = START[TESTS] + "".join(
        f"\ndef test_{total}():\n    spare = pages({total}, 10, round_up=True)\n"
        "    assert spare.__floordiv__(1)\n"
        for total in (1, 2)
    )
    fix = history.commit({CODE: fixed, TESTS: tests})
    assert keys_of(draft(archive, history))["evaluation_group"] == "paging"
    archive.run("export", "--out", archive.folder / "out", "--drafts")
    task = json.loads((archive.folder / "out/tasks.jsonl").read_text())
    for prompt in (task["repair_prompt"], task["symptom_prompt"]):
        assert "- `round_up`, as in `spare = pages(1, 10, round_up=True)`\n\n" in prompt
        assert prompt.count("`, as in `") == 1
        assert "def test_1()" in prompt
        assert "def test_2()" in prompt
        assert fix[:7] not in prompt


@pytest.mark.parametrize(
    ("path", "code", "own", "of_libraries"),
    [
        (
            "a.py",
            "from fractions import Fraction\nMOST = 1\ndef cut(self, strict: Fraction):\n"
            "    places = self.width = sorted(os.fspath(x).removeprefix(y['unit']), reverse=True)",
            "MOST cut strict width unit",
            "Fraction places fspath removeprefix reverse",
        ),
        (
            "a.js",
            "class Pager {\n  last(n) {\n    this.width = Number.isInteger(opts.depth);\n"
            "    if (n.flatMap(BigInt(n))) {\n      throw new RangeError({ unit: Math.PI });",
            "Pager last width depth unit",
            "isInteger flatMap BigInt RangeError PI",
        ),
        (
            "a.go",
            "var (\n\tErrLong = errors.New(s)\n)\ntype Pager struct {\n\tWidth time.Duration\n}\n"
            "func (p *Pager) Last() bool {\n\tif strings.HasPrefix(a, b) {\n\tswitch err {\n"
            "\tcase io.EOF:\n\t\treturn x == math.MaxInt64",
            "ErrLong Pager Width Last",
            "New Duration HasPrefix EOF MaxInt64",
        ),
    ],
    ids=["Python", "JavaScript", "Go"],
)
def test_a_name_of_a_library_is_not_one_that_a_fix_brings(path, code, own, of_libraries):
    names = defined_names(path, code)
    assert names.intersection(f"{own} {of_libraries}".split()) == set(own.split())


def test_a_large_faulty_file_has_any_rank_among_the_files_shown_with_it():
    sizes = {f"module_{number}.py": 30_000 + 100 * number for number in range(40)}
    runs = {path: _with_peers(path, sizes) for path in sizes}
    assert {len(run) for run in runs.values()} == {PEERS + 1}
    assert {run.index(path) for path, run in runs.items()} == set(range(PEERS + 1))


def test_a_prompt_has_the_data_that_came_with_the_fix(archive, tmp_path):
    test = """\
from paging.count import pages
def test_rows():
    for row in open("tests/rows.txt"):
        assert pages(*map(int, row.split()[:2])) == int(row.split()[2])
"""
    rows = {"tests/test_rows.py": test, "tests/rows.txt": "70 10 7\n"}
    history = History(tmp_path / "project", START | rows)
    history.commit({CODE: FIXED, "tests/rows.txt": "70 10 7\n4711 10 472\n"})
    draft(archive, history)
    prompt = exported(archive, "--drafts")["CASE00001"]["repair_prompt"]
    assert "4711 10 472" in prompt and "70 10 7" not in prompt


def test_a_draft_says_so_where_its_own_tests_use_up_the_budget(archive, tmp_path, monkeypatch):
    history = History(tmp_path / "project", START | OTHERS)
    history.commit(FIX | {CODE: FIXED + TITLE})
    monkeypatch.setattr("site_builder.authoring.from_git.controls.BUDGET", -1)
    done = archive.run("new", "--from-git", history.folder, "HEAD")
    assert "so only the nearest judge it" in done.stdout + done.stderr
