"""Find the first step at which the broken run and the repair's part ways.

A changed line that does the same in both runs is no parting: `<` and `<=` agree until the boundary.
"""

from functools import lru_cache
from typing import Any

from site_builder.judge.stages import edits, lines_of, text_at
from site_builder.model import Recording, Stage, Step

Place = tuple[str, int] | None  # of a line in the broken code; None if the other stage lacks it


@lru_cache(maxsize=16)
def _kept_lines(before: str, after: str) -> dict[int, int]:
    """For each line of `after` that is unchanged, its number in `before`."""
    old, new = ([line.strip() for line in lines_of(text)] for text in (before, after))
    kept: dict[int, int] = {}
    i = j = 0
    for a, b, _, d in [*edits(old, new), (len(old), 0, 0, 0)]:
        kept |= {j + offset + 1: i + offset + 1 for offset in range(a - i)}
        i, j = b, d
    return kept


def _places(
    stages: tuple[Stage, Stage], ours: list[Step], theirs: list[Step]
) -> tuple[list[Place], list[Place]]:
    paths = {step.path for step in (*ours, *theirs)}
    broken, repair = stages
    kept = {
        path: _kept_lines(text_at(broken, path) or "", text_at(repair, path) or "")
        for path in paths
    }
    remain = {(path, line) for path in paths for line in kept[path].values()}
    return (
        [(step.path, step.line) if (step.path, step.line) in remain else None for step in ours],
        [(path, kept[path][line]) if line in kept[path] else None for path, line, *_ in theirs],
    )


def _end_of_changed(places: list[Place], start: int) -> int:
    return next((index for index in range(start, len(places)) if places[index]), len(places))


def _unbroken_steps(recording: Recording) -> list[Step]:
    """After skipped steps, the last one does not follow from those before it."""
    if recording.end == "skipped":
        return recording.steps[:-1]
    return recording.steps


def parting(
    stages: tuple[Stage, Stage], broken: Recording, repair: Recording
) -> tuple[int, int] | None:
    """A step of each recording. None if they agree as far as they were recorded."""
    ours, theirs = _unbroken_steps(broken), _unbroken_steps(repair)
    our_places, their_places = _places(stages, ours, theirs)
    shared = {name for step in ours for name in step.changes}
    shared &= {name for step in theirs for name in step.changes}

    def effect(steps: list[Step]) -> dict[Any, str]:
        """What the steps leave behind, apart from the inner workings of a function they call."""
        depth = min((step.depth for step in steps), default=0)
        left: dict[Any, str] = {}
        for step in (step for step in steps if step.depth == depth):
            left |= {name: text for name, text in step.changes.items() if name in shared}
            if step.event not in ("", "call"):
                left[step.event, None] = step.detail
        return left

    def blamed(steps: list[Step], start: int, stop: int, other: dict[Any, str]) -> int:
        """The first step that does what the other run does not, or else the last that decides."""
        overall = effect(steps[start:stop])
        for index in range(start, stop):
            if any(
                overall.get(key) == text != other.get(key)
                for key, text in effect([steps[index]]).items()
            ):
                return index
        return min(max(stop - 1, start), len(steps) - 1)

    i = j = 0
    while i < len(ours) and j < len(theirs):
        if our_places[i] and their_places[j]:
            if our_places[i] != their_places[j] or effect([ours[i]]) != effect([theirs[j]]):
                is_last = (broken.end and i == len(ours) - 1) or (
                    repair.end and j == len(theirs) - 1
                )
                return None if is_last and broken.end == repair.end else (i, j)
            i, j = i + 1, j + 1
            continue
        m, n = _end_of_changed(our_places, i), _end_of_changed(their_places, j)
        if broken.end and repair.end and (m == len(ours) or n == len(theirs)):
            return None
        our_effect, their_effect = effect(ours[i:m]), effect(theirs[j:n])
        if our_effect != their_effect or our_places[m : m + 1] != their_places[n : n + 1]:
            return blamed(ours, i, m, their_effect), blamed(theirs, j, n, our_effect)
        i, j = m, n
    if (i == len(ours) and not broken.end and j < len(theirs)) or (
        j == len(theirs) and not repair.end and i < len(ours)
    ):
        return min(i, len(ours) - 1), min(j, len(theirs) - 1)
    return None
