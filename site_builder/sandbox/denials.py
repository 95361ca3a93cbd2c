"""Without namespaces: answer the system calls that seccomp passes on, and tell of each denial.

Case code may catch the error of a denial, so only the kernel can say that there was one.
Files are still guarded by Landlock. Here they are only made to look absent, as in namespaces.
"""

import contextlib
import errno
import fcntl
import os
import select
import socket
import struct
import threading
from collections.abc import Callable
from typing import NamedTuple

from site_builder.sandbox import policy
from site_builder.sandbox.runtime import SHARED_MEMORY, TEMPORARY, Runtime, is_inside

RECEIVE, SEND = 0xC0502100, 0xC0182101  # the ioctls of seccomp_unotify(2)
REQUEST, RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
PROCEED = 0  # in place of an error number
LONGEST_PATH = 4096

FORKS = {"clone", "fork", "vfork"}
SIGNALS = {"kill", "tkill", "tgkill"}
# The position of the path among each call's arguments. A folder's descriptor may come before it.
PATH_CALLS = {
    **dict.fromkeys(["open", "stat", "lstat", "access", "readlink", "chdir", "mkdir"], 0),
    **dict.fromkeys(["openat", "newfstatat", "statx", "faccessat", "readlinkat", "mkdirat"], 1),
    **dict.fromkeys(["stat64", "lstat64", "statfs", "unlink", "rmdir"], 0),
    **dict.fromkeys(["fstatat64", "unlinkat"], 1),
}
WHAT_IT_TRIED = {
    **dict.fromkeys([*FORKS, "execve", "execveat"], "start a process"),
    **dict.fromkeys(["socket", "socketpair"], "open a socket"),
    **dict.fromkeys(["chmod", "fchmod", "fchmodat"], "change a file's mode"),
    **dict.fromkeys(["utime", "utimes", "utimensat", "futimesat"], "change a file's time"),
}
# The C library asks a local service for users' names with this socket, and does without it.
NAME_SERVICE = (socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_CLOEXEC | socket.SOCK_NONBLOCK)


class Request(NamedTuple):
    call: str
    thread: int
    arguments: tuple[int, ...]

    def path(self, position: int) -> str:
        """An argument that is a path, made absolute. It is empty if it cannot be read."""
        process = f"/proc/{self.thread}"
        try:
            with open(f"{process}/mem", "rb", buffering=0) as memory:
                data = os.pread(memory.fileno(), LONGEST_PATH, self.arguments[position])
            path = os.fsdecode(data.partition(b"\0")[0])
            if not path or os.path.isabs(path):
                return path
            start = "cwd"
            if position and "at" in self.call and self.arguments[position - 1] < 2**31:
                start = f"fd/{self.arguments[position - 1]}"
            return os.path.join(os.readlink(f"{process}/{start}"), path)
        except (OSError, OverflowError):
            return ""


class Supervisor(threading.Thread):
    """It ends with the last process under the filter. `tell` gets what a denied call tried."""

    def __init__(
        self, listener: int, pid: int, runtime: Runtime, scratch: str, tell: Callable[[str], None]
    ) -> None:
        """With no `scratch`, Landlock is off and no file is hidden."""
        super().__init__(daemon=True)
        self.listener, self.pid, self.scratch, self.tell = listener, pid, scratch, tell
        readable, self.hidden = policy.readable_paths(runtime)
        self.readable = [*readable, os.path.realpath(scratch)]
        self.visible: dict[str, bool] = {}
        self.has_started = False
        self.expects_fork = False  # set before each job, whose process is the only one allowed
        self.start()

    def run(self) -> None:
        waiting = select.poll()
        waiting.register(self.listener, select.POLLIN)
        names: dict[int, str] = {}
        while waiting.poll()[0][1] & select.POLLIN:
            with contextlib.suppress(OSError):  # the caller has been killed meanwhile
                data = bytearray(REQUEST.size)
                fcntl.ioctl(self.listener, RECEIVE, data)
                key, thread, _, number, _, _, *arguments = REQUEST.unpack(data)
                if number not in names:
                    names[number] = policy.call_name(number)
                error = self._decide(Request(names[number], thread, tuple(arguments)))
                fcntl.ioctl(self.listener, SEND, RESPONSE.pack(key, 0, -error, error == PROCEED))
        os.close(self.listener)

    def _deny(self, what: str, error: int = errno.EPERM) -> int:
        self.tell(what)
        return error

    def _decide(self, request: Request) -> int:
        call, thread, arguments = request
        if call in PATH_CALLS:
            return self._look_up(request)
        if call in policy.RENAMES:
            return self._rename(request)
        if call == "execve" and not self.has_started:
            self.has_started = True
            return PROCEED
        if call in FORKS and thread == self.pid and self.expects_fork:
            self.expects_fork = False
            return PROCEED
        if call in SIGNALS:  # 0 is its own group, in which it is alone
            is_own = not arguments[0] or os.path.exists(f"/proc/{arguments[0]}/task/{thread}")
            return PROCEED if is_own else errno.ESRCH
        if call == "socket" and arguments[:2] == NAME_SERVICE:
            return errno.EPERM
        if call == "ioctl":  # every `open` of Python's asks whether the file is a terminal
            return errno.ENOTTY
        if call == "prctl":
            return errno.EINVAL
        if not call:  # newer than libseccomp, so libraries are ready for its absence
            return errno.ENOSYS
        return self._deny(WHAT_IT_TRIED.get(call, f"use the system call `{call}`"))

    def _is_visible(self, path: str) -> bool:
        real = os.path.realpath(path)
        if real == "/" or any(is_inside(top, real) for top in self.readable):
            return True  # it lies on the way to something readable
        around = [top for top in (*self.readable, *self.hidden) if is_inside(real, top)]
        return bool(around) and max(around, key=len) not in self.hidden

    def _look_up(self, request: Request) -> int:
        position = PATH_CALLS[request.call]
        path = request.path(position)
        if not self.scratch or not path or (is_inside(path, self.scratch) and ".." not in path):
            return PROCEED
        if path not in self.visible:
            self.visible[path] = self._is_visible(path)
        if self.visible[path]:
            return PROCEED
        creates = request.call.startswith("mkdir")
        if request.call.startswith("open"):
            creates = bool(request.arguments[position + 1] & os.O_CREAT)
        folder = os.path.dirname(path.rstrip("/"))
        if creates and folder in (TEMPORARY, "/var/tmp", SHARED_MEMORY):
            return self._deny(f"write in {folder}", errno.EACCES)
        return errno.ENOENT

    def _rename(self, request: Request) -> int:
        """Only a kernel before 5.19 asks. Its Landlock moves no file between folders."""
        source, target = (1, 3) if "at" in request.call else (0, 1)
        folders = {os.path.dirname(request.path(position)) for position in (source, target)}
        if len(set(map(os.path.realpath, folders))) > 1:
            return self._deny("move a file between folders", errno.EXDEV)
        return PROCEED
