"""The files that an answer to a task starts from, and which of them it may change."""

import difflib
import re
from collections.abc import Iterable

from msgspec import Struct

from site_builder.model import SOLVER_FILE, TEST_PATH, Case, Tree
from site_builder.values.showing import function_name

TEST_FILE = re.compile(
    r"(^|/)(tests?/|held-out/|(test_[^/]*|[^/]*_test|tests|conftest)\.py$)"
    r"|^(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|fixtures\.py)$"
)
# What the test runners of other languages run, or take their settings and their own code from.
RUNNERS_FILE = re.compile(
    r"""(^|/) ( node_modules/ | vendor/ | \.[^/] | (jest|vitest|mocha|karma|jasmine)[._-]
              | (test[-_]|run[-_]?tests?\.|setup[-_]?[tT]ests?\.) [^/]*$
              | ( package(-lock)?\.json | [jt]sconfig[^/]*\.json | go\.(mod|sum|work)
                | Cargo\.(toml|lock) | (GNUm|[Mm])akefile | CMakeLists\.txt )$ )
      | ^ ( [^/]+\.conf(ig)?\.\w+ | build\.rs )$""",
    re.VERBOSE,
)
Changes = Iterable[tuple[str, str | None]]  # paths with their new text, or None to delete


def is_test_file(path: str) -> bool:
    return bool(TEST_FILE.search(path))


def text_files(tree: Tree) -> dict[str, str]:
    """The files that are UTF-8, with plain line ends."""
    texts = {}
    for path, data in sorted(tree.items()):
        try:
            texts[path] = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            continue
    return texts


def entry_name(case: Case) -> str:
    return function_name(case.about.entry)


class Workspace(Struct, frozen=True):
    """The broken stage, as a response sees it."""

    tree: Tree
    entry: str  # the function's name, with that of its class if it has one
    prompt: str  # its signature and docstring, which a completion follows
    is_project: bool = False
    own: tuple[str, ...] = (SOLVER_FILE,)  # the files in which the stages differ
    checks: tuple[str, ...] = ()  # those that belong to the tests, whatever they are called
    has_command: bool = False

    @property
    def defines(self) -> str:
        """The top-level name that an answer has to define."""
        return self.entry.partition(".")[0]

    def texts(self) -> dict[str, str]:
        return text_files(self.tree)

    def locks(self, path: str) -> bool:
        if path in self.own:
            return False
        if self.has_command and (TEST_PATH.search(path) or RUNNERS_FILE.search(path)):
            return True
        return path in self.checks or is_test_file(path)

    def changed(self, changes: Changes) -> Tree:
        """The tree after an answer. A file keeps its line ends."""
        tree = dict(self.tree)
        for path, text in changes:
            if text is None:
                del tree[path]
            else:
                ending = "\r\n" if b"\r\n" in tree.get(path, b"") else "\n"
                tree[path] = text.replace("\n", ending).encode()
        return tree


def workspace_of(case: Case, prompt: str) -> Workspace:
    stage = case.failure.stage
    if not stage.is_project:
        return Workspace(stage.tree, entry_name(case), prompt)
    checks = {detail.path for detail in case.failure.result.tests.values()}
    driver = f"{case.about.entry.rpartition(':')[0]}.py"  # a top-level module that drives the rest
    checks |= {driver} & set(stage.tree)
    checks |= case.suite.files_of_tests(stage.tree)
    own = tuple(sorted(stage.own_paths))
    return Workspace(
        stage.tree,
        entry_name(case),
        prompt,
        True,
        own,
        tuple(sorted(checks)),
        bool(case.about.command),
    )


def unified_diff(before: dict[str, str], changes: Changes) -> str:
    """A patch that `git apply` takes."""

    def lines(text: str | None) -> list[str]:
        return re.findall(r"[^\n]*\n|[^\n]+", text or "")

    patch: list[str] = []
    for path, text in changes:
        old = f"a/{path}" if path in before else "/dev/null"
        new = "/dev/null" if text is None else f"b/{path}"
        patch += difflib.unified_diff(lines(before.get(path)), lines(text), old, new)
    unended = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith("\n") else line + unended for line in patch)


def changes_between(
    before: dict[str, str], after: dict[str, str]
) -> tuple[tuple[str, str | None], ...]:
    paths = sorted({*before, *after})
    return tuple((path, after.get(path)) for path in paths if before.get(path) != after.get(path))


def patch_between(before: Tree, after: Tree) -> str:
    differing = {path for path in (*before, *after) if before.get(path) != after.get(path)}
    old, new = (text_files({p: tree[p] for p in differing & set(tree)}) for tree in (before, after))
    return unified_diff(old, changes_between(old, new))
