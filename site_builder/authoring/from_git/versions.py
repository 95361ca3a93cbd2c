"""From a fix to the files of each stage, and to the places in which to look for its tests."""

import posixpath
from collections.abc import Callable, Container, Iterable
from pathlib import Path

from site_builder.authoring.from_git.project import LICENCE_FILE
from site_builder.authoring.from_git.python import Python
from site_builder.authoring.from_git.repository import (
    Commit,
    Repository,
    UnfitError,
    changed,
    folders_of,
    listing,
    read,
)
from site_builder.authoring.from_git.runners import GivenCommand, KnownRunner
from site_builder.authoring.from_git.toolchain import (
    ATTEMPT,
    FAILURE,
    REPAIR,
    TEST_FOLDER,
    Request,
    Toolchain,
    Versions,
)
from site_builder.model import Limits, Tree
from site_builder.options import Options

# The first that suits a commit takes it.
TOOLCHAINS: tuple[type[Toolchain], ...] = (GivenCommand, Python, KnownRunner)


def _project_folder(paths: Iterable[str], files: Container[str], manifests: tuple[str, ...]) -> str:
    """The innermost folder that has a manifest and holds all of these."""
    shared = posixpath.commonpath([*paths] or [""])
    for folder in reversed(folders_of(f"{shared}/")):
        if folder and any(f"{folder}/{name}" in files for name in manifests):
            return f"{folder}/"
    return ""


def _inside(folder: str, blobs: dict[str, str]) -> dict[str, str]:
    """A project's files. The repository's licence is its licence too."""
    licences = {path: blob for path, blob in blobs.items() if LICENCE_FILE.fullmatch(path)}
    own = {path.removeprefix(folder): blobs[path] for path in blobs if path.startswith(folder)}
    return licences | own


def _before_attempts(repository: Repository, fix: Commit, attempts: list[Commit]) -> Commit:
    """The last version that has none of the attempts in it."""
    endings = tuple(ending for toolchain in TOOLCHAINS for ending in toolchain.endings)
    start = repository.parent(fix)
    for attempt in attempts:
        if repository.is_ancestor(attempt, start):
            earlier = repository.parent(attempt)
            old, new, now = (listing(repository, at) for at in (earlier, attempt, start))
            tried = [path for path in changed(old, new) if not TEST_FOLDER.search(path)]
            tried = [path for path in tried if path.endswith(endings)] or tried
            if set(tried) & set(changed(old, now)):  # it was not reverted
                start = earlier
    return start


def _sources(changes: list[str], toolchain: Toolchain) -> list[str]:
    sources = list(filter(toolchain.is_source, changes))
    if not sources and not any(map(toolchain.is_test_file, changes)):  # a helper may be at fault
        helpers = filter(toolchain.belongs_to_tests, changes)
        sources = [path for path in helpers if path.endswith(toolchain.endings)]
    if sources:
        return sources
    if any(map(toolchain.belongs_to_tests, changes)):
        raise UnfitError("it changes only tests")
    raise UnfitError("it changes no code of the program")


def _test_files(changes: list[str], sources: list[str], toolchain: Toolchain) -> list[str]:
    """Those that changed, and those near a helper that did. Failing that, the sources' own."""
    files = list(filter(toolchain.is_test_file, toolchain.tree))
    chosen = set(changes) & set(files)
    for helper in filter(toolchain.belongs_to_tests, changes):
        if not toolchain.is_test_file(helper):
            for start in [*(f"{folder}/" for folder in reversed(folders_of(helper))), ""]:
                near = [path for path in files if path.startswith(start)]
                chosen.update(near)
                if near:
                    break
    names = {Path(path).stem.lstrip("_") for path in sources}
    namesakes = [path for path in files if Path(path).stem.partition("_")[2] in names]
    return sorted(chosen) or namesakes or files


def _place_for(added: Path, project: Path, neighbours: list[str]) -> str:
    """Where it lies in the project, or else beside the tests that would have been tried."""
    if added.resolve().is_relative_to(project.resolve()):
        return added.resolve().relative_to(project.resolve()).as_posix()
    return posixpath.join(posixpath.dirname([*neighbours, "tests/"][0]), added.name)


