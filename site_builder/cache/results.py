"""Results kept between builds: one file for each family, one slot for each thing that ran."""

import contextlib
import zlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from site_builder.cache.keys import result_key
from site_builder.model import HELD
from site_builder.problems import ContentError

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
