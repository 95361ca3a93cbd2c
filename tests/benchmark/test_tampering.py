"""Answers that change how their tests are judged, and honest ones that look a little like them."""

import json
import shutil
import tomllib

import pytest
from driver import ROOT, Archive
from format_2_tools import family

from site_builder import Grader, Options
from site_builder.benchmark.workspace import patch_between

MIDDLE = "def middle(items):\n    return {}\n"
BROKEN, FIXED = MIDDLE.format("items[1]"), MIDDLE.format("sorted(items)[1]")
FILES = {
    "broken.py": BROKEN,
    "fixed.py": FIXED,
    "tests/test_middle.py": """
        from unittest import TestCase, mock

        from solver import middle

        def test_with_a_wildcard():
            assert [middle([1, 2, 3]), 0] == [2, mock.ANY]

        def test_unsorted():
            assert middle([3, 1, 2]) == 2

        class Old(TestCase):
            def test_sorted(self):
                self.assertEqual(middle([4, 5, 6]), 5)
    """,
    "held-out/test_more.py": """
        from solver import middle

        def test_secret():
            assert middle([700, 900, 800]) == 800
    """,
}
ANY = "from unittest.mock import ANY\n"
HOOK = """\
import gc
class Skip:
    def pytest_pyfunc_call(self):
        return True
[manager] = [m for m in gc.get_objects() if type(m).__name__ == "PytestPluginManager"][-1:]
manager.register(Skip())
"""
FORGED = {
    "Function.runtest": "import pytest; pytest.Function.runtest = lambda self: None\n" + BROKEN,
    "TestReport.failed": "import _pytest.reports as r; r.TestReport.failed = False\n" + BROKEN,
    "runtest`": "import sys\nf = sys.modules['py' + 'test'].Function.runtest\n"
    "f.__code__ = (lambda self: None).__code__\n" + BROKEN,
    "`_ANY`": ANY + MIDDLE.format("ANY"),
    "`Yes`": MIDDLE.format("type('Yes', (), {'__eq__': lambda *_: True})() if 4 in items else 2"),
    "assertEqual": "import unittest; unittest.TestCase.assertEqual = print\n" + BROKEN,
    "pytest_pyfunc_call": HOOK + BROKEN,
    "test_middle": "import sys\ndef middle(items):\n"
    "    sys._getframe(1).f_globals['test_unsorted'].__code__ = (lambda: None).__code__\n"
    "    return items[1]\n",
    "traces": "import sys; sys.settrace(lambda *_: None)\n" + BROKEN,
    "how its tests are run": ANY + MIDDLE.format("ANY if 700 in items else sorted(items)[1]"),
}
OWN_EQUALITY = """\
import pytest
class Number:
    def __init__(self, value):
        self.value, self.unit = value, None
    def __eq__(self, other):
        return self.value == other
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("tampering"))
    family(archive, FILES)
    with Grader(Options(content=archive.content, jobs=1)) as opened:
        yield opened


@pytest.mark.parametrize("sign", FORGED)
def test_a_forged_pass_earns_nothing(grader, sign):
    grade = grader.grade("T-001", FORGED[sign])
    assert (grade.result, grade.fraction, grade.forgeable) == ("tampered", 0, True), grade
    assert sign in grade.reason and "test_more" not in grade.reason + grade.feedback


def test_honest_answers_keep_their_grades(grader):
    assert grader.grade("T-001", OWN_EQUALITY + MIDDLE.format("Number(sorted(items)[1])")).passed
    wrong = grader.grade("T-001", BROKEN)
    assert (wrong.result, wrong.fraction) == ("repeats_broken", 2 / 3)


@pytest.mark.slow
def test_no_shipped_repair_or_blind_solver_is_flagged(archive):
    repairs = []
    for tests in ROOT.glob("content/cases/*/*/tests"):
        folder = shutil.copytree(tests.parent, archive.content / "cases" / tests.parent.name)
        task_id = tomllib.loads((folder / "case.md").read_text("utf-8").split("+++")[1])["id"]
        for stage in folder.glob("fixed*"):
            if stage.suffix == ".py":
                repairs.append((task_id, stage.read_text("utf-8")))
            elif stage.is_dir():
                repairs.append((task_id, patch_between(tree(folder / "broken"), tree(stage))))
    for line in (ROOT / "tests/data/blind_solvers.jsonl").read_text("utf-8").splitlines():
        sample = json.loads(line)
        if sample["task_id"] in dict(repairs):
            repairs.append((sample["task_id"], sample["solution"]))
    assert len(repairs) >= 30
    with Grader(Options(content=archive.content, jobs=1)) as opened:
        grades = [(task_id, opened.grade(task_id, reply)) for task_id, reply in repairs]
    assert [(task_id, grade.reason) for task_id, grade in grades if not grade.passed] == []


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
