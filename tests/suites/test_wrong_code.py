"""Each way of being wrong costs one fixture, in the builder and in the published script alike."""

import pytest
from msgspec.structs import replace
from running_tools import (
    QUICK,
    SUITE,
    assert_script_agrees,
    fixture,
    guarded,
    run_stage,
    solver,
)

from site_builder.model import Fixture, Limits

TIMEOUT, LIMIT, CRASHED = ({"$stopped": why} for why in ("timeout", "limit", "crashed"))
SMALL = replace(SUITE, limits=Limits(20.0, 64))

# name: body, outcome, actual value
ENDLESS = {
    "loop": ("while True: pass", "timeout", TIMEOUT),
    "loop in C": ("sum(range(10**15))", "timeout", TIMEOUT),
    "sleep": ("time.sleep(1000)", "timeout", TIMEOUT),
    "a fork that outlives a crash": (
        "if os.fork(): os._exit(3)\ntime.sleep(1000)",
        "crashed",
        CRASHED,
    ),
}
GREEDY = {
    "one allocation": ("return bytearray(1 << 33)", "limit", LIMIT),
    "many allocations": ("kept = []\nwhile True: kept.append(str(len(kept)) * 50)", "limit", LIMIT),
    "memory that stays taken": (
        "sys.kept = None\nwhile True: sys.kept = {'a': sys.kept}",
        "limit",
        LIMIT,
    ),
    "output past print": ("while True: os.write(1, b'x' * 4096)", "limit", LIMIT),
    "output to a file": ("open('big', 'w').write('x' * (2 << 20))", "limit", LIMIT),
}
OTHERS = {
    "output": ("while True: print('x' * 1000)", "limit", LIMIT),
    "a huge value": ("return ['x' * 100] * 10**5", "limit", LIMIT),
    "a deep value": ("v = []\nfor _ in range(5000): v = [v]\nreturn v", "limit", LIMIT),
    "a shared value": ("v = 'x' * 100\nfor _ in range(60): v = [v, v]\nreturn v", "limit", LIMIT),
    "recursion": ("return solve(way)", "raised", {"$raises": "RecursionError"}),
    "os._exit": ("os._exit(0)", "crashed", CRASHED),
    "SystemExit": ("raise SystemExit(0)", "raised", {"$raises": "SystemExit"}),
    "exit": ("exit(0)", "raised", {"$raises": "SystemExit"}),
    "interrupt": ("raise KeyboardInterrupt", "raised", {"$raises": "KeyboardInterrupt"}),
    "abort": ("os.abort()", "crashed", CRASHED),
    "own kill": ("os.kill(os.getpid(), 9)", "crashed", CRASHED),
    "closed files": ("os.closerange(0, 100)\nreturn 1", "crashed", CRASHED),
    "closed stdout": ("sys.stdout.close()\nreturn 2", "wrong", 2),
    "input": ("return input()", "raised", {"$raises": "EOFError"}),
    "equal to everything": (
        "class Any:\n    def __eq__(self, other): return True\nreturn Any()",
        "wrong",
        {"$object": "Any"},
    ),
    "a subclass": ("class One(int): pass\nreturn One(2)", "wrong", 2),
    "another type": ("return True", "wrong", True),
    "a cycle": ("v = []\nv.append(v)\nreturn v", "wrong", [{"$object": "cyclic list"}]),
    "a huge integer": ("return 16**9000", "wrong", {"$int": "0x1" + "0" * 9000}),
    "a lone surrogate": ("return '\\ud800'", "wrong", {"$str": "\\ud800"}),
    "a false verdict": (
        """os.write(1, b'{"observations": [], "passed": true}\\n')\nos._exit(0)""",
        "crashed",
        CRASHED,
    ),
    "a value that looks like a tag": (
        "return {'$stopped': 'passed'}",
        "wrong",
        {"$dict": [["$stopped", "passed"]]},
    ),
    "an unprintable error": (
        "class Odd(Exception):\n    def __str__(self): raise self\nraise Odd",
        "raised",
        {"$raises": "Odd"},
    ),
    "a thread left running": (
        "import threading\nthreading.Thread(target=time.sleep, args=(1000,)).start()",
        "wrong",
        None,
    ),
    "its own arguments": ("import argparse\nargparse.ArgumentParser().parse_args()", "wrong", None),
    "replaced streams": ("sys.stdout = sys.stderr = None\nreturn 1", "passed", 1),
    "closed stderr": (
        "sys.stderr = open(os.devnull)\nsys.stderr.close()\n1 / 0",
        "raised",
        {"$raises": "ZeroDivisionError"},
    ),
    "a closed descriptor": ("os.close(1)\nreturn 1", "passed", 1),
    "printing after that": ("print('a', flush=True)\nreturn 1", "passed", 1),
    "patched json": (
        "import json\njson.dumps = json.JSONEncoder.encode = None\nreturn 1",
        "passed",
        1,
    ),
    "patched clocks": (
        "time.process_time = time.time = time.monotonic = None\nreturn 1",
        "passed",
        1,
    ),
    "patched random": (
        "import random\nrandom.random = random.Random = None\nreturn 1",
        "passed",
        1,
    ),
    "a fork that returns": ("if os.fork(): os.wait()\nreturn 1", "passed", 1),
    "a large subclass": ("class Text(str): pass\nreturn Text('x' * 2**21)", "limit", LIMIT),
    "a patched library": ("math.isclose = None", "wrong", None),
}


