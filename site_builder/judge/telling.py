"""What a trace says at its marked step. A sentence is a list: words, code, words, and so on."""

import ast
import re
from collections.abc import Container
from typing import Any

from site_builder.common.visible import unmasked, visible
from site_builder.judge.marking import (
    Mark,
    Wrong,
    has_wrong_outcome,
    lasting,
    names_in,
    outcome,
    within,
    wrong_values,
)
from site_builder.judge.parting import Act, Beat, Side, statement_at, takes_branch
from site_builder.judge.recorded_values import difference, told_apart
from site_builder.judge.stages import (
    changed_lines,
    changed_paths,
    functions_at,
    lines_of,
    smallest_failure,
    text_at,
)
from site_builder.model import Case, Recording, Stage
from site_builder.suites.inside.short_repr import shortened

Note = dict[str, Any]  # docs/formats.md describes it

MOST_LINES, MOST_NAMES, SHORT_VALUE = 10, 6, 80
VERBS = {"return": "returns", "raise": "raises", "yield": "yields"}
ONLY_THE_CODE = "The two sides run different code here, and its effect does not show at once. "
CODE = "\0"  # on both sides of code in a sentence. `visible` leaves none in a value


def _code(text: str) -> str:
    return CODE + unmasked(visible(text)) + CODE


def _line(act: Act, seen_from: Act) -> str:
    if act.path == seen_from.path:
        return f"line {act.statement.first}"
    return f"line {act.statement.first} of {visible(act.path)}"


def _following(side: Side) -> Act | None:
    """The first statement after the changed ones."""
    acts = (act for act in side.call[side.start :] if act.place and not act.is_start)
    return next(acts, None)


def _next(beat: Beat, side: Side) -> Act | None:
    """The statement that a side goes on to."""
    if beat.follows_branch:
        return next(iter(side.call[side.start :]), None)
    return _following(side)


def _deciding(beat: Beat, side: Side) -> list[Act]:
    """The acts that a side is told by."""
    if side.changed and not beat.follows_branch:
        return side.changed
    if beat.is_shared or not side.start:
        return side.acts[:1]
    if beat.forks and not beat.follows_branch and (following := _following(side)):
        return [following]
    return [side.call[side.start - 1]]


def _marked(mark: Mark, side: Side) -> Act:
    acts = _deciding(mark.beat, side)
    if mark.beat is mark.symptom and not mark.beat.forks and not has_wrong_outcome(mark.beat):
        acts = [act for act in acts if mark.wrong.keys() & set(act.changes)] or acts
    if acts[-1].is_start and not mark.beat.is_shared:
        return _following(side) or acts[-1]
    return acts[-1]


def _listing(beat: Beat, side: Side, marked: Act) -> list[tuple[str, int]]:
    """The lines that a side runs, the one that it goes on to, and changed ones that it calls."""
    acts = [act for act in _deciding(beat, side) if act is marked or not act.is_start]
    following = _next(beat, side)
    if following and not beat.is_shared and (beat.forks or not side.changed):
        acts.append(following)
    start = side.call[0]
    if (beat.is_lone_call and side.acts) or (side.start == 1 and start.statement.pauses):
        acts.insert(0, start)
    moved = {act.statement.text for act in within(beat.sides[side is beat.ours].call)}
    called = [act for act in within(side.changed) if not act.place and act not in acts]
    called = [act for act in called if act.statement.text not in moved]
    functions = [act.function for act in called]
    called.sort(key=lambda act: (functions.index(act.function), act.statement.first))
    chosen = set(_lines(marked))
    for act in (*acts, *called):
        if len(chosen.union(_lines(act))) <= MOST_LINES:
            chosen.update(_lines(act))
    lines = dict.fromkeys(line for act in (*acts, marked, *called) for line in _lines(act))
    return [line for line in lines if line in chosen]


def _lines(act: Act) -> list[tuple[str, int]]:
    first, last = act.statement.first, act.statement.last
    return [(act.path, line) for line in range(first, last + 1)][:MOST_LINES]


