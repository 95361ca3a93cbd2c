"""Choose a draft's held-out controls: the project's other tests that pass before and after."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from site_builder.authoring.from_git.choosing import Chosen
from site_builder.authoring.from_git.needed_files import Form, Forms, cut_down, is_secret
from site_builder.authoring.from_git.project import text_of
from site_builder.authoring.from_git.toolchain import BUDGET, FAILURE, REPAIR, Trial
from site_builder.authoring.new import toml_text
from site_builder.common import limits
from site_builder.content.family_files import unfit_files
from site_builder.content.file_names import (
    CONTROLS,
    CONTROLS_LIST,
    CONTROLS_LOCK,
    LOCK_FILE,
)
from site_builder.content.source import Part
from site_builder.model import Limits, Tree

MOST_CONTROLS = 10_000
SHARE = 4  # each try takes this part of the last one's files, and has this part of the time limit
TOO_SLOW = f"Its tests take over {BUDGET:g} seconds, so only the nearest judge it."
TOO_MANY = "Its tests are too many, or do not run together, so only the nearest judge it."
NO_OTHERS = "Only its published tests judge it: the others cannot be run."


class Controls(NamedTuple):
    tests: int = 0
    files: Tree = {}  # by their names in the family
    notices: list[str] = []


def _test_files(chosen: Chosen) -> tuple[list[str], list[str]]:
    """Those in which the fixtures were sought, and the others, nearest first."""
    versions, tree = chosen.versions, chosen.versions.trees[REPAIR]
    files = list(filter(chosen.toolchain.is_test_file, tree))
    named = [name.partition("::")[0] for name in versions.tests]
    inside = [path for path in files if path.startswith(tuple(f"{name}/" for name in named))]
    own = list(dict.fromkeys([*(name for name in named if name in tree), *inside]))
    modules = {Path(path).stem for path in versions.sources}

    def distance(path: str) -> tuple[bool, bool, int, str]:
        is_namesake = not modules.isdisjoint(re.split(r"[\W_]", posixpath.basename(path)))
        mentions = not modules.isdisjoint(re.findall(r"[\w-]+", text_of(tree, path)))
        depth = max(len(Path(posixpath.commonpath([path, name])).parts) for name in named)
        return not is_namesake, not mentions, -depth, path

    return own, sorted(set(files) - set(own), key=distance)


def _tries(chosen: Chosen) -> Iterator[tuple[list[str], Limits, list[str]]]:
    """Ever fewer tests, in case the project's are too slow or too large, or stop the runner.

    Each try comes with the notice of what it leaves out.
    """
    own, others = _test_files(chosen)
    spent = 0.0
    for count, test in enumerate(chosen.neighbours.values(), 1):
        spent += test.cpu
        if spent > BUDGET:
            yield list(chosen.neighbours)[:count], chosen.limits, [TOO_SLOW]
            return
    notices: list[str] = []
    while others:
        yield own + others, replace(chosen.limits, seconds=chosen.limits.seconds / SHARE), notices
        others, notices = others[: len(others) // SHARE], [TOO_MANY]
    yield own, chosen.limits, notices


def _further_files(chosen: Chosen, forms: Forms, survey: Trial) -> Tree:
    """What the tests use and the stages lack, as it was before the fix. Never a secret."""
    files = {}
    for path, data in chosen.versions.trees[FAILURE].items():
        if path in survey.opened and forms[path] is not Form.WHOLE:
            if not is_secret(chosen.versions, path):
                files[path] = data
        elif path in survey.sought and forms[path] is Form.ABSENT:
            files[path] = b""
    return {
        path: data
        for path, data in files.items()
        if not unfit_files([Part(f"{CONTROLS}/{path}", path, 1, data)], ".", {}, ())
    }


def _quick(trial: Trial, names: list[str], within: Limits) -> list[str]:
    """Those that passed with time to spare. A denial would leave later failures in doubt."""
    passing = {name: trial.tests[name] for name in trial.passing}
    return [
        name
        for name in names
        if name in passing
        and passing[name].cpu < within.seconds / 8
        and not passing[name].was_denied
    ]


def _passed_before(chosen: Chosen, tree: Tree, names: list[str]) -> list[str]:
    """A new test may end the run, or keep its file from loading. Then the old tests tell."""
    toolchain, within = chosen.unnarrowed, chosen.rerun_limits
    trial = toolchain.trial(tree, names, within, seed=2)
    passing = set(trial.passing)
    missed = [name for name in names if name not in trial.tests or not trial.tests[name].has_run]
    if missed and chosen.versions.earlier_tests:
        passing.update(
            toolchain.trial(tree | chosen.versions.earlier_tests, missed, within).passing
        )
    return [name for name in names if name in passing]


def _written(chosen: Chosen, names: list[str], files: Tree) -> Tree:
    toolchain = chosen.unnarrowed
    keys = {"command": toolchain.keys(names).get("command"), "tests": names}
    written = {f"{CONTROLS}/{path}": data for path, data in files.items()}
    written[CONTROLS_LIST] = toml_text(keys).encode()
    lock = toolchain.files().get(LOCK_FILE)
    if lock and lock != chosen.toolchain.files().get(LOCK_FILE):
        written[CONTROLS_LOCK] = lock
    return written


def _fits(files: Tree, published: Tree) -> bool:
    """With room for case.md, the list and the like."""
    size = sum(map(len, [*files.values(), *published.values()]))
    has_room = size < limits.PROJECT_BYTES - 4 * limits.MIB
    return has_room and len(files) + len(published) < limits.PROJECT_FILES - 5


def choose_controls(chosen: Chosen, forms: Forms, published: Tree) -> Controls:
    """Each passes on the failure, and at least twice on the repair, under three seeds."""
    versions, toolchain, within = chosen.versions, chosen.unnarrowed, chosen.limits
    for tests, allowed, left_out in _tries(chosen):
        notices = left_out
        survey, settings = toolchain.survey(versions.trees[REPAIR], tests, allowed)
        files = _further_files(chosen, forms, survey) | settings
        if survey.passing and _fits(files, published):
            break
    else:
        return Controls(notices=[NO_OTHERS])
    if survey.is_over_budget:
        notices = [TOO_SLOW]
    elif len(survey.passing) > MOST_CONTROLS:
        notices = [TOO_MANY]
    if survey.errors:
        notices.append(f"Some tests do not judge it: {survey.errors[0]}")

    names = [name for name in survey.tests if name not in chosen.tests]
    names = _quick(survey, names, within)[:MOST_CONTROLS]
    broken, repair = (cut_down(versions.trees[at], forms) | files for at in (FAILURE, REPAIR))
    if names:
        names = _passed_before(chosen, broken, names)
    while names:  # those that stay may have depended on one that went
        trial = toolchain.trial(repair, names, within)
        steady = _quick(trial, names, within)
        if steady == names:
            if trial.errors:
                return Controls(notices=[NO_OTHERS])
            break
        names = steady
    if not names:
        return Controls(notices=notices)

    def works() -> bool:
        again = toolchain.trial(repair, names, within)
        return not again.errors and set(again.passing) >= set(names)

    toolchain.narrow(versions, [trial, *chosen.trials.values()], works)
    return Controls(len(names), _written(chosen, names, files), notices)
