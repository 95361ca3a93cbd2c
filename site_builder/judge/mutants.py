"""Mutants: small changes to a stage's code, one at a time, with the rest of its text kept.

All of a lone solver is mutated, and in a project the functions that changed. A near miss is a
mutant that a person might write as a fix, and inputs made from the published ones may expose it.
"""

import ast
import copy
import hashlib
import io
import random
import tokenize
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from typing import Any, NamedTuple

from site_builder.model import SOLVER_FILE, File, Fixture, Stage, Tree
from site_builder.problems import ContentError
from site_builder.suites import syntax
from site_builder.values.encoding import encode, identity, split_tag

MOST_NODES = 250  # ast.unparse recurses, so larger code is quoted as it was written
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef
BLOCKS = ast.ClassDef | ast.If | ast.Try | ast.ExceptHandler | ast.With

MOST_MUTANTS = 1000
LONGEST_KEY = 200
LONGEST_QUOTE = 100
PAIRS: list[tuple[Any, Any]] = [
    (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot), (ast.Add, ast.Sub), (ast.Mult, ast.FloorDiv), (ast.And, ast.Or),
    (ast.LShift, ast.RShift), (ast.BitAnd, ast.BitOr), (ast.Break, ast.Continue),
    ("min", "max"), ("any", "all"),
]  # fmt: skip
OTHER = dict(PAIRS) | {second: first for first, second in PAIRS}
OTHER |= {ast.Div: ast.Mult, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.BitXor: ast.BitOr}
# Calls that a solver could leave out and still run.
TIDYING = {
    "abs",
    "casefold",
    "copy",
    "deepcopy",
    "lower",
    "normalize",
    "reversed",
    "sorted",
    "strip",
}
SEPARATORS = ("|", ",", "\0", "\x1f", "||")
HUGE = 10**17  # a float cannot tell such a number from its neighbours
STRETCHED_INPUTS = 400

Operators = Callable[[ast.AST, str], Iterator[ast.AST]]  # from a node and the field that holds it


class SourceText:
    """A file of a stage as text that can be changed in one place."""

    def __init__(self, path: str, file: File, encoding: str = "utf-8") -> None:
        self.path, self.file, self.encoding = path, file, encoding  # `path` is in the stage's tree
        self.module = syntax.parse(file)
        self._data = file.text.encode()  # the parser counts columns in bytes
        self._lines = self._data.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]

    def line(self, number: int) -> str:
        return self._lines[number - 1].decode().strip()

    def span(self, node: Any) -> tuple[int, int]:
        return (
            self._starts[node.lineno - 1] + node.col_offset,
            self._starts[node.end_lineno - 1] + node.end_col_offset,
        )

    def with_text(self, span: tuple[int, int], text: str) -> str:
        return f"{self._data[: span[0]].decode()}{text}{self._data[span[1] :].decode()}"

    def _segment(self, node: ast.AST) -> str:
        return self._data[slice(*self.span(node))].decode()

    def _quoted(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._quoted, value))
        if not isinstance(value, ast.AST):
            return value
        if hasattr(value, "lineno"):
            is_bare = isinstance(value, ast.Starred | ast.keyword | ast.stmt)
            return ast.Name(self._segment(value) if is_bare else f"({self._segment(value)})")
        if isinstance(value, ast.Constant) and type(value.value) is int:
            return ast.Name(hex(value.value)) if value.value.bit_length() > 2048 else value
        made = copy.copy(value)
        vars(made).update({name: self._quoted(field) for name, field in ast.iter_fields(value)})
        return made

    def written(self, node: ast.AST) -> str:
        """Code for a new node, in which the nodes that come from this file keep their text."""
        quoted = self._quoted(node)
        text = ast.unparse(quoted)
        # In a `case`, a number may follow a minus sign, where brackets are not allowed.
        is_number = isinstance(quoted, ast.Constant) and text[0].isdigit()
        return text if is_number or isinstance(node, ast.stmt) else f"({text})"

    def shown(self, node: ast.AST) -> str:
        """Code in one spelling, whatever its layout in the file."""
        if next(islice(ast.walk(node), MOST_NODES, None), None) is None:
            try:
                return ast.unparse(node)
            except ValueError:  # an integer with more digits than Python prints
                pass
        return " ".join(self.written(node).split())


class Region(NamedTuple):
    source: SourceText
    node: ast.AST


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _shape(root: ast.AST) -> tuple[object, ...]:
    """Equal for code that differs only in layout, comments and docstrings."""
    shape, waiting = list[object](), [root]
    while waiting:
        node = waiting.pop()
        children = [child for child in ast.iter_child_nodes(node) if not _is_docstring(child)]
        fields = [value for _, value in ast.iter_fields(node)]
        plain = [(type(value), value) for value in fields if not isinstance(value, ast.AST | list)]
        shape.append((type(node), len(children), *plain))
        waiting += children
    return tuple(shape)


