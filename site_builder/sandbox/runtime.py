"""What the sandbox is asked to start, and what every command finds around it."""

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from site_builder.common.limits import MIB
from site_builder.sandbox import installation

# The scratch folders as every message names them, wherever they are.
WORK, HOME, TEMPORARY, SHARED_MEMORY = "/case", "/home/case", "/tmp", "/dev/shm"
USER, USER_ID = "case", 65534
PROGRAMS = "/opt/programs"
SYSTEM_PROGRAMS = "/usr/local/bin:/usr/bin:/bin"

PROCESSES = 256  # threads included
OPEN_FILES = 128
STACK_BYTES = 8 * MIB  # the usual size on Linux

# Not all of /usr: containers often keep the user's own project in /usr/src.
SYSTEM_PATHS = (
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec"),
    *("/usr/include", "/usr/share", "/usr/local/bin", "/usr/local/lib", "/usr/local/include"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/locale.alias", "/etc/mime.types"),
    *("/etc/os-release", "/etc/protocols", "/etc/services", "/etc/ssl/certs"),
)

ENVIRONMENT = {
    "PATH": f"{PROGRAMS}:{SYSTEM_PROGRAMS}",
    "USER": USER,
    "LOGNAME": USER,
    "LC_ALL": "C",
    "TZ": "UTC0",
}


@dataclass(frozen=True)
class Runtime:
    """A command, with all that it may read beyond the system's files. It names no language."""

    command: tuple[str, ...]  # its first word is an absolute path
    readable: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()  # folders inside readable ones, which look empty
    listable: tuple[str, ...] = ()  # folders that it searches for readable entries
    programs: dict[str, str] = field(default_factory=dict)  # added to its PATH, by name
    environment: dict[str, str] = field(default_factory=dict)
    # What a page calls each folder of this machine, should a message quote it.
    aliases: dict[str, str] = field(default_factory=dict)
    memory_bytes: int | None = None  # for each process. A warm process sets it for each job
    file_bytes: int = MIB
    disk_bytes: int = 256 * MIB
    open_files: int = OPEN_FILES
    serves_jobs: bool = False  # it forks a process for each job, and ends all that a job leaves


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def users_folders(readable: tuple[str, ...]) -> list[str]:
    """The user's working and home folders, where they lie in a folder that would be readable."""
    found = []
    for folder in (os.getcwd(), os.path.expanduser("~")):
        if any(folder.startswith(top + os.sep) for top in readable):
            found.append(folder)
    return found


def bare_python(description: dict[str, Any]) -> Runtime:
    """An interpreter with its standard library alone, as installation.py describes it."""
    python = description["python"]
    environment = {}
    for name in ("LD_LIBRARY_PATH", "SYSTEMROOT"):  # Windows has no sockets without the second
        if name in os.environ:
            environment[name] = os.environ[name]
    library = description["standard_library"]
    zipped = "".join(library.rsplit(".", 1)) + ".zip"  # sys.path names it, though it is absent
    return Runtime(
        (python,),
        readable=(python, *description["libraries"]),
        hidden=tuple(description["site_packages"]),
        programs={"python": python, "python3": python},
        environment=environment,
        aliases={library: "<stdlib>", zipped: "<stdlib>.zip", python: "python"},
    )


@cache
def builders_python() -> Runtime:
    """The interpreter behind the builder's virtual environment."""
    return bare_python(installation.describe())
