"""A machine that has too little gives the right verdict or none."""

import dataclasses
import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import msgspec
import pytest
from driver import FIXED, environment
from running_tools import ask, solver
from sandboxes import BOTH, LANDLOCK, without

from site_builder.common.files import TEMPORARY_PREFIX, TemporaryFolder
from site_builder.model import Limits
from site_builder.problems import MachineError
from site_builder.sandbox import confinement, policy, runtime
from site_builder.suites import environments
from site_builder.suites.calls import Calls

DEFAULT = Calls(limits=Limits(20.0, 512))
THREADS = """\
import threading
gate = threading.Barrier(101)
for _ in range(100): threading.Thread(target=gate.wait, daemon=True).start()
gate.wait()
"""
ASK = """\
import sys
from site_builder.model import Limits
from site_builder.suites.calls import Calls
from site_builder.problems import MachineError
try:
    suite = Calls(limits=Limits(float(sys.argv[2]), 512))
    print(*(reply.actual for reply in suite.calls({"solver.py": sys.argv[1].encode()}, [[]])))
except MachineError as error:
    print("MachineError", error)
"""


@pytest.fixture
def new_runtime():
    """For a test that changes what the builder finds out only once."""
    for found in (runtime.builders_python, environments._runtime):
        found.cache_clear()
    yield
    for found in (runtime.builders_python, environments._runtime):
        found.cache_clear()


def under(setting, *command, **options):
    line = ["bash", "-c", f'{setting}; exec "$@"', "-", *command]
    return subprocess.run(line, env=environment(), capture_output=True, text=True, **options)


SPIN = "import time\nwhile time.process_time() < 1.1: pass\nreturn 'right'"
TAKE = "return len(bytes(400 << 20)) and 'right'"
DEEP = "import json, sys\nsys.setrecursionlimit(9999)\njson.loads('[' * 1400 + ']' * 1400)\n"


@pytest.mark.parametrize(
    ("setting", "body", "said"),
    [
        ("ulimit -S -v 300000", TAKE, "right"),
        ("ulimit -v 300000", TAKE, "(ulimit -v)"),
        ("ulimit -S -d 300000", TAKE, "right"),
        ("ulimit -d 300000", TAKE, "(ulimit -d)"),
        ("ulimit -S -t 1", SPIN, "right"),
        ("ulimit -t 1", "while True: pass", "(ulimit -t)"),
        ("ulimit -S -s 128", DEEP + "return 'right'", "right"),
        ("ulimit -S -s 65536", THREADS.replace("10", "2") + "return 'right'", "right"),
        ("ulimit -f 100", "return 1", "(ulimit -f)"),
        ("ulimit -n 100", "return len(bytes(600 << 20))", "'limit'"),
        ("ulimit -n 100", "return len([open('f', 'w') for _ in range(110)])", "(ulimit -n)"),
        ("trap '' INT HUP PROF", "import signal as s\nreturn s.getsignal(s.SIGPROF).name", "DFL"),
    ],
    ids=lambda text: text[:20],
)
@BOTH
def test_inherited_settings(layer, setting, body, said):
    done = under(setting, sys.executable, "-c", ASK, solver(body), "20")
    assert said in done.stdout, done
    assert ("MachineError" in done.stdout) == ("ulimit" in said)


@BOTH
def test_results_made_with_few_open_files_are_announced_and_not_reused(layer, archive):
    archive.family(variants=1, attempt=None)
    done = under("ulimit -n 100", *archive.command("build"), cwd=archive.folder)
    assert done.returncode == 0 and "100 open files" in done.stderr
    assert " 0 reused" in archive.run("build").stdout


def with_free_space(monkeypatch, megabytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (1 << 40, 0, megabytes << 20))


@LANDLOCK
def test_a_nearly_full_temporary_folder_stops_the_build_and_leaves_no_verdict(
    layer, archive, monkeypatch
):
    archive.family(variants=1, attempt=None, fixed=FIXED)
    with monkeypatch.context() as patch:
        with_free_space(patch, 1)
        assert "too full" in archive.run("build", status=3).stderr
    assert " 0 reused" in archive.run("build").stdout


