"""The rules for the kernel: system calls by seccomp, and files by Landlock.

Inside namespaces, a short list of calls is refused. Without them these rules are the whole sandbox,
so a short list is allowed, and every other call goes to the builder (see denials.py).
"""

import contextlib
import ctypes
import errno
import os
import socket
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from site_builder.sandbox.runtime import SYSTEM_PATHS, Runtime, is_inside, users_folders

# ruff: noqa: SIM905 (lists of this length read worse than words)
ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek _llseek close
    close_range dup dup2 dup3 pipe pipe2 fstat fstat64 fstatfs getdents getdents64 getcwd
    fchdir umask symlink symlinkat mknod mknodat ftruncate fsync fdatasync
    flock sendfile copy_file_range fadvise64 memfd_create eventfd2 mmap mmap2 munmap mremap
    mprotect madvise msync brk futex set_robust_list set_tid_address arch_prctl rseq rt_sigaction
    rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack pause
    restart_syscall clock_gettime clock_gettime64 clock_getres clock_nanosleep nanosleep time
    gettimeofday setitimer getitimer alarm times getrusage getrandom uname sysinfo sched_yield
    sched_getaffinity getcpu getpriority getpid getppid gettid getpgid getpgrp getsid setpgid setsid
    getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit setrlimit exit exit_group
    wait4 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname
    getpeername getsockopt setsockopt shutdown recvfrom sendto recvmsg sendmsg
""".split()
# Libraries try these on their own, and do without them, as on an older kernel.
ABSENT = """
    clone3 openat2 faccessat2 fchmodat2 fchown fallocate membarrier mbind get_mempolicy
    set_mempolicy io_uring_setup
""".split()
ATTRIBUTES = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr".split()
RENAMES = "rename renameat renameat2 link linkat".split()
# These reach what namespaces do not divide, or what a job could leave behind unseen.
BEYOND_NAMESPACES = """
    add_key keyctl request_key bpf perf_event_open userfaultfd io_uring_setup mq_open setns unshare
    clone3 syslog
