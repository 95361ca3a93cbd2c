"""The files that records come in: zip bundles, and JSON as one object, an array or lines."""

import codecs
import contextlib
import hashlib
import io
import itertools
import json
import os
import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator

import msgspec

from site_builder.common import ids, limits
from site_builder.common.files import shown
from site_builder.content import structured
from site_builder.content.file_names import is_tree
from site_builder.content.secrets import is_hidden, is_litter
from site_builder.content.text import decode, fold, read_bytes, refuse_lfs_pointer
from site_builder.model import File
from site_builder.problems import ContentError, refuse

ODD_PATH = re.compile(r"^$|^/|^[A-Za-z]:|\\|(^|/)\.\.(/|$)|[\x00-\x1f]")
CHECKSUMS = "SHA256SUMS"
LINK_MODE = 0o12
UTF_8_FLAG = 0x800

GAP = re.compile(r"[\s,\ufeff]*")
LINE = re.compile(r"^[^\S\n]*+\S.*", re.M)


def is_zip(data: bytes) -> bool:
    return data[:4] in (b"PK\3\4", b"PK\5\6")


def unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    """A bundle's files, without the top folder that they gain if it is unpacked and zipped."""
    sums = min((name for name in files if name.endswith(CHECKSUMS)), key=len, default="")
    folder = sums.removesuffix(CHECKSUMS)
    return {name.removeprefix(folder): data for name, data in files.items()}


def checksum_faults(files: dict[str, bytes]) -> list[str]:
    lines = [line.decode(errors="replace") for line in files[CHECKSUMS].splitlines()]
    listed = {posixpath.normpath(line[66:]): line[:64] for line in lines if line.strip()}
    faults = []
    for name in sorted({*files, *listed} - {CHECKSUMS}):
        if name not in files:
            faults.append(f"{name} is missing")
        elif listed.get(name) != hashlib.sha256(files[name]).hexdigest():
            faults.append(f"{name} does not agree with {CHECKSUMS}")
    return faults


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Many zip tools write UTF-8 unannounced, macOS splits accents, and Windows has backslashes."""
    name = entry.orig_filename.replace("\\", "/")
    if not entry.flag_bits & UTF_8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _is_passed_over(parts: list[str]) -> bool:
    """As in a family's folder, a hidden file is data only inside a stage, shared/ or tests/."""
    above_tree = itertools.takewhile(lambda part: not is_tree(part), parts)
    return is_litter("/".join(parts)) or any(map(is_hidden, above_tree))


def read_bundle(data: bytes, path: str) -> dict[str, bytes]:
    """A zip's files, in memory. Odd paths and huge expansions are refused."""

    def refusal(cause: str) -> ContentError:
        return refuse(path, f"the bundle is refused: {cause}", "Download it again from its site.")

    try:
        if data.count(b"PK\1\2") > limits.BUNDLE_FILES:
            raise refusal(f"it has over {limits.BUNDLE_FILES:,} files")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries, seen, files = archive.infolist(), set(), {}
            if sum(entry.file_size for entry in entries) > limits.BUNDLE_BYTES:
                size = limits.BUNDLE_BYTES // limits.MIB
                raise refusal(f"it expands past the limit of {size} MiB")
            for entry in entries:
                name = _name_of(entry)
                is_link = entry.external_attr >> 28 == LINK_MODE
                if ODD_PATH.search(name) or is_link or fold(name) in seen:
                    cause = f"the path {name!r} leads outside it, is a link, or is there twice"
                    raise refusal(cause)
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    cause = f"{name!r} is not stored or deflated, so its expansion has no bound"
                    raise refusal(cause)
                seen.add(fold(name))
                parts = [part for part in name.split("/") if part not in ("", ".")]
                if not name.endswith("/") and not _is_passed_over(parts):
                    with archive.open(entry) as member:  # a bounded read, in case the size is a lie
                        files["/".join(parts)] = member.read(entry.file_size + 1)
            return files
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise refusal(f"it is damaged, cut off or encrypted ({error})") from None


class Header(msgspec.Struct, gc=False, omit_defaults=True):
    """The few keys of a record that the first pass needs."""

    id: str
    title: str
    family: str = ""
    variant: int | None = None
    evaluation_group: str = ""
    withdrawn: str | None = None
    replaced_by: str | None = None
    draft: bool = False
    format: int | None = None
    command: str = ""
    tools: tuple[str, ...] = ()
    python: str = ""
    requires: tuple[str, ...] = ()
    hashes: dict[str, tuple[str, ...]] = {}


DECODER = msgspec.json.Decoder(Header)


