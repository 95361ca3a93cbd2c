"""Find what a draft must take from a commit: what its tests open, and stand-ins for the rest."""

import enum
from collections.abc import Collection

from site_builder.authoring.from_git.choosing import Chosen
from site_builder.authoring.from_git.project import licence_files
from site_builder.authoring.from_git.repository import UnfitError
from site_builder.authoring.from_git.toolchain import REPAIR, Versions
from site_builder.content.secrets import looks_secret
from site_builder.model import Tree

MOST_TRIALS = 500


class Form(enum.Enum):
    """How much of a file a draft holds."""

    WHOLE = enum.auto()
    BLANK = enum.auto()  # as many spaces as it has bytes, for a test that asks for its size
    EMPTY = enum.auto()
    ABSENT = enum.auto()


Forms = dict[str, Form]  # by path


def cut_down(tree: Tree, forms: Forms) -> Tree:
    kept = {}
    for path, data in tree.items():
        if forms[path] is Form.WHOLE:
            kept[path] = data
        elif forms[path] is Form.BLANK:
            kept[path] = b" " * len(data)
        elif forms[path] is Form.EMPTY:
            kept[path] = b""
    return kept


class _Search:
    """It starts from the whole commit, and takes away whatever changes no test's result."""

    def __init__(self, chosen: Chosen) -> None:
        self.chosen, self.trees = chosen, chosen.versions.trees
        self.forms = {path: Form.WHOLE for tree in self.trees.values() for path in tree}
        self.tried = 0

    def take(self, changes: Forms) -> bool:
        """Give files these forms, if the tests then end as they did."""
        self.tried += 1
        if self.tried > MOST_TRIALS:
            raise UnfitError("its tests depend on too many files that they are not seen to open")
        forms = self.forms | changes
        trees = {stage: cut_down(tree, forms) for stage, tree in self.trees.items()}
        if forms != self.forms and not self.chosen.gives_the_same(trees):
            return False
        self.forms = forms
        return True

    def reduce(self, paths: list[str], form: Form) -> None:
        """Give this form to as many of these files as the tests allow, by halving the list."""
        if paths and not self.take(dict.fromkeys(paths, form)) and len(paths) > 1:
            middle = len(paths) // 2
            self.reduce(paths[:middle], form)
            self.reduce(paths[middle:], form)


def _with_licence(versions: Versions, forms: Forms) -> Forms:
    notices = licence_files(versions.trees[REPAIR])
    return forms | {path: Form.WHOLE for path in notices if not is_secret(versions, path)}


def _as_seen(chosen: Chosen) -> Forms:
    """What the tests were seen to open is whole, and what they looked for is empty."""
    opened = {path for trial in chosen.trials.values() for path in trial.opened}
    sought = {path for trial in chosen.trials.values() for path in trial.sought}
    versions = chosen.versions
    for path in sorted(opened | sought):
        # A test may have failed only for want of such a file, and so show a bug that never was.
        # Python asks for bytecode by itself, and does without.
        if versions.folder + path in versions.left_out and not path.endswith(".pyc"):
            raise UnfitError(f"its tests use {path}, which a family cannot hold")
    forms = {path: Form.ABSENT for tree in versions.trees.values() for path in tree}
    forms |= dict.fromkeys(sought & forms.keys(), Form.EMPTY)
    return forms | dict.fromkeys(opened & forms.keys(), Form.WHOLE)


def likely_files(chosen: Chosen) -> Forms:
    """A guess that costs no run, and that the check of the draft nearly always bears out."""
    idle = chosen.toolchain.idle_files(chosen.versions.trees[REPAIR], chosen.tests)
    return _with_licence(chosen.versions, _as_seen(chosen) | dict.fromkeys(idle, Form.ABSENT))


def needed_files(chosen: Chosen) -> Forms:
    """A file that was not seen to be opened stays whole only if a result depends on its bytes.

    Then a C library or another program has opened it.
    """
    search, seen = _Search(chosen), _as_seen(chosen)
    if not search.take(seen):
        unopened = sorted(path for path in seen if seen[path] is not Form.WHOLE)
        search.reduce(unopened, Form.EMPTY)
        search.reduce([path for path in unopened if search.forms[path] is Form.WHOLE], Form.BLANK)
        search.reduce([path for path in unopened if seen[path] is Form.ABSENT], Form.ABSENT)
    return _with_licence(chosen.versions, search.forms)


def is_secret(versions: Versions, path: str) -> bool:
    contents = {tree[path] for tree in versions.trees.values() if path in tree}
    return any(looks_secret(name, data) for name in versions.names_of(path) for data in contents)


def refuse_secrets(versions: Versions, forms: Forms, included: Collection[str]) -> None:
    """A link may be included by its own path, or by that of the file that it leads to."""
    unasked = []
    for path in sorted(forms):
        is_included = not versions.names_of(path).isdisjoint(included)
        if forms[path] is Form.WHOLE and not is_included and is_secret(versions, path):
            name = versions.folder + path
            targets = " and ".join(sorted(versions.link_targets.get(name, ())))
            unasked.append(f"{name} (a link to {targets})" if targets else name)
    if unasked:
        raise UnfitError(
            "its tests open what looks like a secret, which only `--include PATH` publishes: "
            + ", ".join(unasked)
        )
