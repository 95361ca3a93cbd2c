"""Do one step for each family, here or on a cluster, and load and save its cached results."""

import contextlib
import hashlib
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from site_builder.common.files import read_if_present
from site_builder.content.file_names import is_held
from site_builder.content.source import Part, Source, place_of
from site_builder.options import Options
from site_builder.problems import Denied, MachineError
from site_builder.work.cache import RUNS, ResultCache, Vault, save
from site_builder.work.pool import local_map

Item = TypeVar("Item")
Made = TypeVar("Made")
Kept = TypeVar("Kept")
Assignment = tuple[Source, Any]  # a family, and the step's last argument
Step = Callable[[list[Part], ResultCache, Any], Made]  # it may run on any machine
Keep = Callable[[Source, Made], Kept]  # it runs on this one, and makes the result small


class Inputs(NamedTuple):
    """All that a step needs of one family, as bytes that can travel."""

    parts: list[Part]
    cached: list[bytes]
    held: bool
    edition: bytes
    argument: Any


def work_on(
    assignments: list[Assignment],
    step: Step[Made],
    keep: Keep[Made, Kept],
    options: Options,
    vault: Vault | None,
) -> Generator[tuple[int, Kept], None, None]:
    """Each family's position and result, as they are ready."""
    caches = [options.cache_folder, *map(Path, options.merge_cache)]  # the first is written to
    stays = []
    for source, _ in assignments:
        has_installations = source.tools is not None or not source.environment.is_bare
        has_installations |= source.pins_for_controls
        stays.append(has_installations or (source.held and not options.send_held))
    here, away = _divided(stays, options)
    yield from _map_here(partial(_locally, step, keep, caches, vault), assignments, here, options)

    remote = partial(_remotely, step, vault if options.send_held else None)
    inputs = (_inputs(assignments[index], caches) for index in away)
    for index, (made, results) in _map_away(remote, inputs, away, options):
        source = assignments[index][0]
        _save(source, results, caches[0])
        yield index, keep(source, made)


def spread(
    function: Callable[[Item], Made],
    items: Sequence[Item],
    options: Options,
    must_stay: Callable[[Item], bool],
) -> Generator[tuple[int, Made], None, None]:
    """Like `work_on`, for a function that needs nothing of this machine's disk."""
    here, away = _divided([must_stay(item) for item in items], options)
    yield from _map_here(function, items, here, options)
    yield from _map_away(function, (items[index] for index in away), away, options)


def _divided(stays: list[bool], options: Options) -> tuple[list[int], list[int]]:
    """The positions of the work for this machine, and of that for the cluster."""
    here, away = [], []
    for index, stays_here in enumerate(stays):
        if options.scheduler and not stays_here:
            away.append(index)
        else:
            here.append(index)
    return here, away


def _map_here(
    function: Callable[[Item], Made], items: Sequence[Item], chosen: list[int], options: Options
) -> Generator[tuple[int, Made], None, None]:
    if chosen:
        results = local_map(function, [items[index] for index in chosen], options.jobs)
        with contextlib.closing(results):
            for position, made in results:
                yield chosen[position], made


def _map_away(
    function: Callable[[Item], Made], items: Iterable[Item], chosen: list[int], options: Options
) -> Generator[tuple[int, Made], None, None]:
    if chosen:
        from site_builder.work.cluster import cluster_map

        with contextlib.closing(cluster_map(function, items, options.scheduler)) as results:
            for position, made in results:
                yield chosen[position], made


def _inputs(assignment: Assignment, caches: list[Path]) -> Inputs:
    source, argument = assignment
    parts = source.read()
    if not source.unchanged(parts):
        raise MachineError(f"{source.path} changed during the run. Run the command again.")
    cached = [read_if_present(cache / RUNS / source.cache_name) for cache in caches]
    # Held files are left out: the cache shows this hash in the clear.
    public = [
        digest
        for part, digest in zip(parts, source.digests, strict=True)
        if not (source.held and is_held(part.name))
    ]
    return Inputs(parts, cached, source.held, hashlib.sha256(b"".join(public)).digest(), argument)


def _perform(step: Step[Made], inputs: Inputs, results: ResultCache) -> Made:
    try:
        return step(inputs.parts, results, inputs.argument)
    except Denied as denied:  # it may come of any run: a stage, a repeat, a mutant or a trace
        raise Denied(denied.tried, family=place_of(inputs.parts)) from None


def _locally(
    step: Step[Made],
    keep: Keep[Made, Kept],
    caches: list[Path],
    vault: Vault | None,
    assignment: Assignment,
) -> Kept:
    source, inputs = assignment[0], _inputs(assignment, caches)
    results = ResultCache(inputs.cached, inputs.held, vault, inputs.edition)
    try:
        made = _perform(step, inputs, results)
        _save(source, results.dump(), caches[0])
    except BaseException:  # such as Ctrl-C: the runs that are finished are still sound
        with contextlib.suppress(OSError):
            _save(source, results.dump(), caches[0])
        raise
    return keep(source, made)


def _remotely(step: Step[Made], vault: Vault | None, inputs: Inputs) -> tuple[Made, bytes]:
    results = ResultCache(inputs.cached, inputs.held, vault, inputs.edition)
    return _perform(step, inputs, results), results.dump()


def _save(source: Source, results: bytes, cache: Path) -> None:
    path = cache / RUNS / source.cache_name
    if results != read_if_present(path):
        save(path, results)
