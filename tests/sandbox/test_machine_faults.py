"""What the machine does to a run is never taken for a verdict."""

import contextlib
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import psutil
import pytest
from driver import EPOCH, environment, tree
from running_tools import ask, solver
from sandboxes import BOTH, LANDLOCK, without

from site_builder.model import Limits
from site_builder.problems import MachineError
from site_builder.sandbox import denials, meter, python_jobs, warm_process
from site_builder.suites.calls import Calls

POLL_SECONDS = 0.05  # looking for a solver reads every process of the machine
PATIENT = Calls(limits=Limits(600.0, 256))
# It says that it runs by a file in its scratch folder, and ends when the test removes that.
WAITING = """\
import os, time
open(name := f"running-{os.getpid()}", "w").close()
while os.path.exists(name):
    time.sleep(0.01)
return 1"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(POLL_SECONDS)
    return found


def waiting_solvers(builder=None):
    """The process and the file of each WAITING solver that a builder has started."""
    found = {}
    for process in psutil.Process(builder).children(recursive=True):
        with contextlib.suppress(OSError, IndexError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            own_number = status.partition("NSpid:")[2].partition("\n")[0].split()[-1]
            file = Path(f"/proc/{process.pid}/cwd/running-{own_number}")
            if file.exists():
                found[process] = file
    return found


def running(build, other_than=None):
    return wait_for(lambda: set(waiting_solvers(build.pid)) - {other_than}).pop()


def warm_sandbox():
    [(_, interpreter)] = python_jobs._local.started
    return interpreter.child.confined


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def meanwhile(action):
    thread = threading.Thread(target=action)
    thread.start()
    yield
    thread.join()


@contextlib.contextmanager
def signalling(name, times):
    """Send a signal to the first WAITING solvers, and let the later ones end."""
    over = threading.Event()

    def interfere():
        seen = set()
        while not over.wait(POLL_SECONDS):
            for process, file in waiting_solvers().items():
                with contextlib.suppress(OSError, psutil.Error):
                    if process not in seen:
                        seen.add(process)
                        if len(seen) <= times:
                            process.send_signal(getattr(signal, name))
                        else:
                            file.unlink()

    with meanwhile(interfere):
        try:
            yield
        finally:
            over.set()


@BOTH
@pytest.mark.parametrize("name", ["SIGKILL", "SIGHUP", "SIGINT", "SIGUSR1", "SIGXCPU", "SIGABRT"])
def test_a_run_that_gets_one_signal_is_tried_again(layer, name):
    with signalling(name, 1):
        assert ask(WAITING, PATIENT).actual == 1


@BOTH
def test_an_interrupt_is_noticed_though_the_solver_catches_it(layer):
    body = f"try:\n{textwrap.indent(WAITING, '    ')}\nexcept BaseException:\n    return 2"
    with signalling("SIGINT", 1):
        assert ask(body, PATIENT).actual == 1


@BOTH
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"])
def test_signals_that_keep_coming_are_the_machines_fault(layer, name):
    with signalling(name, 9), pytest.raises(MachineError, match=name):
        ask(WAITING, PATIENT)


@pytest.mark.parametrize(
    ("body", "actual"),
    [
        ("signal.raise_signal(signal.SIGHUP)", {"$stopped": "crashed"}),
        ("os.kill(os.getpid(), signal.SIGINT)", {"$raises": "KeyboardInterrupt"}),
        ("_thread.interrupt_main(); os.getpid()", {"$raises": "KeyboardInterrupt"}),
        ("signal.signal(2, lambda *_: 0); signal.raise_signal(2); return 1", 1),
        (f"os._exit({warm_process.INTERRUPTED})", {"$stopped": "crashed"}),
    ],
)
@BOTH
def test_a_solvers_own_signal_is_its_verdict(layer, body, actual):
    assert ask(f"import _thread, os, signal\n{body}").actual == actual


@BOTH
def test_a_second_try_starts_from_the_state_that_earlier_calls_left(layer):
    counting = "import sys\nsys.calls = getattr(sys, 'calls', 0) + 1\n"
    body = counting + "if not waits: return sys.calls\n" + WAITING.replace("n 1", "n sys.calls")
    with signalling("SIGKILL", 1):
        replies = PATIENT.calls(
            {"solver.py": solver(body, "waits").encode()}, [[False], [True], [False]]
        )
        assert [reply.actual for reply in replies] == [1, 2, 3]


@BOTH
def test_a_dead_warm_process_is_a_fault_and_is_replaced(layer):
    assert ask("return 1").actual == 1
    started = psutil.Process(warm_sandbox().process.pid)
    processes = [started, *started.children(recursive=True)]
    processes[-1].kill()
    wait_for(lambda: all(map(gone, processes)))
    with pytest.raises(MachineError, match="died"):
        ask("return 2")
    assert ask("return 3").actual == 3


@pytest.fixture
def waiting_build(layer, archive, tmp_path):
    """Starts a build whose broken solver waits."""
    started = []

    def start(*options, **env):
        archive.write("site.toml", "[limits]\nseconds = 600\n")
        archive.family(broken=solver(WAITING, "total, size"))
        env = environment(TMPDIR=str(tmp_path), **env)
        command = archive.command("build", *options)
        started.append(
            subprocess.Popen(command, cwd=archive.folder, env=env, stderr=subprocess.PIPE)
        )
        return started[-1]

    yield start
    for build in started:
        build.kill()
        build.wait()
        build.stderr.close()


@BOTH
def test_a_second_kill_fails_the_build_as_the_machines_fault(waiting_build, archive):
    build, process = waiting_build(), None
    for _ in range(2):
        process = running(build, process)
        process.kill()
    assert b"killed from outside" in build.communicate(timeout=120)[1]
    assert build.returncode == 3
    assert not (archive.public / "cases").exists()
    running(waiting_build())  # it runs again, so the cache kept no verdict


@BOTH
@pytest.mark.parametrize(
    ("ending", "switched_off"),
    [
        ("SIGKILL", ""),
        ("SIGKILL", "fork"),
        ("SIGKILL", "namespaces,landlock,seccomp"),
        ("SIGINT", ""),
    ],
)
def test_no_process_outlives_the_builder(waiting_build, archive, ending, switched_off):
    archive.family("second", id="T-101")
    with without(switched_off):
        build = waiting_build("--jobs", "2")
    process = running(build)
    descendants = psutil.Process(build.pid).children(recursive=True)
    assert process in descendants
    build.send_signal(getattr(signal, ending))
    wait_for(lambda: all(map(gone, descendants)))


@LANDLOCK
@pytest.mark.parametrize("switched_off", ["seccomp", "fork,seccomp"])
def test_without_seccomp_a_solvers_own_child_ends_with_it(layer, switched_off):
    with without(switched_off):
        pid = ask("import os, time\nreturn os.fork() or time.sleep(200)").actual
    with contextlib.suppress(psutil.NoSuchProcess):
        orphan = psutil.Process(pid)
        wait_for(lambda: gone(orphan))


@contextlib.contextmanager
def crowded_core():
    """Gives a core on which three loops are running."""
    core, command = {min(os.sched_getaffinity(0))}, [sys.executable, "-S", "-c", "while 1: pass"]
    with contextlib.ExitStack() as stack:
        for _ in range(3):  # Linux may share a core out by session
            loop = stack.enter_context(subprocess.Popen(command, start_new_session=True))
            stack.callback(loop.kill)
            os.sched_setaffinity(loop.pid, core)
        yield core


@BOTH
def test_waiting_for_a_core_is_not_held_against_a_solver(layer, monkeypatch):
    # The wall clock allows 1 s for 0.4 s of work, in short-lived threads on a quarter of a core.
    work = """\
