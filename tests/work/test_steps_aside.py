"""A step that a fork does gives what the builder would have got by itself."""

import errno
import os
import signal
import subprocess
import sys

import pytest
from driver import environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks a helper")

# In a process of its own, since one with threads, as a test worker has, never forks.
PROGRAM = """\
import os, signal, time
from site_builder.workers.aside import aside

builder = os.getpid()
signal.signal(signal.SIGINT, signal.default_int_handler)

def step():
    in_fork = os.getpid() != builder
    {step}
    return "x" * 200_000 + ("fork" if in_fork else "builder")

with aside(step, str, {jobs}) as result:
    {body}
try:
    os.wait()
except ChildProcessError:
    print("none left")
"""


def run(step="pass", jobs=2, body="print(result().lstrip('x'), len(result()) > 200_000)", cwd=None):
    program = PROGRAM.format(step=step, jobs=jobs, body=body)
    return subprocess.run(
        [sys.executable, "-c", program], env=environment(), capture_output=True, text=True, cwd=cwd
    )


@pytest.mark.parametrize(
    ("step", "jobs", "doer"),
    [
        ("pass", 2, "fork"),
        ("pass", 1, "builder"),
        (f"in_fork and os.kill(os.getpid(), {signal.SIGKILL:d})", 2, "builder"),
        (f"in_fork and os.kill(os.getpid(), {signal.SIGINT:d})", 2, "builder"),
        ("in_fork and 1 / 0", 2, "builder"),
    ],
)
def test_the_result_comes_whatever_happens_to_the_fork(step, jobs, doer):
    done = run(step, jobs)
    assert (done.stdout, done.stderr) == (f"{doer} True\nnone left\n", "")


def test_an_error_of_the_step_is_raised_once_in_the_builder():
    done = run(f"raise OSError({errno.ENOSPC}, 'the disk is full')")
    assert done.returncode == 1 and done.stderr.count("] the disk is full") == 1


def test_an_unwanted_result_is_still_waited_for(tmp_path):
    done = run("time.sleep(0.2); os.mkdir('late')", body="pass", cwd=tmp_path)
    assert (done.stdout, done.stderr, os.listdir(tmp_path)) == ("none left\n", "", ["late"])
