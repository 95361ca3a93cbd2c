"""Which files of a family are read, which it must not publish, and what to say of the others."""

import contextlib
import difflib
import os
import posixpath
import re
from collections.abc import Container, Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.common.visible import UNRULY
from site_builder.content.file_names import (
    FILES,
    HELD_OUT,
    RECORD_ENDINGS,
    TEST_FILE,
    TESTS,
    is_family_file,
    is_held,
    is_tree,
    name_in_family,
)
from site_builder.content.record_files import ODD_PATH
from site_builder.content.secrets import is_litter, looks_secret
from site_builder.content.source import Part, Source
from site_builder.content.text import (
    COPY,
    IMAGE_TYPES,
    is_duplicate,
    is_passed_over,
    link_fault,
    portable,
    read_text,
    refuse_lfs_pointer,
    walk,
)
from site_builder.problems import ContentError, Problem, collecting, nearest, refuse

INNER_HELD_OUT = re.compile(r"/held[-_]out/", re.I)
FOLDER_KEEPERS = (".gitkeep", ".keep")
TOP_LEVEL = ("cases", "members.json", "pages", "site.toml", "static", "templates")


def how_to_include(name: str) -> str:
    return f'To publish it, add "{name}" to `include = [...]` in case.md.'


def link_targets(folder: str, paths: dict[str, str]) -> dict[str, str]:
    """The real path of each file that is a link, or lies in a linked folder below this one."""
    targets = {}
    for name, path in paths.items():
        step = path
        while len(step) > len(folder) and not os.path.islink(step):
            step = os.path.dirname(step)
        if len(step) > len(folder):
            targets[name] = os.path.realpath(path)
    return targets


def _from_folder(target: str, folder: str) -> str:
    return name_in_family(os.path.relpath(target, os.path.realpath(folder)))


def _screen(part: Part, target: str, include: Container[str]) -> Problem | None:
    """`target` is the name of the file that it links to, or else its own."""
    if part.name in include or target in include:
        return None
    if looks_secret(part.name, part.data):
        cause, remedy = "this file looks like a secret", "Remove it, or the secret in it."
    elif target != part.name and looks_secret(target, part.data):
        cause, remedy = f"this is a link to {target}, which looks like a secret", "Remove it."
    elif INNER_HELD_OUT.search(part.name) and not part.name.startswith(f"{HELD_OUT}/"):
        cause = f"this file would be published, since only {HELD_OUT}/ beside case.md is held out"
        remedy = "Move its folder there."
    else:
        return None
    return Problem(part.path, cause, f"{remedy} {how_to_include(part.name)}")


def unfit_files(
    parts: list[Part], folder: str, targets: dict[str, str], include: Container[str]
) -> list[Problem]:
    """Secrets, misplaced held-out tests, and pointers in place of files."""
    problems: list[Problem] = []
    for part in parts:
        with collecting(problems):
            refuse_lfs_pointer(part.path, part.data)
        target = _from_folder(targets[part.name], folder) if part.name in targets else part.name
        if problem := _screen(part, target, include):
            problems.append(problem)
    return problems


def is_withheld(source: Source, name: str) -> bool:
    """Whether the public may not read this file of the family."""
    return name.startswith(f"{HELD_OUT}/") or (source.held and is_held(name))


def links_to_held_files(
    source: Source, targets: dict[str, str], families: dict[str, Source]
) -> Iterator[Problem]:
    """`families` are those of the archive, by the real paths of their folders."""
    for name, piece in source.pieces:
        if name not in targets or is_withheld(source, name):
            continue
        for folder in map(str, Path(targets[name]).parents):
            owner = families.get(folder)
            if owner and is_withheld(owner, _from_folder(targets[name], folder)):
                cause = "this public file is a link to a held one, and would publish it"
                yield Problem(shown(piece.path), cause, "Remove the link.")


def tree_folders(folder: str) -> list[str]:
    """A family's stage folders, shared/, tests/ and held-out/, unless one has its own case.md."""
    with os.scandir(folder) as listing:
        trees = [entry.path for entry in listing if is_tree(entry.name.lower()) and entry.is_dir()]
    return sorted(path for path in trees if not os.path.exists(os.path.join(path, "case.md")))


