"""What a trace says at its marked step. A sentence is a list: words, code, words, and so on."""

import ast
import re
from collections.abc import Container
from typing import Any

from site_builder.common.visible import unmasked, visible
from site_builder.judge.alignment import Pair, Side, Visit, statement_at, takes_branch
from site_builder.judge.marking import (
    Mark,
    Wrong,
    has_wrong_outcome,
    lasting_changes,
    names_in,
    with_callees,
    wrong_values,
)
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


def _line(visit: Visit, seen_from: Visit) -> str:
    if visit.path == seen_from.path:
        return f"line {visit.statement.first}"
    return f"line {visit.statement.first} of {visible(visit.path)}"


def _following(side: Side) -> Visit | None:
    """The first statement after the changed ones."""
    visits = (visit for visit in side.call[side.start :] if visit.place and not visit.is_start)
    return next(visits, None)


def _goes_on_to(pair: Pair, side: Side) -> Visit | None:
    if pair.follows_branch:
        return next(iter(side.call[side.start :]), None)
    return _following(side)


def _deciding(pair: Pair, side: Side) -> list[Visit]:
    """The visits that a side is told by."""
    if side.changed and not pair.follows_branch:
        return side.changed
    if pair.is_shared or not side.start:
        return side.visits[:1]
    if pair.forks and not pair.follows_branch and (following := _following(side)):
        return [following]
    return [side.call[side.start - 1]]


def _marked(mark: Mark, side: Side) -> Visit:
    visits = _deciding(mark.pair, side)
    if mark.pair is mark.symptom and not mark.pair.forks and not has_wrong_outcome(mark.pair):
        visits = [visit for visit in visits if mark.wrong.keys() & set(visit.changes)] or visits
    if visits[-1].is_start and not mark.pair.is_shared:
        return _following(side) or visits[-1]
    return visits[-1]


def _listing(pair: Pair, side: Side, marked: Visit) -> list[tuple[str, int]]:
    """The lines that a side runs, the one that it goes on to, and changed ones that it calls."""
    visits = [visit for visit in _deciding(pair, side) if visit is marked or not visit.is_start]
    following = _goes_on_to(pair, side)
    if following and not pair.is_shared and (pair.forks or not side.changed):
        visits.append(following)
    start = side.call[0]
    if (pair.is_lone_call and side.visits) or (side.start == 1 and start.statement.pauses):
        visits.insert(0, start)
    moved = {visit.statement.text for visit in with_callees(pair.opposite(side).call)}
    called = [visit for visit in with_callees(side.changed) if visit not in visits]
    called = [visit for visit in called if not visit.place and visit.statement.text not in moved]
    functions = [visit.function for visit in called]
    called.sort(key=lambda visit: (functions.index(visit.function), visit.statement.first))
    chosen = set(_lines(marked))
    for visit in (*visits, *called):
        if len(chosen.union(_lines(visit))) <= MOST_LINES:
            chosen.update(_lines(visit))
    lines = dict.fromkeys(line for visit in (*visits, marked, *called) for line in _lines(visit))
    return [line for line in lines if line in chosen]


def _lines(visit: Visit) -> list[tuple[str, int]]:
    first, last = visit.statement.first, visit.statement.last
    return [(visit.path, line) for line in range(first, last + 1)][:MOST_LINES]


def _describe_side(pair: Pair, side: Side, marked: Visit) -> str:
    """A sentence on what it does at the marked step."""
    visits, following = _deciding(pair, side), _goes_on_to(pair, side)
    last, phrases = visits[-1], list[str]()
    if following is marked and not pair.is_shared:
        return "It comes straight to this line."
    if not (side.changed or pair.is_shared or pair.forks):
        if following:
            return f"It goes straight on to {_line(following, marked)}."
        if last.event == "wait":
            return "It is left waiting here."
        return "It does nothing more here."
    other = _deciding(pair, pair.opposite(side))[-1].after
    changes = {name for visit in visits if not visit.is_start for name in visit.changes}
    for name in sorted(changes - {"_"}, key=lambda name: (name not in other, name)):
        text = last.after[name]
        if len(text) <= SHORT_VALUE and text != other.get(name) and len(phrases) < 2:
            phrases.append(f"sets {_code(name)} to {_code(text)}")
    conditions = [visit for visit in visits if isinstance(visit.statement.node, ast.If | ast.While)]
    if conditions and pair.forks:
        truth = "true" if takes_branch(side.call, side.call.index(conditions[-1])) else "false"
        phrases.append(f"finds the condition of {_line(conditions[-1], marked)} {truth}")
    event, value = last.outcome
    if event:
        phrases.append(f"{VERBS[event]} {_code(shortened(value))}")
    elif last.event == "wait":
        phrases.append("waits")
    elif following and pair.forks:
        phrases.append(f"goes on to {_line(following, marked)}")
    if not phrases:
        is_added = not (pair.is_shared or pair.opposite(side).visits)
        return "Only this side runs these lines here." if is_added else ""
    return f"It {' and '.join(filter(None, [', '.join(phrases[:-1]), phrases[-1]]))}."


