"""The outer layer: a small Linux of the command's own, which bubblewrap sets up."""

import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from site_builder.sandbox.runtime import (
    HOME,
    PROGRAMS,
    SHARED_MEMORY,
    SYSTEM_PATHS,
    TEMPORARY,
    USER,
    USER_ID,
    WORK,
    Runtime,
    is_inside,
    users_folders,
)

# One file system holds a job's own three folders, since no file can be renamed into another.
TOP = "/sandbox-scratch"
PLACES = {WORK: f"{TOP}/work", HOME: f"{TOP}/home", TEMPORARY: f"{TOP}/tmp"}
DISKS = (TOP, TEMPORARY, SHARED_MEMORY)
SETTINGS_FILES = {
    "/etc/passwd": f"{USER}:x:{USER_ID}:{USER_ID}::{PLACES[HOME]}:/bin/sh\n"
    "root:x:0:0::/root:/bin/sh\n",
    "/etc/group": f"root:x:0:\n{USER}:x:{USER_ID}:\n",
    "/etc/hosts": f"127.0.0.1 localhost {USER}\n::1 localhost\n",
    "/etc/nsswitch.conf": "hosts: files\n",
}

Launch = Callable[[list[str], Sequence[int]], "subprocess.Popen[bytes]"]


def bubblewrap() -> str | None:
    return shutil.which("bwrap")


def _mounts(runtime: Runtime) -> list[str]:
    """The options that lay out the files. All but the scratch folders are read-only."""
    options = ["--proc", "/proc", "--dev", "/dev"]
    for folder in DISKS:
        # Twice the limit, so that the builder sees a job pass it before the job sees an error.
        options += ["--size", str(2 * runtime.disk_bytes), "--tmpfs", folder]
    for folder in PLACES.values():
        options += ["--dir", folder]

    readable = [path for path in (*SYSTEM_PATHS, *runtime.readable) if os.path.exists(path)]
    hidden = {*runtime.hidden, *users_folders(tuple(readable))}
    for path in readable:
        for folder in DISKS:
            # The way to a mount must not be a job's to rename, or the builder's to clear.
            if path.startswith(f"{folder}/"):
                top = os.path.join(folder, Path(path).relative_to(folder).parts[0])
                if top != path:
                    hidden.add(top)
    hidden -= set(readable)

    mounted: list[str] = []
    for path in sorted({*readable, *hidden}, key=lambda path: (len(path), path)):
        around = [each for each in mounted if is_inside(path, each)]
        if path in hidden:
            options += ["--tmpfs", path]
        elif around and around[-1] not in hidden:
            continue
        elif path in SYSTEM_PATHS and os.path.dirname(path) == "/" and os.path.islink(path):
            options += ["--symlink", os.readlink(path), path]
        else:
            options += ["--perms", "0755", "--dir", os.path.dirname(path), "--ro-bind", path, path]
        mounted.append(path)

    options += ["--perms", "0755", "--dir", PROGRAMS]  # or only root could pass through /opt
    for name, path in runtime.programs.items():
        options += ["--symlink", path, f"{PROGRAMS}/{name}"]
    if not any(is_inside(path, "/var/tmp") for path in mounted):
        options += ["--symlink", TEMPORARY, "/var/tmp"]
    for path in sorted(hidden):
        options += ["--remount-ro", path]
    return options


def _pipe_holding(data: bytes, closing: contextlib.ExitStack) -> int:
    source, sink = os.pipe()
    closing.callback(os.close, source)
    with open(sink, "wb") as file:
        file.write(data)
    return source


def _map_every_user(pid: int) -> None:
    """Let root's sandbox know all users, so that it can mount their files and then stop being root.

    The namespace is needed all the same: Linux counts a user's processes in each one apart.
    """
    for name in ("uid_map", "gid_map"):
        ranges = [line.split() for line in Path("/proc/self", name).read_text().splitlines()]
        same = "".join(f"{first} {first} {count}\n" for first, _, count in ranges)
        Path(f"/proc/{pid}", name).write_text(same)


def start(
    runtime: Runtime, command: list[str], seccomp_filter: bytes, launch: Launch
) -> "subprocess.Popen[bytes]":
    """Start a command in new namespaces. `launch` takes the arguments and descriptors to pass."""
    arguments = [bubblewrap() or "bwrap", "--unshare-all", "--unshare-user", "--hostname", USER]
    arguments += ["--die-with-parent", "--new-session", "--cap-drop", "ALL", *_mounts(runtime)]
    if runtime.serves_jobs:
        arguments.append("--as-pid-1")  # Linux lets no job signal that process

    with contextlib.ExitStack() as closing:
        descriptors = []
        for path, text in SETTINGS_FILES.items():
            descriptors.append(_pipe_holding(text.encode(), closing))
            arguments += ["--perms", "0644", "--file", str(descriptors[-1]), path]
        if seccomp_filter:
            descriptors.append(_pipe_holding(seccomp_filter, closing))
            arguments += ["--seccomp", str(descriptors[-1])]
        arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", PLACES[WORK]]

        if os.geteuid() != 0:
            user = ["--uid", str(USER_ID), "--gid", str(USER_ID)]
            return launch([*arguments, *user, *command], descriptors)

        blocked, release = os.pipe()
        told, tell = os.pipe()
        closing.callback(os.close, blocked)
        closing.callback(os.close, release)
        arguments += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        arguments += ["--userns-block-fd", str(blocked), "--info-fd", str(tell)]
        arguments += ["--block-fd", str(blocked)]  # or the command would inherit it
        with open(told, "rb") as information:
            try:
                process = launch([*arguments, *command], [*descriptors, blocked, tell])
            finally:
                os.close(tell)
            # If either step fails, so does bubblewrap, and the caller reports what it says.
            with contextlib.suppress(OSError, ValueError):
                _map_every_user(json.load(information)["child-pid"])
        return process
