"""Python's quick way to start: one confined interpreter, which forks a process for each job.

A job gives an opening reply, which says how many more will follow. After a hang or a crash, a new
process takes up the rest. This module also tells a job's own failure from the machine's.

A fork costs more than most jobs, so within `one_process` a job that `stays` hands its process on.
"""

import contextlib
import dataclasses
import json
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Generator, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from site_builder.model import Limits, Tree
from site_builder.problems import MachineError
from site_builder.sandbox import confinement, machine, warm_process
from site_builder.sandbox.confinement import CHUNK, OUTPUT_BYTES, Command, Confined, write_all
from site_builder.sandbox.meter import TICK_SECONDS
from site_builder.sandbox.runtime import Runtime
from site_builder.version import PACKAGE

# A stand-in for the package keeps its __init__, and so all but the standard library, out.
BOOT = (
    "import sys; sys.path[:] = filter(None, sys.path);"
    "package = sys.modules['site_builder'] = type(sys)('site_builder');"
    "package.__path__ = [sys.argv.pop(1)];"
    "from site_builder.sandbox.warm_process import json, main; main(json.loads(sys.argv.pop(1)))"
)
START = Limits(seconds=60, memory_mb=4096)
MOMENT_SECONDS = 0.005  # about what a fork costs
MOST_WARM_PROCESSES = 8  # for each thread of the builder
DENIAL = b"denied "
# What a process does once, at its start. Only jobs that agree on these can share it.
SET_UP = ("program", "seconds", "opening_seconds", "memory_mb", "stays")

# What a process can bring on itself without sending a signal, or by abort().
FAULTS = {"SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGPIPE", "SIGSEGV", "SIGSYS", "SIGTRAP"}
FAULTS |= {"SIGALRM", "SIGVTALRM"}
OWN_LIMITS = {"SIGPROF", "SIGXFSZ"}
SIGNAL_NAMES = {-number: number.name for number in signal.Signals}


class Python(NamedTuple):
    """An interpreter, and what it imports before it forks."""

    runtime: Runtime
    preloads: tuple[str, ...]
    is_virtual: bool = False  # it is that of a virtual environment, whose .pth files count
    copy: int = 0  # forks of one warm process agree even on addresses, and those of two do not


class Ended(NamedTuple):
    """A process gave no reply: it has an exit code, or else the meter stopped it."""

    exit_code: int | None
    overrun: str = ""


T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Received(Generic[T]):
    """A reply, or the way in which the process ended without one."""

    reply: T | Ended
    denied: str  # the first thing that the sandbox has refused this process
    aliases: dict[str, str]
    signal_name: str = ""  # of one that cut the call short
    is_doubtful: bool = False  # the machine may have caused it


class Reply(msgspec.Struct, frozen=True, kw_only=True):
    """The part of a reply that is read here. Each program adds its own fields."""

    count: int = 0  # in the opening reply
    is_last: bool = False  # the call has left its process unfit for another


R = TypeVar("R", bound=Reply)


class Job(NamedTuple, Generic[R]):
    """One job, which may take several processes."""

    request: dict[str, Any]
    tree: Tree
    limits: Limits  # for each reply
    opening: Limits  # for the first one
    kind: type[R]


_local = threading.local()  # `started` has this thread's interpreters, the longest idle first


def _runtime(python: Python, pipes: list[int]) -> Runtime:
    """`pipes` are those of a warm process. An interpreter that does not fork has none."""
    settings = {"pipes": pipes, "preloads": (), "is_virtual": python.is_virtual}
    if pipes:
        settings["preloads"] = python.preloads
    runtime = python.runtime
    return dataclasses.replace(
        runtime,
        command=(
            *runtime.command,
            "-S",
            "-s",
            "-B",
            "-c",
            BOOT,
            str(PACKAGE),
            json.dumps(settings),
        ),
        readable=(*runtime.readable, str(PACKAGE)),
        aliases={**runtime.aliases, str(PACKAGE): "<builder>"},
        serves_jobs=bool(pipes),
    )


