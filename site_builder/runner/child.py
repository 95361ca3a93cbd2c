"""The limits of the process that runs case code, and its way of reporting."""

import contextlib
import json
import os
import signal
import sys
import threading
import time
import traceback
from typing import Any

SETTINGS = {  # for the interpreter: one order of sets, one encoding, one time zone, one thread
    **{"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1", "TZ": "UTC0"},
    **{"LC_ALL": "C", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"},
}
OUT_OF_MEMORY = 98  # the exit code of a process with too little left to say so
# Why a process gave no reply, by its exit code. -27 and -25 are deaths by SIGPROF and SIGXFSZ.
STOPPED_BY = {-27: "timeout", -25: "limit", OUT_OF_MEMORY: "limit"}


def limit_memory(megabytes: int) -> None:
    threading.stack_size(3 << 20)  # stacks count as memory, and this holds 1,000 frames
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2)  # this bounds the output too
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def work(run: Any, job: "dict[str, Any]", write: Any) -> None:
    """Do a job, and write a line of JSON for each reply. Its stderr must be a file."""
    pid, output, started = os.getpid(), os.dup(2), 0.0
    to_json, clock = json.JSONEncoder().encode, time.process_time  # case code may patch them
    set_timer = getattr(signal, "setitimer", None)

    def start_clock(seconds: float) -> None:
        nonlocal started
        os.dup2(output, 1)
        os.lseek(output, 0, os.SEEK_SET)
        if set_timer:
            set_timer(signal.ITIMER_PROF, seconds)  # it ends the process, inside C code too
        started = clock()

    def report(reply: "dict[str, Any]") -> None:
        if os.getpid() != pid:  # case code has forked, and both halves have returned
            os._exit(0)
        size = os.lseek(output, 0, os.SEEK_CUR)
        if size:
            os.lseek(output, max(size - 2000, 0), os.SEEK_SET)
            reply["printed"] = os.read(output, min(size, 2000)).decode(errors="replace")
        write(to_json({**reply, "cpu": clock() - started}).encode() + b"\n")
        start_clock(job["seconds"])

    sys.argv[:] = ["solver.py"]
    sys.setrecursionlimit(len(list(traceback.walk_stack(None))) + 1000)
    if job.get("rlimits", True):
        limit_memory(job["memory_mb"])
    start_clock(job.get("opening_seconds", job["seconds"]))
    with contextlib.suppress(MemoryError):
        run(job, report)
        os._exit(0)
    os._exit(OUT_OF_MEMORY)
