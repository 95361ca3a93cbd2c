"""Traces of held material, and a search for them that sees through markup and packing."""

import base64
import binascii
import html
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise

from site_builder import limits, scripts
from site_builder.load.folder import HELD_FILES
from site_builder.model import Family, File, HeldRepair
from site_builder.run import record_text
from site_builder.values import identity

Traces = dict[bytes, str]  # squeezed text, and the place that it comes from

IGNORED = b" \t\r\n\0'\"`\\*"  # what indenting, quoting, Markdown and UTF-16 add or take away
SHORTEST_CODE, SHORTEST_WORDS, PROSE_WINDOW = 11, 20, 8
ESCAPES = re.compile(rb"\\+(?:[ntr]|u([0-9a-fA-F]{4}))")
TAGS = re.compile(rb"</?[a-zA-Z][^<>]*>")
BASE64 = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{24,}={0,2}")
DEEPEST_PACKING = 4


def squeeze(data: bytes) -> bytes:
    return data.translate(None, IGNORED)


def _code_traces(file: File) -> Iterator[tuple[int, bytes]]:
    lines = [
        (number, squeeze(line.encode()))
        for number, line in enumerate(file.text.split("\n"), 1)
        if line.strip()
    ]
    lines = [(n, text) for n, text in lines if not re.match(rb"import\w|from[\w.]+import", text)]
    pairs = [(number, first + second) for (number, first), (_, second) in pairwise(lines)]
    for number, text in lines + pairs:
        if len(text) >= (SHORTEST_WORDS if text.isalpha() else SHORTEST_CODE):
            yield number, text


def _prose_traces(file: File) -> Iterator[tuple[int, bytes]]:
    words = [(n, word) for n, line in enumerate(file.text.split("\n"), 1) for word in line.split()]
    for start in range(max(len(words) - PROSE_WINDOW, 0) + 1):
        window = words[start : start + PROSE_WINDOW]
        if len(text := squeeze("".join(word for _, word in window).encode())) >= SHORTEST_WORDS:
            yield window[0][0], text


def source_traces(family: Family) -> Traces:
    """Of what the author wrote. A record's repair lies inside the record."""
    code = {
        family.files[name] for name in HELD_FILES if name.endswith(".py") and name in family.files
    }
    prose = {
        family.files[name]
        for name in HELD_FILES
        if not name.endswith(".py") and name in family.files
    }
    for plan in family.plans:
        if "fixed" in plan.solvers:
            code.add(plan.solvers["fixed"])
        if "fixed" in plan.scripts:
            code.add(File(plan.origin.path, record_text.dissect(plan.scripts["fixed"]).solver))
        if plan.repair and "repair.md" not in family.files:
            prose.add(File(plan.origin.path, plan.repair))
    return {
        text: f"{file.path}:{number}"
        for files, read in ((code, _code_traces), (prose, _prose_traces))
        for file in sorted(files, key=lambda file: (file.path, file.text))
        for number, text in read(file)
    }


def result_traces(repair: HeldRepair) -> Traces:
    """Of what came of running it."""
    name = repair.cases[0].about.id
    digests = [scripts.sha256(case.stages["fixed"].script) for case in repair.cases]
    fixtures = [identity(fixture)[1:200] for fixture in repair.held_out]
    return {squeeze(text.encode()): f"the held results of {name}" for text in digests + fixtures}


def _unpacked(data: bytes) -> Iterator[bytes]:
    try:
        if data[:4] == b"PK\3\4":
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for entry in archive.infolist():
                    with archive.open(entry) as member:
                        yield member.read(limits.BUNDLE_BYTES)
        elif data[:2] in (b"\x1f\x8b", b"x\x01", b"x\x5e", b"x\x9c", b"x\xda"):
            yield zlib.decompressobj(47).decompress(data, 4 * limits.BUNDLE_BYTES)
        elif data[:3] == b"BZh":
            yield __import__("bz2").BZ2Decompressor().decompress(data, limits.BUNDLE_BYTES)
        elif data[:6] == b"\xfd7zXZ\0":
            yield __import__("lzma").LZMADecompressor().decompress(data, limits.BUNDLE_BYTES)
        else:
            for run in set(BASE64.findall(data)):
                if not (run.islower() or run.isdigit()):  # those are digests and words
                    yield base64.b64decode(run.rstrip(b"=")[: len(run.rstrip(b"=")) // 4 * 4])
    except (zipfile.BadZipFile, zlib.error, binascii.Error, OSError, RuntimeError, EOFError):
        return


def _unescape(found: re.Match[bytes]) -> bytes:
    return chr(int(found[1], 16)).encode(errors="surrogatepass") if found[1] else b""


def readings(data: bytes, depth: int = 0) -> Iterator[bytes]:
    """The bytes as they are, as JSON text, as HTML with and without its tags, and unpacked."""
    forms = [data, ESCAPES.sub(_unescape, data)] if b"\\" in data else [data]
    yield from map(squeeze, forms)
    if b"&" in data or b"</" in data:
        for form in {forms[-1], TAGS.sub(b"", forms[-1])}:
            yield squeeze(html.unescape(form.decode(errors="replace")).encode())
    if depth < DEEPEST_PACKING:
        for inner in _unpacked(data):
            yield from readings(inner, depth + 1)


class Finder:
    """Many traces in one pass: a text's aligned words say which are worth looking for."""

    def __init__(self, traces: Iterable[bytes]) -> None:
        self.by_word: dict[int, dict[int, set[bytes]]] = {4: {}, 8: {}}
        for trace in traces:
            size = 8 if len(trace) >= 15 else 4
            start = (len(trace) - 2 * size + 1) // 2  # the middle is more telling than the start
            for offset in range(start, start + size):
                word = _words(trace[offset : offset + size], size)[0]
                self.by_word[size].setdefault(word, set()).add(trace)

    def found_in(self, data: bytes) -> set[bytes]:
        found = set()
        for text in readings(data):
            for size, index in self.by_word.items():
                present = set(filter(index.__contains__, _words(text, size))) if index else ()
                suspects = {trace for word in present for trace in index[word]}
                found |= {trace for trace in suspects if trace in text}
        return found


def _words(text: bytes, size: int) -> memoryview:
    whole = memoryview(text)[: len(text) // size * size]
    return whole.cast("Q") if size == 8 else whole.cast("I")
