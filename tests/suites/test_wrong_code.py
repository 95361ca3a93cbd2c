"""Each way of being wrong costs one fixture, in the builder and in the published script alike."""

import contextlib

import pytest
from running_tools import (
    QUICK,
    RULES,
    assert_script_agrees,
    fixture,
    guarded,
    run_stage,
    solver,
)

from site_builder.formats.calls.caller import Caller
from site_builder.model import Fixture, Rules

TIMEOUT, LIMIT, CRASHED = ({"$stopped": why} for why in ("timeout", "limit", "crashed"))
SMALL = Rules(20.0, 64)

# name: body, outcome, actual value
ENDLESS = {
    "loop": ("while True: pass", "timeout", TIMEOUT),
    "loop in C": ("sum(range(10**15))", "timeout", TIMEOUT),
    "sleep": ("time.sleep(1000)", "timeout", TIMEOUT),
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
    "a huge value": ("return [0] * 10**6", "limit", LIMIT),
    "a deep value": ("v = []\nfor _ in range(5000): v = [v]\nreturn v", "limit", LIMIT),
    "a shared value": ("v = []\nfor _ in range(60): v = [v, v]\nreturn v", "limit", LIMIT),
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
    "a subclass": ("class One(int): pass\nreturn One(1)", "wrong", {"$object": "One"}),
    "another type": ("return True", "wrong", True),
    "a cycle": ("v = []\nv.append(v)\nreturn v", "wrong", [{"$object": "cyclic list"}]),
    "a huge integer": ("return 16**9000", "wrong", {"$int": "0x1" + "0" * 9000}),
    "a lone surrogate": ("print('\\ud800')\nreturn '\\ud800'", "wrong", {"$str": "\\ud800"}),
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
    "a patched library": ("math.pi = 3", "wrong", None),
}


def run_ways(ways, rules):
    """One solver that goes wrong in each way, with a sound fixture last."""
    branches = [
        solver(body).replace("def solve():", f"if way == {name!r}:") + "    return None\n"
        for name, (body, _, _) in ways.items()
    ]
    source = "import math, os, sys, time\n" + solver(
        "".join(branches) + "return int(math.pi > 3)", "way"
    )
    fixtures = [fixture(name, [name], 1) for name in (*ways, "sound")]
    with contextlib.closing(Caller()) as box:
        result = run_stage(box, source, fixtures, rules)
    assert {row.check: (row.outcome, row.actual) for row in result.observations} == {
        **{name: (outcome, actual) for name, (_, outcome, actual) in ways.items()},
        "sound": ("passed", 1),
    }
    return source, fixtures, rules, result


GROUPS = [
    pytest.param(ENDLESS, QUICK, id="endless"),
    pytest.param(GREEDY, SMALL, id="greedy", marks=guarded("rlimits")),
    pytest.param(OTHERS, RULES, id="others"),
]


@pytest.mark.parametrize(("ways", "rules"), GROUPS)
def test_each_way_costs_one_fixture_and_the_script_agrees(ways, rules, tmp_path):
    assert_script_agrees(tmp_path, *run_ways(ways, rules))


@pytest.mark.parametrize(("ways", "rules"), GROUPS)
def test_new_interpreters_without_confinement_give_the_same(ways, rules, monkeypatch):
    monkeypatch.setenv("SITE_BUILDER_DISABLE", "fork,landlock,seccomp")
    run_ways(ways, rules)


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
    rules = Rules(5.0, 256, keeps_arguments=keeps_arguments)
    with contextlib.closing(Caller()) as box:
        result = run_stage(box, source, fixtures, rules)
    assert [row.outcome for row in result.observations] == outcomes
    assert [row.input for row in result.observations] == [[[3, 2]], [[1, 0]], [[2, 3]]]
    assert_script_agrees(tmp_path, source, fixtures, rules, result)