def _statements(module: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """The functions, methods and other statements outside them, each with its class."""
    waiting: list[tuple[str, ast.AST]] = [("", child) for child in reversed(module.body)]
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, BLOCKS):
            if isinstance(node, ast.ClassDef):
                owner += f"{node.name}."
            waiting += [(owner, child) for child in ast.iter_child_nodes(node)][::-1]
        elif isinstance(node, ast.stmt):
            yield owner, node


def _source(stage: Stage, path: str) -> SourceText | None:
    data = stage.tree.get(path, b"")
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        file = File(stage.origins.get(path, path), data.decode(encoding))
        return SourceText(path, file, encoding)
    except (ContentError, SyntaxError, UnicodeError):  # a data file may be named like code
        return None


def regions(stage: Stage, other: Stage) -> list[Region]:
    """In a project, the functions that differ from the other stage's, or else the statements."""
    if not stage.is_project:
        lone = SourceText(SOLVER_FILE, stage.solver)
        return [Region(lone, lone.module)]
    changed = []
    for path, data in sorted(stage.tree.items()):
        if not path.endswith(".py") or data == other.tree.get(path):
            continue
        ours, theirs = _source(stage, path), _source(other, path)
        if not ours:
            continue
        same = set()
        if theirs:
            same = {(owner, _shape(node)) for owner, node in _statements(theirs.module)}
        for owner, node in _statements(ours.module):
            if (owner, _shape(node)) not in same:
                changed.append(Region(ours, node))
    return [region for region in changed if isinstance(region.node, FUNCTIONS)] or changed


def unreached(within: list[Region], reached: dict[str, set[int]]) -> list[tuple[SourceText, int]]:
    """The first lines of the statements that never ran."""
    lines = []
    for source, root in within:
        ran = reached.get(source.path, set())
        missed = {
            node.lineno
            for node in ast.walk(root)
            if isinstance(node, ast.stmt)
            and not isinstance(node, ast.Global | ast.Nonlocal)
            and not _is_docstring(node)
            and not (isinstance(node, ast.AnnAssign) and node.value is None)
            and ran.isdisjoint(range(node.lineno, (node.end_lineno or node.lineno) + 1))
        }
        lines += [(source, number) for number in sorted(missed)]
    return lines


class Mutant(NamedTuple):
    line: int
    change: str
    key: str  # names it in equivalent.toml, and survives edits to other lines
    source: SourceText
    span: tuple[int, int]
    text: str  # what takes the place of the span
    swap: tuple[object, object]  # the old constant and the new one, or two Nones

    def tree(self, stage: Stage) -> Tree:
        text = self.source.with_text(self.span, self.text)
        return stage.tree | {
            self.source.path: text.encode(self.source.encoding, "backslashreplace")
        }


def cut(text: str, width: int = LONGEST_QUOTE) -> str:
    half = width // 2 - 3
    return text if len(text) <= width else f"{text[:half]} ... {text[-half:]}"


def short_key(key: str) -> str:
    """A key that can be printed. equivalent.toml may hold either it or the long one."""
    if len(key) <= LONGEST_KEY:
        return key
    return f"{cut(key, LONGEST_KEY // 2)} #{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _small_changes(node: ast.AST, field: str) -> Iterator[ast.AST]:
    if field in ("test", "ifs") and not isinstance(node, ast.Constant):
        yield ast.Constant(False)
    match node:
        case ast.Compare(ops=operators):
            for index, operator in enumerate(operators):
                swapped = [*operators[:index], OTHER[type(operator)](), *operators[index + 1 :]]
                yield _with(node, ops=swapped)
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() if type(node.op) in OTHER:
            yield _with(node, op=OTHER[type(node.op)]())
        case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=operand):
            yield operand
        case ast.Constant(value=bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Break() | ast.Continue():
            yield OTHER[type(node)]()
        case ast.Call(func=ast.Name(id=name)) if name in OTHER:
            yield _with(node, func=ast.Name(OTHER[name], ast.Load()))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[*_, last]) if (
            name in TIDYING and not isinstance(last, ast.Starred)
        ):
            yield last
        case ast.Call(func=ast.Attribute(value=receiver, attr=name), args=[]) if name in TIDYING:
            yield receiver
        case ast.Expr(value=ast.Call()) | ast.Delete():
            yield ast.Pass()


def _places(root: ast.AST) -> Iterator[tuple[Any, str, ast.JoinedStr | None]]:
    """Each node that may change, the field that holds it, and the outermost f-string around it.

    Depth first, and without recursion, as a long sum is a deep tree.
    """
    waiting: list[tuple[Any, str, ast.JoinedStr | None]] = [(root, "body", None)]
    while waiting:
        node, field, f_string = waiting.pop()
        yield node, field, f_string
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            continue  # a docstring
        if not f_string and isinstance(node, ast.JoinedStr):
            f_string = node
        for name, value in reversed(list(ast.iter_fields(node))):
            if name in ("annotation", "returns"):
                continue
            for child in reversed(value) if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, ast.Raise | ast.Assert):
                    waiting.append((child, name, f_string))


