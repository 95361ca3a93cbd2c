"""The zip format, as far as a bundle needs it. This takes half the time of `zipfile`."""

import struct
from collections.abc import Mapping

import deflate

# Section 4.3 of PKWARE's APPNOTE.TXT. A member's two headers share the fields in the middle.
SHARED = struct.Struct("<HHHHHIIIHH")
CENTRAL_ONLY = struct.Struct("<HHHII")
END = struct.Struct("<4sHHHHIIH")
VERSION, MADE_ON_UNIX, UTF8_NAME, DEFLATED = 20, b"\x14\x03", 0x800, 8
MIDNIGHT, FIRST_DAY_OF_1980 = 0, 0x21
READABLE_FILE = 0o100644 << 16


def zip_file(files: Mapping[str, bytes], level: int) -> bytes:
    body, directory = bytearray(), bytearray()
    for path, data in files.items():
        name, packed = path.encode(), deflate.deflate_compress(data, level)
        shared = SHARED.pack(
            *(VERSION, 0 if path.isascii() else UTF8_NAME, DEFLATED, MIDNIGHT, FIRST_DAY_OF_1980),
            *(deflate.crc32(data), len(packed), len(data), len(name), 0),
        )
        place = CENTRAL_ONLY.pack(0, 0, 0, READABLE_FILE, len(body))
        directory += b"PK\1\2" + MADE_ON_UNIX + shared + place + name
        body += b"PK\3\4" + shared + name + packed
    end = END.pack(b"PK\5\6", 0, 0, len(files), len(files), len(directory), len(body), 0)
    return b"".join((body, directory, end))
