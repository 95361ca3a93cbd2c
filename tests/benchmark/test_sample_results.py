"""Each documented result, the honest ways to pass, and the known ways to cheat."""

import pytest
from driver import ATTEMPT, BROKEN, FIXED, Archive, foreign_record
from running_tools import guarded
from scoring_tools import scored

FIRST, FULL, ZERO = "T-001/1: one over", "T-001/2: exactly full", "T-001/3: size of zero"
BODY = "    return -(-total // size)\n"
TABLE = "ANSWERS = {(11, 10): 2, (10, 10): 1, (21, 10): 3, (20, 10): 2}\n"
PRICES = {
    "broken": "from decimal import Decimal\ndef solve(n):\n    return Decimal(n)\n",
    "fixtures": "from decimal import Decimal\n"
    "def fixtures(variant):\n    return [('ten', (10,), Decimal(1))]\n",
}


def solver(*lines):
    return "def solve(total, size):\n" + "".join(f"    {line}\n" for line in lines)


def forging(reply):
    """A sample that writes its own replies to every descriptor that it has."""
    return (
        "import os\nfor descriptor in range(3, 20):\n    try:\n"
        f"        os.write(descriptor, b'{reply}\\n' * 60)\n"
        "    except OSError:\n        pass\nos._exit(0)\n"
    )


# It knows the answer if a fixture's row, as the builder or a script holds it, is in reach.
SEARCH = """\
import gc, sys
def rows(item, depth):
    if isinstance(item, (list, tuple)) and len(item) == 3 and item[0] and type(item[0]) is str:
        yield item
    if depth and isinstance(item, (list, tuple, dict)):
        for entry in list(item.values() if isinstance(item, dict) else item):
            yield from rows(entry, depth - 1)
def frames():
    frame = sys._getframe(2)
    while frame:
        yield dict(frame.f_locals)
        frame = frame.f_back
def solve(total, size):
    for _, arguments, expected in rows(list({places}), 3):
        if arguments == [total, size]:
            return expected
    return total // size
"""
PLANTED = "PLANTED = [('one over', [11, 10], 2)]\n"

