"""The versions of a project that a fix gives: each stage's code, with the tests of the fix."""

import posixpath
import re
from typing import NamedTuple

from site_builder.commands.from_git import snapshots
from site_builder.commands.from_git.repository import Commit, Repository
from site_builder.commands.from_git.snapshots import Listing, folders_of
from site_builder.commands.from_git.unfit import UnfitError
from site_builder.model import STAGE_NAMES, Role, Tree

FAILURE, ATTEMPT, REPAIR = (STAGE_NAMES[role] for role in Role)
TEST_FOLDER = re.compile(r"(?:^|/)(?:(?:\w+[_-])?tests?|unittests?|test_?data)(?=/)|^testing(?=/)")
TEST_MODULE = re.compile(r"test_.*\.py|.*_tests?\.py|tests?\.py")
NOT_THE_PROGRAM = re.compile(r"(?:docs?|examples?|benchmarks?)/.*|setup\.py|noxfile\.py")


class Versions(NamedTuple):
    commits: dict[str, Commit]  # these two by the name of the stage
    trees: dict[str, Tree]
    sources: list[str]  # the files of the program that the fix changed
    test_files: list[str]  # where to look for the tests that it made pass
    link_targets: dict[str, set[str]]  # for a file that stands for a link, what that leads to
    left_out: set[str]  # files of the commits that no family can hold

    def names_of(self, path: str) -> set[str]:
        return {path, *self.link_targets.get(path, ())}


def is_test_module(path: str) -> bool:
    return bool(TEST_MODULE.fullmatch(posixpath.basename(path)))


def _belongs_to_tests(path: str) -> bool:
    return bool(
        is_test_module(path)
        or posixpath.basename(path) == "conftest.py"
        or TEST_FOLDER.search(path)
    )


def _is_source(path: str, files: Listing) -> bool:
    """Code, or data in a package."""
    packaged = any(f"{folder}/__init__.py" in files for folder in folders_of(path))
    is_code = path.endswith(".py") and not NOT_THE_PROGRAM.fullmatch(path)
    return (is_code or packaged) and not _belongs_to_tests(path)


def _test_files(changes: list[str], sources: list[str], files: Listing) -> list[str]:
    """Those that changed, and those near a helper that did. Failing that, the sources' own."""
    modules = [path for path in sorted(files) if is_test_module(path)]
    found = set(changes) & set(modules)
    for helper in (path for path in changes if _belongs_to_tests(path) and path not in found):
        if helper.endswith(".py") and is_test_module(helper):
            continue  # the commit removed it
        for start in [*(f"{folder}/" for folder in reversed(folders_of(helper))), ""]:
            if near := [path for path in modules if path.startswith(start)]:
                found.update(near)
                break
    names = {f"test_{posixpath.basename(path).lstrip('_')}" for path in sources}
    namesakes = [path for path in modules if posixpath.basename(path) in names]
    return sorted(found) or namesakes or modules


def _before_attempts(repository: Repository, parent: Commit, attempts: list[Commit]) -> Commit:
    """The last version that has none of the attempts in it."""
    start = parent
    for attempt in attempts:
        if repository.is_ancestor(attempt, start):
            earlier = repository.parent(attempt)
            old, new, now = (snapshots.listing(repository, at) for at in (earlier, attempt, start))
            tried = [path for path in snapshots.changed(old, new) if _is_source(path, old | new)]
            if any(now.get(path) != old.get(path) for path in tried):  # it was not reverted
                start = earlier
    return start


def versions_of(repository: Repository, fix: Commit, attempts: list[Commit]) -> Versions:
    if any(attempt.id == fix.id for attempt in attempts):
        raise UnfitError("it cannot be its own attempt")
    commits = {FAILURE: _before_attempts(repository, repository.parent(fix), attempts)}
    for number, attempt in enumerate(attempts, 1):
        commits[ATTEMPT if number == 1 else f"{ATTEMPT}-{number}"] = attempt
    commits[REPAIR] = fix
    listings = {name: snapshots.listing(repository, commit) for name, commit in commits.items()}
    before, after = listings[FAILURE], listings[REPAIR]
    changes, known = snapshots.changed(before, after), before | after
    sources = [path for path in changes if _is_source(path, known)]
    if not sources and not any(map(is_test_module, changes)):  # the fault may be a helper's own
        sources = [path for path in changes if _belongs_to_tests(path) and path.endswith(".py")]
    if not sources:
        only_tests = any(map(_belongs_to_tests, changes))
        raise UnfitError("it changes only tests" if only_tests else "it changes no Python code")
    if not (test_files := _test_files(changes, sources, after)):
        raise UnfitError("the project has no tests")

    def is_shared(path: str) -> bool:
        return _belongs_to_tests(path) and path not in sources

    link_targets: dict[str, set[str]] = {}
    left_out: set[str] = set()
    for name, files in listings.items():
        folders = {folder for path in files for folder in folders_of(path)}
        left_out |= repository.entries(commits[name]).keys() - files.keys() - folders
        for path, entry in files.items():
            if entry.copy_of:
                link_targets.setdefault(path, set()).add(entry.copy_of)

    tests = {path: entry for path, entry in after.items() if is_shared(path)}
    for name, files in listings.items():
        code = {path: entry for path, entry in files.items() if not is_shared(path)}
        listings[name] = snapshots.without_clashes(code | tests)
    trees = snapshots.read(repository, listings)
    return Versions(commits, trees, sources, test_files, link_targets, left_out)
