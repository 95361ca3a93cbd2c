"""A search for many short texts at once, which sees through markup, escapes and packing."""

import base64
import bz2
import contextlib
import html
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import unquote_to_bytes

from site_builder.common import limits

IGNORED = b" \t\r\n\0'\"`\\*"  # what indenting, quoting, Markdown and UTF-16 add or take away
SHORTEST = 11  # once squeezed: the least in which Finder is sure of an aligned word
DEEPEST_PACKING = 4
ESCAPES = re.compile(rb"\\+(?:[ntr]|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2}))")
PERCENT = re.compile(rb"%(?:20|0[aA]|2[89])")
TAGS = re.compile(rb"</?[a-zA-Z][^<>]*>")
BASE64 = re.compile(rb"(?<![\w+/-])[\w+/-]{24,}(?:\r?\n[\w+/-]+)*")
FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
HEX = re.compile(rb"(?:[0-9a-f]{2})+|(?:[0-9A-F]{2})+")
GZIP_OR_ZLIB = partial(zlib.decompressobj, 32 + zlib.MAX_WBITS)  # it reads either header
# Each decompressor, by the first two bytes of its streams.
STREAMS: dict[bytes, Callable[[], Any]] = {
    **dict.fromkeys((b"\x1f\x8b", b"x\x01", b"x\x5e", b"x\x9c", b"x\xda"), GZIP_OR_ZLIB),
    b"BZ": bz2.BZ2Decompressor,
    b"\xfd7": lzma.LZMADecompressor,
}
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    RuntimeError,
    EOFError,
    ValueError,
)


def squeeze(data: bytes) -> bytes:
    return data.translate(None, IGNORED)


def _unzipped(data: bytes) -> Iterator[bytes]:
    with contextlib.suppress(*DAMAGE), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            with contextlib.suppress(*DAMAGE), archive.open(entry) as member:
                yield member.read(limits.BUNDLE_BYTES)


def _decompressed(data: bytes) -> Iterator[bytes]:
    with contextlib.suppress(*DAMAGE):
        while data[:2] in STREAMS:  # one stream may follow another
            stream = STREAMS[data[:2]]()
            yield stream.decompress(data, 4 * limits.BUNDLE_BYTES)
            data = stream.unused_data


def _decoded(data: bytes) -> Iterator[bytes]:
    for run in set(BASE64.findall(data)):
        letters = run.translate(FROM_URL_SAFE, b"\r\n")
        if HEX.fullmatch(letters):
            if len(letters) != 64:  # a digest, of which pages are full
                yield bytes.fromhex(letters.decode())
        elif not letters.islower():  # a path or a slug
            # A run may start inside a word or a path, so each alignment is tried.
            for skip in range(4):
                yield base64.b64decode(letters[skip:] + b"A" * ((skip - len(letters)) % 4))


def _unpacked(data: bytes) -> Iterator[bytes]:
    if b"PK\5\6" in data[-65557:]:  # where a zip's directory ends, whatever comes before it
        yield from _unzipped(data)
    yield from _decompressed(data)
    yield from _decoded(data)


def _unescape(escape: re.Match[bytes]) -> bytes:
    number = escape[1] or escape[2]
    if not number:  # white space, which is ignored
        return b""
    return chr(int(number, 16)).encode(errors="surrogatepass")


def readings(data: bytes, depth: int = 0) -> Iterator[bytes]:
    """The bytes as they are, as JSON text, as a URL, as HTML with and without tags, unpacked."""
    forms = [data]
    if b"\\" in data:
        forms.append(ESCAPES.sub(_unescape, data))
    yield from map(squeeze, forms)
    if PERCENT.search(data):
        yield from (squeeze(unquote_to_bytes(form)) for form in {data, data.replace(b"+", b" ")})
    if b"&" in data or b"</" in data:
        for form in {forms[-1], TAGS.sub(b"", forms[-1])}:
            yield squeeze(html.unescape(form.decode(errors="replace")).encode())
    if depth < DEEPEST_PACKING:
        for inner in _unpacked(data):
            yield from readings(inner, depth + 1)


class Finder:
    """Many snippets in one pass: a text's aligned words say which are worth looking for."""

    def __init__(self, snippets: Iterable[bytes]) -> None:
        self.by_word: dict[int, dict[int, set[bytes]]] = {4: {}, 8: {}}
        for snippet in snippets:
            size = 8 if len(snippet) >= 15 else 4
            start = (len(snippet) - 2 * size + 1) // 2  # the middle is more telling than the start
            for offset in range(start, start + size):
                word = _words(snippet[offset : offset + size], size)[0]
                self.by_word[size].setdefault(word, set()).add(snippet)

    def found_in(self, data: bytes) -> set[bytes]:
        found = set()
        for text in readings(data):
            for size, index in self.by_word.items():
                if not index:
                    continue
                present = index.keys() & _words(text, size)
                suspects = {snippet for word in present for snippet in index[word]}
                found |= {snippet for snippet in suspects if snippet in text}
        return found


def _words(text: bytes, size: int) -> memoryview:
    """The text as numbers of `size` bytes each, without a copy."""
    whole = memoryview(text)[: len(text) // size * size]
    if size == 8:
        return whole.cast("Q")
    return whole.cast("I")
