"""List a folder tree in a fixed order, without litter, and refuse what is not portable."""

import os
from collections.abc import Callable, Container, Iterator

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.load.text import is_litter, portable
from site_builder.problems import Problem


def fold(name: str) -> str:
    """A key that is equal for names which some file systems take for the same."""
    return name.lower() if name.isascii() else portable(name).casefold()


def _is_text(name: str) -> bool:
    return name.isprintable() or not any(
        "\ud800" <= character <= "\udfff" or character < " " for character in portable(name)
    )


def link_fault(link: str, folder: str, boundary: str) -> str:
    """Why a link in this folder may not be followed, or nothing."""
    target, inside = os.path.realpath(link), os.path.realpath(boundary)
    if not os.path.exists(target):
        return "this link leads nowhere"
    if os.path.commonpath([target, inside]) != inside:
        return f"this link leaves {shown(boundary)}"
    if os.path.commonpath([target, os.path.realpath(folder)]) == target:
        return "this link leads to a folder that holds it"
    return ""


def walk(
    folder: str,
    boundary: str,
    problems: list[Problem],
    above: tuple[str, ...] = (),
    taken: Container[str] = (),
    ignored: Callable[[str], bool] = is_litter,
) -> Iterator[tuple[str, list[str]]]:
    """Each folder with the names of its files. Links may point anywhere inside the boundary.

    The caller may add to `taken` a folder below the last one, which is then passed over.
    """

    def report(path: str, cause: str, remedy: str) -> None:
        problems.append(Problem(shown(path), cause, remedy))

    real = os.path.realpath(folder)
    if len(above) > limits.FOLDER_DEPTH or real in above:
        return report(
            folder, f"folders loop or nest over {limits.FOLDER_DEPTH} deep", "Flatten them."
        )
    try:
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if not ignored(e.name)), key=lambda e: e.name)
    except OSError as error:
        return report(folder, f"it cannot be read: {error.strerror}", "Check its permissions.")
    files, folders = [], []
    seen: dict[str, str] = {}
    for entry in entries:
        if not _is_text(entry.name):
            report(
                entry.path, "its name is not UTF-8 text, or has a control character", "Rename it."
            )
        elif (twin := seen.setdefault(fold(entry.name), entry.name)) != entry.name:
            same = portable(twin) == portable(entry.name)
            way = "how an accent is encoded" if same else "letter case"
            report(entry.path, f"its name differs from `{twin}` only in {way}", "Rename one.")
        elif entry.is_symlink() and (fault := link_fault(entry.path, folder, boundary)):
            report(entry.path, fault, "Put the file itself here.")
        elif entry.is_dir():
            folders.append(entry.path)
        else:
            files.append(entry.name)
    yield folder, files
    for path in folders:
        if path not in taken:
            yield from walk(path, boundary, problems, (*above, real), taken, ignored)