class Forked:
    """Children of one warm process. They run one after another, so they can share its pipes."""

    def __init__(self, python: Python) -> None:
        self.replies, self.reply_sink = os.pipe()
        self.status_pipe, status_sink = os.pipe()
        # Jobs for a child that stays. The warm process must never take an unread one for its own.
        self.later, self.later_sink = os.pipe()
        try:
            self.confined = Confined(
                _runtime(python, [status_sink, self.later]),
                {},
                confinement.has_namespaces(),
                self._tell_of_denial,
                output=self.reply_sink,
                descriptors=[status_sink, self.later],
            )
        except BaseException:
            self._close_pipes()
            raise
        finally:
            os.close(status_sink)
        os.set_blocking(self.replies, False)
        os.set_blocking(self.later_sink, False)
        self.waiting = select.poll()
        self.waiting.register(self.status_pipe, select.POLLIN)
        self.waiting.register(self.replies, select.POLLIN)
        self.pid = 0
        self.exit_code: int | None = 0
        self.is_tidy = True

    def _tell_of_denial(self, what: str) -> None:
        """As a line among the replies, which puts it between the right two."""
        os.write(self.reply_sink, DENIAL + what.encode() + b"\n")

    def _from_server(self) -> bytes:
        word = os.read(self.status_pipe, 4)
        if not word:
            self.exit_code = self.exit_code or 0  # there is no child left to wait for or to kill
            raise MachineError(f"The process that runs case code died. {self.confined.complaint()}")
        return word

    def _read_ending(self) -> None:
        word = self._from_server()
        self.exit_code, self.is_tidy = int.from_bytes(word[:3], "big", signed=True), bool(word[3])

    def is_fit_for_a_job(self) -> bool:
        self.finish()
        return self.is_tidy and self.confined.clear()

    def start(self, job: bytes, tree: Tree) -> None:
        if not self.pid:  # until its imports are done, a fork would be taken for the job's
            self._from_server()
        while self.receive(0):  # what the last child wrote and nobody read
            pass
        unread = select.poll()
        unread.register(self.later, select.POLLIN)
        while unread.poll(0):
            os.read(self.later, CHUNK)
        self.confined.lay_out(tree)
        if self.confined.supervisor:
            self.confined.supervisor.expects_fork = True
        assert self.confined.process.stdin
        with contextlib.suppress(BrokenPipeError):  # the next line reports it
            write_all(self.confined.process.stdin, job)
        self.pid, self.exit_code = int.from_bytes(self._from_server(), "big"), None

    def hand_on(self, job: bytes) -> bool:
        """Give the waiting child another job, if the pipe takes it whole: it may never read."""
        try:
            return os.write(self.later_sink, job) == len(job)
        except BlockingIOError:
            return False

    def receive(self, seconds: float) -> bytes | None:
        """More of the child's replies; nothing once it has ended; None while it is silent."""
        while True:
            if self.exit_code is None and not self.waiting.poll(seconds * 1000):
                return None
            try:
                return os.read(self.replies, CHUNK)
            except BlockingIOError:
                if self.exit_code is not None:
                    return b""
            self._read_ending()

    def finish(self) -> None:
        if self.exit_code is None:
            if self.status_pipe not in dict(self.waiting.poll(0)):
                self.confined.kill(self.pid)
            self._read_ending()

    def _close_pipes(self) -> None:
        for pipe in (self.replies, self.reply_sink, self.status_pipe, self.later, self.later_sink):
            os.close(pipe)

    def close(self) -> None:
        with contextlib.suppress(MachineError):
            self.finish()
        self.confined.close()
        self._close_pipes()


class Spawned:
    """A new interpreter in place of each fork, where there is none."""

    def __init__(self, python: Python) -> None:
        self.python = python
        self.command: Command | None = None

    def is_fit_for_a_job(self) -> bool:
        return self.command is None

    def start(self, job: bytes, tree: Tree) -> None:
        self.command = Command(_runtime(self.python, []), tree, subprocess.PIPE)
        self.confined, self.pid = self.command.confined, self.command.confined.process.pid
        self.exit_code: int | None = None
        self.hand_on(job)

    def hand_on(self, job: bytes) -> bool:
        assert self.confined.process.stdin
        try:
            write_all(self.confined.process.stdin, job)
        except OSError:
            return False
        return True

    def receive(self, seconds: float) -> bytes | None:
        assert self.command
        chunk = self.command.receive(seconds)
        if chunk == b"":
            self.exit_code = self.confined.exit_code(0)
        return chunk

    def finish(self) -> None:
        if self.command:
            self.confined.stop()

    def close(self) -> None:
        if self.command:
            self.command.close()