def _edit(
    source: SourceText, node: ast.AST, new: ast.AST, f_string: ast.JoinedStr | None
) -> tuple[tuple[int, int], str] | None:
    if not f_string:
        return source.span(node), source.written(new)
    try:  # Python 3.11 does not say where the parts of an f-string lie, so all of it is written
        changed = copy.deepcopy(f_string, memo={id(node): new})
        return source.span(f_string), f"({ast.unparse(changed)})"
    except (ValueError, RecursionError):
        return None


def _mutants(within: list[Region], operators: Operators) -> Iterator[Mutant]:
    repeats: Counter[str] = Counter()
    for source, root in within:
        for node, field, f_string in _places(root):
            for new in operators(node, field):
                edit = _edit(source, node, new, f_string)
                if not edit:
                    continue
                before, after = source.shown(node), source.shown(new)
                line = source.line(node.lineno)
                key = f"{line} :: {before} -> {after}"
                repeats[key] += 1
                if repeats[key] > 1:
                    key += f" ({repeats[key]})"
                change, swap = f"{cut(before)} -> {cut(after)}", (None, None)
                if isinstance(node, ast.Constant):  # a bare number does not say which one it is
                    change = f"{change} at column {node.col_offset + 1} of: {cut(line)}"
                    swap = node.value, getattr(new, "value", None)  # type: ignore[assignment]
                yield Mutant(node.lineno, change, short_key(key), source, *edit, swap)


def mutants(within: list[Region], operators: Operators = _small_changes) -> list[Mutant]:
    return list(islice(_mutants(within, operators), MOST_MUTANTS))


def _is_separator(value: object) -> bool:
    return isinstance(value, str | bytes) and 0 < len(value) <= 3 and not value.isalnum()


def other_guesses(node: ast.AST, field: str) -> Iterator[ast.AST]:
    """For a wrong stage: each small change, and constants and separators further off."""
    yield from _small_changes(node, field)
    match node:
        case ast.Constant(value=str() | bytes() as text) if _is_separator(text):
            others = (other if isinstance(text, str) else other.encode() for other in SEPARATORS)
            yield from (ast.Constant(other) for other in others if other != text)
        case ast.Constant(value=float(number)) if number:
            yield from (ast.Constant(number * factor) for factor in (1e-3, 0.1, 10, 1e3))
        case ast.Constant(value=int(number)) if number > 1:
            numbers = {number // 2, number * 2, number * 10, number * 1000} - {number - 1}
            yield from map(ast.Constant, sorted(numbers))


def through_floats(node: ast.AST, _: str) -> Iterator[ast.AST]:
    """For a repair: its whole-number division, done in floating point."""
    match node:
        case ast.BinOp(left=left, op=ast.FloorDiv(), right=right):
            floor = ast.BinOp(ast.BinOp(left, ast.Div(), right), ast.FloorDiv(), ast.Constant(1))
            yield ast.Call(ast.Name("int"), [floor], [])


def _mapped(data: Any, change: Callable[[Any], Any]) -> Any:
    """An encoded value with each of its numbers, texts and bytes changed."""
    tag, payload = split_tag(data)
    if tag == "$bytes":
        return encode(change(bytes.fromhex(payload)))
    if tag in ("$tuple", "$set", "$dict"):
        return {tag: _mapped(payload, change)}
    if tag:
        return data
    if type(data) is list:
        return [_mapped(item, change) for item in data]
    if type(data) is dict:
        return {key: _mapped(item, change) for key, item in data.items()}
    return encode(change(data))


def _stretched(published: list[Fixture]) -> Iterator[Any]:
    """Some arguments are scaled up, to a round multiple or to one beside it."""
    rng = random.Random(0)

    def stretch(argument: Any) -> Any:
        factor, offset = rng.choice([(1, 0), (HUGE, 0), (HUGE, -1), (HUGE, 1)])
        return _mapped(argument, lambda n: n * factor + offset if type(n) is int and n else n)

    for _ in range(STRETCHED_INPUTS):
        given = rng.choice(published).arguments
        if isinstance(given, dict):
            yield {name: stretch(item) for name, item in given.items()}
        else:
            yield list(map(stretch, given))


def _swapped(published: list[Fixture], old: Any, new: Any) -> Iterator[Any]:
    def swap(value: Any) -> Any:
        if type(value) is not type(old):
            return value
        if isinstance(value, str | bytes):
            return value.replace(old, new)
        step = value - old
        return new + step if abs(step) <= 1 else value

    return (_mapped(fixture.arguments, swap) for fixture in published)


def telling_inputs(near_miss: Mutant, published: list[Fixture], of_repair: bool) -> list[Any]:
    """Published inputs with the new constant for the old one, or with huge numbers."""
    old, new = near_miss.swap
    if of_repair:
        made = _stretched(published)
    elif _is_separator(old) or (type(old) is type(new) and type(old) in (int, float)):
        made = _swapped(published, old, new)
    else:
        return []
    distinct = {identity(given): given for given in made}
    for fixture in published:
        distinct.pop(identity(fixture.arguments), None)
    return [distinct[text] for text in sorted(distinct, key=len)]
