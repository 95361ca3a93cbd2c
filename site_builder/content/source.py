"""A family before it is loaded: where its files are (Source), and their bytes (Part)."""

import hashlib
import os
import re
from collections.abc import Iterable

import msgspec
import xxhash

from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.content.file_names import BUNDLE, CONTROLS, CONTROLS_LOCK, CONTROLS_NPM_LOCK
from site_builder.content.folder import read_folder
from site_builder.content.record_files import Piece
from site_builder.content.records import read_records
from site_builder.content.stages import Contents
from site_builder.content.stages import Part as Part
from site_builder.content.text import decode
from site_builder.model import Environment, Family, File, Repair, Site, Withdrawal
from site_builder.problems import ContentError, Problem, collecting, refuse
from site_builder.suites.inside import SETTINGS_FILES

RECORD = "record"
# Python reads a file that declares another encoding by itself, so its bytes must stay.
CODING_LINE = re.compile(rb"\A(?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*(?!utf)(?=\w)", re.I)


class Source(msgspec.Struct, gc=False):
    name: str
    path: str  # its folder, or its first record's file
    ids: list[str]  # a record may derive more
    title: str
    group: str
    held: bool
    withdrawal: Withdrawal | None
    first_id: str  # of variant 1, which a later variant's record may derive
    draft: bool = False
    repair: Repair | None = None  # what its own case.md says of that
    format: int | None = None  # of a folder
    environment: Environment = Environment()  # a folder's pins, or all the packages of a record
    tools: tuple[str, ...] | None = None  # those of its command, if it has one
    include: tuple[str, ...] = ()  # the files that case.md asks to publish, whatever they look like
    pieces: list[tuple[str, Piece]] = []
    digests: list[bytes] = []

    def add(self, name: str, piece: Piece, data: bytes) -> None:
        self.pieces.append((name, piece))
        self.digests.append(xxhash.xxh3_128_digest(data))

    def drop(self, name: str) -> None:
        for index in reversed(range(len(self.pieces))):
            if self.pieces[index][0] == name:
                del self.pieces[index], self.digests[index]

    @property
    def listed(self) -> bool:
        return self.withdrawal is None

    @property
    def first_file(self) -> Piece:
        """Its case.md or its first record, where messages about the family point."""
        return self.pieces[0][1]

    @property
    def is_folder(self) -> bool:
        return self.pieces[0][0] != RECORD

    @property
    def pins_for_controls(self) -> bool:
        return any(name in (CONTROLS_LOCK, CONTROLS_NPM_LOCK) for name, _ in self.pieces)

    @property
    def cache_name(self) -> str:
        identity = f"{self.name}\n{self.ids[0]}".encode(errors="replace")
        return hashlib.sha256(identity).hexdigest()[:32]

    def read(self) -> list[Part]:
        return [Part(name, shown(at.path), at.line, at.read()) for name, at in self.pieces]

    def unchanged(self, parts: Iterable[Part]) -> bool:
        return [xxhash.xxh3_128_digest(part.data) for part in parts] == self.digests


def _file(part: Part) -> File:
    if part.name.endswith(".py") and len(part.data) > limits.SOLVER_BYTES:
        cause = f"it is over the limit of {limits.SOLVER_BYTES // limits.MIB} MiB for code"
        raise refuse(part.path, cause, "Shorten it.")
    text = decode(part.data, part.path, part.line)
    if part.name != RECORD:
        text = text.rstrip("\n") + "\n"
    return File(part.path, text, part.line)


def _add(contents: Contents, part: Part) -> None:
    """Add a file. Code, prose and pytest's settings get UTF-8 and LF. Data keeps its bytes."""
    data = part.data
    if part.name.startswith(f"{CONTROLS}/"):
        pass  # no page shows these, and they run as their project had them
    elif "/" not in part.name and part.name != BUNDLE:
        file = contents.text[part.name] = _file(part)
        data = file.text.encode()
    elif part.name.endswith(".py") and not CODING_LINE.match(data):
        file = contents.text[part.name] = _file(part)
        data = file.text.encode() if file.text.strip() else b""
    elif part.name.partition("/")[2] in SETTINGS_FILES:
        data = decode(data, part.path).encode()
    contents.raw[part.name] = msgspec.structs.replace(part, data=data)


def load_family(parts: list[Part], site: Site) -> Family:
    """Read a family folder, or sibling records. Raises ContentError with all their problems."""
    records, contents = [], Contents({}, {})
    problems: list[Problem] = []
    for part in parts:
        with collecting(problems):
            if part.name == RECORD:
                records.append(_file(part))
            else:
                _add(contents, part)
    if problems:
        raise ContentError(*problems)
    if records:
        return read_records(records, contents, site)
    folder = os.path.dirname(contents.text["case.md"].path)
    return read_folder(folder or ".", os.path.basename(os.path.abspath(folder)), contents, site)


def place_of(parts: list[Part]) -> str:
    """What messages call a family: its folder, or its first record's file."""
    first = parts[0]
    return first.path if first.name == RECORD else os.path.dirname(first.path)
