"""Find the step at which a bug takes effect, by working back from the failure.

A difference between the runs counts only if it leads there. A changed line that does the same in
both is none: `<` and `<=` agree until the boundary.
"""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from site_builder.judge.alignment import Pair, Side, Statement, Visit, align, calls_of
from site_builder.judge.recorded_values import Difference, difference, form
from site_builder.model import Recording, Stage

Wrong = dict[str, Difference]  # by the name of the variable


class Mark(NamedTuple):
    pair: Pair
    symptom: Pair  # where the first wrong value or decision shows: there too, or later
    wrong: Wrong  # the variables of the symptom that lead to the failure
    is_traced: bool  # whether recorded values connect the two


def names_in(visits: Iterable[Visit]) -> list[str]:
    return [name for visit in visits for name in visit.statement.names]


def _is_outermost(pair: Pair) -> bool:
    return bool(pair.caller and not pair.caller.caller)


def has_wrong_outcome(pair: Pair) -> bool:
    (ours, our_value), (theirs, their_value) = pair.ours.outcome, pair.theirs.outcome
    if pair.is_lone_call:
        return False
    if ours != theirs:
        return "raise" in (ours, theirs) or bool({our_value, their_value} - {"", "None"})
    if _is_outermost(pair) and form(our_value) != form(their_value):
        return True
    return bool(difference(our_value, their_value))


def _differences(ours: dict[str, str], theirs: dict[str, str], names: Iterable[str]) -> Wrong:
    wrong = {}
    for name in sorted(ours.keys() & theirs.keys() & set(names)):
        if found := difference(ours[name], theirs[name]):
            wrong[name] = found
    return wrong


def wrong_values(pair: Pair) -> Wrong:
    """The variables that a pair changes in either run, and leaves different."""
    if pair.is_lone_call:
        return {}
    changes = pair.ours.changes | pair.theirs.changes
    return _differences(pair.ours.last.after, pair.theirs.last.after, changes)


def _reads(pair: Pair) -> set[str]:
    """What both sides read. After a branch that they share, it is what the branch read."""
    if pair.forks and not pair.is_changed:
        return set(pair.ours.call[pair.ours.start - 1].statement.names)
    ours, theirs = (names_in(side.changed or side.visits) for side in pair.sides)
    return set(ours) & set(theirs)


def _callers(pair: Pair) -> Iterator[Pair]:
    while pair.caller:
        pair = pair.caller
        yield pair


def _is_plainly_wrong(pair: Pair) -> bool:
    """A value that differs is not enough, as the repair may keep it in another form."""
    if pair.is_lone_call:
        return not pair.is_changed
    if pair.forks and (wrong_values(pair) or has_wrong_outcome(pair)):
        return True
    return _is_outermost(pair) and has_wrong_outcome(pair)


def _cause(run: list[Pair], index: int, sought: Wrong) -> tuple[int, Wrong] | None:
    """The latest earlier pair that gave this one something wrong, and what that is."""
    pair = run[index]
    reader = pair.caller if pair.caller and not pair.ours.start else pair
    if pair.is_lone_call or (reader is not pair and reader.is_changed):
        return None
    # Of a variable that builds on itself, such as a total, the first wrong value is wanted.
    already = _differences(pair.ours.before, pair.theirs.before, _reads(pair) & set(sought))
    inputs = already or _differences(reader.ours.before, reader.theirs.before, _reads(reader))
    parts = {found[1:] for found in (*inputs.values(), *sought.values())}
    for earlier in reversed(range(index)):
        other = run[earlier]
        if other.caller is pair and not already and has_wrong_outcome(other):
            return earlier, {}
        if other.ours.call is reader.ours.call:
            wrong = wrong_values(other)
            wrong = {name: wrong[name] for name in wrong if name in inputs}
        elif not pair.ours.start or any(caller is pair for caller in _callers(other)):
            # Another call has its own name for an object, so it is known by its wrong part.
            wrong = wrong_values(other)
            wrong = {name: wrong[name] for name in wrong if wrong[name][1:] in parts}
        else:
            continue
        if wrong and not (already and other.ours.call is not pair.ours.call):
            return earlier, wrong
    return None


def with_callees(visits: Iterable[Visit]) -> Iterator[Visit]:
    """These visits and those of all that they call, the nearest first."""
    waiting = list(visits)
    for visit in waiting:
        if not visit.is_start:
            yield visit
        waiting += [inner for call in visit.calls for inner in call]


def _side_effects(side: Side, known: set[str]) -> set[str]:
    """The statements that act on something which the other run has too."""
    effects = set()
    for visit in with_callees(side.visits):
        node = visit.statement.node
        is_call = isinstance(node, ast.Expr | ast.With) and not visit.calls
        stores = any(
            isinstance(part, ast.Attribute | ast.Subscript) and not isinstance(part.ctx, ast.Load)
            for part in visit.statement.nodes
        )
        is_own = bool(visit.changes) and known.isdisjoint(visit.changes)
        if (is_call or stores or visit.event == "wait") and not is_own:
            effects.add(visit.statement.text)
    return effects


