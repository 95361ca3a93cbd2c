"""Do one step for each family, here or on a cluster, and load and save its cached results."""

import contextlib
import hashlib
import posixpath
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from site_builder.cache.cache_folder import RUNS, save
from site_builder.cache.results import ResultCache, Vault
from site_builder.common.files import read_if_present
from site_builder.load.file_names import is_held
from site_builder.load.source import RECORD, Part, Source
from site_builder.options import Options
from site_builder.problems import Denied, MachineError
from site_builder.workers.spread import Trip, spread

Made = TypeVar("Made")
Kept = TypeVar("Kept")
Assignment = tuple[Source, Any]  # a family, and the step's last argument


def _stays_here(assignment: Assignment) -> bool:
    """A held repair must not travel, and installed packages are only on this machine."""
    return assignment[0].held or bool(assignment[0].requires)


@dataclass(frozen=True)
class Parcel:
    """All that work on one family needs."""

    parts: list[Part]
    cached: list[bytes]
    held: bool
    edition: bytes
    extra: Any


def _perform(
    step: Callable[[list[Part], ResultCache, Any], Made], parcel: Parcel, results: ResultCache
) -> Made:
    """A denial may come of any run: a stage, a repeat, a mutant or a trace."""
    try:
        return step(parcel.parts, results, parcel.extra)
    except Denied as denied:
        first = parcel.parts[0]
        place = first.path if first.name == RECORD else posixpath.dirname(first.path)
        raise Denied(denied.tried, family=place) from None


@dataclass(frozen=True)
class Remote(Generic[Made]):
    """The work on one family as a cluster does it: bytes in, and a result and its cache out."""

    step: Callable[[list[Part], ResultCache, Any], Made]
    vault: Vault | None

    def __call__(self, parcel: Parcel) -> tuple[Made, bytes]:
        results = ResultCache(parcel.cached, parcel.held, self.vault, parcel.edition)
        return _perform(self.step, parcel, results), results.dump()


@dataclass(frozen=True)
class FamilyWork(Generic[Made, Kept]):
    """`step` may run anywhere. `keep` runs on this machine, and makes its result small."""

    step: Callable[[list[Part], ResultCache, Any], Made]
    keep: Callable[[Source, Made], Kept]
    caches: Sequence[Path]  # the first is written to
    vault: Vault | None

    def pack(self, assignment: Assignment) -> Parcel:
        source, extra = assignment
        parts = source.read()
        if not source.unchanged(parts):
            raise MachineError(f"{source.path} changed during the run. Run the command again.")
        cached = [read_if_present(cache / RUNS / source.cache_name) for cache in self.caches]
        # Held files are left out: the cache shows this hash in the clear.
        public = [
            digest
            for part, digest in zip(parts, source.digests, strict=True)
            if not (source.held and is_held(part.name))
        ]
        return Parcel(parts, cached, source.held, hashlib.sha256(b"".join(public)).digest(), extra)

    def unpack(self, assignment: Assignment, answer: tuple[Made, bytes]) -> Kept:
        source, (made, kept) = assignment[0], answer
        self._save(source, kept)
        return self.keep(source, made)

    def _save(self, source: Source, results: bytes) -> None:
        path = self.caches[0] / RUNS / source.cache_name
        if results != read_if_present(path):
            save(path, results)

    def __call__(self, assignment: Assignment) -> Kept:
        parcel = self.pack(assignment)
        results = ResultCache(parcel.cached, parcel.held, self.vault, parcel.edition)
        try:
            made = _perform(self.step, parcel, results)
            self._save(assignment[0], results.dump())
        except BaseException:  # such as Ctrl-C: the runs that are finished are still sound
            with contextlib.suppress(OSError):
                self._save(assignment[0], results.dump())
            raise
        return self.keep(assignment[0], made)

    def run(
        self, assignments: list[Assignment], options: Options
    ) -> Generator[tuple[int, Kept], None, None]:
        remote = Remote(self.step, self.vault if options.send_held else None)
        trip = Trip(self.pack, remote, self.unpack)
        return spread(self, assignments, options, _stays_here, trip)