@LANDLOCK
def test_a_full_disk_is_the_solvers_own_error_only_if_there_is_ample_room(layer, monkeypatch):
    body = "import errno, os\nraise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))"
    with_free_space(monkeypatch, 1000)
    assert ask(body).actual == {"$raises": "OSError"}
    with_free_space(monkeypatch, 20)
    assert ask("return 1").actual == 1
    with pytest.raises(MachineError, match="too full"):
        ask(body)


@BOTH
def test_a_thread_that_cannot_start_is_the_solvers_only_if_the_machine_has_more(layer, monkeypatch):
    body = "import threading\nthreading.stack_size(1 << 30)\nthreading.Thread().start()"
    assert ask(body, DEFAULT).actual == {"$raises": "RuntimeError"}

    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(MachineError, match="ulimit -u"):
        ask(body, DEFAULT)


@BOTH
def test_a_hundred_threads_start_and_each_can_recurse_to_pythons_limit(layer):
    assert ask(THREADS + "return 1", DEFAULT).actual == 1
    through_c = """\
import concurrent.futures
def deeper(n): return sorted([n], key=deeper)
return repr(concurrent.futures.ThreadPoolExecutor().submit(deeper, 0).exception())"""
    assert ask(through_c, DEFAULT).actual.startswith("RecursionError")
    assert ask("return len(bytes(600 << 20))", DEFAULT).actual == {"$stopped": "limit"}


@BOTH
def test_numpy_fits_in_the_default_limits_beside_a_hundred_threads(layer, monkeypatch):
    packages = str(Path(msgspec.__file__).parents[1])
    lent = dataclasses.replace(DEFAULT.runtime, readable=(*DEFAULT.runtime.readable, packages))
    monkeypatch.setattr(environments, "runtime", lambda *_: lent)
    start = f"import sys\nsys.path.append({packages!r})\nimport numpy\n"
    product = "return int((numpy.ones((300, 300)) @ numpy.ones((300, 300))).max())"
    assert ask(start + THREADS + product, DEFAULT).actual == 300


@LANDLOCK
@pytest.mark.parametrize("switched_off", ["", "fork"])
@pytest.mark.parametrize("broken", ["filter_for_landlock", "file_ruleset"])
def test_a_protection_that_fails_to_apply_is_named(layer, monkeypatch, broken, switched_off):
    def unusable(*_):
        return os.open(os.devnull, os.O_RDONLY) if broken == "file_ruleset" else b"\xff" * 8

    monkeypatch.setattr(policy, broken, unusable)
    name = "Landlock" if broken == "file_ruleset" else "seccomp"
    with without(switched_off), pytest.raises(MachineError, match=f"{name} could not be applied"):
        ask("return 1")


def test_a_system_without_a_cpu_timer_says_so(monkeypatch):
    monkeypatch.delattr("signal.setitimer")
    assert "the limit on CPU time" in confinement.shortfall(required=False)


@BOTH
def test_a_system_without_time_zones_gets_those_of_the_package(layer, new_runtime, monkeypatch):
    monkeypatch.setitem(sysconfig.get_config_vars(), "TZPATH", "")
    body = """\
import datetime, zoneinfo
summer = datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo"))
return [summer.utcoffset().seconds, ["tzdata" in folder for folder in zoneinfo.TZPATH]]"""
    assert ask(body).actual == [7200, [True]]


@BOTH
def test_case_code_keeps_the_system_root_that_windows_needs(layer, new_runtime, monkeypatch):
    monkeypatch.setenv("SYSTEMROOT", "C:/Windows")
    assert ask("import os\nreturn os.environ['SYSTEMROOT']").actual == "C:/Windows"


def test_only_abandoned_scratch_folders_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    live = TemporaryFolder()
    (tmp_path / f"{TEMPORARY_PREFIX}{'0' * 16}" / "inner").mkdir(parents=True)
    (users := tmp_path / f"{TEMPORARY_PREFIX}notes").mkdir()
    (users / "mine.txt").write_text("mine")
    (link := tmp_path / f"{TEMPORARY_PREFIX}{'1' * 16}").symlink_to(users)
    TemporaryFolder().remove()
    assert set(tmp_path.iterdir()) == {Path(live.path), users, link}
    assert (users / "mine.txt").exists()
    live.remove()
