"""The first program in a sandbox. It gives up what it must not keep, and becomes the command.

It runs by its path on the builder's Python, and imports only the standard library.
"""

import _socket  # `socket` would double the time that this program takes
import ctypes
import marshal
import os
import resource
import signal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
LANDLOCK_RESTRICT_SELF = 446
SECCOMP_SET_MODE_FILTER, SECCOMP_NEW_LISTENER = 1, 8
CAPABILITIES_VERSION = 0x20080522


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def call_linux(what: str, function: str, *arguments: "Any") -> int:
    longs = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*longs)
    if result < 0:
        raise OSError(f"{what} could not be applied: {os.strerror(ctypes.get_errno())}")
    return result


def reset_inheritance() -> None:
    """Undo the settings of Python, and of whatever started the builder, such as `nohup`."""
    os.umask(0o022)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in signal.valid_signals():
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)


def set_limits(limits: "dict[str, int | None]") -> None:
    """Replace the inherited limits, so that no result depends on `ulimit`. None lifts a limit."""
    for name, wanted in limits.items():
        _, most = resource.getrlimit(getattr(resource, name))
        if wanted is not None and not 0 <= most < wanted:
            most = wanted
        try:
            resource.setrlimit(getattr(resource, name), (most, most))
        except (ValueError, OSError) as error:
            if sys.platform == "linux":  # other systems are not promised these limits
                raise OSError(f"{name} could not be set: {error}") from None


def become(user: int, readable: "list[str]") -> None:
    """Stop being root, whom the limit on processes does not bind, and who owns /dev and /proc."""
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    for path in readable:
        if os.path.exists(path) and not os.access(path, os.R_OK):
            raise OSError(f"Only root may read {path}. Make it readable by all (chmod -R a+rX)")


def restrict(settings: "dict[str, Any]") -> "list[int]":
    """Apply the rules for Linux. The result is the descriptor on which seccomp asks the builder."""
    header = (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION, 0)
    call_linux("The loss of capabilities", "capset", header, (ctypes.c_uint32 * 6)())
    call_linux("no_new_privs", "prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # If the builder has died before this, sending it the descriptors fails.
    call_linux("The parent-death signal", "prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if "ruleset" in settings:
        call_linux("Landlock", "syscall", LANDLOCK_RESTRICT_SELF, settings["ruleset"], 0)
        os.close(settings["ruleset"])
    if "filter" not in settings:
        return []
    number, instructions = settings["filter"]
    program = ctypes.byref(Filter(len(instructions) // 8, instructions))
    mode = (SECCOMP_SET_MODE_FILTER, SECCOMP_NEW_LISTENER)
    return [call_linux("seccomp", "syscall", number, *mode, program)]


def main() -> None:
    builder = _socket.socket(fileno=int(sys.argv[1]))
    os.set_inheritable(builder.fileno(), False)
    size = int.from_bytes(builder.recv(4, _socket.MSG_WAITALL), "big")
    settings = marshal.loads(builder.recv(size, _socket.MSG_WAITALL))
    try:
        reset_inheritance()
        descriptors = [os.open(path, os.O_RDONLY) for path in settings.get("folders", ())]
        if "user" in settings:
            become(settings["user"], settings["readable"])
        set_limits(settings["limits"])
        if sys.platform == "linux":
            descriptors += restrict(settings)
    except OSError as error:
        builder.sendall(os.fsencode(str(error)))
        return
    numbers = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
    builder.sendmsg([b"ready"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, numbers)])
    if builder.recv(1):  # the command's files are there now
        os.execve(settings["command"][0], settings["command"], settings["environment"])


if __name__ == "__main__":
    main()
