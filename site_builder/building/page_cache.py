"""What the last build wrote, so that an unchanged family is not even rendered again."""

import hashlib
from pathlib import Path

import msgspec
import xxhash

from site_builder.files import read_if_present, replace_file
from site_builder.model import Findings, Summary, Task
from site_builder.write import Written

FILE_NAME = "pages"


class Entry(msgspec.Struct, kw_only=True):
    """A family, or a group of the site's other files."""

    key: bytes = b""
    files: list[Written] = []
    findings: Findings = msgspec.field(default_factory=Findings)
    summary: Summary | None = None
    task: Task | None = None
    sealed_traces: bytes = b""  # for the audit: what came of running a held repair
    public_traces: list[bytes] = []  # text of a held file that the family shows anyway


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).digest()


class PageCache:
    def __init__(self, cache: Path) -> None:
        self.path = cache / FILE_NAME
        self.old: dict[str, Entry] = {}
        self.new: dict[str, Entry] = {}
        blob = memoryview(read_if_present(self.path))
        self.checksum = bytes(blob[:16])
        if xxhash.xxh3_128_digest(blob[16:]) == self.checksum:
            try:
                self.old = msgspec.msgpack.decode(blob[16:], type=dict[str, Entry])
            except msgspec.DecodeError:
                self.old = {}

    def find(self, name: str, key: bytes) -> Entry | None:
        entry = self.old.get(name)
        return entry if entry and entry.key == key else None

    def save(self) -> None:
        """Only what this build used is kept."""
        body = msgspec.msgpack.encode(dict(sorted(self.new.items())))
        if (checksum := xxhash.xxh3_128_digest(body)) != self.checksum:
            replace_file(self.path, checksum + body)
