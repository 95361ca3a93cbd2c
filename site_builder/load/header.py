"""The few keys of a record that the first pass needs."""

import msgspec
import xxhash

from site_builder import ids


class Header(msgspec.Struct, gc=False):
    id: str
    title: str
    family: str = ""
    variant: int | None = None
    evaluation_group: str = ""
    withdrawn: str | None = None
    format: int | None = None


DECODER = msgspec.json.Decoder(Header)


def plain_header(data: bytes) -> Header | None:
    """None unless the bytes are one record in strict JSON and UTF-8."""
    try:
        header = DECODER.decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
    return header if ids.PATTERN.fullmatch(header.id) else None


class Headers:
    """Hashing a record is far quicker than parsing it, so a build keeps the headers."""

    def __init__(self, earlier: dict[bytes, Header]) -> None:
        self.earlier = earlier
        self.current: dict[bytes, Header] = {}

    def read(self, data: bytes) -> Header | None:
        digest = xxhash.xxh3_128_digest(data)
        if header := self.earlier.get(digest) or plain_header(data):
            self.current[digest] = header
        return header
