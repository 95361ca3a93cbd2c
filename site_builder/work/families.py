"""Do one step for each family, here or on a cluster, and load and save its cached results."""

import contextlib
import hashlib
import posixpath
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from site_builder.common.files import read_if_present
from site_builder.content.file_names import is_held
from site_builder.content.source import RECORD, Part, Source
from site_builder.options import Options
from site_builder.problems import Denied, MachineError
from site_builder.work.cache import RUNS, ResultCache, Vault, save
from site_builder.work.pool import local_map

# Choose where each piece of work is done: on this machine, or on a cluster.


Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Trip(Generic[Item, Value]):
    """A function in three parts, of which only `perform` runs on the cluster."""

    pack: Callable[[Item], Any]
    perform: Callable[[Any], Any]
    unpack: Callable[[Item, Any], Value]


def spread(
    function: Callable[[Item], Value],
    items: Sequence[Item],
    options: Options,
    held: Callable[[Item], bool],
    trip: Trip[Item, Value] | None = None,
) -> Generator[tuple[int, Value], None, None]:
    """Each item's position and result, as they are ready. Held items travel only if asked to.

    A function that needs this machine's disk comes with a `trip` that does the same work.
    """
    here: list[int] = []
    away: list[int] = []
    for index, item in enumerate(items):
        travels = options.scheduler and (options.send_held or not held(item))
        (away if travels else here).append(index)
    if here:
        with contextlib.closing(
            local_map(function, [items[i] for i in here], options.jobs)
        ) as done:
            yield from ((here[position], value) for position, value in done)
    if away:
        from site_builder.work.cluster import cluster_map

        trip = trip or Trip(lambda item: item, function, lambda _, value: value)
        parcels = (trip.pack(items[index]) for index in away)
        with contextlib.closing(cluster_map(trip.perform, parcels, options.scheduler)) as done:
            for position, made in done:
                yield away[position], trip.unpack(items[away[position]], made)


# Do one step for each family, here or on a cluster, and load and save its cached results.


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