def lasting_changes(pair: Pair) -> Wrong:
    """The objects that a pair changes, and that are still different when the call ends."""
    assigned = {
        node.id
        for visit in pair.visits
        for node in visit.statement.nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    wrong = wrong_values(pair)
    ours, theirs = (side.call[-1].after for side in pair.sides)
    return {name: wrong[name] for name in _differences(ours, theirs, wrong.keys() - assigned)}


def _sets_input(pair: Pair, symptom: Pair) -> bool:
    ours, theirs = pair.ours.last, pair.theirs.last
    if ours.function != symptom.ours.last.function:
        return False
    read = (pair.ours.changes | pair.theirs.changes) & {*_reads(symptom), *wrong_values(symptom)}
    return any(ours.after.get(name) != theirs.after.get(name) for name in read)


def _with_new_effects(changed: list[Pair], run: list[Pair]) -> list[Pair]:
    """Those that do what the other run never does, and run some statement for the first time."""
    known = {name for pair in run for name in pair.ours.last.after}
    known &= {name for pair in run for name in pair.theirs.last.after}
    ours = [_side_effects(pair.ours, known) for pair in changed]
    theirs = [_side_effects(pair.theirs, known) for pair in changed]
    moved = set().union(*ours) & set().union(*theirs)
    seen: set[Statement] = set()
    effective = []
    for pair, left, right in zip(changed, ours, theirs, strict=True):
        statements = {visit.statement for visit in with_callees(pair.visits)}
        if (left | right) - moved and statements - seen:
            effective.append(pair)
        seen |= statements
    return effective


def _suspect(changed: list[Pair], symptom: Pair, run: list[Pair]) -> Pair | None:
    """The change behind a pair in which unchanged code goes wrong for no recorded reason.

    It is the latest with the best evidence. There is no need of any if only one change has run.
    """
    suspects = (
        [pair for pair in changed if _sets_input(pair, symptom)]
        or [pair for pair in changed if lasting_changes(pair) or has_wrong_outcome(pair)]
        or _with_new_effects(changed, run)
    )
    if not suspects and len({pair.ours.last.statement for pair in changed}) == 1:
        suspects = changed
    return suspects[-1] if suspects else None


def _compared(
    stages: tuple[Stage, Stage], broken: Recording, repair: Recording, failure: int
) -> list[Pair]:
    """The pairs up to the failure, or as far as both runs were recorded."""
    recordings = [
        Recording(each.steps[:-1], each.end) if each.end == "skipped" else each
        for each in (broken, repair)
    ]
    ends = [len(each.steps) - bool(each.end) for each in recordings]
    ours = calls_of(recordings[0], stages, is_repair=False)
    theirs = calls_of(recordings[1], stages, is_repair=True)
    run = []
    for pair in align(ours, theirs):
        reached = [
            max((visit.step for visit in with_callees(side.visits)), default=0)
            for side in pair.sides
        ]
        is_cut = reached[0] >= ends[0] or reached[1] >= ends[1]
        if not (is_cut and repair.end):
            run.append(pair)
        has_failed = reached[0] >= failure and pair.ours.last.event == "raise"
        if is_cut or (has_failed and _is_outermost(pair)):
            break
    return run


def find_mark(
    stages: tuple[Stage, Stage], broken: Recording, repair: Recording, failure: int
) -> Mark | None:
    """None if the recordings do not tell. `failure` is a step of the broken run."""
    run = _compared(stages, broken, repair, failure)
    sign = next((index for index, pair in enumerate(run) if _is_plainly_wrong(pair)), None)
    if not run or (sign is None and repair.end):
        return None
    # The first plain sign of the bug, and then each wrong value that the one before came of.
    index = len(run) - 1 if sign is None else sign
    chain: list[tuple[int, Wrong]] = [(index, {})]
    while cause := _cause(run, *chain[-1]):
        chain.append(cause)
    index, wrong = chain[-1]
    symptom = pair = run[index]
    is_traced = True
    changed = [each for each in (*_callers(pair), *run[:index]) if each.is_changed]
    if not symptom.ours.start and symptom.caller and symptom.caller.is_changed:
        pair = symptom.caller
    elif changed and not symptom.is_changed:
        suspect = _suspect(changed, symptom, run)
        if not suspect:
            return None
        pair, is_traced = suspect, False
    elif sign is None and not (symptom.is_changed or wrong):
        return None
    elif not symptom.ours.start and len(chain) > 1:  # no changed code gave it that: mark its use
        pair = run[chain[-2][0]]
    if not all(side.last.path for side in pair.sides):
        return None
    return Mark(pair, symptom, wrong or wrong_values(symptom), is_traced)
