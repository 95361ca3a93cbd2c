"""A recording as a page gets it: cut to its start, its end and the place where the runs part."""

from collections.abc import Iterable
from typing import Any

from site_builder.common.visible import unmasked, visible
from site_builder.judge.stage_files import lines_of, text_at
from site_builder.model import Recording, Stage, Step
from site_builder.render import focus
from site_builder.render.code import LONGEST_LINE
from site_builder.render.listing_view import is_short

# Budgets in characters. An ordinary step takes about 30.
WHOLE, START, NEAR = 8000, 3000, 1000


def _cost(step: Step) -> int:
    return 20 + len(step.detail) + sum(len(a) + len(b) for a, b in step.changes.items())


def _as_far_as(steps: list[Step], indexes: Iterable[int], budget: int) -> list[int]:
    taken = []
    for index in indexes:
        taken.append(index)
        if (budget := budget - _cost(steps[index])) < 0:
            break
    return taken


def _kept(recording: Recording, parting: int | None) -> set[int]:
    steps, count = recording.steps, len(recording.steps)
    if sum(map(_cost, steps)) <= WHOLE:
        return set(range(count))
    kept = set(_as_far_as(steps, range(count), START))
    if recording.end != "long":
        budget = 0 if recording.end == "skipped" else NEAR
        kept.update(_as_far_as(steps, reversed(range(count)), budget))
    if parting is not None:
        kept.update(_as_far_as(steps, range(parting, -1, -1), NEAR))
        kept.update(_as_far_as(steps, range(parting, count), NEAR))
    return kept


def _code(stage: Stage, path: str, visited: set[int]) -> dict[int, str]:
    text = text_at(stage, path) or ""
    lines = lines_of(text)
    spans = [(number, number) for number in visited]
    numbers = range(1, len(lines) + 1) if is_short(text) else focus.lines_to_show(text, spans)
    shown = ((number, lines[number - 1]) for number in numbers)
    return {
        number: visible(line[:LONGEST_LINE], keep="\t") + "…" * (len(line) > LONGEST_LINE)
        for number, line in shown
    }


def published(stage: Stage, recording: Recording, parting: int | None) -> dict[str, Any]:
    """docs/formats.md describes the result."""
    kept, steps = _kept(recording, parting), []
    calls: list[dict[str, Any]] = []  # those that are running
    told: set[int] = set()  # the depths of those whose variables a reader can work out
    visited: dict[str, set[int]] = {}
    for index, (path, line, depth, changes, event, detail) in enumerate(recording.steps):
        depth = min(depth, max(len(calls) - (event != "call"), 0))
        changes = {visible(name): unmasked(visible(text)) for name, text in changes.items()}
        if event == "call" or not calls:
            calls[depth:] = [{"function": visible(detail), "file": visible(path), "variables": {}}]
            told.discard(depth)
        if index not in kept:
            told.clear()
        else:
            step: dict[str, Any] = {"line": line}
            if index and index - 1 not in kept:
                step["number"] = index + 1
            if recording.end == "skipped" and index == len(recording.steps) - 1:
                step["number"] = None
            if depth not in told:
                step["frame"] = {**calls[depth], "variables": dict(calls[depth]["variables"])}
                told.add(depth)
            optional = {"depth": depth, "set": changes, "parts": index == parting}
            step |= {key: value for key, value in optional.items() if value}
            steps.append(step | ({event: unmasked(visible(detail))} if event else {}))
            visited.setdefault(path, set()).add(line)
        calls[depth]["variables"].update(changes)
    files = {visible(path): _code(stage, path, lines) for path, lines in visited.items()}
    return {"files": files, "steps": steps, "end": recording.end}