def _course(beat: Beat, side: Side, marked: Act) -> str:
    """What one side does."""
    acts, following = _deciding(beat, side), _next(beat, side)
    last, deeds = acts[-1], list[str]()
    if following is marked and not beat.is_shared:
        return "It comes straight to this line."
    if not (side.changed or beat.is_shared or beat.forks):
        if following:
            return f"It goes straight on to {_line(following, marked)}."
        if last.event == "wait":
            return "It is left waiting here."
        return "It does nothing more here."
    other = _deciding(beat, beat.sides[side is beat.ours])[-1].after
    changes = dict.fromkeys(name for act in acts if not act.is_start for name in act.changes)
    for name in sorted(changes.keys() - {"_"}, key=lambda name: (name not in other, name)):
        text = last.after[name]
        if len(text) <= SHORT_VALUE and text != other.get(name) and len(deeds) < 2:
            deeds.append(f"sets {_code(name)} to {_code(text)}")
    for act in [act for act in acts if isinstance(act.statement.node, ast.If | ast.While)][-1:]:
        if beat.forks:
            truth = "true" if takes_branch(side.call, side.call.index(act)) else "false"
            deeds.append(f"finds the condition of {_line(act, marked)} {truth}")
    event, value = outcome(Side([last], 0, 1))
    if event:
        deeds.append(f"{VERBS[event]} {_code(shortened(value))}")
    elif last.event == "wait":
        deeds.append("waits")
    elif following and beat.forks:
        deeds.append(f"goes on to {_line(following, marked)}")
    if not deeds:
        is_added = not (beat.is_shared or beat.sides[side is beat.ours].acts)
        return "Only this side runs these lines here." if is_added else ""
    return f"It {' and '.join(filter(None, [', '.join(deeds[:-1]), deeds[-1]]))}."


def _wrong_outcome(beat: Beat) -> str:
    (ours, our_value), (theirs, their_value) = map(outcome, beat.sides)
    name = _code(beat.ours.last.function)
    if ours == "raise" and not theirs:  # pytest explains an assertion on further lines
        our_value = re.sub(r"^(AssertionError\(.*?)\\n.*(..)$", r"\1…\2", our_value)
    left, right = map(_code, told_apart(our_value, their_value))
    part = difference(our_value, their_value)
    if ours == theirs and part and part.path and len(our_value) > SHORT_VALUE:
        left, right = map(_code, told_apart(part.ours, part.theirs))
        place = f"{_code(part.path)} of what {name} {VERBS[ours]}"
        return f"{place} is {left}, where the repair has {right}"
    our_deed = f"{VERBS[ours]} {left}" if ours else "goes on"
    their_deed = f"{VERBS[theirs]} {right}" if theirs else "does not"
    return f"{name} {our_deed}, where the repair {their_deed}"


def _wrong_value(wrong: Wrong) -> str:
    name, part = min(wrong.items(), key=lambda item: len(item[1].ours + item[1].theirs))
    ours, theirs = map(_code, told_apart(part.ours, part.theirs))
    return f"{_code(name + part.path)} is {ours}, where the repair has {theirs}"


def _wrong(beat: Beat, wrong: Wrong) -> str:
    """The first wrong value or decision, and what the repair has instead."""
    if beat.is_lone_call:
        start = (beat.ours.acts or beat.theirs.acts)[0]
        deed = f"{'resumes' if start.statement.pauses else 'enters'} {_code(start.function)}"
        if beat.ours.acts:
            return f"the broken code {deed} at a point where the repair does not"
        return f"the repair {deed} at a point where the broken code does not"
    if wrong and not beat.ours.start:
        return f"in {_code(beat.ours.last.function)}, {_wrong_value(wrong)}"
    if has_wrong_outcome(beat):
        return _wrong_outcome(beat)
    if not beat.forks:
        return _wrong_value(wrong) if wrong else ""
    # Many variables differ after a wrong turn. The one to name is best a result.
    ending = names_in([beat.ours.call[-1].statement])
    looping = names_in(
        act.statement for act in beat.ours.call if isinstance(act.statement.node, ast.For)
    )
    results = {name: wrong[name] for name in wrong if name in ending}
    others = {name: wrong[name] for name in wrong if name not in looping}
    if named := results or lasting(beat) or others:
        return _wrong_value(named)
    ours, theirs = (
        f"goes on to {_code(shortened(act.statement.text))}" if act else "leaves the function"
        for act in (_next(beat, side) for side in beat.sides)
    )
    return f"the broken code {ours}, where the repair {theirs}"