import threading, time
def work():
    while time.thread_time() < 0.01: pass
while time.process_time() < 0.4:
    (thread := threading.Thread(target=work)).start()
    thread.join()
return 1"""
    monkeypatch.setattr(meter, "wall_seconds", lambda seconds: 1.0)
    assert ask("return 0").actual == 0
    with crowded_core() as core:
        started = psutil.Process(warm_sandbox().process.pid)
        for process in (started, *started.children(recursive=True)):
            os.sched_setaffinity(process.pid, core)
        assert ask(work).actual == 1
        monkeypatch.setattr(meter, "IDLENESS", {b"R": 1.0, b"D": 1.0})
        assert ask(work).actual == {"$stopped": "timeout"}


@LANDLOCK
def test_waiting_for_the_builders_answer_is_no_sleep(layer, monkeypatch):
    look_up = denials.Supervisor._look_up

    def slowly(supervisor, request):
        if request.call.startswith("mkdir"):
            time.sleep(1.5)
        return look_up(supervisor, request)

    monkeypatch.setattr(denials.Supervisor, "_look_up", slowly)
    monkeypatch.setattr(meter, "wall_seconds", lambda seconds: 1.0)
    assert ask("import os\nos.mkdir('folder')\nreturn 1").actual == 1


@BOTH
def test_a_solver_that_stops_its_cpu_timer_still_runs_out_of_time(layer, monkeypatch):
    monkeypatch.setattr(meter, "wall_seconds", lambda seconds: 0.2)
    body = "import signal\nsignal.setitimer(signal.ITIMER_PROF, 0)\nwhile True: pass"
    assert ask(body).actual == {"$stopped": "timeout"}


def test_a_machine_without_protections_builds_the_same_site_and_says_so_once(archive):
    archive.family()
    archive.family("second", id="T-101", attempt=None)
    archive.run("build", SOURCE_DATE_EPOCH=EPOCH)
    bare = {
        "SITE_BUILDER_DISABLE": "fork,namespaces,landlock,seccomp,rlimits",
        "SOURCE_DATE_EPOCH": EPOCH,
    }
    done = archive.run("build", "--out", "bare", "--jobs", "2", "--no-require-sandbox", **bare)
    [notice] = [line for line in done.stderr.splitlines() if "Not enforced" in line]
    assert all(name in notice for name in ("Landlock", "seccomp", "rlimits"))
    assert tree(archive.folder / "bare" / "cases") == tree(archive.public / "cases")


@BOTH
def test_check_warns_of_results_that_may_not_repeat(layer, archive):
    bodies = {
        "slow": "import time\nwhile total == 11 and time.process_time() < 0.3: pass",
        "seeded": "return list(set('abcdefghijkl'))",
        "steady": "return sorted(set('abcdefghijkl'))",
    }
    archive.write("site.toml", "[limits]\nseconds = 1\n")
    absent = dict.fromkeys(["attempt", "fixed", "generate", "repair"])
    for number, (name, body) in enumerate(bodies.items(), 1):
        broken = solver(body, "total, size")
        archive.family(name, id=f"T-{number}01", variants=1, broken=broken, **absent)
    lines = archive.run("check").stderr.splitlines()
    said = {name: "".join(line for line in lines if f"{name}/broken.py" in line) for name in bodies}
    assert "over a quarter of its time limit on `one over`" in said["slow"]
    assert "changes with the hash seed" in said["seeded"]
    assert said["steady"] == ""
