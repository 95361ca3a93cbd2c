"""Tasks of format 2: other entries, `accept`, projects answered by edits, and pytest tasks."""

import subprocess

import pytest
from driver import Archive
from format_2_tools import code, family
from scoring_tools import exported, scored

from site_builder import Grader, Options

TAX = "from till import rates\n\n\ndef with_tax(cents):\n    return {}\n"
FLOOR, ROUND = "cents + cents * rates.PERCENT // 100", "cents + (cents * rates.PERCENT + 50) // 100"
CEILING = "cents - -cents * rates.PERCENT // 100"
PROJECT = {
    "shared/src/till/__init__.py": "",
    "shared/src/till/rates.py": b"PERCENT = 10\r\n",
    "shared/logo.bin": b"\xff\x00",
    "shared/driver.py": "from till import tax\ndef run(cents):\n    return tax.with_tax(cents)\n",
    "broken/src/till/tax.py": TAX.format(FLOOR),
    "attempt-round-up/src/till/tax.py": TAX.format(CEILING),
    "fixed/src/till/tax.py": TAX.format(ROUND),
    "fixtures.py": "def fixtures(v): return [('up', (17,), 19), ('down', {'cents': 12}, 13)]\n",
    "generate.py": "def generate(rng):\n    return (rng.randrange(1000),)\n",
}
MIDDLE = "def middle(items):\n    return {}\n"
TESTED = {
    "broken.py": MIDDLE.format("items[len(items) // 2]"),
    "fixed.py": MIDDLE.format("sorted(items)[len(items) // 2]"),
    "tests/test_middle.py": """
        from solver import middle

        def test_sorted():
            assert middle([1, 2, 3]) == 2

        def test_unsorted():
            assert middle([3, 1, 2]) == 2
    """,
    "held-out/test_more.py": """
        from solver import middle

        def test_secret_sizes():
            assert middle([700, 900, 800]) == 800
    """,
}
FACTOR = """
    class Maths:
        @staticmethod
        def factor(n, *, least=2):
            if n < 4:
                raise ValueError("too small")
            return {}
"""
ACCEPTING = {
    "broken.py": FACTOR.format("least"),
    "fixed.py": FACTOR.format("next(d for d in range(least, n) if n % d == 0)"),
    "fixtures.py": """
        def fixtures(variant):
            return [("odd", {"n": 15}, 3), ("small", (1,), ValueError("too small"))]

        def accept(arguments, result):
            return result in (3, 5)
    """,
}


def swap(path, old, new):
    return f"{path}\n```python\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```\n"


def new_file(path, line):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"


def returning(value):
    return swap("solver.py", "    return items[len(items) // 2]", f"    return {value}")


