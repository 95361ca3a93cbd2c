"""Find the records in a file: one JSON object, an array of them, or one on each line."""

import codecs
import json
import os
import re
from collections.abc import Iterator

import msgspec

from site_builder import limits
from site_builder.load import structured
from site_builder.load.text import decode, encoding_of, read_bytes, shown
from site_builder.model import File
from site_builder.problems import refuse

TRANSCODED_BYTES = 16 * limits.FILE_BYTES  # arrays and UTF-16 are read whole


class Piece(msgspec.Struct, frozen=True, gc=False):
    """Where to read something again, so that a first pass need not keep it."""

    path: str
    line: int = 1
    span: tuple[int, int] | None = None
    data: bytes | None = None

    def read(self) -> bytes:
        if self.data is not None:
            return self.data
        if self.span is None:
            return read_bytes(self.path)
        with open(self.path, "rb") as file:
            file.seek(self.span[0])
            return file.read(self.span[1])


def _is_json(data: bytes) -> bool:
    try:
        msgspec.json.decode(data, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        try:
            json.loads(data)  # it takes NaN and lone surrogates too
        except (ValueError, RecursionError):
            return False
    return True


def _array(file: File) -> Iterator[tuple[int, bytes]]:
    if not structured.parse_json(file):
        raise refuse(file.path, "the array holds no record", "Remove the file.")
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,]*")
    position, line, counted = file.text.index("[") + 1, 1, 0
    while (found := gap.match(file.text, position)) and file.text[found.end()] != "]":
        start, position = found.end(), decoder.raw_decode(file.text, found.end())[1]
        line, counted = line + file.text.count("\n", counted, start), start
        yield line, file.text[start:position].encode()


def split_bytes(data: bytes, path: str) -> Iterator[tuple[int, bytes]]:
    """Each record as UTF-8, with its line."""
    text = decode(data, path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if text.lstrip().startswith("["):
        yield from _array(File(path, text))
    elif (
        len(lines) > 1
        and any(line.startswith("{") and _is_json(line.encode()) for _, line in lines[:2])
        and not _is_json(text.encode())
    ):
        yield from ((number, line.encode()) for number, line in lines)
    else:
        yield 1, text.encode()


def pieces(path: str) -> Iterator[tuple[Piece, bytes]]:
    if os.path.isfile(path) and os.path.getsize(path) > limits.FILE_BYTES // 16:
        with open(path, "rb") as file:
            first = file.readline(limits.FILE_BYTES).removeprefix(codecs.BOM_UTF8)
            while first and not first.strip():
                first = file.readline(limits.FILE_BYTES)
        if first[:1] == b"{" and encoding_of(first) == "utf-8-sig" and _is_json(first):
            yield from _streamed_lines(path)
            return
    data = read_bytes(path, TRANSCODED_BYTES)
    if data[:1] == b"{" and _is_json(data) and encoding_of(data) == "utf-8-sig":
        yield _bounded(Piece(path), data)
        return
    for line, record in split_bytes(data, shown(path)):
        yield _bounded(Piece(path, line, data=record), record)


def _streamed_lines(path: str) -> Iterator[tuple[Piece, bytes]]:
    with open(path, "rb") as file:
        offset = 0
        for number, line in enumerate(iter(lambda: file.readline(limits.FILE_BYTES + 1), b""), 1):
            if record := line.removeprefix(codecs.BOM_UTF8).strip():
                yield _bounded(Piece(path, number, (offset, len(line))), line)[0], record
            offset += len(line)


def _bounded(piece: Piece, data: bytes) -> tuple[Piece, bytes]:
    if len(data) > limits.FILE_BYTES:
        cause = f"the record is over the limit of {limits.FILE_BYTES // limits.MIB} MiB"
        raise refuse(shown(piece.path), cause, "Shorten it.", piece.line)
    return piece, data