def _summary(mark: Mark) -> str:
    wrong = _wrong(mark.symptom, mark.wrong)
    if mark.is_traced:
        return f"As a result, {wrong}." if wrong else ""
    sentences = []
    if has_wrong_outcome(mark.beat):
        sentences.append(f"Here {_wrong_outcome(mark.beat)}.")
    elif here := lasting(mark.beat) or wrong_values(mark.beat):
        sentences.append(f"After this, {_wrong_value(here)}.")
    if wrong:
        sentences.append(f"Later, {wrong}.")
    return " ".join(sentences)


def _changes_outside_functions(stage: Stage, other: Stage) -> list[tuple[str, int]]:
    """Such lines run before the recording starts."""
    lines = []
    for path in changed_paths(stage, other):
        text = text_at(stage, path) or ""
        for first, last in changed_lines(text, text_at(other, path) or "") if text else ():
            if not functions_at(text, [(first, last)]):
                lines += [(path, line) for line in range(first, last + 1)]
    return lines[: MOST_LINES // 2]


def _leading(names: list[str], variables: Container[str]) -> list[str]:
    return [visible(name) for name in dict.fromkeys(names) if name in variables][:MOST_NAMES]


def _reads_as(stage: Stage, note: Note) -> tuple[list[str], list[str]]:
    lines = [lines_of(text_at(stage, path) or "")[line - 1 : line] for path, line in note["lines"]]
    says = [re.sub(r"line \d+", "line", part) for part in note["says"]]
    return ["".join(line).strip() for line in lines], says


def bug_notes(mark: Mark, stages: tuple[Stage, Stage]) -> dict[str, tuple[int, Note]]:
    """The marked step of each stage, with its note. There are none if the two would read alike."""
    beat, notes = mark.beat, {}
    acts = [_marked(mark, side) for side in beat.sides]
    mentioned = names_in(act.statement for act in (*acts, *beat.ours.changed, *beat.theirs.changed))
    names = [*wrong_values(beat), *mentioned]
    summary = _summary(mark).split(CODE)
    for stage, other, side, act in zip(stages, stages[::-1], beat.sides, acts, strict=True):
        lines = _listing(beat, side, act)
        if not beat.is_changed:
            lines = _changes_outside_functions(stage, other) + lines
        note = {"traced": mark.is_traced, "summary": summary, "lines": lines}
        note["says"] = _course(beat, side, act).split(CODE)
        note["variables"] = _leading(names, act.after)
        notes[stage.name] = act.step, note
    ours, theirs = (_reads_as(stage, notes[stage.name][1]) for stage in stages)
    if ours == theirs:
        return {}
    if ours[1] == theirs[1] != [""] and not mark.is_traced:  # as when one side returns a copy
        for _, note in notes.values():
            note["says"] = [""]
            note["summary"] = [ONLY_THE_CODE + summary[0], *summary[1:]]
    return notes


def failure_note(case: Case, recording: Recording) -> tuple[int, Note]:
    """The step at which the broken run fails, or else its last, with a note on it."""
    steps, test = recording.steps, smallest_failure(case).note.test
    index = len(steps) - 1
    if test:
        own = range(test.first_line, test.last_line + 1)
        raising = [
            number
            for number, step in enumerate(steps)
            if step.event == "raise" and step.path == test.path and step.line in own
        ]
        is_seen = bool(raising) and not recording.end
        index = raising[-1] if is_seen else index
    else:
        outermost = [step.detail for step in steps if step.event == "call" and not step.depth]
        entry = re.split("[.:]", case.about.entry)[-1]
        is_seen = outermost[-1:] == [entry] and recording.end in ("", "skipped")
    # An exception is a step of each call that it passes through.
    while index and steps[index].event == "raise" and steps[index - 1][4:] == steps[index][4:]:
        index -= 1
    path, line = steps[index][:2]
    names = names_in([statement_at(text_at(case.failure.stage, path) or "", line)])
    variables = {name for step in steps for name in step.changes}
    is_seen = is_seen or recording.end in ("stuck", "died")
    return index, {"seen": is_seen, "variables": _leading(names, variables)}
