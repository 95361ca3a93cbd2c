"""Results kept between builds: one file for each family, one slot for each thing that ran.

Nothing that is wrong with the cache folder stops a command, short of a full disk.
"""

import contextlib
import errno
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from site_builder.common import ids
from site_builder.common.files import replace_file, shown
from site_builder.model import HELD
from site_builder.problems import ContentError
from site_builder.work.keys import result_key

# The user may name any folder as the cache, so files are replaced and deleted only below this one.
OWN = "site-builder"
RUNS = f"{OWN}/runs"
SCORES = f"{OWN}/scores"
PAGES = [f"{OWN}/pages-{number}.msgpack" for number in range(16)]  # an edit rewrites few of them
INDEX = f"{OWN}/index.msgpack"

HASHED = re.compile(r"[0-9a-f]{32}|[0-9a-f]{64}")
HALF_WRITTEN = re.compile(rf"\.({HASHED.pattern}|[\w-]+\.msgpack)\.\d+\.tmp")
T = TypeVar("T")
IDLE_EDITIONS = 3


class Slot(NamedTuple):
    key: bytes
    value: bytes
    idle: int = 0  # editions of the family since it was last used


Slots = dict[str, Slot]


class Vault(Protocol):
    def seal(self, label: str, plain: bytes) -> bytes: ...
    def open(self, label: str, sealed: bytes) -> bytes: ...


def pack(value: object) -> bytes:
    """Compressed, and so under zlib's checksum."""
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def unpack(blob: bytes, kind: type[T]) -> T | None:
    """None for anything damaged."""
    try:
        return msgspec.msgpack.decode(zlib.decompress(blob), type=kind)
    except (zlib.error, ValueError, RecursionError, msgspec.DecodeError):
        return None


class ResultCache:
    """One family's results, in named slots. A new result replaces the one in its slot.

    `edition` stands for the family's files. A slot that goes unused through several editions is
    dropped. One edition is too few: `build` does not use all that `check` does, nor does a family
    with a passing syntax error.

    If the repair is held, the slots that start with HELD are stored sealed, or not at all where
    there is no secret.
    """

    def __init__(
        self,
        blobs: Iterable[bytes] = (),
        held: bool = False,
        vault: Vault | None = None,
        edition: bytes = b"",
    ) -> None:
        self.held, self.vault, self.edition = held, vault, edition
        self.refused: dict[tuple[str, bytes], ContentError] = {}  # never stored
        self.computed: set[bytes] = set()  # the keys of the values that were not kept from before
        self.layers = [self._read(blob) for blob in blobs]
        self.slots = dict(self.layers[0]) if self.layers else {}

    def _read(self, blob: bytes) -> Slots:
        edition, slots, sealed = unpack(blob, tuple[bytes, Slots, bytes]) or (b"", {}, b"")
        if self.held:
            slots = {name: entry for name, entry in slots.items() if not name.startswith(HELD)}
        if sealed and self.vault:
            with contextlib.suppress(ValueError):
                slots |= unpack(self.vault.open("cache", sealed), Slots) or {}
        if edition != self.edition:
            return {name: slot._replace(idle=slot.idle + 1) for name, slot in slots.items()}
        return slots

    def get(self, slot: str, parts: object, kind: Any, compute: Callable[[], T]) -> tuple[T, bool]:
        """The value, and whether it was reused."""
        key = result_key(parts)
        for layer in (self.slots, *self.layers):
            if slot in layer and layer[slot].key == key:
                try:
                    value = msgspec.msgpack.decode(layer[slot].value, type=kind)
                except msgspec.DecodeError:
                    continue
                self.slots[slot] = Slot(key, layer[slot].value)
                return value, key not in self.computed
        if (slot, key) in self.refused:  # finding that out may have taken a whole time limit
            raise self.refused[slot, key]
        try:
            value = compute()
        except ContentError as error:
            self.refused[slot, key] = error
            raise
        self.computed.add(key)
        self.slots[slot] = Slot(key, msgspec.msgpack.encode(value))
        return value, False

    def dump(self) -> bytes:
        names = sorted(name for name, slot in self.slots.items() if slot.idle < IDLE_EDITIONS)
        secret = [name for name in names if self.held and name.startswith(HELD)]
        sealed = b""
        if secret and self.vault:
            sealed = self.vault.seal("cache", pack({name: self.slots[name] for name in secret}))
        clear = {name: self.slots[name] for name in names if name not in secret}
        return pack((self.edition, clear, sealed))


def save(path: Path, *data: bytes) -> None:
    try:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        replace_file(path, *data)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise


def notices(cache: Path, merged: Sequence[str | Path]) -> list[str]:
    """Why work that the user expects to be saved will be done again."""
    found = [
        f"warning: there is no cache at {shown(folder)}."
        for folder in merged
        if not os.path.isdir(folder)
    ]
    with contextlib.suppress(OSError):
        (cache / RUNS).mkdir(parents=True, exist_ok=True)
    if not (os.path.isdir(cache / RUNS) and os.access(cache / RUNS, os.W_OK)):
        found.append(
            f"warning: results are not kept, as {shown(cache / RUNS)} is not a folder that can be "
            "written to. Delete the cache, or choose another with --cache."
        )
    return found


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _drop_all_but(folder: Path, wanted: set[str]) -> None:
    for name in _names(folder):
        if name not in wanted and (HASHED.fullmatch(name) or HALF_WRITTEN.fullmatch(name)):
            with contextlib.suppress(OSError):
                (folder / name).unlink()


def drop_old(cache: Path, families: set[str], first_ids: Iterable[str]) -> None:
    """Forget the families that the archive no longer has, and what killed commands left."""
    _drop_all_but(cache / OWN, set(filter(HASHED.fullmatch, _names(cache / OWN))))
    _drop_all_but(cache / RUNS, families)
    scored = _names(cache / SCORES)
    if scored:
        tasks = set(map(ids.id_key, first_ids))
        for name in scored:
            if ids.PATTERN.fullmatch(name) and ids.id_key(name) not in tasks:
                _drop_all_but(cache / SCORES / name, set())
                with contextlib.suppress(OSError):
                    (cache / SCORES / name).rmdir()
