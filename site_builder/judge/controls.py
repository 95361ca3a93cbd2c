"""Held-out controls: a project's own tests, which pass with and without the repair.

They catch an answer that mends the published tests and breaks something else. held-out/
names them in controls.toml, and has the files that only they need in controls/.
"""

import os
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from site_builder.common import limits
from site_builder.content import locks, structured
from site_builder.content.file_names import CONTROLS, CONTROLS_LIST, CONTROLS_LOCK
from site_builder.content.keys import is_well_formed
from site_builder.content.text import decode
from site_builder.model import HELD, Case, Family, File, Suite, Tree, Unrunnable
from site_builder.problems import refuse
from site_builder.suites import environments
from site_builder.suites.command import Command
from site_builder.suites.exports import Part
from site_builder.suites.toolchains import NPM_LOCK, npm_folder
from site_builder.work.cache import ResultCache

HEADROOM = 2  # times the family's limit on time, within which they were chosen


class Listed(Struct, frozen=True):
    """The keys of controls.toml."""

    tests: tuple[str, ...]
    command: str = ""  # if not the family's


def _file(family: Family, name: str) -> File:
    path = f"{family.path}/{name}"
    return File(path, decode(family.controls[name], path))


def _with_packages(family: Family, suite: Suite, files: Tree) -> Suite:
    if isinstance(suite, Command) and NPM_LOCK in files:
        return replace(suite, npm_packages=npm_folder(files[NPM_LOCK]), npm_prefix=CONTROLS)
    if CONTROLS_LOCK not in family.controls:
        return suite
    lock = _file(family, CONTROLS_LOCK)
    locked = locks.parse(lock.text, suite.environment.python)
    if not is_well_formed(locked):
        raise refuse(lock.path, "it has more than exact pins and their hashes", "Remove the rest.")
    return replace(suite, environment=replace(locked, release=suite.environment.release))


def control_parts(family: Family, cases: list[Case], _: ResultCache) -> list[Part]:
    """The family's controls, if it has any. Nothing is run."""
    if not family.controls:
        return []
    file = _file(family, CONTROLS_LIST)
    listed = structured.convert(structured.parse_toml(file), Listed, file)
    if not listed.tests:
        raise refuse(file.path, "it names no test", "Name some, or remove it with its folder.")
    suite = cases[0].suite.of_tests(listed.tests, False, required=listed.tests)
    if not suite:
        raise refuse(file.path, "only a family whose fixtures are tests has controls", "Remove it.")
    if listed.command:
        if not isinstance(suite, Command):
            raise refuse(file.path, "it has a `command`, and case.md has none", "Remove that key.")
        suite = replace(suite, command=listed.command)
    seconds = min(HEADROOM * suite.limits.seconds, limits.SECONDS)
    suite = replace(suite, limits=replace(suite.limits, seconds=seconds))
    start = f"{CONTROLS}/"
    files = {
        name.removeprefix(start): data
        for name, data in family.controls.items()
        if name.startswith(start)
    }
    labels = {name: f"held-out control {number}" for number, name in enumerate(listed.tests, 1)}
    return [Part(_with_packages(family, suite, files), labels, files)]


def _is_installed(suite: Suite) -> bool:
    if isinstance(suite, Command):
        return not suite.npm_packages or os.path.isdir(suite.npm_packages)
    return environments.is_installed(suite.environment)


def _first_failure(part: Part, tree: Tree) -> str:
    try:
        for row in part.suite.run(tree | part.files):
            if not row.passed:
                why = (row.note.test and row.note.test.message) or row.outcome
                return f"fails the control `{row.check}`: {why}"
    except Unrunnable as error:
        return f"cannot run the controls: {error}"
    return ""


def checked_controls(family: Family, cases: list[Case], results: ResultCache) -> list[Part]:
    """The controls, once every repair has passed them on this machine."""
    parts = control_parts(family, cases, results)
    where, case = f"{family.path}/{CONTROLS_LIST}", cases[0]
    for part in parts:
        if not _is_installed(part.suite):
            raise refuse(where, "its packages are not installed", "Mend their lock.")
        for name, run in case.runs.items():
            if name not in case.wrong:
                inputs = (part, run.stage.tree)
                slot = f"{HELD}controls/{name}"
                failure, _ = results.get(slot, inputs, str, partial(_first_failure, *inputs))
                if failure:
                    remedy = "Mend the repair, or take the test off this list."
                    raise refuse(where, f"{name} {failure}", remedy)
    return parts
