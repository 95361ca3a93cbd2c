"""What can be a case, and that each script ends as the builder observed."""

import json
import subprocess
import sys

import pytest
from driver import ATTEMPT, BROKEN, EPOCH, FIXED, FIXTURES, Archive
from format_2_tools import assert_scripts_agree, family, run_script, unpacked

# For each kind: the front matter, broken.py, fixed.py, fixtures.py, and what broken does.
KINDS = {
    "own name and keywords": (
        'entry = "pad"',
        "def pad(text, *, width=3): return text.ljust(3)",
        "def pad(text, *, width=3): return text.ljust(width)",
        'def fixtures(_): return [("a", ("x",), "x  "), ("b", {"text": "x", "width": 2}, "x ")]',
        ["passed", "wrong"],
    ),
    "asynchronous": (
        "",
        "async def solve(n):\n    for i in range(1, n): yield i",
        "import asyncio\nasync def solve(n):\n    return await asyncio.sleep(0, iter(range(n)))",
        'def fixtures(_): return [("none", (0,), []), ("two", (2,), [0, 1])]',
        ["passed", "wrong"],
    ),
    "subclasses": (
        "",
        "import collections as c\ndef solve(s): return c.namedtuple('P', 'a')(c.Counter(set(s)))",
        "import collections as c\ndef solve(s): return (c.OrderedDict(c.Counter(s)),)",
        'def fixtures(_): return [("one", ("a",), ({"a": 1},)), ("two", ("aa",), ({"a": 2},))]',
        ["passed", "wrong"],
    ),
    "dataclasses and enums": (
        "",
        """
        import dataclasses, enum
        Way = enum.IntEnum("Way", "UP DOWN")
        @dataclasses.dataclass(frozen=True)
        class Step:
            way: Way
            def turned(self): return Step(Way.UP) if self.way is Way.DOWN else Step(2)
        def solve(step): return step.turned()
        """,
        """
        from __future__ import annotations
        import dataclasses, enum
        Way = enum.Enum("Way", "UP DOWN")
        @dataclasses.dataclass
        class Step:
            way: Way
        def solve(step): return Step(Way.UP if step.way is Way.DOWN else Way.DOWN)
        if __name__ == "__main__":
            raise SystemExit("ran")
        """,
        """
        import dataclasses, enum
        Way = enum.Enum("Way", "UP DOWN")
        Step = dataclasses.make_dataclass("Step", ["way"])
        def fixtures(_):
            up, down = Step(Way.UP), Step(Way.DOWN)
            return [("up", (down,), up), ("down", (up,), down)]
        """,
        ["passed", "wrong"],
    ),
    "rich scalars": (
        "",
        "def solve(x): return bytes(x) if type(x) is bytearray else x",
        "def solve(x): return x",
        """
        import pathlib, uuid
        VALUES = [pathlib.Path("a"), pathlib.PureWindowsPath("c:/a"), uuid.UUID(int=5), 1j,
                  range(3), bytearray(b"a")]
        def fixtures(_): return [(str(n), (each,), each) for n, each in enumerate(VALUES)]
        """,
        ["passed"] * 5 + ["wrong"],
    ),
    "exceptions": (
        "",
        """
        class ValueError(Exception): pass
        class Refused(KeyError): pass
        def solve(n): raise [ValueError("low"), KeyError("high"), Refused("no"), SystemExit(3)][n]
        """,
        """
        class Refused(Exception): pass
        def solve(n): raise [ValueError("too low"), KeyError("low"), Refused("no"), SystemExit][n]
        """,
        """
        class Refused(Exception): pass
        def fixtures(_):
            wanted = [ValueError("low"), LookupError("low"), Refused, SystemExit]
            return [(str(n), (n,), each) for n, each in enumerate(wanted)]
        """,
        ["raised", "raised", "passed", "passed"],
    ),
    "several right answers": (
        "",
        "def solve(items): return len(items) - 1 if len(items) < 3 else 'x'",
        "def solve(items): return len(items) - 1 - items[::-1].index(max(items))",
        """
        from datetime import time as max
        import operator
        def main(items): return sorted(items)[-1]
        def accept(arguments, result):
            return operator.eq(arguments[0][result], main(arguments[0]))
        def fixtures(_):
            return [("tie", ([2, 2],), 0), ("first", ([2, 1],), 0), ("x", ([1] * 3,), 0)]
        """,
        ["passed", "wrong", "wrong"],
    ),
    "tolerance and kept arguments": (
        "tolerance = 1e-9\nkeeps_arguments = true",
        "def solve(xs):\n    xs.sort()\n    return sum(xs)",
        "def solve(xs): return sum(xs)",
        'def fixtures(_): return [("a", ([1, 2],), 3.0), ("b", ([0.2, 0.1],), 0.3)]',
        ["passed", "wrong"],
    ),
    "identity": (
        "",
        "def solve(a, b): return a is b",
        "def solve(a, b): return a == b",
        'def fixtures(_): return [("a", (5, 5), True), ("b", (999, 999), True)]',
        ["passed", "wrong"],
    ),
    "hangs and crashes": (
        "[limits]\nseconds = 0.3\nmemory_mb = 200",
        """
        import os
        def solve(n):
            while n == 0: pass
            if n == 1: os._exit(0)
            if n == 2: return bytearray(400 << 20)
            while n == 3: print("x" * 999)
            if n == 4: return "x" * (2 << 20)
            return n
        """,
        "def solve(n): return n",
        "def fixtures(_): return [(str(n), (n,), n) for n in range(6)]",
        ["timeout", "crashed", "limit", "limit", "limit", "passed"],
    ),
    "state": (
        "",
        """
        import decimal, logging
        seen = []
        def solve(_):
            seen.append(decimal.getcontext().prec)
            decimal.getcontext().prec = 3
            logging.getLogger("a").addHandler(logging.NullHandler())
            return seen, len(logging.getLogger("a").handlers)
        """,
        "def solve(n): return [28], 1",
        'def fixtures(_): return [("first", (1,), ([28], 1)), ("second", (2,), ([28], 1))]',
        ["passed", "wrong"],
    ),
    "the runner's names": (
        "",
        '''
        """A docstring."""
        json = main = check = FIXTURES = load = same = sys = None
        def len(x): return 0
        repr = isinstance = ValueError = 1
        def solve(x):
            print("no newline", end="")
            return [len(x), __doc__]
        ''',
        """
        import threading
        def solve(x):
            go = threading.Event()
            for _ in range(100): threading.Thread(target=go.wait).start()
            go.set()
            return [len(x), "A docstring."]
        """,
        'def fixtures(_): return [(x, (x,), [len(x), "A docstring."]) for x in ("", "a")]',
        ["passed", "wrong"],
    ),
}
LONGEST_RUNNER = 390  # lines, blank ones included. Each is published seven times for a case
IDS = {kind: f"T-{number:03}" for number, kind in enumerate(KINDS, 2)}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("format-2"), SOURCE_DATE_EPOCH=EPOCH)
    family(archive, {"broken.py": BROKEN, "fixed.py": FIXED, "fixtures.py": FIXTURES})
    for kind, (keys, *texts, _) in KINDS.items():
        files = dict(zip(("broken.py", "fixed.py", "fixtures.py"), texts, strict=True))
        family(archive, files, IDS[kind], IDS[kind], f"variants = 1\n{keys}")
    archive.run("build")
    return archive


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_judged_alike_by_the_builder_and_its_script(site, kind):
    assert assert_scripts_agree(site, IDS[kind])["broken"] == KINDS[kind][-1]


