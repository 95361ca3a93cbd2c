"""What tests/test.sh of a Harbor task runs: it grades the checkout as `score` grades a `folder`."""

import contextlib
import json
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from site_builder.benchmark.answer_keys import AnswerKey
from site_builder.benchmark.checkouts import answer_in
from site_builder.benchmark.grading import described, grade
from site_builder.options import Options
from site_builder.problems import ContentError, MachineError
from site_builder.sandbox import confinement, machine
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.sandbox.runtime import USER_ID
from site_builder.suites import toolchains
from site_builder.suites.command import Command
from site_builder.suites.exports import Part
from site_builder.work import npm, packages

TOLD = ("passed", "result", "first_failure", "reason", "read_as", "forgeable", "code")


def with_npm_folder(key: AnswerKey, folder_for: Callable[[bytes], str]) -> AnswerKey:
    """The key for another machine, where each lock's packages lie in another folder."""

    def moved(part: Part) -> Part:
        if not (isinstance(part.suite, Command) and part.suite.npm_packages):
            return part
        lock = (key.workspace.tree | part.files)[toolchains.NPM_LOCK]
        return replace(part, suite=replace(part.suite, npm_packages=folder_for(lock)))

    published, held_out = list(map(moved, key.published)), list(map(moved, key.held_out))
    return replace(key, published=published, held_out=held_out)


def _installed(key: AnswerKey, options: Options) -> AnswerKey:
    """The packages are installed anew, since the agent may have changed those that it had."""

    def install_npm(lock: bytes) -> str:
        npm.install(lock, key.task_id, options)
        return toolchains.npm_folder(lock)

    for part in key.published + key.held_out:
        packages.install(part.suite.environment, key.task_id, options)
    return with_npm_folder(key, install_npm)


def verify(key_file: Path, checkout: Path, logs: Path, cache: Path) -> None:
    key: AnswerKey = pickle.loads(key_file.read_bytes())
    if not confinement.has_namespaces():
        machine.rely_on_container()
        # Case code gives up root's powers, so it cannot read what another user keeps private.
        with contextlib.suppress(OSError):
            os.chown(key_file, USER_ID, USER_ID)
            key_file.chmod(0o600)
    key = _installed(key, Options(cache=cache, install=True))
    answer = answer_in(key.workspace, checkout)
    try:
        graded = described(grade(key, answer), key, answer)
    finally:
        close_sandboxes()
    told = {name: getattr(graded, name) for name in TOLD}
    (logs / "grade.json").write_text(json.dumps(told, indent=2) + "\n")
    (logs / "reward.txt").write_text(f"{graded.passed:d}\n")


if __name__ == "__main__":
    try:
        verify(*map(Path, sys.argv[1:]))
    except (ContentError, MachineError) as error:
        sys.exit(f"The checkout could not be graded. {error}")
