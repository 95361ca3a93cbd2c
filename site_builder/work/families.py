"""Take families to a task, here or on a cluster, and keep their caches."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from site_builder.files import read_if_present, replace_file
from site_builder.load.source import Part, Source
from site_builder.problems import MachineError
from site_builder.run.cache import FamilyCache, Vault
from site_builder.work.pool import local_map

Made = TypeVar("Made")
Kept = TypeVar("Kept")
RUNS = "runs"


@dataclass(frozen=True)
class Parcel:
    """All that work on one family needs."""

    parts: list[Part]
    cached: list[bytes]
    held: bool
    extra: Any


@dataclass(frozen=True)
class Remote(Generic[Made]):
    """The half of the work that touches no disk."""

    task: Callable[[list[Part], FamilyCache, Any], Made]
    vault: Vault | None

    def __call__(self, parcel: Parcel) -> tuple[Made, bytes]:
        store = FamilyCache(parcel.cached, parcel.held, self.vault)
        return self.task(parcel.parts, store, parcel.extra), store.dump()


@dataclass(frozen=True)
class FamilyWork(Generic[Made, Kept]):
    """`task` may run anywhere. `keep` runs on this machine, and makes its result small."""

    task: Callable[[list[Part], FamilyCache, Any], Made]
    keep: Callable[[Source, Made], Kept]
    caches: Sequence[Path]  # the first is written to
    vault: Vault | None

    def pack(self, source: Source, extra: Any) -> Parcel:
        parts = source.read()
        if not source.unchanged(parts):
            raise MachineError(f"{source.path} changed during the run. Run the command again.")
        cached = [read_if_present(cache / RUNS / source.cache_name) for cache in self.caches]
        return Parcel(parts, cached, source.held, extra)

    def unpack(self, source: Source, made: Made, results: bytes) -> Kept:
        path = self.caches[0] / RUNS / source.cache_name
        if results != read_if_present(path):
            if path.is_dir():  # damage of any kind is a miss
                import shutil

                shutil.rmtree(path)
            replace_file(path, results)
        return self.keep(source, made)

    def __call__(self, errand: tuple[Source, Any]) -> Kept:
        return self.unpack(errand[0], *Remote(self.task, self.vault)(self.pack(*errand)))

    def run(
        self,
        errands: list[tuple[Source, Any]],
        jobs: int | None,
        scheduler: str = "",
        send_held: bool = False,
    ) -> Iterator[tuple[int, Kept]]:
        def travels(source: Source) -> bool:
            return bool(scheduler) and (send_held or not source.held)

        away = [index for index, (source, _) in enumerate(errands) if travels(source)]
        here = [index for index, (source, _) in enumerate(errands) if not travels(source)]
        with contextlib.closing(local_map(self, [errands[i] for i in here], jobs)) as results:
            yield from ((here[position], kept) for position, kept in results)
        if away:
            from site_builder.work.cluster import cluster_map

            remote = Remote(self.task, self.vault if send_held else None)
            parcels = (self.pack(*errands[index]) for index in away)
            for position, made in cluster_map(remote, parcels, scheduler):
                yield away[position], self.unpack(errands[away[position]][0], *made)


def drop_old_runs(cache: Path, sources: list[Source]) -> None:
    """Forget the families that the archive no longer has."""
    current = {source.cache_name for source in sources}
    for path in (cache / RUNS).glob("[0-9a-f]" * 32):
        if path.name not in current:
            with contextlib.suppress(OSError):
                path.unlink()
