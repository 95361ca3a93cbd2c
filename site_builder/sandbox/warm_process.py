"""The warm process. It forks a child for each job, and never reads a job or a reply itself.

A job names its *program*: a module whose `main(job, write)` writes one line for each reply.
If the job `stays`, its program then asks `job["next"]()` for another, to do in the same process.
This runs in the sandbox on the family's Python, from 3.8 on, with the standard library alone.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import select
import signal
import site
import sys
from os import lseek, write  # by name, since case code may replace the attributes
from typing import Any

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 4, 22, 2
INTERRUPTED, CRASHED = 96, 97  # exit codes: by SIGINT between calls, and by any other exception
# A job leaves no trace in these unless it has used the loopback, whose ports may stay taken, or
# has left an object of System V behind.
LEFTOVERS = ("/proc/net/dev", "/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg")


def prctl(what: str, option: int, value: int, address: object = None) -> None:
    if libc and libc.prctl(option, value, address, 0, 0):
        raise OSError(f"{what} could not be applied: {os.strerror(ctypes.get_errno())}")


libc: Any = None
if sys.platform == "linux":
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p, *[ctypes.c_ulong] * 2]

    class Filter(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def read_exactly(source: int, size: int) -> bytes:
    chunks = []
    while size:
        chunk = os.read(source, size)
        if not chunk:
            break
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def _nameless_file(name: str) -> int:
    if hasattr(os, "memfd_create"):  # some builds for Linux lack it too
        return os.memfd_create(name)
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class Replies:
    """Writes a job's lines. It also tells of a SIGINT, since case code may catch the exception."""

    def __init__(self, pipe: int) -> None:
        self.pipe, self.signals = pipe, -1
        if sys.platform != "win32":
            self.signals = _nameless_file("signals")
            os.set_blocking(self.signals, False)
            signal.set_wakeup_fd(self.signals, warn_on_full_buffer=False)

    def _was_interrupted(self) -> bool:
        try:
            count = lseek(self.signals, 0, os.SEEK_CUR)
            if not count:
                return False
            lseek(self.signals, 0, os.SEEK_SET)
            return signal.SIGINT in os.pread(self.signals, count, 0)
        except OSError:  # there is no such file here, or case code has closed it
            return False

    def write(self, line: bytes) -> None:
        if self._was_interrupted():
            line = b"interrupted\n" + line
        while line:
            line = line[write(self.pipe, line) :]


def read_job(source: int) -> Any:
    return json.loads(read_exactly(source, int.from_bytes(read_exactly(source, 8), "big")))


def do_one_job(source: int, pipe: int, later: int) -> None:
    job = read_job(source)
    os.close(source)
    if job.get("stays"):
        job["next"] = lambda: read_job(later)
    else:
        os.close(later)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if "silence" in job:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        rules = bytes.fromhex(job["silence"])
        address = ctypes.byref(Filter(len(rules) // 8, rules))
        prctl("seccomp", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, address)
    os.dup2(_nameless_file("output"), 2)  # as a file, it is bounded by the limit on a file's size
    job["stdout"] = _nameless_file("stdout")  # for a program that keeps it apart from stderr
    program, replies = importlib.import_module(job["program"]), Replies(pipe)
    write(pipe, b"ready\n")  # what goes wrong before this line is the machine's fault
    try:
        program.main(job, replies.write)
        os._exit(0)
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)
    finally:
        os._exit(CRASHED)


def give_up(pipe: int, error: BaseException) -> None:
    """Tell the builder, in place of "ready", why the process could not be set up."""
    cause = str(error) if isinstance(error, OSError) else repr(error)
    write(pipe, f"{ascii(cause)[1:-1]}.\n".encode())


def leftovers() -> list[bytes]:
    contents = []
    for path in LEFTOVERS:
        try:
            file = os.open(path, os.O_RDONLY)
        except FileNotFoundError:
            continue
        contents.append(os.read(file, 4096))
        os.close(file)
    return contents


def end_of(child: int, is_first: bool) -> int:
    """Wait for a job, end every process that it leaves, and give its exit code."""
    ended, status = os.wait()
    while ended != child:  # the first process inherits orphans
        ended, status = os.wait()
    try:
        os.kill(-1 if is_first else -child, signal.SIGKILL)
    except OSError:  # none is left
        pass
    else:
        try:
            while True:
                os.wait()
        except ChildProcessError:
            pass
    if os.WIFSIGNALED(status):
        return -os.WTERMSIG(status)
    return os.WEXITSTATUS(status)


def serve(source: int, pipe: int, status_pipe: int, later: int) -> None:
    """`status_pipe` gets a greeting and, for each job, its process id, exit code and tidiness."""
    server = os.getpid()
    is_first = server == 1  # of its namespace
    clean = None
    if is_first:
        # Linux passes on no signal from a job without a handler, and now hides this memory too.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        prctl("Hiding the warm process", PR_SET_DUMPABLE, 0)
        clean = leftovers()
    waiting = select.poll()
    waiting.register(source, select.POLLIN)
    gc.freeze()
    write(status_pipe, b"warm")
    while waiting.poll()[0][1] & select.POLLIN:
        child = os.fork()
        if child == 0:
            try:
                os.close(status_pipe)
                os.setsid()
                os.set_blocking(pipe, True)
                os.set_blocking(later, True)
                if is_first:
                    prctl("Showing a job's process", PR_SET_DUMPABLE, 1)
                prctl("The parent-death signal", PR_SET_PDEATHSIG, signal.SIGKILL)
                if os.getppid() == server:
                    do_one_job(source, pipe, later)
            except BaseException as error:
                give_up(pipe, error)
            finally:
                os._exit(CRASHED)
        write(status_pipe, child.to_bytes(4, "big"))
        exit_code = end_of(child, is_first)
        is_tidy = not is_first or leftovers() == clean
        write(status_pipe, exit_code.to_bytes(3, "big", signed=True) + bytes([is_tidy]))


def main(settings: dict[str, Any]) -> None:
    source, pipe = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    os.close(nothing)
    site.setquit()  # `exit` and `quit`, which a script would have
    if settings["is_virtual"]:
        site.main()  # only now, so that what a .pth file prints is not taken for a reply
    if sys.version_info[:2] == (3, 8):
        # There `import uuid` runs `uname -p`, unless the answer is known. That is no case's doing.
        importlib.import_module("platform").uname()
    for name in settings["preloads"]:
        importlib.import_module(name)
    if settings["pipes"]:
        serve(source, pipe, *settings["pipes"])
        return
    try:
        do_one_job(source, pipe, os.dup(source))
    except OSError as error:
        give_up(pipe, error)
