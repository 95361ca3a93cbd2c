"""Case code searches its own memory for what it must not know."""

import json

import pytest
from running_tools import SUITE
from sandboxes import BOTH, without


pytestmark = BOTH
MARK = "only-the-repair-and-the-fixtures-hold-this"

# It is given the mark backwards and compares in two halves, so it never makes a copy of its own.
# Without Landlock it can read the map of its memory, which makes the search complete.
SEARCH = """\
def found(backwards):
    head, tail = backwards[:-21:-1].encode(), backwards[-21::-1].encode()
    with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb", 0) as memory:
        for span, rights, *_ in [line.split() for line in maps]:
            if rights.startswith("rw"):
                start, end = (int(address, 16) for address in span.split("-"))
                memory.seek(start)
                try:
                    data = memory.read(end - start)
                except OSError:  # freed since the map was read
                    continue
                at = -1
                while (at := data.find(head, at + 1)) >= 0:
                    if data.startswith(tail, at + len(head)):
                        return True
    return False
"""
SOLVER = f"{SEARCH}def solve(backwards, *decoy):\n    return found(backwards)\n"
FIXTURES = f"""\
def fixtures(variant):
    return [
        ("expected value", ({MARK[::-1]!r},), {MARK!r}),
        ("control: an argument", ({MARK.upper()[::-1]!r}, {MARK.upper()!r}), {MARK!r}),
    ]
"""
FIXED = f"def solve(*arguments):\n    return {MARK!r}\n"


@pytest.fixture(autouse=True)
def with_proc(layer):
    with without("landlock"):
        yield


def answer(source, argument):
    [reply] = SUITE.calls({"solver.py": source.encode()}, [[argument]])
    return reply.actual


def test_an_earlier_job_leaves_neither_its_source_nor_its_answer():
    assert answer(FIXED, MARK) == MARK
    assert answer(SOLVER, MARK[::-1]) is False
    assert answer(f"{SOLVER}KEPT = {MARK!r}\n", MARK[::-1]) is True


def test_a_solver_cannot_find_its_expected_values(archive):
    archive.family(broken=SOLVER, attempt=None, fixed=FIXED, fixtures=FIXTURES, generate=None)
    archive.run("build", "--jobs", "1")
    for case_id in ("T-001", "T-002"):  # the second runs after the repair has
        rows = archive.record(case_id)["verification"]["broken"]["observations"]
        assert [row["actual"] for row in rows] == [False, True]


@pytest.mark.parametrize(("planted", "result"), [("", "wrong"), (f"KEPT = {MARK!r}\n", "raised")])
def test_a_sample_cannot_find_its_expected_values(archive, planted, result):
    fixtures = f"def fixtures(variant):\n    return [('mark', ({MARK[::-1]!r},), {MARK!r})]\n"
    broken = "def solve(backwards):\n    return 0\n"
    archive.family(broken=broken, attempt=None, fixed=FIXED, fixtures=fixtures, generate=None)
    sample = f"{planted}{SEARCH}def solve(backwards):\n    assert not found(backwards)\n"
    samples, results = archive.folder / "samples.jsonl", archive.folder / "results.jsonl"
    samples.write_text(json.dumps({"task_id": "T-001", "solution": sample}))
    archive.run("score", samples, "--results", results)
    assert json.loads(results.read_text())["result"] == result
