"""Find the files of a family that it must not publish as they are."""

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path

from site_builder.common.files import shown
from site_builder.load.file_names import HELD_OUT, is_held, name_in_family
from site_builder.load.secrets import looks_secret
from site_builder.load.source import Part, Source
from site_builder.load.text import refuse_lfs_pointer
from site_builder.problems import ContentError, Problem

INNER_HELD_OUT = re.compile(r"/held[-_]out/", re.I)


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
        try:
            refuse_lfs_pointer(part.path, part.data)
        except ContentError as error:
            problems += error.problems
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
