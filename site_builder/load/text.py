"""Bytes to text, however the file was saved."""

import codecs
import contextlib
import os
import re
import stat
import unicodedata
from collections.abc import Container, Iterator
from typing import BinaryIO

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.load import secrets
from site_builder.model import File
from site_builder.problems import refuse

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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


def is_litter(name: str) -> bool:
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


def encoding_of(data: bytes) -> str:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def decode(data: bytes, path: str, first_line: int = 1) -> str:
    """Text with LF line ends."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        cause = f"it is not valid {encoding[:6].rstrip('-').upper()}, or it is cut off"
        raise refuse(path, cause, "Save it as UTF-8.", line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: str | os.PathLike[str]) -> str:
    return decode(read_bytes(path), shown(path))


def read_file(path: str | os.PathLike[str]) -> File:
    """A file's text, under the name that messages give it."""
    return File(shown(path), read_text(path))