def test_the_site_verifies_and_its_records_can_be_imported(site, archive):
    site.run("verify", "public")
    archive.run("import", site.public / "cases")
    archive.run("build")
    for case_id in IDS.values():
        assert archive.record(case_id)["sha256"] == site.record(case_id)["sha256"]


def test_each_record_can_become_a_folder_again(site, archive):
    kinds = (
        "own name and keywords",
        "dataclasses and enums",
        "exceptions",
        "several right answers",
    )
    paths = [site.public / "cases" / IDS[kind] / "case.json" for kind in kinds]
    archive.run("import", "--as-family", *paths)
    archive.run("build")
    assert [archive.outcomes("broken", IDS[kind]) for kind in kinds] == [
        KINDS[k][-1] for k in kinds
    ]


def test_a_plain_script_is_its_solver_its_fixtures_and_a_short_runner(site):
    script = site.record()["implementations"]["broken"]["source"]
    assert script.split("\n", 2)[2].startswith(BROKEN)
    rest = script.replace(BROKEN, "").splitlines()
    runner = [line for line in rest if not line.startswith("    ('")]
    assert len(runner) <= LONGEST_RUNNER
    assert max(map(len, runner[2:])) <= 100
    assert site.record()["title"] == "A fault in pages"


def test_the_runner_stays_short_with_dicts_keywords_and_every_kind_of_exception(archive):
    solver = "def solve(max):\n    print(max)\n    return {'a': max}\n"
    fixtures = """
        class Own(Exception): pass
        def fixtures(_):
            return [("a", {"max": 1}, {"a": (1,)}), ("b", (1,), Own("b")), ("c", (1,), KeyError)]
    """
    family(archive, {"broken.py": solver, "fixtures.py": fixtures})
    archive.run("build")
    lines = archive.record()["implementations"]["broken"]["source"].splitlines()
    assert len(lines) - len(solver.splitlines()) - 3 <= LONGEST_RUNNER
    assert max(map(len, lines[2:])) <= 100