def _files_of_tree(top: str, family: str, problems: list[Problem]) -> Iterator[tuple[str, str]]:
    if os.path.islink(top) and (fault := link_fault(top, family, family)):
        raise refuse(shown(top), fault, "Put the folder itself here.")
    is_empty = True
    installed = []  # whoever makes a lock has npm install it there
    if os.path.exists(os.path.join(top, "package-lock.json")):
        installed.append(os.path.join(top, "node_modules"))
    for below, files in walk(top, family, problems, taken=installed, ignored=is_litter):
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
        in_family = portable(name) if name.startswith("test_") else name.lower()
        if in_family not in FILES and is_family_file(in_family) and not is_duplicate(name, names):
            yield in_family, os.path.join(family, name)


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
    paths = {}
    trees = (_files_of_tree(top, folder, problems) for top in tops)
    for name, path in chain(_files_at_top(folder, names), *trees):
        problems += _name_problems(name, path)
        paths[name] = path
        if len(paths) > limits.PROJECT_FILES:
            cause = f"it has over {limits.PROJECT_FILES:,} files, which is the limit"
            raise refuse(shown(folder), cause, "Keep those that the fixtures need.")
    if sum(map(os.path.getsize, paths.values())) > limits.PROJECT_BYTES:
        cause = f"its files are over the limit of {limits.PROJECT_BYTES // limits.MIB} MiB"
        raise refuse(shown(folder), cause, "Keep those that the fixtures need.")
    return paths


def unread(content: Path) -> Iterator[Problem]:
    """Warn of entries beside cases/ that seem meant to be read: misspelt names, and cases."""
    for name in sorted(os.listdir(content)):
        lowered = name.lower()
        if lowered == "site.toml" and not os.path.getsize(content / name):
            remedy = "The defaults apply: fill it in or remove it."
            yield Problem(shown(content / name), "the file is empty", remedy, warning=True)
        if lowered in TOP_LEVEL or is_passed_over(name):
            continue
        if near := difflib.get_close_matches(lowered, TOP_LEVEL, 1, cutoff=0.7):
            remedy = f"Did you mean `{near[0]}`?"
        elif lowered.endswith(RECORD_ENDINGS) or os.path.exists(content / name / "case.md"):
            remedy = "Families and records go in cases/."
        else:
            continue
        yield Problem(shown(content / name), "it is not used", remedy, warning=True)


def _is_named_nearby(path: Path) -> bool:
    """Whether a Markdown file in its folder, or in one of the two above, has its name."""
    name = portable(path.name)
    files = (file for folder in path.parents[:3] for file in folder.glob("*.[mM][dD]"))
    for file in files:
        with contextlib.suppress(ContentError):
            if name in portable(unquote(read_text(file))):
                return True
    return False


def unused(path: str, remedy: str) -> list[Problem]:
    """The warning for a file that is not read. An image is used if a text near it names it."""
    if Path(path).suffix.lower() in IMAGE_TYPES:
        if _is_named_nearby(Path(path)):
            return []
        remedy = f"Show it with `![What it shows]({quote(os.path.basename(path))})`, or remove it."
    return [Problem(shown(path), "this file is not used", remedy, warning=True)]


def stray(path: str, known: tuple[str, ...], in_family: bool) -> list[Problem]:
    """Report a file that is not read: code or a misspelt name as a problem, others as warnings."""
    name = os.path.basename(path).lower()
    stem, ending = os.path.splitext(name)
    original = COPY.sub("", name)
    if original in known or (in_family and original != name and is_family_file(original)):
        return []
    if stem in ("readme", "license", "licence", "copying"):
        return []
    stems = {os.path.splitext(file)[0]: file for file in known}
    near = nearest(name.partition(".")[0], stems) if ending not in IMAGE_TYPES else None
    if near and (ending in (".py", ".md") or nearest(name, known)):
        remedy = f"Did you mean `{stems[near]}`?"
    elif ending == ".py":
        remedy = "Code that the stages share goes in shared/. Or move it out."
    elif not in_family and ending in (".txt", ".zip"):
        return unused(path, "Use `import` for a bundle or page text.")
    elif ending == ".md":
        return unused(path, "Put its text in a section of case.md, or move it to pages/.")
    else:
        return unused(path, "A solver's data goes in shared/; a download in static/.")
    return [Problem(shown(path), "this is not a file of a family", remedy)]
