"""Find what a draft must take from a commit: what its tests open, and stand-ins for the rest."""

import enum
from collections.abc import Collection, Iterable

from site_builder.authoring.from_git import choosing
from site_builder.authoring.from_git.choosing import Chosen
from site_builder.authoring.from_git.project import NO_SETTINGS, SETTINGS_FILE, licence_files
from site_builder.authoring.from_git.repository import REPAIR, UnfitError, Versions
from site_builder.content.secrets import looks_secret
from site_builder.model import Tree
from site_builder.suites.inside import SETTINGS_FILES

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

    def __init__(self, versions: Versions, chosen: Chosen) -> None:
        self.versions, self.chosen = versions, chosen
        self.forms = {path: Form.WHOLE for tree in versions.trees.values() for path in tree}
        self.tried = 0

    def _gives_the_same(self, forms: Forms) -> bool:
        self.tried += 1
        if self.tried > MOST_TRIALS:
            raise UnfitError("its tests depend on too many files that they are not seen to open")
        tests = self.chosen.tests
        for stage, before in self.chosen.trials.items():
            now = choosing.run(
                cut_down(self.versions.trees[stage], forms), tests, self.chosen.suite
            )
            if any(now.verdict(name) != before.verdict(name) for name in tests):
                return False
        return True

    def reduce(self, paths: list[str], form: Form) -> None:
        """Give this form to as many of these files as the tests allow, by halving the list."""
        if not paths:
            return
        reduced = self.forms | dict.fromkeys(paths, form)
        if self._gives_the_same(reduced):
            self.forms = reduced
        elif len(paths) > 1:
            middle = len(paths) // 2
            self.reduce(paths[:middle], form)
            self.reduce(paths[middle:], form)


def _refuse_what_was_left_out(versions: Versions, paths: Iterable[str]) -> None:
    """A test may have failed only for want of such a file, and so show a bug that never was."""
    for path in sorted(versions.left_out.intersection(paths)):
        if not path.endswith(".pyc"):  # Python asks for these by itself, and does without
            raise UnfitError(f"its tests use {path}, which a family cannot hold")


def needed_files(versions: Versions, chosen: Chosen) -> Forms:
    """A file that was not seen to be opened stays whole only if a result depends on its bytes.

    Then a C library or another program has opened it.
    """
    opened = {path for trial in chosen.trials.values() for path in trial.opened}
    sought = {path for trial in chosen.trials.values() for path in trial.sought}
    _refuse_what_was_left_out(versions, opened | sought)
    opened |= {SETTINGS_FILE, *(name.partition("::")[0] for name in chosen.tests)}

    search = _Search(versions, chosen)
    unopened = sorted(search.forms.keys() - opened)
    search.reduce(unopened, Form.EMPTY)
    search.reduce([path for path in unopened if search.forms[path] is Form.WHOLE], Form.BLANK)
    search.reduce([path for path in unopened if path not in sought], Form.ABSENT)

    forms, repair = search.forms, versions.trees[REPAIR]
    settings = [name for name in SETTINGS_FILES if forms.get(name, Form.ABSENT) is not Form.ABSENT]
    is_idle = repair[SETTINGS_FILE] == NO_SETTINGS and SETTINGS_FILE not in sought
    if is_idle and settings == [SETTINGS_FILE]:  # it has no other file of settings to overrule
        forms[SETTINGS_FILE] = Form.ABSENT
    for path in licence_files(repair):
        if not _is_secret(versions, path):
            forms[path] = Form.WHOLE
    return forms


def _is_secret(versions: Versions, path: str) -> bool:
    contents = {tree[path] for tree in versions.trees.values() if path in tree}
    return any(looks_secret(name, data) for name in versions.names_of(path) for data in contents)


def refuse_secrets(versions: Versions, forms: Forms, included: Collection[str]) -> None:
    """A link may be included by its own path, or by that of the file that it leads to."""
    unasked = []
    for path in sorted(forms):
        is_included = not versions.names_of(path).isdisjoint(included)
        if forms[path] is Form.WHOLE and not is_included and _is_secret(versions, path):
            targets = " and ".join(sorted(versions.link_targets.get(path, ())))
            unasked.append(f"{path} (a link to {targets})" if targets else path)
    if unasked:
        raise UnfitError(
            "its tests open what looks like a secret, which only `--include PATH` publishes: "
            + ", ".join(unasked)
        )
