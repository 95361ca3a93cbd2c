"""A script under plain Python prints what its record shows, whatever the solver's text."""

import json
import os
import zipfile

import pytest
from driver import RECORD_SCRIPT, foreign_record
from hypothesis import given
from hypothesis import strategies as st
from running_tools import SUITE, assert_script_agrees, fixture, run_script, run_stage, solver
from value_strategies import VALUES, examples

from site_builder.common.files import sha256

AWKWARD = {
    "both kinds of quotes": "def solve():\n    \"\"\"Doc.\"\"\"\n    return len('''a''')\n",
    "backslashes": "def solve():\n    return len('\\\\') * \\\n        len('\\'')\n",
    "an unknown escape": "def solve():\n    return len('\\d') - 1\n",
    # Python reads the two bytes of this letter as the line tells it to.
    "an encoding line": "# coding: latin-1\ndef solve():\n    return len('é') - 1\n",
    "odd line ends": "def solve():\r\n    return len('\u2028')\r\x0c# \x1a\x85",
    "a future import": "from __future__ import annotations\ndef solve() -> No:\n    return 1\n",
    "the harness's names": "json = main = encode = print = SOLVER = None\nsolve = lambda: 1\n",
    "a main block": "def solve():\n    return 1\nif __name__ == '__main__':\n    exit(5)\n",
    "state": "seen = []\nprint('hello')\ndef solve():\n    seen.append(1)\n    return len(seen)\n",
    "an encoding line and a future import": "# coding: ascii\nfrom __future__ import annotations\n"
    "def solve():\n    return 1\n",
    "the runner's heading": "TEXT = '''\n\n# Fixtures and runner\n'''\nsolve = lambda: 1\n",
    "an assertion": "def solve():\n    assert (one := 1)\n    return one\n",
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_solver_text(tmp_path, name):
    fixtures = [fixture("'''", [], 1), fixture('""" é \\', [], 1)]
    rows = run_stage(AWKWARD[name], fixtures)
    assert all(row.passed for row in rows)
    done = assert_script_agrees(tmp_path, AWKWARD[name], fixtures, SUITE, rows)
    assert b"Error" not in done.stderr


def test_the_readers_settings_change_nothing(tmp_path):
    body = "import os, time\nassert fail < 1, 'é'\n"
    source = solver(body + "return list(set('abcdef')), time.ctime(0), dict(os.environ)", "fail")
    fixtures = [fixture("é", [0], None), fixture("ü", [1], None)]
    rows = run_stage(source, fixtures)
    assert [row.outcome for row in rows] == ["wrong", "raised"]
    odd = {"TZ": "JST-9", "PYTHONHASHSEED": "5", "PYTHONOPTIMIZE": "2", "PYTHONIOENCODING": "ascii"}
    done = assert_script_agrees(tmp_path, source, fixtures, SUITE, rows, env=os.environ | odd)
    assert done.stderr.decode().endswith("AssertionError: \\xe9\n")


@examples(12)
@given(st.lists(st.tuples(VALUES, VALUES), min_size=2, max_size=2))
def test_builder_and_script_agree_on_any_value(tmp_path_factory, pairs):
    source = solver("return value", "value")
    fixtures = [fixture("same", [pairs], pairs), fixture("other", [pairs[0][0]], pairs[0][1])]
    rows = run_stage(source, fixtures)
    assert rows[0].passed
    assert_script_agrees(tmp_path_factory.mktemp("script"), source, fixtures, SUITE, rows)


RECORD_SOLVERS = {
    "deep recursion": "def solve(n):\n    return n and 1 + solve(n - 1)\n",
    "a pickled class": "import pickle\nclass Count(int): pass\n"
    "def solve(n):\n    return int(pickle.loads(pickle.dumps(Count(n))))\n",
}


@pytest.mark.parametrize("name", RECORD_SOLVERS)
def test_a_records_script_runs_as_under_plain_python(archive, tmp_path, name):
    cases = [[("deep", (900,), 900), ("shallow", (1,), 0)]]
    text = RECORD_SCRIPT.format(solver=RECORD_SOLVERS[name], cases=cases)
    archive.add_record(foreign_record() | {"implementations": {"broken": {"source": text}}})
    archive.run("build")
    recorded = archive.record("XR-0101")["verification"]["broken"]
    seen = [(row["input"], row["passed"]) for row in recorded["observations"]]
    assert seen == [([900], True), ([1], False)]
    assert run_script(tmp_path, text).stdout.decode() == recorded["stdout"]


def test_every_script_of_a_built_site_does_as_its_record_says(archive, tmp_path):
    archive.write("site.toml", "[limits]\nseconds = 0.2\n")
    broken = solver("import os\nwhile total == 11: pass\nsize or os.abort()\n[][0]", "total, size")
    archive.family(broken=broken, variants=1)
    record = foreign_record(variants=2)
    for stage in record["implementations"].values():
        stage["source"] = stage["source"].replace("raise SystemExit(", "exit(")
        stage["sha256"] = sha256(stage["source"])
    archive.add_record(record)
    archive.run("build")
    assert archive.outcomes("broken") == ["timeout", "raised", "crashed"]
    for case_id in ("T-001", "XR-0102"):
        with zipfile.ZipFile(archive.public / "cases" / case_id / f"{case_id}.zip") as bundle:
            texts = {os.path.basename(name): bundle.read(name) for name in bundle.namelist()}
        for stage, recorded in archive.record(case_id)["verification"].items():
            done = run_script(tmp_path, texts[f"{stage}.py"].decode())
            assert done.returncode == recorded["exit_code"]
            printed = json.loads(done.stdout)["observations"]
            for row, shown in zip(printed, recorded["observations"], strict=True):
                keys = ("check", "passed", "outcome") if case_id == "T-001" else row
                assert [row[key] for key in keys] == [shown[key] for key in keys]
