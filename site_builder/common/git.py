"""Run git on a repository of our choosing, even from inside a hook of another one."""

import os
import subprocess
from pathlib import Path

# Git sets these for a hook, where they would lead it to the hook's own repository.
SET_IN_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitError(Exception):
    """Its text is git's own complaint."""


def git(folder: str | Path, *arguments: str, given: bytes = b"", **env: str) -> bytes:
    env = {name: value for name, value in os.environ.items() if name not in SET_IN_HOOKS} | env
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments], input=given, env=env, capture_output=True
        )
    except FileNotFoundError:
        raise GitError("git is not installed") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().split("\n")
        complaint = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        raise GitError(complaint.removeprefix("fatal: ").rstrip("."))
    return done.stdout
