"""Confine a command. One sandbox has two layers, and uses the better one that the machine has.

With namespaces (namespaces.py), the command gets a small Linux of its own. Without them, Landlock
and seccomp (policy.py) keep it to one process, and denials.py notes what it was refused. In both,
entry.py starts it, and meter.py watches what it uses.
"""

import contextlib
import dataclasses
import marshal
import os
import queue
import signal
import socket
import stat
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from site_builder.common.files import TemporaryFolder, empty_folder
from site_builder.common.limits import FAMILY_BYTES, MIB
from site_builder.model import Limits, Tree
from site_builder.problems import MachineError
from site_builder.sandbox import machine, namespaces
from site_builder.sandbox.meter import TICK_SECONDS, Meter
from site_builder.sandbox.runtime import (
    ENVIRONMENT,
    HOME,
    PROCESSES,
    PROGRAMS,
    STACK_BYTES,
    TEMPORARY,
    USER_ID,
    WORK,
    Runtime,
    builders_python,
)
from site_builder.version import PACKAGE

if TYPE_CHECKING:
    from site_builder.sandbox.denials import Supervisor

ENTRY = str(PACKAGE / "sandbox" / "entry.py")
REPORT = "report"  # the file in /tmp that a command knows as $REPORT
CHUNK = 1 << 16
OUTPUT_BYTES = 16 * MIB
# Tells whether namespaces work. It forks, since before Linux 5.14 the limit on processes counts
# the user's own too.
PROBE = Runtime(("/bin/sh", "-c", "(:); :"), readable=(str(PACKAGE),))