""".split()
# With these, a job could change how the process that forks the jobs, and so the next job, is run.
ADJUSTMENTS = "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler".split()

HARMLESS_IOCTLS = (0x5401, 0x5421, 0x5450, 0x5451)  # TCGETS, FIONBIO, FIONCLEX, FIOCLEX
HARMLESS_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 36, 37, 38, 1030)  # duplicates, flags and locks
PR_SET_PDEATHSIG, PR_SET_NAME, PR_GET_NAME, PR_SET_SECCOMP = 1, 15, 16, 22
CLONE_THREAD, CLONE_NEWUSER, SIGKILL, LOW_WORD = 0x10000, 0x10000000, 9, 0xFFFFFFFF
AF_VSOCK = 40  # leads from a virtual machine to its host
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")


class Filter:
    """A seccomp filter in the making."""

    def __init__(self, default: int) -> None:
        import pyseccomp

        self.rules = pyseccomp.SyscallFilter(default)

    def add(self, action: int, names: Iterable[str], *conditions: Any) -> None:
        for name in names:
            with contextlib.suppress(OSError):  # not a call of this processor or this libseccomp
                self.rules.add_rule(action, name, *conditions)

    def compiled(self) -> bytes:
        with tempfile.TemporaryFile() as file:
            self.rules.export_bpf(file)
            file.seek(0)
            return file.read()


def _argument(position: int, value: int, mask: int = LOW_WORD) -> Any:
    import pyseccomp

    return pyseccomp.Arg(position, pyseccomp.MASKED_EQ, mask, value)


@cache
def filter_for_namespaces() -> bytes:
    from pyseccomp import ALLOW, ERRNO

    rules, refuse = Filter(ALLOW), ERRNO(errno.EPERM)
    rules.add(ERRNO(errno.ENOSYS), BEYOND_NAMESPACES)
    rules.add(refuse, ["clone"], _argument(0, CLONE_NEWUSER, CLONE_NEWUSER))
    rules.add(refuse, ADJUSTMENTS, _argument(0, 1))
    rules.add(refuse, ["setpriority"], _argument(1, 1))
    rules.add(refuse, ["setpriority"], _argument(0, os.PRIO_USER))
    rules.add(ERRNO(errno.EAFNOSUPPORT), ["socket"], _argument(0, AF_VSOCK))
    return rules.compiled()


@cache
def filter_for_landlock(landlock_version: int) -> bytes:
    from pyseccomp import ALLOW, EQ, ERRNO, NOTIFY, Arg

    rules = Filter(NOTIFY)
    rules.add(ALLOW, ALLOWED)
    rules.add(ERRNO(errno.ENOSYS), ABSENT)
    rules.add(ERRNO(errno.ENOTSUP), ATTRIBUTES)
    if landlock_version >= 2:
        rules.add(ALLOW, RENAMES)
    if landlock_version >= 3:
        rules.add(ALLOW, ["truncate"])
    # Before version 3, Landlock lets an `open` that does not ask to write empty any file. Access
    # mode 3 asks for neither reading nor writing.
    for mode in (os.O_RDONLY, os.O_ACCMODE):
        for name, flags in (("open", 1), ("openat", 2)):
            truncates = _argument(flags, mode | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC)
            rules.add(ERRNO(errno.EACCES), [name], truncates)

    for request in HARMLESS_IOCTLS:
        rules.add(ALLOW, ["ioctl"], _argument(1, request))
    for command in HARMLESS_FCNTLS:
        rules.add(ALLOW, ["fcntl", "fcntl64"], _argument(1, command))
    for option in (PR_SET_NAME, PR_GET_NAME, PR_SET_SECCOMP):
        rules.add(ALLOW, ["prctl"], _argument(0, option))
    rules.add(ALLOW, ["prctl"], _argument(0, PR_SET_PDEATHSIG), Arg(1, EQ, SIGKILL))
    rules.add(ALLOW, ["prlimit64"], _argument(0, 0))
    rules.add(ALLOW, ["clone"], _argument(0, CLONE_THREAD, CLONE_THREAD))
    # asyncio wakes itself through such a pair, which can reach nothing else.
    stream = _argument(1, socket.SOCK_STREAM, 0xF)
    rules.add(ALLOW, ["socketpair"], _argument(0, socket.AF_UNIX), stream)
    return rules.compiled()


@cache
def silence_filter() -> bytes:
    """Ends a process that tries to send a signal, even to itself."""
    from pyseccomp import ALLOW, KILL_PROCESS

    rules = Filter(ALLOW)
    rules.add(KILL_PROCESS, ["kill", "tkill", "tgkill", "pidfd_send_signal"])
    return rules.compiled()


def call_number(name: str) -> int:
    """A system call's number on this processor. It is negative if there is no such call."""
    import pyseccomp

    return int(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name))


def call_name(number: int) -> str:
    import pyseccomp

    try:
        return os.fsdecode(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, number))
    except ValueError:
        return ""


def landlock_version() -> int:
    import landlock

    ctypes.set_errno(0)  # the library reads errno even after a call that worked
    return int(landlock.landlock_abi_version())


def _without(path: str, hidden: list[str]) -> Iterator[str]:
    """Landlock cannot take a folder out of a rule, so each of its neighbours gets one."""
    if path in hidden:
        return
    if not any(is_inside(folder, path) for folder in hidden):
        yield path
        return
    for entry in os.scandir(path):
        if not (entry.is_symlink() and entry.is_dir()):  # it may lead to the hidden folder
            yield from _without(entry.path, hidden)


def readable_paths(runtime: Runtime) -> tuple[list[str], list[str]]:
    """What the command may read, and the folders within that which it may not."""
    readable = {os.path.realpath(path) for path in (*SYSTEM_PATHS, *DEVICES, *runtime.readable)}
    hidden = {*map(os.path.realpath, runtime.hidden), *users_folders(tuple(readable))}
    return sorted(filter(os.path.exists, readable)), sorted(hidden - readable)


def file_ruleset(runtime: Runtime, scratch: str) -> int:
    """The descriptor of a Landlock ruleset, for entry.py to apply."""
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)
    ruleset = Ruleset()
    readable, hidden = readable_paths(runtime)
    for top in readable:
        for path in filter(os.path.exists, _without(top, hidden)):
            ruleset.allow(path, rules=FSAccess.READ_FILE | FSAccess.EXECUTE)
    for folder in filter(os.path.isdir, (*readable, *runtime.listable)):
        ruleset.allow(folder, rules=FSAccess.READ_DIR)
    ruleset.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    refused = FSAccess.EXECUTE | FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK
    for folder in os.scandir(scratch):
        ruleset.allow(folder.path, rules=FSAccess.all() & ~refused)
    return int(ruleset._fd)