class Interpreter:
    """Runs jobs one after another, each process with empty scratch folders."""

    def __init__(self, python: Python) -> None:
        self.python = python
        self.child: Forked | Spawned | None = None
        self.unread = bytearray()
        self.denied = ""
        self.is_busy = False
        self.waits_with: object = None  # the set-up and the tree of a child that has stayed

    def close(self) -> None:
        child, self.child, self.waits_with = self.child, None, None
        if child:
            child.close()

    def end_process(self) -> None:
        self.waits_with = None
        if self.child:
            self.child.finish()

    def _start(self, job: dict[str, Any], tree: Tree) -> None:
        text = json.dumps(job).encode()
        message = len(text).to_bytes(8, "big") + text
        is_awaited, self.waits_with = self.waits_with == _set_up(job, tree), None
        if is_awaited and self.child and self.child.hand_on(message):
            return
        if self.child and not self.child.is_fit_for_a_job():
            self.close()
        if not self.child:
            kind = Forked if "fork" in confinement.protections() else Spawned
            self.child = kind(self.python)
        self.child.start(message, tree)
        self.unread.clear()
        line = self._line(START)
        while isinstance(line, bytes) and line.startswith(DENIAL):  # of the warm process's imports
            line = self._line(START)
        self.denied = ""
        if line != b"ready":
            cause = self.child.confined.complaint() if isinstance(line, Ended) else line.decode()
            raise MachineError(f"A process for case code could not be set up. {cause}")

    def _line(self, limits: Limits) -> bytes | Ended:
        assert self.child
        end = self.unread.find(b"\n")
        if end < 0:
            meter = self.child.confined.meter(self.child.pid, limits)
            while end < 0:
                if len(self.unread) > OUTPUT_BYTES:
                    return Ended(warm_process.CRASHED)
                overrun = meter.overrun()
                chunk = self.child.receive(0 if overrun else TICK_SECONDS)
                if chunk == b"":
                    return Ended(self.child.exit_code)
                if overrun and (overrun == "limit" or not chunk):
                    return Ended(None, overrun)
                if chunk:
                    self.unread += chunk
                    end = self.unread.find(b"\n", len(self.unread) - len(chunk))
            if meter.is_over_a_limit():
                return Ended(None, "limit")
        line = bytes(self.unread[:end])
        del self.unread[: end + 1]
        return line

    def _next(self, kind: type[R], limits: Limits) -> Received[R]:
        assert self.child
        signal_name = ""
        line = self._line(limits)
        while isinstance(line, bytes) and (line == b"interrupted" or line.startswith(DENIAL)):
            if line == b"interrupted":
                signal_name = "SIGINT"
            else:
                self.denied = self.denied or line.removeprefix(DENIAL).decode(errors="replace")
            line = self._line(limits)
        if isinstance(self.child, Spawned) and self.child.command:
            self.denied = self.child.command.denied

        confined = self.child.confined
        reply: R | Ended
        if isinstance(line, Ended):
            reply, code = line, line.exit_code or 0
            if code == warm_process.INTERRUPTED:
                signal_name = "SIGINT"
            elif code < 0:
                signal_name = SIGNAL_NAMES.get(code, f"signal {-code}")
            is_doubtful = line.overrun == "asleep"
        else:
            is_doubtful = machine.speaks_of_shortage(line, not confined.in_namespaces)
            try:
                reply = msgspec.json.decode(line, type=kind)
            except (ValueError, RecursionError, msgspec.DecodeError):
                reply = Ended(warm_process.CRASHED)
        is_doubtful = is_doubtful or signal_name not in ("", *OWN_LIMITS)
        return Received(reply, self.denied, confined.aliases, signal_name, is_doubtful)

    def replies(
        self, job: dict[str, Any], tree: Tree, limits: Limits, opening: Limits, kind: type[R]
    ) -> Generator[Received[R], None, None]:
        """The opening reply, and then as many as that announces. The caller may stop reading.

        Each process starts with the tree as its working folder, and `job["first"]` tells it how
        many replies after the opening one to leave out.
        """
        machine.check_limits(limits.memory_mb, self.python.runtime.file_bytes)
        job = {**job, "rlimits": "rlimits" not in machine.disabled()}
        self.is_busy = True
        try:
            yield from self._all_replies(Job(job, tree, limits, opening, kind))
        except MachineError:
            self.close()  # a preview or a worker goes on to use this interpreter
            raise
        finally:
            self.is_busy = False
            if not self.waits_with:
                self.end_process()

    def _all_replies(self, job: Job[R]) -> Generator[Received[R], None, None]:
        opened = self._trusted(job, self._up_to(job, 0, 0), 0, 0)
        yield opened
        if isinstance(opened.reply, Ended):
            return
        count, stays = opened.reply.count, bool(job.request.get("stays"))
        first, is_running = 0, True
        for done in range(count):
            if is_running:
                received = self._next(job.kind, job.limits)
            else:
                first = done
                received = self._up_to(job, first, 1)
            received = self._trusted(job, received, first, done - first + 1)
            is_running = not (isinstance(received.reply, Ended) or received.reply.is_last)
            try:
                yield received
            except GeneratorExit:
                is_running = is_running and stays and self._ends_soon(job, count - done - 1)
                break
        if is_running and stays and not self.denied:
            self.waits_with = _set_up(job.request, job.tree)

    def _ends_soon(self, job: Job[R], replies_left: int) -> bool:
        """For a job that nobody reads any more. Waiting a moment for its end saves a fork."""
        deadline = time.monotonic() + MOMENT_SECONDS
        for _ in range(replies_left):
            reply = self._next(Reply, Limits(MOMENT_SECONDS, job.limits.memory_mb)).reply
            if isinstance(reply, Ended) or reply.is_last or time.monotonic() > deadline:
                return False
        return True

    def _up_to(self, job: Job[R], first: int, position: int, **more: str) -> Received[R]:
        """Start the job, and give its reply at this position. The opening one is at 0."""
        self._start({**job.request, "first": first, **more}, job.tree)
        received = self._next(job.kind, job.opening)
        for _ in range(position):
            if not isinstance(received.reply, Ended):
                received = self._next(job.kind, job.limits)
        return received

    def _trusted(
        self, job: Job[R], received: Received[R], first: int, position: int
    ) -> Received[R]:
        """If the machine may have caused a reply, make its call again, after those before it."""
        if not received.is_doubtful:
            return received
        if received.signal_name not in ("", *FAULTS) and machine.has("seccomp"):
            from site_builder.sandbox.policy import silence_filter

            # Case code may signal itself. In this run it cannot, so any signal is another's.
            silenced = self._up_to(job, first, position, silence=silence_filter().hex())
            name, reply = silenced.signal_name, silenced.reply
            is_killed = isinstance(reply, Ended) and (reply.exit_code or 0) < 0
            if is_killed and name not in FAULTS | OWN_LIMITS:
                raise _killed(name)
        return self._up_to(job, first, position)


