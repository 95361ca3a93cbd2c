"""A machine that has too little gives the right verdict or none."""

import contextlib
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
from running_tools import RULES, ask, guarded, solver

from site_builder.common.temporary import PREFIX, TemporaryFolder
from site_builder.formats.calls.caller import Caller
from site_builder.formats.foreign.script_runs import ScriptReply, ScriptSandbox
from site_builder.model import Rules
from site_builder.problems import MachineError
from site_builder.sandbox import policy
from site_builder.sandbox import confinement

pytestmark = guarded("fork", "landlock", "seccomp", "rlimits")
DEFAULT = Rules(20.0, 512)
THREADS = """\
import threading
gate = threading.Barrier(101)
for _ in range(100): threading.Thread(target=gate.wait, daemon=True).start()
gate.wait()
"""
ASK = """\
import sys
from site_builder.formats.calls.caller import Caller
from site_builder.model import Rules
from site_builder.problems import MachineError
try:
    print(Caller().call("solve", sys.argv[1], [], Rules(float(sys.argv[2]), 512)).actual)
except MachineError as error:
    print("MachineError", error)
"""


@pytest.fixture
def box():
    with contextlib.closing(Caller()) as opened:
        yield opened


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
def test_inherited_settings(setting, body, said):
    done = under(setting, sys.executable, "-c", ASK, solver(body), "20")
    assert said in done.stdout, done
    assert ("MachineError" in done.stdout) == ("ulimit" in said)


def test_results_made_with_few_open_files_are_announced_and_not_reused(archive):
    archive.family(variants=1, attempt=None)
    done = under("ulimit -n 100", *archive.command("build"), cwd=archive.folder)
    assert done.returncode == 0 and "100 open files" in done.stderr
    assert " 0 reused" in archive.run("build").stdout


def with_free_space(monkeypatch, megabytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (1 << 40, 0, megabytes << 20))


def test_a_nearly_full_temporary_folder_stops_the_build_and_leaves_no_verdict(archive, monkeypatch):
    archive.family(variants=1, attempt=None, fixed=FIXED)
    with monkeypatch.context() as patch:
        with_free_space(patch, 1)
        assert "too full" in archive.run("build", status=3).stderr
    assert " 0 reused" in archive.run("build").stdout


def test_a_full_disk_is_the_solvers_own_error_only_if_there_is_ample_room(box, monkeypatch):
    body = "import errno, os\nraise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))"
    with_free_space(monkeypatch, 1000)
    assert ask(box, body).actual == {"$raises": "OSError"}
    with_free_space(monkeypatch, 20)
    assert ask(box, "return 1").actual == 1
    with pytest.raises(MachineError, match="too full"):
        ask(box, body)


def test_a_thread_that_cannot_start_is_the_solvers_only_if_the_machine_has_more(box, monkeypatch):
    assert ask(box, THREADS, DEFAULT).actual == {"$raises": "RuntimeError"}  # as format 1's script

    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(MachineError, match="ulimit -u"):
        ask(box, THREADS, DEFAULT)


def script_prints(text):
    with contextlib.closing(ScriptSandbox()) as scripts:
        [reply] = scripts.ask("script", text, [None], DEFAULT, ScriptReply)
    return reply.stdout.strip() or reply.error


def test_a_hundred_threads_start_and_each_can_recurse_to_pythons_limit(box):
    rich = msgspec.structs.replace(DEFAULT, rich=True)
    assert ask(box, THREADS + "return 1", rich).actual == 1
    through_c = """\
import concurrent.futures
def deeper(n): return sorted([n], key=deeper)
return repr(concurrent.futures.ThreadPoolExecutor().submit(deeper, 0).exception())"""
    assert ask(box, through_c, rich).actual.startswith("RecursionError")
    assert ask(box, "return len(bytes(600 << 20))", rich).actual == {"$stopped": "limit"}


def test_numpy_fits_in_the_default_limits_beside_a_hundred_threads(monkeypatch):
    packages = Path(msgspec.__file__).parents[1]
    usual = list(policy.readable_paths())
    monkeypatch.setattr(policy, "readable_paths", lambda *_: [*usual, packages])
    start = f"import sys\nsys.path.append({str(packages)!r})\nimport numpy\n"
    product = "print((numpy.ones((300, 300)) @ numpy.ones((300, 300))).max())\nraise ValueError"
    assert script_prints(start + THREADS + product) == "300.0"


@pytest.mark.parametrize("switched_off", ["", "fork"])
@pytest.mark.parametrize("broken", ["server_filter", "child_filter", "file_ruleset"])
def test_a_protection_that_fails_to_apply_is_named(monkeypatch, broken, switched_off):
    def unusable(*_):
        return os.open(os.devnull, os.O_RDONLY) if broken == "file_ruleset" else b"\xff" * 8

    monkeypatch.setenv("SITE_BUILDER_DISABLE", switched_off)
    monkeypatch.setattr(policy, broken, unusable)
    name = "Landlock" if broken == "file_ruleset" else "seccomp"
    with (
        contextlib.closing(Caller()) as box,
        pytest.raises(MachineError, match=f"{name} could not be applied"),
    ):
        ask(box, "return 1", RULES)


def test_a_system_without_a_cpu_timer_says_so(monkeypatch):
    monkeypatch.delattr("signal.setitimer")
    monkeypatch.setattr(protections, "_supported", protections._supported.__wrapped__)
    assert "the limit on CPU time" in confinement.shortfall(required=False)


def test_a_system_without_time_zones_gets_those_of_the_package(monkeypatch):
    monkeypatch.setitem(sysconfig.get_config_vars(), "TZPATH", "")  # the sandbox now hides them
    body = """\
import datetime, zoneinfo
return datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo")).utcoffset().seconds"""
    with contextlib.closing(Caller()) as box:
        assert ask(box, body).actual == 7200


def test_case_code_keeps_the_system_root_that_windows_needs(monkeypatch):
    monkeypatch.setenv("SYSTEMROOT", "C:/Windows")
    body = """\
import ctypes, os
(getenv := ctypes.CDLL(None).getenv).restype = ctypes.c_char_p
return [getenv(b"SYSTEMROOT").decode(), dict(os.environ)]"""
    with contextlib.closing(Caller()) as box:
        assert ask(box, body).actual == ["C:/Windows", {}]


def test_only_abandoned_scratch_folders_are_swept(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    live = TemporaryFolder()
    (tmp_path / f"{PREFIX}{'0' * 16}" / "inner").mkdir(parents=True)
    (users := tmp_path / f"{PREFIX}notes").mkdir()
    (users / "mine.txt").write_text("mine")
    (link := tmp_path / f"{PREFIX}{'1' * 16}").symlink_to(users)
    TemporaryFolder().remove()
    assert set(tmp_path.iterdir()) == {Path(live.path), users, link}
    assert (users / "mine.txt").exists()
    live.remove()
