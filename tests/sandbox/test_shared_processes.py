"""Which jobs share a process, and that code which only seems to keep no state gains nothing."""

import contextlib
import json

import pytest
from driver import ATTEMPT, BROKEN, FIXED, foreign_record
from sandboxes import BOTH, without

from site_builder import Options, build
from site_builder.model import Fixture, Limits, Unrunnable
from site_builder.sandbox import python_jobs
from site_builder.sandbox.python_jobs import one_process
from site_builder.suites.calls import Calls

# This reaches the process by a way that no reading of the code takes for state.
HIDDEN_OS = "import operator, posixpath\nos = operator.attrgetter('os')(posixpath)\n"
TELLS_PROCESS = f"{HIDDEN_OS}def solve(x):\n    return os.getpid()\n"
STOPS_READING = f"""{HIDDEN_OS}
def read(file, size, real=os.read):
    while size == 8:  # the length of the next job
        pass
    return real(file, size)
def solve(x):
    operator.attrgetter("_" + "_dict_" + "_")(os)["read"] = read
    return 0
"""


def results(code, *arguments):
    fixtures = tuple(Fixture(str(each), [each], None) for each in arguments or [0])
    suite = Calls(limits=Limits(seconds=0.5), fixtures=fixtures)
    return [row.actual for row in suite.run({"solver.py": code.encode()})]


@pytest.fixture
def processes(monkeypatch):
    """For each process that is started, the solvers that it is given."""
    given = []

    def noting(method, starts):
        def noted(child, job, *more):
            if starts:
                given.append([])
            given[-1].append(json.loads(job[8:]).get("solver"))
            return method(child, job, *more)

        return noted

    forked = python_jobs.Forked
    monkeypatch.setattr(forked, "start", noting(forked.start, True))
    monkeypatch.setattr(forked, "hand_on", noting(forked.hand_on, False))
    return given


def built(archive):
    report = build(archive.content.parent / "out", Options(content=archive.content, jobs=1))
    assert report.ok, report.problems


@BOTH
def test_a_process_is_shared_within_one_block_and_by_code_without_state(layer):
    before = results(TELLS_PROCESS)
    with one_process():
        first, second = results(TELLS_PROCESS), results(f"{TELLS_PROCESS}# another stage\n")
        with_state = results(f"import sys\n{TELLS_PROCESS}")
        later = results(TELLS_PROCESS)
    with one_process():
        elsewhere = results(TELLS_PROCESS)
    assert first == second
    assert len({*before, *first, *with_state, *later, *elsewhere, *results(TELLS_PROCESS)}) == 6


def test_without_fork_an_interpreter_is_shared():
    with without("fork,namespaces"), one_process():
        assert results(TELLS_PROCESS) == results(f"{TELLS_PROCESS}# another stage\n")
        assert results("def solve(x): return -x", 1, 2) == [-1, -2]
    python_jobs.close_sandboxes()


def test_a_job_that_is_not_read_to_its_end_leaves_no_reply_for_the_next():
    fixtures = tuple(Fixture(str(number), [number], None) for number in range(3))
    suite = Calls(limits=Limits(seconds=0.5), fixtures=fixtures)
    with one_process():
        for body in ("return x", "while x: pass"):
            rows = suite.run({"solver.py": f"def solve(x):\n    {body}\n".encode()})
            next(rows)
            rows.close()
            assert results("def solve(x): return -x", 1, 2) == [-1, -2]


@BOTH
@pytest.mark.parametrize("size", [1, 200_000], ids=["small", "more than a pipe holds"])
def test_a_process_that_takes_no_further_job_spoils_none_outside_its_block(layer, size):
    with one_process():
        assert results(STOPS_READING) == [0]
        with contextlib.suppress(Unrunnable):
            results("def solve(x): return len(x)", "x" * size)
    assert results("def solve(x): return -x", 1, 2) == [-1, -2]


def test_a_public_family_takes_three_processes(archive, processes):
    archive.family()
    built(archive)
    fixtures, stages, traces = map(set, processes)
    assert fixtures == {None}  # expected values stay apart from every solver
    assert stages == traces == {BROKEN, ATTEMPT, FIXED}


def test_a_held_repair_shares_no_process_with_public_code(archive, processes):
    archive.family(keys='repair = "members"')
    built(archive)
    with_repair = [set(solvers) for solvers in processes if FIXED in solvers]
    assert with_repair
    assert all(solvers == {FIXED} for solvers in with_repair)


def test_the_scripts_of_a_record_share_a_process_and_no_decimal_context(archive, processes):
    narrows = "import decimal\ndef solve(total, size):\n"
    narrows += "    before = decimal.getcontext().prec\n"
    narrows += "    decimal.setcontext(decimal.Context(prec=total))\n    return before\n"
    archive.write("cases/XR-0101.json", json.dumps(foreign_record(broken=narrows)))
    built(archive)
    assert len(processes) == 1
    for case_id in ("XR-0101", "XR-0102", "XR-0103"):
        path = archive.content.parent / "out" / "cases" / case_id / "case.json"
        rows = json.loads(path.read_bytes())["verification"]["broken"]["observations"]
        assert rows[0]["actual"] == 28
