"""What runs beside a project works on Python 3.8 with pytest 6.2."""

import json
import os
import subprocess

import pytest
from driver import ROOT, environment
from format_2_tools import family, unpacked, verdicts
from sandboxes import oldest_python
from uv import find_uv_bin

from site_builder.work import packages

FILES = {
    "broken/lib.py": 'def inc(x):\n    """\n    >>> inc(1)\n    2\n    """\n    return x\n',
    "fixed/lib.py": "def inc(x):\n    return x + 1\n",
    "tests/test_a.py": """
        import os, pytest
        from lib import inc
        def test_same(variant): assert inc(0) >= variant - 1
        @pytest.mark.xfail
        def test_known(): assert 0
        def test_ends(): inc(0) or os._exit(1)
        def test_raises(): 1 / inc(0)
        def test_inc(): assert inc(1) == 2
    """,
}
# Starts one of the sandbox's programs as the warm process does, without the package's __init__.
INSIDE = """\
import importlib, json, os, sys
package = sys.modules["site_builder"] = type(sys)("site_builder")
package.__path__ = [sys.argv[1]]
program = importlib.import_module("site_builder.suites.inside." + sys.argv[2])
pipe = os.dup(1)
program.main(json.loads(sys.argv[3]), lambda line: os.write(pipe, line))
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    program, _ = oldest_python()
    folder = tmp_path_factory.mktemp("oldest")
    options, variables = packages.for_uv()
    for command in (
        ["venv", "--python", program, folder],
        ["pip", "install", "--python", folder, *options, "pytest==6.2.5"],
    ):
        subprocess.run([find_uv_bin(), "--quiet", *command], check=True, env=os.environ | variables)
    return folder / "bin/python"


def test_scripts_agree_with_their_records(archive, python):
    family(archive, FILES, "tested", "T-010")
    archive.family(variants=1)
    archive.run("build")
    for case_id in ("T-001", "T-010"):
        for stage, recorded in archive.record(case_id)["verification"].items():
            command = [python, unpacked(archive, case_id) / f"{stage}.py"]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.stdout, done.stderr
            rows = json.loads(done.stdout)["observations"]
            assert verdicts(rows) == verdicts(recorded["observations"])
            assert done.returncode == recorded["exit_code"]


def replies(python, folder, program, **job):
    job |= {"seconds": 20, "memory_mb": 512, "first": 0, "aliases": {}}
    command = [python, "-B", "-c", INSIDE, ROOT / "site_builder", program, json.dumps(job)]
    with open(folder / "output", "w+") as output:
        done = subprocess.run(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=output,
            env=environment(PYTHONPATH=""),
        )
    assert done.returncode == 0, (folder / "output").read_text()
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("task", ["call", "record"])
def test_the_sandboxs_programs_run(python, tmp_path, task):
    (tmp_path / "solver.py").write_text("def solve(x):\n    return x\n")
    (tmp_path / "test_a.py").write_text("import solver\ndef test_a(): assert solver.solve(1) == 2")
    job = {"task": task, "follow": {"solver.py": [[1, 2]]}, "never_ends": False}
    value = {"$tuple": [{"$decimal": "1.5"}, {"$dataclass": ["Box", {"a": 1}]}]}
    calls = [[[value], False]] if task == "record" else [[value]]
    _, called = replies(python, tmp_path, "call_jobs", entry="solve", calls=calls, **job)
    job |= {"tests": ["test_a.py"], "options": [], "plugins": False, "variant": 1}
    _, tested = replies(python, tmp_path, "pytest_jobs", **job)
    assert (called["actual"], tested["actual"]) == (value, "failed")
    if task == "record":
        assert called["recording"]["steps"] and tested["recording"]["steps"]
    else:
        assert (tested["test"]["left"], tested["test"]["right"]) == ("1", "2")


WAITING = """\
import asyncio, dataclasses
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
def numbers():
    yield from [1]
async def main():
    await asyncio.sleep(0)
    return len({Point(1), Point(1)})
def solve():
    loop = asyncio.new_event_loop()
    return sum(numbers()) + loop.run_until_complete(main())
"""


def test_the_recorder_follows_generators_and_coroutines(python, tmp_path):
    (tmp_path / "solver.py").write_text(WAITING)
    job = {"task": "record", "follow": {"solver.py": [[1, 99]]}, "calls": [[[], False]]}
    _, reply = replies(python, tmp_path, "call_jobs", entry="solve", **job)
    steps = reply["recording"]["steps"]
    assert [step[4:] for step in steps if step[4] not in ("", "call")] == [
        ["yield", "1"],
        ["return", "None"],
        ["wait", ""],
        ["return", "1"],
        ["return", "2"],
    ]
    assert steps[1][3]["loop"] == "<_UnixSelectorEventLoop>"
