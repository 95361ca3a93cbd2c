"""Read files and list folders, with the same result on every system or a clear refusal."""

import contextlib
import io
import json
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.content import secrets
from site_builder.model import File
from site_builder.problems import Problem, refuse

LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(ext-.*\n)*oid sha256:"
)
LFS_POINTER_BYTES = 1024
# What a file manager adds to the name of a duplicate.
COPY = re.compile(
    r"( copy( \d+)?| - copy( \(\d+\))?| \((\w+ )?copy\)| \(\d+\)| \d+)(?=\.\w+$)", re.I
)
IMAGE_TYPES = {
    ".avif": "image/avif",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
ACTIVE_ELEMENTS = ("script", "iframe", "frame", "embed", "object")


def refuse_svg_with_scripts(path: str, data: bytes) -> None:
    """Opened by its own address, an SVG would run them where a member's key is kept."""
    from xml.etree import ElementTree

    try:
        nodes = [node for _, node in ElementTree.iterparse(io.BytesIO(data), ("start", "pi"))]
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise refuse(shown(path), f"this is no SVG: {error}", "Save it again.") from None
    for node in nodes:
        is_active = str(node.tag).rpartition("}")[2] in ACTIVE_ELEMENTS
        if node.tag is ElementTree.ProcessingInstruction:  # XSLT could write a script
            is_active = node.text.startswith("xml-stylesheet")
        for name, value in node.attrib.items():
            if name.startswith("on") or "javascript:" in "".join(value.lower().split()):
                is_active = True
        if is_active:
            raise refuse(shown(path), "this image can run a script", "Remove that, or use a PNG.")


def is_passed_over(name: str) -> bool:
    """Whether a name is passed over outside a family's trees, where hidden files are too."""
    return name.startswith(".") or secrets.is_litter(name)


def is_duplicate(name: str, beside: Container[str]) -> bool:
    original = COPY.sub("", name)
    return original != name and original in beside


def portable(name: str) -> str:
    """A file's name as the same text in every locale and on every file system."""
    with contextlib.suppress(UnicodeError):
        name = os.fsencode(name).decode()
    return unicodedata.normalize("NFC", name)


def read_bytes(path: str | os.PathLike[str], limit: int = limits.FILE_BYTES) -> bytes:
    with opened(path, limit) as file:
        return file.read()


@contextlib.contextmanager
def opened(path: str | os.PathLike[str], limit: int) -> Iterator[BinaryIO]:
    """A regular file of at most that size."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a named pipe would wait forever
            raise refuse(shown(path), "it is not a regular file", "Remove it.")
        if status.st_size > limit:
            cause = f"the file is over the limit of {limit // limits.MIB} MiB"
            raise refuse(shown(path), cause, "Split or shorten it.")
        with open(path, "rb", buffering=0) as file:
            yield file
    except OSError as error:
        cause = f"it cannot be read: {error.strerror}"
        raise refuse(shown(path), cause, "Check the path.") from None


def refuse_lfs_pointer(path: str | os.PathLike[str], data: bytes) -> None:
    if LFS_POINTER.match(data):
        cause = "this is a Git LFS pointer, and not the file that it stands for"
        remedy = "Run `git lfs pull`. In a workflow, give the checkout `lfs: true`."
        raise refuse(shown(path), cause, remedy)


def decode(data: bytes, path: str, first_line: int = 1) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with LF line ends."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        encoding = error.encoding.removesuffix("-le").removesuffix("-be").upper()
        cause = f"it is not valid {encoding}, or it is cut off"
        raise refuse(path, cause, "Save it as UTF-8.", line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str]) -> str:
    return decode(read_bytes(path), shown(path))


def read_file(path: str | os.PathLike[str]) -> File:
    """A file's text, under the name that messages give it."""
    return File(shown(path), read_text(path))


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
    ignored: Callable[[str], bool] = is_passed_over,
) -> Iterator[tuple[str, list[str]]]:
    """Each folder with the names of its files. Links may point anywhere inside the boundary.

    The caller may add to `taken` a folder below the last one, which is then passed over.
    """

    def report(path: str, cause: str, remedy: str) -> None:
        problems.append(Problem(shown(path), cause, remedy))

    real = os.path.realpath(folder)
    if len(above) > limits.FOLDER_DEPTH or real in above:
        report(folder, f"folders loop or nest over {limits.FOLDER_DEPTH} deep", "Flatten them.")
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted((e for e in listing if not ignored(e.name)), key=lambda e: e.name)
    except OSError as error:
        report(folder, f"it cannot be read: {error.strerror}", "Check its permissions.")
        return
    files, folders = [], []
    seen: dict[str, str] = {}
    for entry in entries:
        twin = seen.setdefault(fold(entry.name), entry.name)
        if not _is_text(entry.name):
            cause = "its name is not UTF-8 text, or has a control character"
            report(entry.path, cause, "Rename it.")
        elif twin != entry.name:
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
