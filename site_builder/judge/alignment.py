"""Lay the broken run and the repair's side by side, call by call and statement by statement."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from site_builder.judge.stages import edits, lines_of, text_at
from site_builder.model import Recording, Stage
from site_builder.suites.syntax import syntax_tree

DEEPEST = 60  # calls below this are not compared
FARTHEST = 150  # statements that two runs may take to meet again
PAUSES = (ast.Await, ast.Yield, ast.YieldFrom, ast.AsyncWith, ast.AsyncFor)
BODIES = ("body", "orelse", "finalbody", "handlers")


@dataclass(frozen=True)
class Statement:
    """Of a compound statement, only its head."""

    first: int
    last: int
    function: str = ""  # the innermost that it is in
    text: str = ""  # on one line
    node: ast.AST | None = field(default=None, compare=False)
    nodes: tuple[ast.AST, ...] = field(default=(), compare=False)  # that, and all that is in it

    @cached_property
    def names(self) -> list[str]:
        """The variables that it mentions, as the recorder names them."""
        names = []
        for node in self.nodes:
            if isinstance(node, ast.Name):
                names.append(node.id)
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
                names.append(f"self.{node.attr}")
        return names

    @cached_property
    def pauses(self) -> bool:
        return any(isinstance(node, PAUSES) for node in self.nodes)


@dataclass(eq=False)
class Visit:
    """One statement as it ran once. The first visit of a call is its start, or its resumption."""

    path: str
    statement: Statement
    place: object  # the same in both runs, and None if the repair changes the statement
    function: str
    step: int  # its last step
    before: dict[str, str]  # the variables
    after: dict[str, str]
    is_start: bool = False
    event: str = ""  # how it left the function, and with what
    detail: str = ""
    calls: "list[list[Visit]]" = field(default_factory=list)

    @cached_property
    def changes(self) -> list[str]:
        return [name for name, text in self.after.items() if self.before.get(name) != text]

    @property
    def outcome(self) -> tuple[str, str]:
        """What leaves the function. Reaching its end is no `return`."""
        is_end = self.event == "return" and not isinstance(self.statement.node, ast.Return)
        if is_end or self.event == "wait":
            return "", ""
        return self.event, self.detail


def takes_branch(call: list[Visit], index: int) -> bool | None:
    """Whether a condition or a loop goes on into its body. None for any other statement."""
    node = call[index].statement.node
    if call[index].is_start or not isinstance(node, ast.If | ast.While | ast.For):
        return None
    body = range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
    return any(visit.statement.first in body for visit in call[index + 1 : index + 2])


class Side(NamedTuple):
    """What one run does in a pair: the visits of `call` from `start` up to `stop`, if any."""

    call: list[Visit]
    start: int
    stop: int

    @property
    def visits(self) -> list[Visit]:
        return self.call[self.start : self.stop]

    @property
    def last(self) -> Visit:
        """If it does nothing, the visit before."""
        return self.call[self.stop - 1]

    @property
    def changed(self) -> list[Visit]:
        """The visits up to the first statement that both stages have."""
        visits = [visit for visit in self.visits if not visit.is_start]
        return list(takewhile(lambda visit: not visit.place, visits))

    @property
    def before(self) -> dict[str, str]:
        return self.call[self.start - 1].after if self.start else {}

    @property
    def changes(self) -> set[str]:
        return {name for visit in self.visits for name in visit.changes}

    @property
    def outcome(self) -> tuple[str, str]:
        return self.last.outcome if self.visits else ("", "")


class Pair(NamedTuple):
    """A statement that both runs execute, or all that each does until they meet again."""

    ours: Side
    theirs: Side
    is_shared: bool
    caller: "Pair | None"

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.ours, self.theirs

    @property
    def visits(self) -> list[Visit]:
        return self.ours.visits + self.theirs.visits

    def opposite(self, side: Side) -> Side:
        return self.theirs if side is self.ours else self.ours

    @property
    def is_lone_call(self) -> bool:
        """Whether it is a call that only one run makes."""
        return (self.ours.start == 0) != (self.theirs.start == 0)

    @property
    def follows_branch(self) -> bool:
        """Whether the runs come to it by different ways out of a branch that they share."""
        if self.is_shared or not (self.ours.start and self.theirs.start):
            return False
        ours, theirs = (takes_branch(side.call, side.start - 1) for side in self.sides)
        return ours != theirs

    @property
    def is_changed(self) -> bool:
        """Whether code that only one stage has makes the difference."""
        if self.is_lone_call:
            return any(side.changed and side.changed == side.visits[1:] for side in self.sides)
        return bool(self.ours.changed or self.theirs.changed) and not self.follows_branch

    @property
    def forks(self) -> bool:
        """Whether the runs go different ways through code that they share."""
        if self.is_shared or self.is_lone_call:
            return False
        return self.follows_branch or any(visit.place for visit in self.visits)


@lru_cache(maxsize=16)
def _stripped(source: str) -> list[str]:
    return [line.strip() for line in lines_of(source)]


def _inner(node: ast.AST) -> list[Any]:
    cases = [each for case in getattr(node, "cases", ()) for each in case.body]
    return cases + [each for name in BODIES for each in getattr(node, name, ())]


@lru_cache(maxsize=1024)
def statement_at(source: str, line: int) -> Statement:
    node: Any = syntax_tree(source)
    function = ""
    while around := [each for each in _inner(node) if each.lineno <= line <= each.end_lineno]:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            function = node.name
        node = around[0]
    if not node or isinstance(node, ast.Module):
        return Statement(line, line)
    inner = _inner(node)
    head = [each for each in ast.iter_child_nodes(node) if each not in inner]
    head = [each for each in head if not isinstance(each, ast.match_case)]
    nodes = (node, *(each for child in head for each in ast.walk(child)))
    last = node.end_lineno
    if inner:
        last = max([node.lineno, *(getattr(each, "end_lineno", 0) for each in nodes[1:])])
    if line > last:  # such as a `case`, or a method's decorator
        return Statement(line, line, function)
    text = " ".join(_stripped(source)[node.lineno - 1 : last])
    return Statement(node.lineno, last, function, text, node, nodes)


@lru_cache(maxsize=16)
def _kept_lines(before: str, after: str) -> tuple[dict[int, int], dict[int, int]]:
    """For each unchanged line of `before`, its number in `after`, and the other way round."""
    old, new = _stripped(before), _stripped(after)
    kept: dict[int, int] = {}
    i = j = 0
    for a, b, _, d in [*edits(old, new), (len(old), 0, 0, 0)]:
        kept |= {j + offset + 1: i + offset + 1 for offset in range(a - i)}
        i, j = b, d
    return {old: new for new, old in kept.items()}, kept


@lru_cache(maxsize=1024)
def _placed(texts: tuple[str, str], is_repair: bool, line: int) -> tuple[Statement, int | None]:
    """A statement, and where the broken code has it, if both stages have it word for word."""
    statement, kept = statement_at(texts[is_repair], line), _kept_lines(*texts)[is_repair]
    lines = [kept.get(each, 0) for each in range(statement.first, statement.last + 1)]
    if not lines[0]:
        return statement, None
    other = statement_at(texts[not is_repair], lines[0])
    if lines != list(range(other.first, other.last + 1)) or other.function != statement.function:
        return statement, None
    return statement, lines[0] if is_repair else statement.first


def _leaves(statement: Statement, previous: Visit) -> bool:
    """Python returns to the line of a `with` when its block ends."""
    node = statement.node
    if not isinstance(node, ast.With) or previous.is_start:
        return False
    return statement.last < previous.statement.first <= (node.end_lineno or 0)


def calls_of(recording: Recording, stages: tuple[Stage, Stage], is_repair: bool) -> list[Visit]:
    """A run as one visit, which makes its outermost calls."""
    root = [Visit("", Statement(0, 0), "run", "", 0, {}, {})]
    running = [root]
    texts: dict[str, tuple[str, str]] = {}
    for index, (path, line, depth, changes, event, detail) in enumerate(recording.steps):
        if path not in texts:
            texts[path] = text_at(stages[0], path) or "", text_at(stages[1], path) or ""
        statement, place = _placed(texts[path], is_repair, line)
        if event == "call" or len(running) == 1:
            del running[depth + 1 :]
            start = path, detail, statement.pauses and (place,)
            call = [Visit(path, statement, start, detail, index, {}, changes, True)]
            running[-1][-1].calls.append(call)
            running.append(call)
            continue
        del running[depth + 2 :]
        visit = running[-1][-1]
        is_leaving = _leaves(statement, visit) and event != "raise"
        if visit.is_start or (visit.statement.first != statement.first and not is_leaving):
            visit = Visit(path, statement, place, visit.function, index, visit.after, visit.after)
            running[-1].append(visit)
        if not is_leaving:
            visit.step = index
        visit.after = visit.after | changes
        if event:
            visit.event, visit.detail = event, detail
    return root


def _meeting(ours: Sequence[object], theirs: Sequence[object], i: int, j: int) -> tuple[int, int]:
    """The nearest place from `i` and `j` on that both reach, or else their ends."""
    ahead: dict[object, int] = {}
    for n, place in enumerate(theirs[j : j + FARTHEST], j):
        ahead.setdefault(place, n)
    shared = [
        (m, ahead[place])
        for m, place in enumerate(ours[i : i + FARTHEST], i)
        if place and place in ahead
    ]
    return min(shared, key=sum, default=(len(ours), len(theirs)))


def _stretches(
    ours: Sequence[object], theirs: Sequence[object]
) -> Iterator[tuple[int, int, int, int, bool]]:
    """Two lists of places, cut into single ones that they share and the stretches between."""
    i = j = 0
    while i < len(ours) or j < len(theirs):
        is_shared = i < len(ours) and j < len(theirs) and bool(ours[i]) and ours[i] == theirs[j]
        m, n = (i + 1, j + 1) if is_shared else _meeting(ours, theirs, i, j)
        yield i, m, j, n, is_shared
        i, j = m, n


def _paired_calls(pair: Pair) -> Iterator[tuple[list[Visit], list[Visit]]]:
    """The calls that both sides make in a pair. One that a side lacks comes with an empty list."""
    ours, theirs = ([call for visit in side.visits for call in visit.calls] for side in pair.sides)
    places = ([call[0].place for call in calls] for calls in (ours, theirs))
    for i, m, j, n, is_shared in _stretches(*places):
        if is_shared:
            yield ours[i], theirs[j]
        else:
            yield from ((call, []) for call in ours[i:m])
            yield from (([], call) for call in theirs[j:n])


def _innermost(call: list[Visit]) -> list[Visit]:
    """The call that this one is waiting for, if any."""
    while call[-1].event == "wait" and call[-1].calls and call[-1].calls[-1][-1].event == "wait":
        call = call[-1].calls[-1]
    return call


def _side_without_call(call: list[Visit], others: list[list[Visit]], caller: Side) -> Side:
    """Where the run that lacks a call stands: at best in the same file, or in changed code."""
    made = [_innermost(other) for other in others if other]
    made = (
        [other for other in made if other[0].path == call[0].path]
        or [other for other in made if not other[-1].place]
        or made
    )
    if not made:
        return caller._replace(start=caller.stop)
    return Side(made[-1], len(made[-1]), len(made[-1]))


def align(
    ours: list[Visit], theirs: list[Visit], caller: Pair | None = None, depth: int = 0
) -> Iterator[Pair]:
    """The pairs of two calls, in the order in which they end."""
    places = ([visit.place for visit in call] for call in (ours, theirs))
    for i, m, j, n, is_shared in _stretches(*places):
        pair = Pair(Side(ours, i, m), Side(theirs, j, n), is_shared, caller)
        done: list[tuple[list[Visit], list[Visit]]] = []
        for left, right in _paired_calls(pair) if depth < DEEPEST else ():
            if left and right:
                yield from align(left, right, pair, depth + 1)
            elif is_shared and left:  # code that is not recorded made the call in one run only
                other = _side_without_call(left, [calls[1] for calls in done], pair.theirs)
                yield Pair(Side(left, 0, len(left)), other, False, pair)
            elif is_shared:
                other = _side_without_call(right, [calls[0] for calls in done], pair.ours)
                yield Pair(other, Side(right, 0, len(right)), False, pair)
            done.append((left, right))
        yield pair