def test_a_debugger_stops_in_the_solver(site):
    line = 2 + len(BROKEN.splitlines())
    command = [sys.executable, "-m", "pdb", unpacked(site) / "broken.py"]
    typed = f"break {line}\ncontinue\nargs\nquit\n"
    shown = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=60).stdout
    assert f"broken.py({line})solve()" in shown
    assert "size = " in shown


def test_a_traceback_shows_the_solvers_lines(site):
    assert (
        "def solve(n): raise ["
        in run_script(unpacked(site, IDS["exceptions"]) / "broken.py").stderr
    )


def test_an_exported_test_takes_each_repair_and_refuses_each_failure(site):
    site.run("export", "--out", "tasks")
    tasks = [json.loads(line) for line in (site.folder / "tasks/tasks.jsonl").open()]
    assert len(tasks) == len(KINDS) + 1
    for task in tasks:
        for key, status in (("canonical_solution", 0), ("broken_solution", 1)):
            if task["task_id"] != IDS["hangs and crashes"] or not status:
                program = (
                    f"{task['prompt']}{task[key]}\n{task['test']}\ncheck({task['entry_point']})"
                )
                command = [
                    sys.executable,
                    "-c",
                    "import sys; __name__ = 'm'; sys.modules['m'] = sys; exec(sys.stdin.read())",
                ]
                done = subprocess.run(command, input=program, capture_output=True, text=True)
                assert done.returncode == status, (task["task_id"], key, done.stderr)


def test_every_repair_passes_score(site):
    samples = [
        {"task_id": case_id, "solution": (site.content / f"cases/{case_id}/fixed.py").read_text()}
        for case_id in IDS.values()
    ]
    (site.folder / "samples.jsonl").write_text("".join(json.dumps(each) + "\n" for each in samples))
    site.run("score", "samples.jsonl", "--results", "results.jsonl")
    results = [json.loads(line) for line in (site.folder / "results.jsonl").open()]
    assert [each["result"] for each in results] == ["passed"] * len(KINDS), results


def test_check_reports_a_fixture_that_depends_on_those_before_it(site):
    said = site.run("check", IDS["state"])
    assert "on `second` of T-012 depends on the fixtures before it" in said.stdout + said.stderr


@pytest.mark.parametrize(
    ("files", "keys", "message"),
    [
        ({"broken.py": "def solve(a, b): return object()"}, "", "object, which cannot be compared"),
        ({"fixtures.py": f"{FIXTURES}\ndef accept(a, b): return False"}, "", "accept refuses"),
        ({}, 'entry = "missing"', "defines no function `missing`"),
        ({}, 'entry = "a b"', "`entry` is no function's name"),
        ({}, 'requires = ["numpy>=2"]', "`requires` has more than pins"),
        ({"attempt-gone.md": "Text."}, "", "this note has no stage"),
        ({"broken-too.py": BROKEN}, "", "only one failure"),
    ],
)
def test_a_problem_is_named(archive, files, keys, message):
    usual = {"broken.py": BROKEN, "fixed.py": FIXED, "fixtures.py": FIXTURES}
    family(archive, usual | files, keys=keys)
    assert message in archive.run("build", status=1).stderr


@pytest.mark.parametrize("keys", ["", "format = 1", "format = 2"])
def test_every_format_has_the_same_rules(archive, keys):
    archive.family(
        keys=keys,
        broken="def solve(total, size):\n    yield total\n",
        **{"attempt-two": ATTEMPT.replace("1", "2")},
    )
    archive.run("build")
    assert archive.record()["verification"]["broken"]["observations"][0]["actual"] == [11]
    assert archive.outcomes("attempt-two")[0] == "wrong"


@pytest.mark.parametrize("version", [1, 2])
def test_the_signature_shown_is_the_real_one(archive, version):
    wrapped = "import functools\ndef _real(total, size=1): return total // size\n"
    archive.family(keys=f"format = {version}", broken=wrapped + "solve = functools.cache(_real)\n")
    archive.run("build")
    assert "solve(total, size=1)" in archive.page()
    assert archive.record()["contract_signature"] == "total, size=1"
