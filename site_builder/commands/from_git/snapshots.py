"""A commit's files, as far as a family can hold them."""

import posixpath
import unicodedata

from site_builder.commands.from_git.repository import Commit, Entry, Repository
from site_builder.commands.from_git.unfit import UnfitError
from site_builder.common import limits
from site_builder.load.secrets import is_litter
from site_builder.load.zip_file import ODD_PATH
from site_builder.model import Tree

Listing = dict[str, Entry]
PATH_BYTES = 1000


def folders_of(path: str) -> list[str]:
    """The folders that hold a file, from the top down."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _can_hold(path: str) -> bool:
    names = path.split("/")
    return (
        path.isprintable()
        and not ODD_PATH.search(path)
        and path.lower() != "case.md"  # it would make a family of the folder that it lay in
        and len(names) < limits.FOLDER_DEPTH
        and len(path.encode()) <= PATH_BYTES
        and all(0 < len(name.encode()) <= limits.NAME_BYTES for name in names)
        and not is_litter(path)
    )


def without_clashes(files: Listing) -> Listing:
    """No file may have the path of a folder."""
    folders = {folder for path in files for folder in folders_of(path)}
    return {path: entry for path, entry in files.items() if path not in folders}


def listing(repository: Repository, commit: Commit) -> Listing:
    """A link stands for the files of the same commit that it leads to. No other is followed."""
    entries = repository.entries(commit)
    files = {path: entry for path, entry in entries.items() if not entry.is_link}
    links = {path: entry for path, entry in entries.items() if entry.is_link}
    links = {path: entry for path, entry in links.items() if entry.size <= PATH_BYTES}
    targets = repository.objects(entry.blob for entry in links.values()) if links else {}
    copies: Listing = {}
    for link, entry in links.items():
        written = targets[entry.blob].decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link), written))
        below = [target] if target in files else (p for p in files if p.startswith(f"{target}/"))
        for path in below:
            copies[link + path[len(target) :]] = files[path]._replace(copy_of=path)
        _check_size(files | copies)
    kept = {
        unicodedata.normalize("NFC", path): entry
        for path, entry in (files | copies).items()
        if _can_hold(path) and entry.size <= limits.FILE_BYTES
    }
    _check_size(kept)
    return without_clashes(kept)


def _check_size(files: Listing) -> None:
    if len(files) > limits.COMMIT_FILES:
        raise UnfitError(f"it has over {limits.COMMIT_FILES:,} files, which is the limit")
    if sum(entry.size for entry in files.values()) > limits.COMMIT_BYTES:
        raise UnfitError(f"its files are over the limit of {limits.COMMIT_BYTES // limits.MIB} MiB")


def changed(before: Listing, after: Listing) -> list[str]:
    old, new = ({(path, each.blob) for path, each in files.items()} for files in (before, after))
    return sorted({path for path, _ in old ^ new})


def read(repository: Repository, listings: dict[str, Listing]) -> dict[str, Tree]:
    blobs = repository.objects(entry.blob for each in listings.values() for entry in each.values())
    return {
        name: {path: blobs[entry.blob] for path, entry in sorted(files.items())}
        for name, files in listings.items()
    }
