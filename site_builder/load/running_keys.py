"""The keys of case.md that say how a family runs: `entry`, `limits`, `tests` and `requires`."""

import posixpath

import msgspec

from site_builder.load.case_keys import Keys
from site_builder.load.checks import PIN
from site_builder.load.file_names import LOCK_FILE, TEST_FILE, TESTS
from site_builder.load.stages import Contents
from site_builder.load.structured import line_of
from site_builder.load.text import portable
from site_builder.model import File, Limits, Site, Tree
from site_builder.problems import refuse

LOCKED_FOR = "# Locked for: "


def limits_of(keys: Keys, site: Site) -> Limits | None:
    """The family's limits, filled in from the site's. None if they come to the default ones."""
    own = {key: value for key, value in msgspec.to_builtins(keys.limits or {}).items() if value}
    both = msgspec.structs.replace(site.limits, **own)
    return None if both == Limits() else Limits(float(both.seconds), both.memory_mb)


def lock_heading(pins: tuple[str, ...]) -> str:
    return LOCKED_FOR + " ".join(sorted(pins))


def locked(pins: tuple[str, ...], lock: str | None) -> tuple[str, ...] | None:
    """All packages in a lock file, or None if it was not made for these pins."""
    lines = [line.strip() for line in (lock or "").split("\n")]
    if lock_heading(pins) not in lines:
        return None
    return tuple(line for line in lines if line and not line.startswith("#"))


def refuse_hand_written(lock: File, pins: tuple[str, ...]) -> None:
    """For a lock that does not fit. One with just our heading and pins may be made again."""
    heading, _, rest = lock.text.partition("\n")
    if not heading.startswith(LOCKED_FOR) or not all(map(PIN.fullmatch, rest.split())):
        cause = "it was written by hand, and does not say that it is for the pins in `requires`"
        remedy = f"Start it with the line `{lock_heading(pins)}`, or delete it to get a new one."
        raise refuse(lock.path, cause, remedy)


def packages_of(keys: Keys, case: File, contents: Contents) -> tuple[str, ...]:
    if not keys.requires:
        return ()
    lock = contents.text.get(LOCK_FILE)
    if (packages := locked(keys.requires, lock.text if lock else None)) is None:
        if lock:
            refuse_hand_written(lock, keys.requires)
        cause = f"{LOCK_FILE} is missing, or was made for other pins"
        raise refuse(case.path, cause, "Run `check` to make it.", line_of(case, "requires"))
    return packages


def _has(tree: Tree, path: str) -> bool:
    return path in tree or any(each.startswith(f"{path}/") for each in tree)


def _as_pytest_names(selector: str, tree: Tree) -> str:
    """A selector with its path spelled as the tree has it, however it was typed."""
    typed, colons, test = selector.partition("::")
    path = posixpath.normpath(portable(typed).replace("\\", "/"))
    top, slash, below = path.partition("/")
    return (path if _has(tree, path) else top.lower() + slash + below) + colons + test


def selected_tests(keys: Keys, case: File, contents: Contents, tree: Tree) -> tuple[str, ...]:
    """What pytest is to collect, or nothing if the fixtures are in fixtures.py."""
    if fixtures := contents.text.get("fixtures.py"):
        if keys.tests or contents.tests:
            cause = "the family has tests too, and only one of the two can be its fixtures"
            raise refuse(fixtures.path, cause, "Keep one.")
        return ()
    selected = tuple(_as_pytest_names(selector, tree) for selector in keys.tests)
    for selector in selected:
        if not _has(tree, path := selector.partition("::")[0]):
            cause = f"`tests` names {path[:200]}, which the family does not have"
            raise refuse(case.path, cause, "Start at its top.", line_of(case, "tests"))
    own = (TESTS if "/" in name else name for name in contents.tests if name != "conftest.py")
    return selected or tuple(sorted(set(own)))


def has_doctests(selected: tuple[str, ...], tree: Tree) -> bool:
    """Whether a selected file has examples, for which pytest needs an option."""
    paths = {selector.partition("::")[0] for selector in selected}
    for path, data in tree.items():
        is_test = TEST_FILE.fullmatch(posixpath.basename(path)) and "conftest" not in path
        is_selected = path in paths or (is_test and any(path.startswith(f"{p}/") for p in paths))
        if is_selected and path.endswith(".py") and b">>> " in data:
            return True
    return False