def _wrong_outcome(pair: Pair) -> str:
    (ours, our_value), (theirs, their_value) = pair.ours.outcome, pair.theirs.outcome
    name = _code(pair.ours.last.function)
    if ours == "raise" and not theirs:  # pytest explains an assertion on further lines
        our_value = re.sub(r"^(AssertionError\(.*?)\\n.*(..)$", r"\1…\2", our_value)
    left, right = map(_code, told_apart(our_value, their_value))
    part = difference(our_value, their_value)
    if ours == theirs and part and part.path and len(our_value) > SHORT_VALUE:
        left, right = map(_code, told_apart(part.ours, part.theirs))
        place = f"{_code(part.path)} of what {name} {VERBS[ours]}"
        return f"{place} is {left}, where the repair has {right}"
    our_phrase = f"{VERBS[ours]} {left}" if ours else "goes on"
    their_phrase = f"{VERBS[theirs]} {right}" if theirs else "does not"
    return f"{name} {our_phrase}, where the repair {their_phrase}"


def _wrong_value(wrong: Wrong) -> str:
    name, part = min(wrong.items(), key=lambda item: len(item[1].ours + item[1].theirs))
    ours, theirs = map(_code, told_apart(part.ours, part.theirs))
    return f"{_code(name + part.path)} is {ours}, where the repair has {theirs}"


def _wrong(pair: Pair, wrong: Wrong) -> str:
    """The first wrong value or decision, and what the repair has instead."""
    if pair.is_lone_call:
        start = (pair.ours.visits or pair.theirs.visits)[0]
        phrase = f"{'resumes' if start.statement.pauses else 'enters'} {_code(start.function)}"
        if pair.ours.visits:
            return f"the broken code {phrase} at a point where the repair does not"
        return f"the repair {phrase} at a point where the broken code does not"
    if wrong and not pair.ours.start:
        return f"in {_code(pair.ours.last.function)}, {_wrong_value(wrong)}"
    if has_wrong_outcome(pair):
        return _wrong_outcome(pair)
    if not pair.forks:
        return _wrong_value(wrong) if wrong else ""
    # Many variables differ after a wrong turn. The one to name is best a result.
    ending = pair.ours.call[-1].statement.names
    looping = names_in(
        visit for visit in pair.ours.call if isinstance(visit.statement.node, ast.For)
    )
    results = {name: wrong[name] for name in wrong if name in ending}
    others = {name: wrong[name] for name in wrong if name not in looping}
    if named := results or lasting_changes(pair) or others:
        return _wrong_value(named)
    ours, theirs = (
        f"goes on to {_code(shortened(visit.statement.text))}" if visit else "leaves the function"
        for visit in (_goes_on_to(pair, side) for side in pair.sides)
    )
    return f"the broken code {ours}, where the repair {theirs}"


def _summary(mark: Mark) -> str:
    wrong = _wrong(mark.symptom, mark.wrong)
    if mark.is_traced:
        return f"As a result, {wrong}." if wrong else ""
    sentences = []
    if has_wrong_outcome(mark.pair):
        sentences.append(f"Here {_wrong_outcome(mark.pair)}.")
    elif here := lasting_changes(mark.pair) or wrong_values(mark.pair):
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
    pair, notes = mark.pair, {}
    visits = [_marked(mark, side) for side in pair.sides]
    names = [*wrong_values(pair), *names_in([*visits, *pair.ours.changed, *pair.theirs.changed])]
    summary = _summary(mark).split(CODE)
    for stage, other, side, visit in zip(stages, stages[::-1], pair.sides, visits, strict=True):
        lines = _listing(pair, side, visit)
        if not pair.is_changed:
            lines = _changes_outside_functions(stage, other) + lines
        note = {"traced": mark.is_traced, "summary": summary, "lines": lines}
        note["says"] = _describe_side(pair, side, visit).split(CODE)
        note["variables"] = _leading(names, visit.after)
        notes[stage.name] = visit.step, note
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
    names = statement_at(text_at(case.failure.stage, path) or "", line).names
    variables = {name for step in steps for name in step.changes}
    is_seen = is_seen or recording.end in ("stuck", "died")
    return index, {"seen": is_seen, "variables": _leading(names, variables)}
