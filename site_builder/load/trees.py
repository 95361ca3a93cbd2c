"""Find a family's further files: more stages, shared/ and tests."""

import os
import posixpath
from collections.abc import Iterator
from itertools import chain

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.common.visible import UNRULY
from site_builder.load.file_names import FILES, HELD_OUT, TEST_FILE, TESTS, is_family_file, is_tree
from site_builder.load.secrets import is_litter
from site_builder.load.text import is_duplicate, portable
from site_builder.load.walk import link_fault, walk
from site_builder.load.zip_file import ODD_PATH
from site_builder.problems import Problem, refuse

FOLDER_KEEPERS = (".gitkeep", ".keep")


def tree_folders(folder: str) -> list[str]:
    """A family's stage folders, shared/, tests/ and held-out/, unless one has its own case.md."""
    with os.scandir(folder) as listing:
        found = [each.path for each in listing if is_tree(each.name.lower()) and each.is_dir()]
    return sorted(path for path in found if not os.path.exists(os.path.join(path, "case.md")))


def _files_of_tree(top: str, family: str, problems: list[Problem]) -> Iterator[tuple[str, str]]:
    if os.path.islink(top) and (fault := link_fault(top, family, family)):
        raise refuse(shown(top), fault, "Put the folder itself here.")
    is_empty = True
    for below, files in walk(top, family, problems, ignored=is_litter):
        start = os.path.basename(top).lower() + below[len(top) :].replace(os.sep, "/")
        for file in files:
            if below == top and file in FOLDER_KEEPERS:  # they would make a stage of nothing
                continue
            # Only code counts as a duplicate: `week 2.csv` may well belong beside `week.csv`.
            if not (file.endswith(".py") and is_duplicate(file, files)):
                is_empty = False
                yield portable(f"{start}/{file}"), os.path.join(below, file)
    if is_empty:
        cause = "this folder has no file to read, and is passed over"
        problems.append(Problem(shown(top), cause, "Fill it or remove it.", warning=True))


def _files_at_top(family: str, names: list[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        own = portable(name) if name.startswith("test_") else name.lower()
        if own not in FILES and is_family_file(own) and not is_duplicate(name, names):
            yield own, os.path.join(family, name)


def _name_problems(name: str, path: str) -> Iterator[Problem]:
    top, _, inside = name.partition("/")
    file = posixpath.basename(name)
    if ODD_PATH.search(inside or name):
        cause = "a bundle cannot hold a path with a backslash or a drive letter"
        raise refuse(shown(path), cause, "Rename it.")
    if UNRULY.search(name):
        cause = "its name has a control character, or one that turns the direction of text"
        raise refuse(shown(path), cause, "Rename it.")
    if len(file.encode(errors="replace")) > limits.NAME_BYTES:
        cause = f"its name is over the limit of {limits.NAME_BYTES} bytes"
        raise refuse(shown(path), cause, "Shorten it.")
    is_miscased = TEST_FILE.fullmatch(file.lower()) and not TEST_FILE.fullmatch(file)
    if is_miscased and top in (TESTS, HELD_OUT):
        remedy = f"Call it `{file.lower()}`."
        yield Problem(shown(path), "pytest passes over this name", remedy, warning=True)


def further_files(
    folder: str, names: list[str], tops: list[str], problems: list[Problem]
) -> dict[str, str]:
    """Each one's name in the family, and its path on disk."""
    found = {}
    trees = (_files_of_tree(top, folder, problems) for top in tops)
    for name, path in chain(_files_at_top(folder, names), *trees):
        problems += _name_problems(name, path)
        found[name] = path
        if len(found) > limits.PROJECT_FILES:
            cause = f"it has over {limits.PROJECT_FILES:,} files, which is the limit"
            raise refuse(shown(folder), cause, "Keep those that the fixtures need.")
    if sum(map(os.path.getsize, found.values())) > limits.PROJECT_BYTES:
        cause = f"its files are over the limit of {limits.PROJECT_BYTES // limits.MIB} MiB"
        raise refuse(shown(folder), cause, "Keep those that the fixtures need.")
    return found