class Confined:
    """A running command, with its scratch folders. It is ended by `close`, or with the builder."""

    def __init__(
        self,
        runtime: Runtime,
        tree: Tree,
        in_namespaces: bool,
        on_denial: Callable[[str], None],
        output: int = subprocess.PIPE,
        errors: int = subprocess.PIPE,
        descriptors: Sequence[int] = (),
    ) -> None:
        self.runtime, self.in_namespaces = runtime, in_namespaces
        self.streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": errors}
        self.descriptors = list(descriptors)
        self.closing = contextlib.ExitStack()
        self.folders: dict[str, str] = {}  # how the builder reaches each scratch folder
        self.mounts: dict[str, list[str]] = {}  # in each, the entries that lead to readable files
        self.disks: list[str] = []  # what the meter measures
        self.proc = "/proc"
        self.aliases = dict(runtime.aliases)
        self.supervisor: Supervisor | None = None
        self.entry, self.entrys_end = socket.socketpair()
        try:
            with self.entry, self.entrys_end:
                if in_namespaces:
                    self._start_in_namespaces(tree)
                else:
                    self._start_without_namespaces(tree, on_denial)
                self.entry.send(b"!")
        except BaseException:
            self.close()
            raise

    def _launch(
        self, arguments: list[str], descriptors: Sequence[int]
    ) -> "subprocess.Popen[bytes]":
        streams: dict[str, Any] = self.streams
        self.process = subprocess.Popen(
            arguments,
            **streams,
            bufsize=0,
            cwd=self.folders.get(WORK, "/"),
            env=self.environment,
            pass_fds=[*self.descriptors, *descriptors],
            # Out of reach of Ctrl-C, on Unix and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.closing.callback(self._end)
        return self.process

    def _enter(self, settings: dict[str, Any], start: Callable[[list[str]], object]) -> list[int]:
        """Start the command by way of entry.py, and give the descriptors which that hands back."""
        limits: dict[str, int | None] = {}
        if "rlimits" not in machine.disabled():
            limits = dict.fromkeys(["RLIMIT_AS", "RLIMIT_CPU", "RLIMIT_NPROC"])
            limits |= {"RLIMIT_CORE": 0, "RLIMIT_STACK": STACK_BYTES}
            limits["RLIMIT_DATA"] = self.runtime.memory_bytes
            limits["RLIMIT_FSIZE"] = self.runtime.file_bytes
            limits["RLIMIT_NOFILE"] = self.runtime.open_files
        if self.in_namespaces:
            limits["RLIMIT_NPROC"] = 2 * PROCESSES  # the meter ends a job well before this
        settings |= {"command": self.runtime.command, "environment": self.environment}
        message = marshal.dumps({**settings, "limits": limits})

        with self.entrys_end as theirs:
            self.descriptors.append(theirs.fileno())
            start([*builders_python().command, "-I", "-S", "-B", ENTRY, str(theirs.fileno())])
        said, descriptors = b"", list[int]()
        with contextlib.suppress(ConnectionError):
            self.entry.sendall(len(message).to_bytes(4, "big") + message)
            said, descriptors, _, _ = socket.recv_fds(self.entry, CHUNK, 8)
        if said != b"ready":
            cause = os.fsdecode(said) or self.complaint()
            raise MachineError(f"The sandbox could not be set up. {cause.rstrip('.')}.")
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        return descriptors

    def _set_environment(self, home: str, temporary: str) -> None:
        places = {"HOME": home, "USERPROFILE": home, "TMPDIR": temporary}
        if not self.runtime.serves_jobs:
            places["REPORT"] = os.path.join(temporary, REPORT)
        variables = {**builders_python().environment, **self.runtime.environment}
        self.environment = {**ENVIRONMENT, **places, **variables}

    def _start_in_namespaces(self, tree: Tree) -> None:
        python, runtime = builders_python(), self.runtime
        runtime = dataclasses.replace(
            runtime,
            readable=(*runtime.readable, *python.readable, ENTRY),
            hidden=(*runtime.hidden, *python.hidden),
        )
        rules = b""
        if runtime.command != PROBE.command and machine.has("seccomp"):
            from site_builder.sandbox.policy import filter_for_namespaces

            rules = filter_for_namespaces()
        settings: dict[str, Any] = {"folders": ["/proc", *namespaces.DISKS]}
        if os.geteuid() == 0:
            settings |= {"user": USER_ID, "readable": runtime.readable}
        self._set_environment(namespaces.PLACES[HOME], namespaces.PLACES[TEMPORARY])
        opened = self._enter(
            settings, lambda command: namespaces.start(runtime, command, rules, self._launch)
        )
        for descriptor in opened:
            self.closing.callback(os.close, descriptor)
        self.proc, *self.disks = (f"/proc/self/fd/{descriptor}" for descriptor in opened)
        top, *others = self.disks
        self.folders = {path: path for path in others}
        for name, place in namespaces.PLACES.items():
            # By descriptor, so that no link which a job puts in a folder's place is followed.
            descriptor = os.open(f"{top}/{os.path.basename(place)}", os.O_RDONLY)
            self.closing.callback(os.close, descriptor)
            self.folders[name] = f"/proc/self/fd/{descriptor}"
            self.aliases[place] = name
        self.top_changed = os.stat(top).st_ctime_ns
        for name, path in self.folders.items():
            self.mounts[name] = os.listdir(path)
            self._hand_over(path, 0o755)
        self.lay_out(tree)

    def _start_without_namespaces(self, tree: Tree, on_denial: Callable[[str], None]) -> None:
        machine.check_room()
        self.scratch = TemporaryFolder()
        self.closing.callback(self.scratch.remove)
        top = os.path.realpath(self.scratch.path)
        for name, folder in ((WORK, "work"), (HOME, "home"), (TEMPORARY, "tmp")):
            self.folders[name] = os.path.join(top, folder)
            self.aliases[self.folders[name]] = name
            os.mkdir(self.folders[name])
            self._hand_over(self.folders[name], 0o755)
        self.disks = list(self.folders.values())
        self.lay_out(tree)
        self._set_environment(self.folders[HOME], self.folders[TEMPORARY])
        if machine.is_in_container:  # nothing else without namespaces may start a program
            programs = os.path.join(top, "programs")
            os.mkdir(programs)
            for name, path in self.runtime.programs.items():
                os.symlink(path, os.path.join(programs, name))
            self.environment["PATH"] = self.environment["PATH"].replace(PROGRAMS, programs)
            self.aliases[programs] = PROGRAMS
        if sys.platform == "win32":
            self._launch(list(self.runtime.command), ())
            return

        from site_builder.sandbox import policy

        settings: dict[str, Any] = {}
        if machine.has("landlock"):
            settings["ruleset"] = policy.file_ruleset(self.runtime, top)
            self.descriptors.append(settings["ruleset"])
            self.closing.callback(os.close, settings["ruleset"])
        if machine.has("seccomp"):
            version = policy.landlock_version() if "ruleset" in settings else 3
            settings["filter"] = policy.call_number("seccomp"), policy.filter_for_landlock(version)
        for listener in self._enter(settings, lambda command: self._launch(command, ())):
            from site_builder.sandbox.denials import Supervisor

            guarded = top if "ruleset" in settings else ""
            pid = self.process.pid
            self.supervisor = Supervisor(listener, pid, self.runtime, guarded, on_denial)

    def _hand_over(self, path: str, mode: int) -> None:
        """No mode may come of the builder's umask. Under root, case code is another user."""
        os.chmod(path, mode)
        if self.in_namespaces and os.geteuid() == 0:
            os.chown(path, USER_ID, USER_ID)

    def lay_out(self, tree: Tree) -> None:
        """Write files to the working folder, while no case code runs."""
        made = {""}
        for path, data in tree.items():
            try:
                folder = ""
                for name in path.split("/")[:-1]:
                    folder += f"/{name}"
                    if folder not in made:
                        made.add(folder)
                        os.mkdir(self.folders[WORK] + folder)
                        self._hand_over(self.folders[WORK] + folder, 0o755)
                target = f"{self.folders[WORK]}/{path}"
                with open(target, "wb") as file:
                    file.write(data)
                self._hand_over(target, 0o755 if data.startswith(b"#!") else 0o644)
            except OSError as error:
                if not self.in_namespaces:
                    machine.check_room()
                cause = f"{path} could not be laid out for a run: {error.strerror}."
                raise MachineError(cause) from None

    def clear(self) -> bool:
        """Empty the scratch folders, while no case code runs. False if something stays."""
        try:
            if self.in_namespaces and os.stat(self.disks[0]).st_ctime_ns != self.top_changed:
                return False
            for name, path in self.folders.items():
                if self.in_namespaces and _has_attributes(path):
                    return False
                os.chmod(path, 0o755)
                empty_folder(path, keep=self.mounts.get(name, ()))
        except OSError:
            return False
        return True

    def meter(self, pid: int, limits: Limits) -> Meter:
        """A meter for the work of this process and, in namespaces, of all the others."""
        only = None if self.in_namespaces else pid
        waits = self.supervisor.is_awaited if self.supervisor else None
        return Meter(self.proc, only, self.disks, limits, self.runtime.disk_bytes, waits)

    def kill(self, pid: int) -> None:
        """End a process, by the number that it has inside."""
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if not self.in_namespaces:
                os.kill(pid, signal.SIGKILL)
                return
            process = os.open(f"{self.proc}/{pid}", os.O_RDONLY)
            try:
                signal.pidfd_send_signal(process, signal.SIGKILL)
            finally:
                os.close(process)

    def exit_code(self, seconds: float) -> int | None:
        """How the command ended, if it does so within this time. A signal's number is negative."""
        try:
            code = self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        if self.in_namespaces and code > 128:  # bubblewrap tells of a signal as a shell does
            return 128 - code
        return code

    def end_leftovers(self) -> None:
        """Once the command has ended, end what it started. Namespaces do that by themselves."""
        if machine.is_in_container and self.process.returncode is None:
            has_ended = os.WEXITED | os.WNOHANG | os.WNOWAIT
            if os.waitid(os.P_PID, self.process.pid, has_ended):
                self.stop()

    def stop(self) -> None:
        """End the command with all its processes. Its files stay."""
        if self.process.returncode is None and hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def complaint(self) -> str:
        """End the command, and give the last line that it wrote to stderr."""
        self.stop()
        said = self.process.stderr.read() if self.process.stderr else b""
        return said.decode(errors="replace").strip().rpartition("\n")[2] or "It gave no reason."

    def _end(self) -> None:
        self.stop()
        for pipe in (self.process.stdin, self.process.stdout, self.process.stderr):
            if pipe:
                pipe.close()
        if self.supervisor:
            self.supervisor.join(1)

    def close(self) -> None:
        self.closing.close()


def _has_attributes(folder: str) -> bool:
    """Whether a job has left a note or an access list on the folder itself."""
    return any(not name.startswith("security.") for name in os.listxattr(folder))


@cache
def _namespaces_work() -> bool:
    if sys.platform != "linux" or not namespaces.bubblewrap():
        return False
    try:
        with contextlib.closing(Confined(PROBE, {}, True, print)) as probe:
            probe.process.communicate()
            return probe.process.returncode == 0
    except (MachineError, OSError):
        return False


def has_namespaces() -> bool:
    return "namespaces" not in machine.disabled() and _namespaces_work()


def protections() -> frozenset[str]:
    return machine.protections(has_namespaces())


def shortfall(required: bool) -> str:
    """A notice of what this machine does not enforce. Every command asks before it runs code."""
    return machine.notice_of(protections(), required)


class Command:
    """A command that runs once in a sandbox of its own, with its output as it comes."""

    def __init__(self, runtime: Runtime, tree: Tree, errors: int) -> None:
        self.denied = ""
        self.chunks: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self.confined = Confined(runtime, tree, has_namespaces(), self._note, errors=errors)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _note(self, denied: str) -> None:
        self.denied = self.denied or denied

    def _read(self) -> None:
        """Windows cannot poll a pipe, so a thread waits on it."""
        assert self.confined.process.stdout
        with contextlib.suppress(OSError, ValueError):
            while chunk := self.confined.process.stdout.read(CHUNK):
                self.chunks.put(chunk)
        self.chunks.put(b"")

    def receive(self, seconds: float) -> bytes | None:
        """More of its output; nothing once it has ended; None while it is silent."""
        try:
            if self.reader.is_alive() or not self.chunks.empty():
                chunk = self.chunks.get(timeout=seconds)
                if chunk:
                    return chunk
        except queue.Empty:
            self.confined.end_leftovers()  # they would keep its output open
            return None
        return None if self.confined.exit_code(seconds) is None else b""

    def close(self) -> None:
        self.confined.stop()
        for _ in range(100):  # an unconfined command's child may keep the pipe open for ever
            if not self.reader.is_alive():
                break
            self.receive(0.01)
        self.confined.close()


def write_all(pipe: IO[bytes], data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[pipe.write(rest) :]


class Finished(NamedTuple):
    exit_code: int | None  # None if it was stopped
    stopped: str  # "timeout" or "limit", if it was
    output: bytes  # stdout and stderr
    report: bytes  # what it left in the file $REPORT
    denied: str  # without namespaces, the first thing that it was refused
    aliases: dict[str, str]


def _report_in(folder: str) -> bytes:
    """The name may be a link or a pipe, or be made one by a process that is only now ending."""
    flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        with open(
            os.path.join(folder, REPORT), "rb", opener=lambda path, _: os.open(path, flags)
        ) as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return file.read(OUTPUT_BYTES)
    except OSError:
        pass
    return b""


def run(runtime: Runtime, tree: Tree, limits: Limits) -> Finished:
    """Run a command to its end, with the tree as its working folder."""
    machine.check_limits(limits.memory_mb, runtime.file_bytes)
    runtime = dataclasses.replace(runtime, memory_bytes=limits.memory_mb * MIB)
    with contextlib.closing(Command(runtime, tree, subprocess.STDOUT)) as command:
        confined, output, stopped = command.confined, bytearray(), ""
        assert confined.process.stdin
        confined.process.stdin.close()
        meter = confined.meter(confined.process.pid, limits)
        while not stopped:
            chunk = command.receive(TICK_SECONDS)
            if chunk == b"":
                break
            output += chunk or b""
            stopped = "limit" if len(output) > FAMILY_BYTES else meter.overrun()
        exit_code = None if stopped else confined.exit_code(0)
        confined.stop()
        machine.speaks_of_shortage(bytes(output), not confined.in_namespaces)
        report = _report_in(confined.folders[TEMPORARY])
        if stopped == "asleep":
            stopped = "timeout"
        return Finished(exit_code, stopped, bytes(output), report, command.denied, confined.aliases)