def _set_up(job: dict[str, Any], tree: Tree) -> object:
    return [job.get(key) for key in SET_UP], tree


def _killed(name: str) -> MachineError:
    hint = "Is memory short?" if name == "SIGKILL" else "Run the command again."
    seconds = machine.hard_limit("RLIMIT_CPU")
    if seconds < float("inf"):
        hint = f"This machine allows a process {seconds} s of CPU time (ulimit -t). {hint}"
    return MachineError(f"Case code was killed from outside, twice, by {name}. {hint}")


def interpreter(python: Python) -> Interpreter:
    """An idle interpreter of this thread. Those that have been idle longest are closed."""
    key = (os.getpid(), python, confinement.protections())
    started: list[tuple[object, Interpreter]] = _local.__dict__.setdefault("started", [])
    idle = [pair for pair in started if not pair[1].is_busy]
    found = next((pair for pair in idle if pair[0] == key), None)
    if found:
        started.remove(found)
    else:
        found = key, Interpreter(python)
        if len(idle) >= MOST_WARM_PROCESSES:
            started.remove(idle[0])
            _close(idle[0])
    started.append(found)
    return found[1]


def is_sharing() -> bool:
    return bool(getattr(_local, "is_sharing", False))


@contextlib.contextmanager
def one_process(is_wanted: bool = True) -> Iterator[None]:
    """Jobs in here that stay may share a process, with each other and with none outside.

    Code that only seems to keep no state could spy on the jobs after it. So put nothing held, and
    no other author's code, into the same block.
    """

    def set_sharing(is_on: bool) -> None:
        _local.is_sharing = is_on
        for (pid, _, _), opened in _local.__dict__.get("started", []):
            if pid == os.getpid() and opened.waits_with:
                try:
                    opened.end_process()
                except MachineError:
                    opened.close()

    before = is_sharing()
    set_sharing(is_wanted)
    try:
        yield
    finally:
        set_sharing(before)


def _close(pair: tuple[Any, Interpreter]) -> None:
    (pid, _, _), opened = pair
    if pid == os.getpid():  # and not inherited by a fork of the builder
        with contextlib.suppress(OSError):
            opened.close()


def close_sandboxes() -> None:
    for pair in _local.__dict__.pop("started", []):
        _close(pair)
