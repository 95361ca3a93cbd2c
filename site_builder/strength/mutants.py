"""Small changes to a solver, one at a time."""

import ast
import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from site_builder.model import Stage, Tree
from site_builder.strength.scope import Region
from site_builder.strength.source_text import SourceText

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


Operators = Callable[[ast.AST, str], Iterator[ast.AST]]  # from a node and the field that holds it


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


def small_changes(node: ast.AST, field: str) -> Iterator[ast.AST]:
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


class _Place(NamedTuple):
    node: Any
    field: str
    holder: Any  # the list or the dict in which the node lies, at `slot`
    slot: int | str
    f_string: ast.JoinedStr | None  # the outermost one around it


def _children(parent: ast.AST, f_string: ast.JoinedStr | None) -> Iterator[_Place]:
    if isinstance(parent, ast.Expr) and isinstance(getattr(parent.value, "value", None), str):
        return  # a docstring
    f_string = f_string or (parent if isinstance(parent, ast.JoinedStr) else None)
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns"):
            continue
        holder = value if isinstance(value, list) else vars(parent)
        slots: Any = range(len(value)) if isinstance(value, list) else [field]
        for slot in slots:
            child = holder[slot]
            if isinstance(child, ast.AST) and not isinstance(child, ast.Raise | ast.Assert):
                yield _Place(child, field, holder, slot, f_string)


def _places(root: ast.AST) -> Iterator[_Place]:
    """Depth first, and without recursion, as a long sum is a deep tree."""
    waiting = [_Place(root, "body", None, 0, None)]
    while waiting:
        yield (place := waiting.pop())
        waiting += list(_children(place.node, place.f_string))[::-1]


def _edit(source: SourceText, place: _Place, new: ast.AST) -> tuple[tuple[int, int], str] | None:
    if not place.f_string:
        return source.span(place.node), source.written(new)
    place.holder[place.slot] = new  # Python 3.11 does not say where the parts of an f-string lie
    try:
        return source.span(place.f_string), f"({ast.unparse(place.f_string)})"
    except (ValueError, RecursionError):
        return None
    finally:
        place.holder[place.slot] = place.node


def _mutants(within: list[Region], operators: Operators) -> Iterator[Mutant]:
    repeats: Counter[str] = Counter()
    for source, root in within:
        for place in _places(root):
            node = place.node
            for new in operators(node, place.field):
                if not (edit := _edit(source, place, new)):
                    continue
                before, after, line = (
                    source.shown(node),
                    source.shown(new),
                    source.line(node.lineno),
                )
                key = f"{line} :: {before} -> {after}"
                repeats[brief := short_key(key)] += 1
                key += f" ({repeats[brief]})" if repeats[brief] > 1 else ""
                change, swap = f"{cut(before)} -> {cut(after)}", (None, None)
                if isinstance(node, ast.Constant):  # a bare number does not say which one it is
                    change = f"{change} at column {node.col_offset + 1} of: {cut(line)}"
                    swap = node.value, getattr(new, "value", None)  # type: ignore[assignment]
                yield Mutant(node.lineno, change, short_key(key), source, *edit, swap)


def mutants(within: list[Region], operators: Operators = small_changes) -> list[Mutant]:
    return list(islice(_mutants(within, operators), MOST_MUTANTS))
