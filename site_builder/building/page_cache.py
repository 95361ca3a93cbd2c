"""What the last build wrote, so that an unchanged family is not even rendered again."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
import xxhash

from site_builder.files import read_if_present
from site_builder.load.header import Header, Headers
from site_builder.model import Findings, Summary, Task
from site_builder.version import builder_fingerprint
from site_builder.work import store
from site_builder.write import Staging, Written

AUDIT = "audit"  # the entry that lists the files in which no leak was found
HEADERS = "headers"  # the entry that holds what the first pass read of each record


class Entry(msgspec.Struct, kw_only=True):
    """A family, or a group of the site's other files."""

    key: bytes = b""
    files: list[Written] = []
    findings: Findings = msgspec.field(default_factory=Findings)
    summary: Summary | None = None
    task: Task | None = None
    sealed_traces: bytes = b""  # for the audit: what came of running a held repair
    public_traces: list[bytes] = []  # text of a held file that the family shows anyway
    headers: dict[bytes, Header] = {}


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).digest()


class PageCache:
    """Without a folder it starts empty, and nothing is saved."""

    def __init__(self, cache: Path | None) -> None:
        self.path = cache and cache / store.PAGES
        self.old: dict[str, Entry] = {}
        self.new: dict[str, Entry] = {}
        blob = memoryview(read_if_present(self.path) if self.path else b"")
        if xxhash.xxh3_128_digest(blob[16:]) == blob[:16]:
            with contextlib.suppress(msgspec.DecodeError):
                self.old = msgspec.msgpack.decode(blob[16:], type=dict[str, Entry])

    def find(self, name: str, key: bytes) -> Entry | None:
        entry = self.old.get(name)
        return entry if entry and entry.key == key else None

    def headers(self) -> Headers:
        """Those that the first pass reads through this are saved with the rest."""
        key = key_of(builder_fingerprint())
        entry = self.find(HEADERS, key)
        headers = Headers(entry.headers if entry else {})
        self.new[HEADERS] = Entry(key=key, headers=headers.current)
        return headers

    def outdated(self, staging: Staging) -> set[str]:
        """The entries whose files the output no longer has as they were written."""
        return {name for name, entry in self._written() if not staging.intact(entry.files)}

    def _written(self) -> Iterator[tuple[str, Entry]]:
        return ((name, entry) for name, entry in self.old.items() if name != AUDIT)

    def last_site(self) -> list[Written]:
        return [file for _, entry in self._written() for file in entry.files]

    def save(self) -> None:
        """Only what this build used is kept."""
        if self.path and self.new != self.old:
            self.old = {}  # a large archive needs the memory for what follows
            body = msgspec.msgpack.encode(self.new)
            store.save(self.path, xxhash.xxh3_128_digest(body), body)
