"""What this machine can give case code, and when it has less than case code is promised."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import threading
from functools import cache

from site_builder.common.limits import MIB
from site_builder.problems import MachineError, UsageError
from site_builder.sandbox.runtime import OPEN_FILES, PROCESSES, STACK_BYTES

SWITCH = "SITE_BUILDER_DISABLE"
SWITCHABLE = ("fork", "namespaces", "landlock", "seccomp", "rlimits")
GUARDS = {
    "landlock": "limits on the files that case code reads and writes (Landlock)",
    "seccomp": "the ban on network, signals and new processes (seccomp)",
    "rlimits": "the limits on memory and file size (rlimits)",
    "timer": "the limit on CPU time (only the wall clock stops a solver)",
}
ALL_FILES = "open files"  # no guard, but results made with fewer are kept apart in the same way

LEAST_ROOM = 8 * MIB  # in the temporary folder, at all times
AMPLE_ROOM = 256 * MIB  # with this much, code that speaks of a full disk is believed
LEAST_INODES = 100

is_in_container = False


def rely_on_container() -> None:
    """For a process in a container that refuses namespaces, and is itself the sandbox.

    Landlock and seccomp would refuse the processes and sockets that tests get in namespaces.
    """
    global is_in_container
    is_in_container = True


def disabled() -> set[str]:
    names = set(os.environ.get(SWITCH, "").replace(",", " ").split())
    if unknown := names - set(SWITCHABLE):
        raise UsageError(f"{SWITCH} names `{min(unknown)}`. It takes {', '.join(SWITCHABLE)}.")
    return names


@cache
def _works(protection: str) -> bool:
    if sys.platform != "linux":
        return False
    try:
        if protection == "landlock":
            from site_builder.sandbox.policy import landlock_version

            return landlock_version() > 0
        import pyseccomp

        return bool(pyseccomp.get_api() >= 5)  # from which a filter can ask the builder
    except (ImportError, OSError, RuntimeError, ValueError):
        return False


def has(protection: str) -> bool:
    """Whether Landlock or seccomp can be used."""
    return not is_in_container and protection not in disabled() and _works(protection)


def protections(has_namespaces: bool) -> frozenset[str]:
    """All that can change a result. Namespaces stand in for Landlock and seccomp."""
    found = set()
    if has_namespaces:
        found.add("namespaces")
    else:
        found.update(filter(has, ("landlock", "seccomp")))
    if hasattr(os, "fork"):
        found.add("fork")
    if hasattr(signal, "setitimer"):
        found.add("timer")
    if hard_limit("RLIMIT_NOFILE") >= OPEN_FILES:
        found.add(ALL_FILES)
    if sys.platform == "linux":
        found.add("rlimits")
    return frozenset(found - disabled())


def notice_of(given: frozenset[str], required: bool) -> str:
    """What is not enforced or given, if anything. Raises if case code would not be confined."""
    if "namespaces" in given:
        given |= {"landlock", "seccomp"}
    missing = [text for name, text in GUARDS.items() if name not in given]
    sentences = []
    if missing:
        sentences.append(f"Not enforced on this machine: {'; '.join(missing)}.")
    if required and not {"landlock", "seccomp"} <= given:
        raise MachineError(
            f"Case code cannot be kept from your files and the network. {sentences[0]} Use Linux "
            "with bubblewrap, or Linux 5.13 or later with libseccomp. If you trust all the code "
            "that would run, add --no-require-sandbox or set SITE_BUILDER_REQUIRE_SANDBOX=0."
        )
    if ALL_FILES not in given:
        most = hard_limit("RLIMIT_NOFILE")
        sentences.append(
            f"Case code gets {most} open files here (ulimit -n), and not {OPEN_FILES}."
        )
    return " ".join(sentences)


def hard_limit(name: str) -> float:
    """The limit that the builder has inherited, and that no child of it can raise."""
    if sys.platform == "win32":
        return float("inf")
    import resource

    most = resource.getrlimit(getattr(resource, name))[1]
    return float("inf") if most == resource.RLIM_INFINITY else most


def check_limits(memory_mb: int, file_bytes: int) -> None:
    for name, flag, what, needed in (
        ("RLIMIT_AS", "-v", "memory", memory_mb * MIB),
        ("RLIMIT_DATA", "-d", "memory", memory_mb * MIB),
        ("RLIMIT_STACK", "-s", "stack", STACK_BYTES),
        ("RLIMIT_FSIZE", "-f", "file size", file_bytes),
    ):
        most = hard_limit(name)
        if most < needed:
            remedy = "Raise it, or lower `memory_mb`" if what == "memory" else "Raise it"
            raise MachineError(
                f"This machine's {what} limit (ulimit {flag}) is {most / MIB:,.1f} MiB, and case "
                f"code needs {needed // MIB:,} MiB. {remedy}."
            )


def _no_room(cause: str) -> MachineError:
    return MachineError(
        f"The temporary folder {tempfile.gettempdir()} is too full for case code: {cause}. "
        "Free some space, or set TMPDIR to another folder."
    )


def check_room(needed: int = LEAST_ROOM) -> None:
    total, _, free = shutil.disk_usage(tempfile.gettempdir())
    if total and free < needed:  # some file systems report no size
        raise _no_room(f"{free / MIB:.1f} MiB of space is left")
    if sys.platform != "win32":
        disk = os.statvfs(tempfile.gettempdir())
        if disk.f_files and disk.f_favail < LEAST_INODES:
            raise _no_room(f"{disk.f_favail} more files fit")


def _check_disk() -> None:
    check_room(AMPLE_ROOM)
    try:  # a quota shows only in the attempt
        with tempfile.TemporaryFile() as file:
            file.write(bytes(MIB))
    except OSError as error:
        raise _no_room(str(error.strerror)) from None


def _check_open_files() -> None:
    most = hard_limit("RLIMIT_NOFILE")
    if most < OPEN_FILES:
        raise MachineError(
            f"Case code ran out of open files. This machine allows {most} (ulimit -n), and it may "
            f"use {OPEN_FILES}. Raise the limit."
        )


def _check_threads() -> None:
    with contextlib.ExitStack() as stack:
        stack.callback(threading.stack_size, threading.stack_size(MIB // 4))
        enough = threading.Event()
        for _ in range(PROCESSES):
            thread = threading.Thread(target=enough.wait)
            try:
                thread.start()
            except RuntimeError:
                raise MachineError(
                    "Case code could not start a thread or a process, and this machine is short "
                    "of them. Raise its limit on processes (ulimit -u, or a container's)."
                ) from None
            stack.callback(thread.join)
            stack.callback(enough.set)


# The system's words for a shortage. Case code may have caused the error itself, or only imitate
# it, so the machine is examined before it is blamed.
SYMPTOMS = {
    b"No space left on device": _check_disk,
    b"uota exceeded": _check_disk,
    b"or disk is full": _check_disk,  # SQLite
    b"No usable temporary directory": _check_disk,
    b"Too many open files": _check_open_files,
    b"start new thread": _check_threads,
    b"Resource temporarily unavailable": _check_threads,
}


def speaks_of_shortage(said: bytes, uses_disk: bool) -> bool:
    """Whether case code tells of a shortage that the machine does not have, or has no longer."""
    checks = {check for words, check in SYMPTOMS.items() if words in said}
    if uses_disk:
        check_room()
    else:
        checks.discard(_check_disk)
    for check in checks:
        check()
    return bool(checks)