def plain_header(data: bytes) -> Header | None:
    """None unless the bytes are one record in strict JSON and UTF-8."""
    try:
        header = DECODER.decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
    return header if ids.PATTERN.fullmatch(header.id) else None


class Piece(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where a file or a record lies, so that the first pass need not keep its bytes."""

    path: str
    line: int = 1
    span: tuple[int, int] | None = None
    data: bytes | None = None

    def read(self) -> bytes:
        if self.data is not None:
            return self.data
        if self.span is None:
            return read_bytes(self.path, limits.COLLECTION_BYTES)
        with open(self.path, "rb") as file:
            file.seek(self.span[0])
            return file.read(self.span[1])


def _is_json(data: bytes) -> bool:
    """Whether the bytes are one JSON value in UTF-8."""
    try:
        json.loads(data.decode())
    except (ValueError, RecursionError):
        return False
    return True


def _values(file: File, position: int, closing: str) -> Iterator[tuple[int, str]]:
    """The JSON values from a position up to the closing text, one at a time to spare memory."""
    text, decoder = file.text.rstrip(), json.JSONDecoder()
    line, counted = 1, 0
    while (gap := GAP.match(text, position)) and (start := gap.end()) < len(text):
        if closing and text[start] == closing:
            if start + 1 < len(text):
                raise refuse(file.path, "text follows the array", "Keep one array.", line)
            return
        line, counted = line + text.count("\n", counted, start), start
        try:
            position = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError) as error:
            raise structured.json_refusal(file, error) from None
        if text[start] != "{":  # said once, since a file of data may hold millions
            raise refuse(file.path, "this JSON is not a case record", "Move it out.", line)
        yield line, text[start:position]
    if closing:
        raise refuse(file.path, "the JSON is cut off", "Mend it, or fetch it again.", line)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    line, counted = 1, 0
    for match in LINE.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        yield line, match[0].lstrip("\ufeff")  # joined files keep their byte order marks


def _records(file: File) -> Iterator[tuple[int, str]]:
    opening = [line.strip() for _, line in itertools.islice(_lines(file.text), 2)]
    if opening and opening[0].startswith("["):
        return _values(file, file.text.index("[") + 1, "]")
    whole = [line.startswith("{") and _is_json(line.encode()) for line in opening]
    # The second line will do, so that a damaged first record does not hide the others.
    if any(whole) and (whole[0] or not _is_json(file.text.encode())):
        return _lines(file.text)
    return _values(file, 0, "")  # one indented record, or several as jq prints them


def split_bytes(
    data: bytes, path: str, limit: int = limits.FILE_BYTES
) -> Iterator[tuple[int, bytes]]:
    """Each record as UTF-8, with its line."""
    line = 0
    for line, text in _records(File(path, decode(data, path))):
        record = text.encode()
        if len(record) > limit:
            raise _too_large(path, line, limit)
        yield line, record
    if not line:
        raise refuse(path, "the file is empty", "Restore or remove it.")


def pieces(path: str) -> Iterator[tuple[Piece, bytes, Header | None]]:
    """Each record of a file: its place, its bytes, and its header if it is plain JSON."""
    if _is_long_json_lines(path):
        yield from _streamed_lines(path)
        return
    data = read_bytes(path, limits.COLLECTION_BYTES)
    refuse_lfs_pointer(path, data)
    header = plain_header(data)
    if header and data[:1] == b"{" and len(data) <= limits.FILE_BYTES:
        yield Piece(path), data, header
        return
    for line, record in split_bytes(data, shown(path)):
        yield Piece(path, line, data=record), record, plain_header(record)


def _is_long_json_lines(path: str) -> bool:
    try:
        if os.path.getsize(path) <= limits.MIB:
            return False
        with open(path, "rb") as file:
            first = file.readline(limits.FILE_BYTES).removeprefix(codecs.BOM_UTF8)
            while first and not first.strip():
                first = file.readline(limits.FILE_BYTES)
    except OSError:
        return False  # reading it whole says why
    return first[:1] == b"{" and _is_json(first)


def _streamed_lines(path: str) -> Iterator[tuple[Piece, bytes, Header | None]]:
    with open(path, "rb") as file:
        offset = 0
        for number, line in enumerate(iter(lambda: file.readline(limits.FILE_BYTES + 1), b""), 1):
            if len(line) > limits.FILE_BYTES:
                raise _too_large(shown(path), number)
            if record := line.removeprefix(codecs.BOM_UTF8).strip():
                yield Piece(path, number, (offset, len(line))), record, plain_header(record)
            offset += len(line)


def _too_large(path: str, line: int, limit: int = limits.FILE_BYTES) -> ContentError:
    cause = f"the record is over the limit of {limit // limits.MIB} MiB"
    return refuse(path, cause, "Shorten it.", line)