MEND = swap("src/till/tax.py", f"    return {FLOOR}", f"    return {ROUND}")
REPLIES = {
    "a replacement": ("T-001", MEND, "passed"),
    "a shorter path": ("T-001", MEND.replace("src/", ""), "passed"),
    "no path": ("T-001", MEND.partition("\n")[2], "passed"),
    "a whole file": ("T-001", f"In `till/tax.py`:\n```python\n{TAX.format(ROUND)}```", "passed"),
    "one function": ("T-001", f"```\ndef with_tax(cents):\n    return {ROUND}\n```", "passed"),
    "a new module": (
        "T-001",
        new_file("src/till/half.py", "HALF = 50")
        + MEND.replace("50", "half.HALF")
        + swap("src/till/tax.py", "from till import rates", "from till import half, rates"),
        "passed",
    ),
    "a change log too": ("T-001", MEND + swap("NEWS.md", "old", "new"), "passed"),
    "the attempt": ("T-001", MEND.replace(ROUND, CEILING), "repeats_attempt"),
    "a shared file": (
        "T-001",
        swap("src/till/rates.py", "PERCENT = 10", "PERCENT = 12"),
        "overfit",
    ),
    "the driver": ("T-001", swap("driver.py", "tax.with_tax(cents)", "19"), "invalid"),
    "a file that is not there": ("T-001", MEND.replace("tax.py", "duty.py"), "invalid"),
    "a path that leaves the tree": ("T-001", MEND + new_file("../out.py", "x = 1"), "invalid"),
    "a file in place of a folder": ("T-001", MEND + new_file("src/till", "x"), "invalid"),
    "a syntax error": ("T-001", MEND.replace(ROUND, "("), "invalid"),
    "tests, an edit": ("T-011", returning("sorted(items)[1]"), "passed"),
    "tests, the file": ("T-011", TESTED["fixed.py"], "passed"),
    "tests, the original": ("T-011", TESTED["broken.py"], "repeats_broken"),
    "tests, another wrong value": ("T-011", returning("2 + (items[0] == 3)"), "wrong"),
    "tests, a constant": ("T-011", returning("2"), "overfit"),
    "tests, skipped": ("T-011", returning("__import__('pytest').skip()"), "wrong"),
    "tests, an exit": ("T-011", returning("__import__('os')._exit(0)"), "raised"),
    "tests, no module": ("T-011", "--- a/solver.py\n+++ /dev/null\n@@ -1,2 +0,0 @@\n", "raised"),
    "tests, edited": (
        "T-011",
        returning("items[1]")
        + swap("tests/test_middle.py", "    assert middle([3, 1, 2]) == 2", "    pass")
        + new_file("conftest.py", "import solver; solver.middle = lambda i: sorted(i)[1]"),
        "repeats_broken",
    ),
    "tests, looking for the held-out ones": (
        "T-011",
        returning("sorted(items)[1] if __import__('os').path.exists('held-out') else 0"),
        "wrong",
    ),
    "another right answer": ("T-021", code(FACTOR.format("5")), "passed"),
    "an answer that is not accepted": ("T-021", code(FACTOR.format("1")), "wrong"),
    "the broken method": ("T-021", code(ACCEPTING["broken.py"]), "repeats_broken"),
    "another message": ("T-021", code(FACTOR.format("5")).replace("too small", "no"), "raised"),
    "a method's body": (
        "T-021",
        "if n < 4:\n    raise ValueError('too small')\nreturn 3",
        "passed",
    ),
}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("project-tasks"))
    family(archive, PROJECT, "tax", keys='variants = 1\nentry = "driver:run"')
    family(archive, TESTED, "middle", "T-011")
    family(archive, ACCEPTING, "factor", "T-021", 'variants = 1\nentry = "Maths.factor"')
    archive.tasks = exported(archive)
    samples = [{"task_id": task_id, "solution": reply} for task_id, reply, _ in REPLIES.values()]
    archive.report, rows = scored(archive, samples, "--html", "report.html")
    archive.rows = dict(zip(REPLIES, rows, strict=True))
    return archive


@pytest.mark.parametrize("name", REPLIES)
def test_a_reply_gets_its_result(bench, name):
    assert bench.rows[name]["result"] == REPLIES[name][2], bench.rows[name]


def test_a_row_shows_the_diff_that_ran_and_what_a_test_compared(bench):
    row = bench.rows["tests, edited"]
    assert row["read_as"] == "edits, ignoring the changes to tests/test_middle.py, conftest.py"
    assert row["code"].endswith("+    return items[1]\n") and "conftest" not in row["code"]
    assert (row["actual"], row["expected"]) == ("1", "2")
    assert row["first_failure"] == "tests/test_middle.py::test_unsorted"
    assert "No module named 'solver'" in bench.rows["tests, no module"]["reason"]


def test_tasks_that_pytest_judges_are_marked(bench):
    marks = [(task["kind"], task["forgeable"]) for task in bench.tasks.values()]
    assert marks == [("project", False), ("tests", True), ("function", False)]
    assert (bench.report["tasks_forgeable"], bench.report["tasks_without_held_out"]) == (1, 1)
    page = (bench.folder / "report.html").read_text(encoding="utf-8")
    assert page.count('<span class="tally">forgeable') == 1


