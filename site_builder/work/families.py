"""Take families to a task, here or on a cluster, and keep their caches."""

import hashlib
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from site_builder.files import read_if_present
from site_builder.load.folder import HELD_FILES
from site_builder.load.source import Part, Source
from site_builder.options import Options
from site_builder.problems import MachineError
from site_builder.run.cache import FamilyCache, Vault
from site_builder.work.spread import Trip, spread
from site_builder.work.store import RUNS, save

Made = TypeVar("Made")
Kept = TypeVar("Kept")
Errand = tuple[Source, Any]  # a family, and the task's last argument


@dataclass(frozen=True)
class Parcel:
    """All that work on one family needs."""

    parts: list[Part]
    cached: list[bytes]
    held: bool
    edition: bytes
    extra: Any


@dataclass(frozen=True)
class Remote(Generic[Made]):
    """The half of the work that touches no disk."""

    task: Callable[[list[Part], FamilyCache, Any], Made]
    vault: Vault | None

    def __call__(self, parcel: Parcel) -> tuple[Made, bytes]:
        store = FamilyCache(parcel.cached, parcel.held, self.vault, parcel.edition)
        return self.task(parcel.parts, store, parcel.extra), store.dump()


@dataclass(frozen=True)
class FamilyWork(Generic[Made, Kept]):
    """`task` may run anywhere. `keep` runs on this machine, and makes its result small."""

    task: Callable[[list[Part], FamilyCache, Any], Made]
    keep: Callable[[Source, Made], Kept]
    caches: Sequence[Path]  # the first is written to
    vault: Vault | None

    def pack(self, errand: Errand) -> Parcel:
        source, extra = errand
        parts = source.read()
        if not source.unchanged(parts):
            raise MachineError(f"{source.path} changed during the run. Run the command again.")
        cached = [read_if_present(cache / RUNS / source.cache_name) for cache in self.caches]
        # Held files are left out: the cache shows this hash in the clear.
        public = [
            digest
            for part, digest in zip(parts, source.digests, strict=True)
            if not (source.held and part.role in HELD_FILES)
        ]
        return Parcel(parts, cached, source.held, hashlib.sha256(b"".join(public)).digest(), extra)

    def unpack(self, errand: Errand, answer: tuple[Made, bytes]) -> Kept:
        source, (made, results) = errand[0], answer
        path = self.caches[0] / RUNS / source.cache_name
        if results != read_if_present(path):
            save(path, results)
        return self.keep(source, made)

    def __call__(self, errand: Errand) -> Kept:
        return self.unpack(errand, Remote(self.task, self.vault)(self.pack(errand)))

    def run(
        self, errands: list[Errand], options: Options
    ) -> Generator[tuple[int, Kept], None, None]:
        remote = Remote(self.task, self.vault if options.send_held else None)
        trip = Trip(self.pack, remote, self.unpack)
        return spread(self, errands, options, lambda errand: errand[0].held, trip)
