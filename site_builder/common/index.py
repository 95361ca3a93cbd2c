"""What was learned by reading files, kept for as long as the file system says they are the same.

As in git's index, a file goes by its size, inode, modification time and change time. No program
can set the last, so it tells of an edit that keeps the others.
"""

import contextlib
import os
import sys
import time
from collections.abc import Iterable
from typing import TypeVar

import msgspec
import xxhash

T = TypeVar("T")

# A file that is newer than this could change again within the same tick of the clock.
SETTLED_NS = 100_000_000
# File systems with ticks as long as this, such as FAT, seldom have a true change time.
COARSE_NS = 10_000_000


def stamp(paths: Iterable[str], inputs: object = None) -> bytes:
    """A key that changes with any of these files, or with `inputs`. Take it before reading them.

    It is empty where only reading them can tell.
    """
    if sys.platform == "win32":  # its st_ctime is when the file was made
        return b""
    settled, facts = time.time_ns() - SETTLED_NS, []
    try:
        for path in paths:
            status = os.stat(path)
            changed = status.st_ctime_ns
            if changed >= settled or changed % COARSE_NS == 0:
                return b""
            facts.append((path, status.st_size, status.st_ino, status.st_mtime_ns, changed))
        return xxhash.xxh3_128_digest(msgspec.msgpack.encode((facts, inputs)))
    except (OSError, ValueError, OverflowError):  # it is gone, or has an odd name or time
        return b""


class Index:
    """Values by their stamps. `old` has those of the last build, and `new` those of this one."""

    def __init__(self, old: dict[bytes, bytes] | None = None, is_saved: bool = False) -> None:
        self.old, self.is_saved = old or {}, is_saved
        self.new: dict[bytes, bytes] = {}

    def find(self, key: bytes, kind: type[T]) -> T | None:
        packed = self.old.get(key)
        if packed is None:
            return None
        self.new[key] = packed
        return msgspec.msgpack.decode(packed, type=kind)

    def keep(self, key: bytes, value: object, held: bool = False) -> None:
        """What comes of held files never goes to the disk."""
        if key and not (held and self.is_saved):
            with contextlib.suppress(UnicodeError, OverflowError):  # a user's odd text or number
                self.new[key] = msgspec.msgpack.encode(value)