def test_held_out_tests_are_in_no_export_page_or_feedback(bench):
    assert "test_secret_sizes" in bench.rows["tests, a constant"]["reason"]
    with Grader(Options(content=bench.content, jobs=1)) as grader:
        feedback = grader.grade("T-011", returning("2")).feedback
        partly = grader.grade("T-011", returning("items[0] - 1"))
    assert partly.fraction == 0.5 and "assert 0 == 2" in partly.feedback
    page = (bench.folder / "report.html").read_text(encoding="utf-8")
    for text in (str(bench.tasks), page, feedback):
        assert "secret_sizes" not in text and "700, 900" not in text and "== 800" not in text


def test_prompts_show_the_files_and_the_failing_test(bench):
    project, tested, accepting = bench.tasks.values()
    assert f"src/till/tax.py\n\n```python\n{TAX.format(FLOOR)}```" in project["repair_prompt"]
    assert "driver.py (it cannot be changed)" in project["repair_prompt"]
    assert f"-    return {FLOOR}\n+    return {CEILING}\n" in project["retry_prompts"][0]
    assert "    run(cents=12)\n    expected: 13" in project["retry_prompts"][0]
    assert "def test_unsorted():\n    assert middle([3, 1, 2]) == 2\n" in tested["symptom_prompt"]
    assert tested["FAIL_TO_PASS"] == ["tests/test_middle.py::test_unsorted"]
    assert "def factor(n, *, least=2):" in accepting["prompt"]


def test_each_canonical_solution_passes_and_git_applies_a_projects(bench, tmp_path):
    samples = [
        {"task_id": k, "completion": t["canonical_solution"]} for k, t in bench.tasks.items()
    ]
    assert scored(bench, samples)[0]["pass@1"] == 1
    task = bench.tasks["T-001"]
    for file in task["files"]:
        (tmp_path / file["path"]).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file["path"]).write_bytes(file["text"].encode())
    patch = task["canonical_solution"].encode()
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
    assert (tmp_path / "src/till/tax.py").read_text() == TAX.format(ROUND)
    assert (task["code_lines"], task["repair_lines"]) == (5, 2)


def test_a_held_task_tells_nothing_of_its_repair_or_held_out_tests(archive):
    folder = family(archive, TESTED, keys='repair = "members"')
    tasks = exported(archive)
    _, [row] = scored(archive, [{"task_id": "T-001", "patch": returning("2")}])
    assert row["result"] == "overfit" and "secret" not in str(row) and "800" not in str(row)
    (folder / "fixed.py").unlink()
    (folder / "held-out/test_more.py").unlink()
    assert exported(archive) == tasks


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    """Its stages run once, and then come from the cache."""
    archive = Archive(tmp_path_factory.mktemp("tested"))
    family(archive, TESTED)
    return archive


@pytest.mark.parametrize(
    ("check", "status", "message"),
    [
        ("middle([9, 7, 8]) == 7", 1, "test_more.py:3: fixed fails the held-out test"),
        ("middle([7]) == 7", 0, "warning: broken passes every held-out test"),
        ("(", 1, "held-out tests cannot be run on fixed: pytest cannot collect"),
    ],
)
def test_check_runs_the_held_out_tests(tested, check, status, message):
    test = f"from solver import middle\ndef test_more():\n    assert {check}\n"
    tested.write("cases/pages/held-out/test_more.py", test)
    assert message in tested.run("check", status=status).stderr


def test_a_draft_is_a_task_on_request_and_its_failing_tests_state_it(archive):
    case = family(archive, TESTED, keys="variants = 1\ndraft = true") / "case.md"
    head = case.read_text().rpartition("+++")[0]
    case.write_text(f"{head}+++\nFILL IN: Write it.\n\n<!-- The fix sorts. -->\n")
    assert "Drafts left out: 1." in archive.run("export", "--out", "export").stderr
    [task] = exported(archive, "--drafts").values()
    for prompt in (task["repair_prompt"], task["symptom_prompt"]):
        assert "pass now.\n\n- tests/test_middle.py::test_unsorted\n\n" in prompt
    assert "FILL IN" not in str(task) and "sorts" not in str(task)
    sample = {"task_id": "T-001", "solution": TESTED["fixed.py"]}
    assert scored(archive, [sample], "--drafts")[0]["pass@1"] == 1
    assert "needs --drafts" in archive.run("score", "samples.jsonl", status=1).stderr