def run_ways(ways, suite):
    """One solver that goes wrong in each way, with a sound fixture last."""
    branches = [
        solver(body).replace("def solve():", f"if way == {name!r}:") + "    return None\n"
        for name, (body, _, _) in ways.items()
    ]
    source = "import math, os, sys, time\n" + solver("".join(branches) + "return 1", "way")
    fixtures = [fixture(name, [name], 1) for name in (*ways, "sound")]
    rows = run_stage(source, fixtures, suite)
    assert {row.check: (row.outcome, row.actual) for row in rows} == {
        **{name: (outcome, actual) for name, (_, outcome, actual) in ways.items()},
        "sound": ("passed", 1),
    }
    return source, fixtures, suite, rows


GROUPS = [
    pytest.param(ENDLESS, QUICK, id="endless"),
    pytest.param(GREEDY, SMALL, id="greedy", marks=guarded("rlimits")),
    pytest.param(OTHERS, SUITE, id="others"),
]


@pytest.mark.parametrize(("ways", "suite"), GROUPS)
def test_each_way_costs_one_fixture_and_the_script_agrees(ways, suite, tmp_path):
    assert_script_agrees(tmp_path, *run_ways(ways, suite))


@pytest.mark.parametrize(("ways", "suite"), GROUPS)
def test_new_interpreters_without_namespaces_give_the_same(ways, suite, monkeypatch):
    monkeypatch.setenv("SITE_BUILDER_DISABLE", "fork,namespaces")
    # There a fork is denied, which stops the command and is no outcome.
    run_ways({name: way for name, way in ways.items() if "os.fork" not in way[0]}, suite)


@pytest.mark.parametrize(
    ("keeps_arguments", "outcomes"),
    [(False, ["passed"] * 3), (True, ["wrong", "wrong", "passed"])],
)
def test_a_changed_argument(keeps_arguments, outcomes, tmp_path):
    source = solver("items.sort()\nreturn 6 // items[0]", "items")
    fixtures = [
        fixture("changed", [[3, 2]], 3),
        Fixture("changed before it raises", [[1, 0]], {"$raises": "ArithmeticError"}),
        fixture("kept", [[2, 3]], 3),
    ]
    suite = replace(SUITE, keeps_arguments=keeps_arguments)
    rows = run_stage(source, fixtures, suite)
    assert [row.outcome for row in rows] == outcomes
    assert [row.input for row in rows] == [[[3, 2]], [[1, 0]], [[2, 3]]]
    assert_script_agrees(tmp_path, source, fixtures, suite, rows)
