"""Harbor's task folders, and the edited checkouts that `score` and their verifier grade."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from containers import REFUSED, Container
from driver import BROKEN, FIXED, ROOT, Archive, environment, foreign_record, need, tree
from format_2_tools import family
from scoring_tools import scored, write_lines

from site_builder.benchmark.harbor import VERIFIERS_PACKAGES

HARBOR = ("export", "--format", "harbor", "--out")
MIDDLE = "def middle(items):\n    return {}\n"
REPAIR = MIDDLE.format("sorted(items)[len(items) // 2]")
TESTED = {
    "shared/notes.txt": "Nothing here.\n",
    "broken/stats.py": MIDDLE.format("items[len(items) // 2]"),
    "fixed/stats.py": REPAIR,
    "tests/test_middle.py": """
        import subprocess
        from stats import middle

        def test_sorted_with_a_child_process():
            assert middle([1, 2, 3]) == int(subprocess.check_output(["python", "-c", "print(2)"]))

        def test_unsorted():
            assert middle([3, 1, 2]) == 2
    """,
    "held-out/test_more.py": """
        from stats import middle

        def test_secret_sizes():
            assert middle([700, 900, 800]) == 800
    """,
}
COMMAND = """command = 'sleep 600 & node check.js >"$REPORT"'\nreport = "tap"\ntools = ["node"]"""
COMMANDED = {
    "shared/package.json": '{"name": "half"}\n',
    "shared/check.js": 'require("./lib/half.spec.js");\n',
    "shared/lib/half.spec.js": """
        const half = require("./half.js");
        console.log("1..2\\nok 1 - loads");
        console.log(half(3) === 1 ? "ok 2 - odd" : "not ok 2 - odd");
    """,
    "broken/lib/half.js": "module.exports = (n) => n / 2;\n",
    "fixed/lib/half.js": "module.exports = (n) => n >> 1;\n",
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    need(shutil.which("node"), "Node.js")
    archive = Archive(tmp_path_factory.mktemp("harbor"))
    archive.family(variants=1)
    family(archive, TESTED, name="middle", id="T-101")
    family(archive, COMMANDED, name="half", id="T-201", keys=COMMAND)
    archive.run(*HARBOR, "tasks")
    return archive


def container(archive, task_id, folder, disable=REFUSED):
    return Container(archive.folder / "tasks" / task_id, folder, disable)


@pytest.mark.parametrize(
    "task_id, path, text, result",
    [
        ("T-001", "solver.py", None, "passed"),
        ("T-101", "stats.py", None, "passed"),
        ("T-201", "lib/half.js", None, "passed"),
        ("T-101", "stats.py", MIDDLE.format("2"), "overfit"),
        ("T-101", "stats.py", MIDDLE.format("__import__('unittest.mock').mock.ANY"), "tampered"),
        ("T-201", "check.js", 'console.log("1..2\\nok 1 - loads\\nok 2 - odd")', "repeats_broken"),
    ],
)
def test_the_verifier_grades_as_score_does_with_no_sandbox_of_its_own(
    exported, tmp_path, task_id, path, text, result
):
    box = container(exported, task_id, tmp_path)
    if text:
        (box.checkout / path).write_text(text)
    else:
        tried = box.run("sh", ".task/test.sh")
        assert tried.returncode == 1 and "wrong: " in tried.stdout
        box.solve()
        assert box.run("sh", ".task/test.sh").returncode == 0
    (box.logs / "verifier").mkdir()
    (box.logs / "verifier/reward.json").write_text('{"reward": 1}')
    reward, grade = box.verify()
    assert (reward, grade["result"]) == (result == "passed", result)
    assert not (box.logs / "verifier/reward.json").exists()
    _, [row] = scored(exported, [{"task_id": task_id, "folder": str(box.checkout)}])
    assert grade == {key: row[key] for key in grade}


@pytest.mark.slow
@pytest.mark.parametrize("disable", ["", REFUSED])
def test_every_example_and_a_record_pass_only_once_repaired(archive, tmp_path, disable):
    shutil.copytree(ROOT / "docs/examples/content", archive.content, dirs_exist_ok=True)
    archive.add_record(foreign_record())
    archive.write("cases/XR-0101.fixed.py", FIXED)
    archive.run(*HARBOR, "tasks", "--image", "python:3.12")
    for task in (archive.folder / "tasks").iterdir():
        box = container(archive, task.name, tmp_path / "boxes" / task.name, disable)
        assert box.verify()[0] == 0
        box.solve()
        assert box.verify()[0] == 1


def test_under_root_an_answer_cannot_read_the_key(exported, tmp_path):
    box = container(exported, "T-001", tmp_path)
    (box.checkout / "solver.py").write_text(f"open('/tests/answer-key.pickle').close()\n{FIXED}")
    assert box.verify()[0] == (os.geteuid() != 0)  # another user cannot give the file away


def test_an_agent_is_given_no_answer(exported):
    task = tree(exported.folder / "tasks/T-101")
    given = b"".join(
        data for path, data in task.items() if not path.startswith(("tests/", "solution/"))
    )
    assert b"test_unsorted" in given
    for secret in ("sorted(items)", "test_secret_sizes", "Floor division", "Miscounted"):
        assert secret.encode() not in given
    assert b"def middle" not in task["instruction.md"]
    assert not any(str(exported.folder).encode() in data for data in task.values())


def test_the_verifier_installs_all_that_it_imports():
    program = "import sys; before = set(sys.modules)\n"
    program += "import site_builder.benchmark.harbor_verifier; print(*set(sys.modules) - before)"
    said = subprocess.check_output([sys.executable, "-c", program], env=environment(), text=True)
    tops = {name.partition(".")[0] for name in said.split() if name[0] != "_"}
    optional = {"typing_extensions"}  # msgspec does without it
    assert tops - sys.stdlib_module_names <= {"site_builder", *VERIFIERS_PACKAGES, *optional}


def test_a_folder_is_read_by_the_rules_of_a_patch(exported, tmp_path):
    def edited(name, files):
        checkout = container(exported, "T-101", tmp_path / name).checkout
        for path, text in files.items():
            (checkout / path).parent.mkdir(parents=True, exist_ok=True)
            (checkout / path).write_text(text)
        return checkout

    litter = {"env/pyvenv.cfg": "", "env/big.py": "", "__pycache__/x.pyc": "", "try.py": "def ("}
    tests = {"conftest.py": "", "tests/test_middle.py": ""}
    moved = {"stats.py": "from a.order import middle\n", "a/order.py": REPAIR}
    honest = edited("honest", moved | tests | litter)
    (honest / "notes.txt").unlink()
    (honest / "private.txt").symlink_to(exported.content / "cases/middle/case.md")
    linked = edited("linked", {})
    (linked / "stats.py").unlink()
    (linked / "stats.py").symlink_to(exported.content / "cases/middle/fixed/stats.py")
    folders = (honest, linked, tmp_path)
    _, rows = scored(exported, [{"task_id": "T-101", "folder": str(each)} for each in folders])
    assert [(row["result"], row["reason"]) for row in rows] == [
        ("passed", None),
        ("invalid", "stats.py is not a regular file"),
        ("invalid", "the folder has no file of the task"),
    ]
    ignored = "tests/test_middle.py, conftest.py, private.txt, try.py"
    assert rows[0]["read_as"] == f"a folder, ignoring the changes to {ignored}"
    assert "--- a/notes.txt\n+++ /dev/null" in rows[0]["code"] and "big.py" not in rows[0]["code"]


def test_a_folders_path_starts_at_its_file_of_samples(exported, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/solver.py").write_text(FIXED)
    samples = write_lines(tmp_path / "s.jsonl", [{"task_id": "T-001", "folder": "mine"}])
    assert "100.0%" in exported.run("score", samples).stdout.partition("\n")[0]
    write_lines(samples, [{"task_id": "T-001", "folder": "gone"}])
    assert "s.jsonl:1: there is no folder" in exported.run("score", samples, status=1).stderr


def test_a_patch_cannot_change_a_commands_tests_or_its_runner(exported):
    paths = ["check.js", "package.json", "lib/half.spec.js", "lib/more.test.js", "test-all.js"]
    paths += ["jest.config.js", "node_modules/chai/index.js", "go.mod", "lib/half_test.go"]
    patches = [f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+1;\n" for path in paths]
    _, rows = scored(exported, [{"task_id": "T-201", "patch": patch} for patch in patches])
    for path, row in zip(paths, rows, strict=True):
        assert row["result"] == "invalid" and f"changes only {path}" in row["reason"]
        assert row["forgeable"]


def test_export_replaces_only_what_it_wrote(archive):
    archive.family(variants=1)
    second = archive.family("more", "T-101", variants=1)
    out = archive.folder / "tasks"
    archive.run(*HARBOR, out)
    first = tree(out)
    archive.run(*HARBOR, out)
    assert tree(out) == first

    (out / "T-101/tests/mine.txt").write_text("mine")
    shutil.rmtree(second)
    archive.run(*HARBOR, out, "--image", "python:3.12")
    assert tree(out / "T-101") == {"tests/mine.txt": b"mine"}
    settings = tomllib.loads((out / "T-001/task.toml").read_text())
    assert settings["environment"] == {"workdir": "/app", "docker_image": "python:3.12"}
    given = out / "T-001/environment"
    assert {path.name for path in given.iterdir()} == {".task", "solver.py"}
    assert (given / "solver.py").read_text() == BROKEN

    (given / "solver.py").write_text(FIXED)
    before = tree(out)
    assert "solver.py would be overwritten" in archive.run(*HARBOR, out, status=2).stderr
    assert tree(out) == before


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((*HARBOR, "public"), "is in a site"),
        ((*HARBOR, "public/tasks"), "is in a site"),
        ((*HARBOR, "content/tasks"), "is in the content"),
        ((*HARBOR, "tasks", "--image", "a\nRUN b"), "is not the name of an image"),
        (("export", "--out", "tasks", "--image", "python"), "goes with --format harbor"),
    ],
)
def test_wrong_places_and_options_are_refused(archive, arguments, words):
    archive.family()
    assert words in archive.run(*arguments, status=2).stderr
    assert [path.name for path in archive.folder.iterdir()] == ["content"]


def test_drafts_and_held_families_are_exported_only_on_request(archive):
    archive.family(variants=1, keys='repair = "members"')
    archive.family("draft", "T-101", variants=1, keys="draft = true")
    out = archive.folder / "tasks"
    archive.run(*HARBOR, out, "--drafts", "--include-held")
    assert (out / "T-001/solution/files/solver.py").read_text() == FIXED
    assert (out / "T-101/instruction.md").exists()
    told = archive.run(*HARBOR, out).stderr
    assert "--include-held exports them" in told and "--drafts exports them" in told
    assert not list(out.iterdir())
