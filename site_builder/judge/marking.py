"""Find the step at which a bug takes effect, by working back from the failure.

A difference between the runs counts only if it leads there. A changed line that does the same in
both is none: `<` and `<=` agree until the boundary.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from site_builder.judge.parting import Act, Beat, Side, Statement, beats, calls_of
from site_builder.judge.recorded_values import Difference, difference, form
from site_builder.model import Recording, Stage

Wrong = dict[str, Difference]  # by the name of the variable


class Mark(NamedTuple):
    beat: Beat
    symptom: Beat  # where the first wrong value or decision shows: there too, or later
    wrong: Wrong  # the variables of the symptom that lead to the failure
    is_traced: bool  # whether recorded values connect the two


def names_in(statements: Iterable[Statement]) -> list[str]:
    return list(dict.fromkeys(name for statement in statements for name in statement.names))


def outcome(side: Side) -> tuple[str, str]:
    """What leaves the function. Reaching its end is no `return`."""
    act = side.last
    is_return = isinstance(act.statement.node, ast.Return)
    if not side.acts or act.event == "wait" or (act.event == "return" and not is_return):
        return "", ""
    return act.event, act.detail


def _is_outermost(beat: Beat) -> bool:
    return bool(beat.caller and not beat.caller.caller)


def has_wrong_outcome(beat: Beat) -> bool:
    (ours, our_value), (theirs, their_value) = map(outcome, beat.sides)
    if beat.is_lone_call:
        return False
    if ours != theirs:
        return "raise" in (ours, theirs) or bool({our_value, their_value} - {"", "None"})
    if _is_outermost(beat) and form(our_value) != form(their_value):
        return True
    return bool(difference(our_value, their_value))


def _unlike(ours: dict[str, str], theirs: dict[str, str], names: Iterable[str]) -> Wrong:
    wrong = {}
    for name in sorted(ours.keys() & theirs.keys() & set(names)):
        if found := difference(ours[name], theirs[name]):
            wrong[name] = found
    return wrong


def wrong_values(beat: Beat) -> Wrong:
    """The variables that a beat changes in either run, and leaves different."""
    if beat.is_lone_call:
        return {}
    changes = beat.ours.changes | beat.theirs.changes
    return _unlike(beat.ours.last.after, beat.theirs.last.after, changes)


def _reads(beat: Beat) -> set[str]:
    """What both sides read. After a branch that they share, it is what the branch read."""
    if beat.forks and not beat.is_changed:
        return set(names_in([beat.ours.call[beat.ours.start - 1].statement]))
    ours, theirs = (
        names_in(act.statement for act in side.changed or side.acts) for side in beat.sides
    )
    return set(ours) & set(theirs)


def _callers(beat: Beat) -> Iterator[Beat]:
    while beat.caller:
        beat = beat.caller
        yield beat


def _is_visible(beat: Beat) -> bool:
    """Whether the broken run is plainly wrong here. A mere value may be kept in another form."""
    if beat.is_lone_call:
        return not beat.is_changed
    if beat.forks and (wrong_values(beat) or has_wrong_outcome(beat)):
        return True
    return _is_outermost(beat) and has_wrong_outcome(beat)


def _source(run: list[Beat], index: int, sought: Wrong) -> tuple[int, Wrong] | None:
    """The latest earlier beat that gave this one something wrong, and what that is."""
    beat = run[index]
    reader = beat.caller if beat.caller and not beat.ours.start else beat
    if beat.is_lone_call or (reader is not beat and reader.is_changed):
        return None
    # Of a variable that builds on itself, such as a total, the first wrong value is wanted.
    already = _unlike(beat.ours.before, beat.theirs.before, _reads(beat) & set(sought))
    inputs = already or _unlike(reader.ours.before, reader.theirs.before, _reads(reader))
    parts = {found[1:] for found in (*inputs.values(), *sought.values())}
    for earlier in reversed(range(index)):
        other = run[earlier]
        if other.caller is beat and not already and has_wrong_outcome(other):
            return earlier, {}
        wrong = wrong_values(other)
        if other.ours.call is reader.ours.call:
            wrong = {name: wrong[name] for name in wrong if name in inputs}
        elif any(caller is beat for caller in _callers(other)) or not beat.ours.start:
            # Another call has its own name for an object, so it is known by its wrong part.
            wrong = {name: wrong[name] for name in wrong if wrong[name][1:] in parts}
        else:
            continue
        if wrong and not (already and other.ours.call is not beat.ours.call):
            return earlier, wrong
    return None


def within(acts: Iterable[Act]) -> Iterator[Act]:
    """These acts and those of all that they call, the nearest first."""
    waiting = list(acts)
    for act in waiting:
        if not act.is_start:
            yield act
        waiting += [inner for call in act.calls for inner in call]


def _deeds(side: Side, known: set[str]) -> set[str]:
    """The statements that act on something which the other run has too."""
    deeds = set()
    for act in within(side.acts):
        node = act.statement.node
        is_call = isinstance(node, ast.Expr | ast.With) and not act.calls
        stores = any(
            isinstance(part, ast.Attribute | ast.Subscript) and not isinstance(part.ctx, ast.Load)
            for part in act.statement.nodes
        )
        is_own = bool(act.changes) and known.isdisjoint(act.changes)
        if (is_call or stores or act.event == "wait") and not is_own:
            deeds.add(act.statement.text)
    return deeds


def lasting(beat: Beat) -> Wrong:
    """The objects that a beat changes, and that are still different when the call ends."""
    assigned = {
        node.id
        for act in (*beat.ours.acts, *beat.theirs.acts)
        for node in act.statement.nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    wrong = wrong_values(beat)
    at_end = _unlike(beat.ours.call[-1].after, beat.theirs.call[-1].after, wrong.keys() - assigned)
    return {name: wrong[name] for name in at_end}


def _sets_input(beat: Beat, symptom: Beat) -> bool:
    ours, theirs = beat.ours.last, beat.theirs.last
    if ours.function != symptom.ours.last.function:
        return False
    read = (beat.ours.changes | beat.theirs.changes) & {*_reads(symptom), *wrong_values(symptom)}
    return any(ours.after.get(name) != theirs.after.get(name) for name in read)


def _acting(changed: list[Beat], run: list[Beat]) -> list[Beat]:
    """Those that do what the other run never does, and run some statement for the first time."""
    known = {name for beat in run for name in beat.ours.last.after}
    known &= {name for beat in run for name in beat.theirs.last.after}
    ours = [_deeds(beat.ours, known) for beat in changed]
    theirs = [_deeds(beat.theirs, known) for beat in changed]
    moved = set().union(*ours) & set().union(*theirs)
    seen: set[Statement] = set()
    acting = []
    for beat, left, right in zip(changed, ours, theirs, strict=True):
        statements = {act.statement for act in within([*beat.ours.acts, *beat.theirs.acts])}
        if (left | right) - moved and statements - seen:
            acting.append(beat)
        seen |= statements
    return acting


def _suspect(changed: list[Beat], symptom: Beat, run: list[Beat]) -> Beat | None:
    """The change behind a beat in which unchanged code goes wrong for no recorded reason.

    It is the latest with the best evidence. There is no need of any if only one change has run.
    """
    suspects = (
        [beat for beat in changed if _sets_input(beat, symptom)]
        or [beat for beat in changed if lasting(beat) or has_wrong_outcome(beat)]
        or _acting(changed, run)
    )
    if not suspects and len({beat.ours.last.statement for beat in changed}) == 1:
        suspects = changed
    return suspects[-1] if suspects else None


def _compared(
    stages: tuple[Stage, Stage], broken: Recording, repair: Recording, failure: int
) -> list[Beat]:
    """The beats up to the failure, or as far as both runs were recorded."""
    recordings = [
        Recording(each.steps[:-1], each.end) if each.end == "skipped" else each
        for each in (broken, repair)
    ]
    ends = [len(each.steps) - bool(each.end) for each in recordings]
    run = []
    for beat in beats(
        calls_of(recordings[0], stages, False), calls_of(recordings[1], stages, True)
    ):
        reached = [max((act.step for act in within(side.acts)), default=0) for side in beat.sides]
        is_cut = reached[0] >= ends[0] or reached[1] >= ends[1]
        if not (is_cut and repair.end):
            run.append(beat)
        has_failed = reached[0] >= failure and beat.ours.last.event == "raise"
        if is_cut or (has_failed and _is_outermost(beat)):
            break
    return run


def find_mark(
    stages: tuple[Stage, Stage], broken: Recording, repair: Recording, failure: int
) -> Mark | None:
    """None if the recordings do not tell. `failure` is a step of the broken run."""
    run = _compared(stages, broken, repair, failure)
    sign = next((index for index, beat in enumerate(run) if _is_visible(beat)), None)
    if not run or (sign is None and repair.end):
        return None
    # The first plain sign of the bug, and then each wrong value that the one before came of.
    index = len(run) - 1 if sign is None else sign
    chain: list[tuple[int, Wrong]] = [(index, {})]
    while source := _source(run, *chain[-1]):
        chain.append(source)
    index, wrong = chain[-1]
    symptom = beat = run[index]
    is_traced = True
    changed = [each for each in (*_callers(beat), *run[:index]) if each.is_changed]
    if not symptom.ours.start and symptom.caller and symptom.caller.is_changed:
        beat = symptom.caller
    elif changed and not symptom.is_changed:
        suspect = _suspect(changed, symptom, run)
        if not suspect:
            return None
        beat, is_traced = suspect, False
    elif sign is None and not (symptom.is_changed or wrong):
        return None
    elif not symptom.ours.start and len(chain) > 1:  # no changed code gave it that: mark its use
        beat = run[chain[-2][0]]
    if not all(side.last.path for side in beat.sides):
        return None
    return Mark(beat, symptom, wrong or wrong_values(symptom), is_traced)
