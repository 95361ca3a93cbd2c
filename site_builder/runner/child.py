"""The limits of the process that runs case code, and its way of reporting."""

import _thread  # `threading` would add a hundred page faults to every fork
import contextlib
import json
import os
import signal
import sys
import traceback
from typing import Any

SETTINGS = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LC_ALL": "C", "TZ": "UTC0"}
SETTINGS.update(PYTHONDONTWRITEBYTECODE="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
STOPPED_BY = {-27: "timeout", -25: "limit", 98: "limit"}  # SIGPROF, SIGXFSZ, MemoryError


def work(run: Any, job: Any, write: Any) -> None:
    """Do a job, and write a line of JSON for each reply. Its stderr must be a file."""
    pid, output, stream = os.getpid(), os.dup(2), sys.stdout
    to_json = json.JSONEncoder().encode  # bound now, since case code may patch json
    frames = len(list(traceback.walk_stack(None))) + 1000

    def start_clock(seconds: float) -> None:
        nonlocal stream
        os.dup2(output, 1)
        os.lseek(output, 0, os.SEEK_SET)
        if stream.closed:
            stream = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
        sys.stdout = stream
        sys.setrecursionlimit(frames)
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, seconds)  # it ends the process, in C code too

    def report(reply: Any) -> None:
        if os.getpid() != pid:  # case code has forked, and both halves have returned
            os._exit(0)
        with contextlib.suppress(ValueError, OSError):
            stream.flush()
        size = os.lseek(output, 0, os.SEEK_CUR)
        os.lseek(output, max(size - 2000, 0), os.SEEK_SET)
        printed = os.read(output, min(size, 2000)).decode(errors="replace")
        write(to_json({**reply, "printed": printed}).encode() + b"\n")
        start_clock(job["seconds"])

    sys.argv[:] = ["solver.py"]
    _thread.stack_size(3 << 20)  # stacks count as memory
    if sys.platform == "linux" and job.get("rlimits", True):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (job["memory_mb"] << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2)  # this bounds the output too
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    start_clock(job.get("opening_seconds", job["seconds"]))
    with contextlib.suppress(MemoryError):
        run(job, report)
        os._exit(0)
    os._exit(98)