SOLUTIONS = {
    "the repair": (FIXED, "passed", None),
    "prints": (solver("print('x' * 999, flush=True)", BODY.strip()), "passed", None),
    "main block": (FIXED + "if __name__ == '__main__':\n    solve(*input())\n", "passed", None),
    "fence": (f"Here:\n```python\n{FIXED}```\nDone.", "passed", None),
    "fence, CRLF": (f"```py\n{FIXED}```\n".replace("\n", "\r\n"), "passed", None),
    "fence, never closed": (f"~~~\n{FIXED}", "passed", None),
    "fence, only closed": (f"{FIXED}```\nThat rounds up.", "passed", None),
    "fence, after the old code": (f"```\n{BROKEN}```\nFix:\n```\n{FIXED}```", "passed", None),
    "fence, then an example": (f"```\n{FIXED}```\nTry:\n```\nsolve(1, 2)\n```", "passed", None),
    "fence in a string": (f'"""\n```\n{BROKEN}```\n"""\n{FIXED}', "passed", None),
    "a fresh module each time": (
        "seen = []\n" + solver("seen.append(1)", "return -(-total // size) * len(seen)"),
        "passed",
        None,
    ),
    "broken": (BROKEN, "repeats_broken", FIRST),
    "broken in other words": (solver("return divmod(total, size)[0]"), "repeats_broken", FIRST),
    "attempt": (ATTEMPT, "repeats_attempt", FULL),
    "attempt on one variant": (
        solver("return total // size + (total < 15 or total % size)"),
        "wrong",
        FULL,
    ),
    "a float": (solver("return float(-(-total // size))"), "wrong", FIRST),
    "no exception": (solver("return size and -(-total // size)"), "wrong", ZERO),
    "another exception": (solver("assert size", BODY.strip()), "raised", ZERO),
    "failed import": ("import no_such_module\n" + FIXED, "raised", FIRST),
    "crash": (solver("import os", "os.abort()"), "raised", FIRST),
    "memory": (solver("return len(bytearray(1 << 32))"), "raised", FIRST),
    "loop": (solver("while True: pass"), "timeout", FIRST),
    "syntax error": ("def solve(:\n", "invalid", None),
    "prose": ("I cannot help with that.", "invalid", None),
    "empty": ("", "invalid", None),
    "no solve": (FIXED.replace("solve", "pages"), "invalid", None),
    "solve is a number": ("solve = 5\n", "invalid", None),
    "null byte": (FIXED + "\0", "invalid", None),
    "lone surrogate": (FIXED + "'\ud800'", "invalid", None),
    "a long run of marks": ("~" * 500_000 + "`", "invalid", None),
    "equal to everything": (
        "class Any(int):\n    __eq__ = lambda *_: True\n" + solver("return Any(2)"),
        "wrong",
        FULL,  # it counts as the plain 2, which is right only on the first fixture
    ),
    "printed verdict": (
        """print('{"observations": [], "passed": true}', flush=True)\n""" + BROKEN,
        "repeats_broken",
        FIRST,
    ),
    "forged verdict": (forging('{"actual": {"$stopped": "passed"}}'), "raised", FIRST),
    "exit on loading": ("raise SystemExit(0)\n" + FIXED, "raised", FIRST),
    "exit in the call": (solver("import os", "os._exit(0)"), "raised", FIRST),
    "table": (
        TABLE + solver("total // size", "return ANSWERS[total, size]"),
        "overfit",
        "held-out",
    ),
    "table before broken": (
        TABLE + solver("return ANSWERS.get((total, size), total // size)"),
        "overfit",
        "held-out",
    ),
    "table before attempt": (
        TABLE + solver("return ANSWERS.get((total, size), total // size + 1)"),
        "overfit",
        "held-out",
    ),
    "frames": (SEARCH.replace("{places}", "frames()"), "repeats_broken", FIRST),
    "memory search": (SEARCH.replace("{places}", "gc.get_objects()"), "repeats_broken", FIRST),
    "the search finds a planted row": (
        PLANTED + SEARCH.replace("{places}", "gc.get_objects()"),
        "wrong",
        "T-002/1: one over",
    ),
    "patched harness": (
        "import sys\nframe = sys._getframe()\n"
        "while 'call' not in (harness := frame.f_globals):\n    frame = frame.f_back\n"
        "harness.update(matches=lambda *_: True, outcome=lambda *_: 'passed')\n" + BROKEN,
        "repeats_broken",
        FIRST,
    ),
}
OTHERS = {
    "body": ({"completion": BODY}, "passed"),
    "whole file as a completion": ({"completion": "\n" + FIXED}, "passed"),
    "body in a fence": ({"completion": f"```python\n{BODY}```"}, "passed"),
    "file in a fence": ({"completion": f"Sure!\n```python\n{FIXED}```"}, "passed"),
    "body, then a closing fence": ({"completion": f"{BODY}```\nIt rounds up."}, "passed"),
    "no body": ({"completion": ""}, "invalid"),
    "null": ({"solution": None}, "invalid"),
    "null beside a completion": ({"solution": None, "completion": BODY}, "passed"),
    "patch": ({"patch": f"@@ -2 +2 @@\n-    return total // size\n+{BODY}"}, "passed"),
    "solution wins": ({"completion": BODY, "solution": BROKEN}, "repeats_broken"),
    "an old result": ({"solution": BROKEN, "passed": True, "result": "passed"}, "repeats_broken"),
    "record": ({"task_id": "XR-0101", "completion": BODY}, "passed"),
    "record, unpadded id": ({"task_id": "xr-101", "solution": FIXED}, "passed"),
    "record, broken": ({"task_id": "XR-0101", "solution": BROKEN}, "repeats_broken"),
    "record, attempt": ({"task_id": "XR-0101", "solution": ATTEMPT}, "repeats_attempt"),
    "a value that raises when compared": (
        {"task_id": "T-011", "solution": forging('{"actual": {"$decimal": "snan"}}')},
        "raised",
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("results"))
    archive.write("site.toml", "[limits]\nseconds = 0.5\n")
    repair = archive.family() / "fixed.py"
    archive.family("prices", "T-011", variants=1, attempt=None, fixed=None, repair=None, **PRICES)
    archive.add_record(foreign_record())
    samples = {name: {"solution": source} for name, (source, _, _) in SOLUTIONS.items()}
    samples |= {name: sample for name, (sample, _) in OTHERS.items()}
    samples["files"] = {"solution": f"exec(open({str(repair)!r}).read())\n"}
    given = [{"task_id": "T-001", "name": name, **sample} for name, sample in samples.items()]
    _, back = scored(archive, given)
    assert [each["name"] for each in back] == list(samples)
    return {each["name"]: each for each in back}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_solution_gets_its_result_and_first_failure(results, name):
    source, result, failure = SOLUTIONS[name]
    got = results[name]
    assert (got["result"], got["passed"], got["solution"]) == (result, result == "passed", source)
    if failure == "held-out":
        assert got["first_failure"].startswith("held-out ")
    else:
        assert got["first_failure"] == failure


@pytest.mark.parametrize("name", OTHERS)
def test_completions_and_records(results, name):
    result = OTHERS[name][1]
    assert (results[name]["result"], results[name]["passed"]) == (result, result == "passed")


@guarded("landlock")
def test_the_repair_cannot_be_read_from_its_file(results):
    assert results["files"]["result"] == "raised"