def _named_tests(named: list[str], folder: str, tree: Tree) -> list[str]:
    for name in named:
        path = name.removeprefix(folder).partition("::")[0]
        if not any(f"{file}/".startswith(f"{path}/") for file in tree):
            raise UnfitError(f"--tests names {name}, which is no file or folder of that commit")
    return [name.removeprefix(folder) for name in named]


def _with_tests(tree: Tree, tests: Tree, is_shared: Callable[[str], bool]) -> Tree:
    files = {path: data for path, data in tree.items() if not is_shared(path)} | tests
    folders = {folder for path in files for folder in folders_of(path)}
    return {path: files[path] for path in sorted(files.keys() - folders)}


def versions_of(
    repository: Repository, fix: Commit, request: Request, options: Options, limits: Limits
) -> tuple[Versions, Toolchain]:
    attempts = [repository.commit(attempt) for attempt in dict.fromkeys(request.attempts)]
    if any(attempt.id == fix.id for attempt in attempts):
        raise UnfitError("it cannot be its own attempt")
    commits = {FAILURE: _before_attempts(repository, fix, attempts)}
    for number, attempt in enumerate(attempts, 1):
        commits[ATTEMPT if number == 1 else f"{ATTEMPT}-{number}"] = attempt
    commits[REPAIR] = fix
    listings = {stage: listing(repository, commit) for stage, commit in commits.items()}

    changes = changed(listings[FAILURE], listings[REPAIR])
    suited = (kind for kind in TOOLCHAINS if kind.suits(changes, listings[REPAIR].blobs, request))
    kind = next(suited, None)
    if not kind:
        raise UnfitError("it changes no Python, JavaScript or Go. For other code, give --command")
    named = []
    for name in request.tests:
        path, colons, test = name.partition("::")
        named.append(posixpath.normpath(path).lstrip("/") + colons + test)
    code = [path for path in changes if path.endswith(kind.endings)]
    folder = _project_folder(code + named, listings[REPAIR].blobs, kind.manifests)
    changes = [path.removeprefix(folder) for path in changes if path.startswith(folder)]
    trees = {stage: read(repository, _inside(folder, listings[stage].blobs)) for stage in commits}
    toolchain = kind(trees[REPAIR], request, options, limits)

    sources = _sources(changes, toolchain)
    tests = _named_tests(named, folder, trees[REPAIR])
    test_files = {name.partition("::")[0] for name in tests}

    def is_shared(path: str) -> bool:
        return path in test_files or (toolchain.belongs_to_tests(path) and path not in sources)

    shared = {path: data for path, data in trees[REPAIR].items() if is_shared(path)}
    usual = _test_files(changes, sources, toolchain)
    if request.added_test:
        added = Path(request.added_test)
        tests.append(_place_for(added, Path(repository.folder, folder), usual))
        shared[tests[-1]] = added.read_bytes()
    if not tests and not usual:
        raise UnfitError(
            "no file of it is named like a test. Name one with --tests, "
            "or bring one with --add-test"
        )
    sources = [path for path in sources if path not in shared]
    if not sources:
        raise UnfitError("it changes only tests")
    earlier = {path: trees[FAILURE][path] for path in changes if path in trees[FAILURE]}
    earlier = {path: data for path, data in earlier.items() if is_shared(path)}
    trees = {stage: _with_tests(tree, shared, is_shared) for stage, tree in trees.items()}

    link_targets: dict[str, set[str]] = {}
    left_out: set[str] = set()
    for listed in listings.values():
        left_out |= listed.left_out
        for path, target in listed.link_targets.items():
            link_targets.setdefault(path, set()).add(target)
    tag = repository.last_tag(commits[FAILURE])
    tests = tests or usual
    return Versions(
        commits, trees, folder, changes, sources, tests, link_targets, left_out, tag, earlier
    ), toolchain
