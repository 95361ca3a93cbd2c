"""Results kept between builds: one file for each family, one slot for each thing that ran."""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

import msgspec

from site_builder.run import protections
from site_builder.version import fingerprint

T = TypeVar("T")
Slots = dict[str, tuple[bytes, bytes]]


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


def result_key(*parts: object) -> bytes:
    """A hash of the parts and of all else that decides a result."""
    runner = fingerprint("harness.py", "model.py", "run/**/*.py", "strength/*.py")
    everything = (runner, sorted(protections.available()), parts)
    return hashlib.sha256(msgspec.msgpack.encode(everything)).digest()


class FamilyCache:
    """A new result replaces the one in its slot, so that old ones do not pile up.

    Slots named "held/..." hold what comes of a repair. If the repair is held, they are stored
    sealed, or not at all where there is no secret.
    """

    def __init__(self, blobs: Iterable[bytes], held: bool, vault: Vault | None) -> None:
        self.held, self.vault = held, vault
        self.layers = [self._read(blob) for blob in blobs]
        self.slots = dict(self.layers[0]) if self.layers else {}

    def _read(self, blob: bytes) -> Slots:
        slots, sealed = unpack(blob, tuple[Slots, bytes]) or ({}, b"")
        if self.held:
            slots = {name: entry for name, entry in slots.items() if not name.startswith("held/")}
        if sealed and self.vault:
            try:
                slots |= unpack(self.vault.open("cache", sealed), Slots) or {}
            except ValueError:
                return slots
        return slots

    def get(self, slot: str, parts: object, kind: Any, compute: Callable[[], T]) -> tuple[T, bool]:
        """The value, and whether it was reused."""
        key = result_key(parts)
        for layer in (self.slots, *self.layers):
            if slot in layer and layer[slot][0] == key:
                try:
                    value = msgspec.msgpack.decode(layer[slot][1], type=kind)
                except msgspec.DecodeError:
                    continue
                self.slots[slot] = layer[slot]
                return value, True
        value = compute()
        self.slots[slot] = key, msgspec.msgpack.encode(value)
        return value, False

    def dump(self) -> bytes:
        names = sorted(self.slots)
        secret = [name for name in names if self.held and name.startswith("held/")]
        sealed = b""
        if secret and self.vault:
            sealed = self.vault.seal("cache", pack({name: self.slots[name] for name in secret}))
        return pack(({name: self.slots[name] for name in names if name not in secret}, sealed))
