"""The code that is mutated: all of a lone solver, and in a project the functions that changed."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from site_builder.model import SOLVER_FILE, Stage
from site_builder.problems import ContentError
from site_builder.strength.source_text import SourceText

FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef
BLOCKS = ast.ClassDef | ast.If | ast.Try | ast.ExceptHandler | ast.With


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
        children = [each for each in ast.iter_child_nodes(node) if not _is_docstring(each)]
        own = [(type(v), v) for _, v in ast.iter_fields(node) if not isinstance(v, ast.AST | list)]
        shape.append((type(node), len(children), *own))
        waiting += children
    return tuple(shape)


def _statements(module: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """The functions, methods and other statements outside them, each with its class."""
    waiting: list[tuple[str, ast.AST]] = [("", each) for each in reversed(module.body)]
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, BLOCKS):
            owner += f"{node.name}." if isinstance(node, ast.ClassDef) else ""
            waiting += [(owner, each) for each in ast.iter_child_nodes(node)][::-1]
        elif isinstance(node, ast.stmt):
            yield owner, node


def _source(stage: Stage, path: str) -> SourceText | None:
    try:
        return SourceText.decoded(path, stage.origins.get(path, path), stage.tree.get(path, b""))
    except (ContentError, SyntaxError, UnicodeError):  # a data file may be named like code
        return None


def regions(stage: Stage, other: Stage) -> list[Region]:
    """In a project, the functions that differ from the other stage's, or else the statements."""
    if not stage.places:
        lone = SourceText(SOLVER_FILE, stage.solver)
        return [Region(lone, lone.module)]
    changed = []
    for path, data in sorted(stage.tree.items()):
        if path.endswith(".py") and data != other.tree.get(path) and (ours := _source(stage, path)):
            theirs = _source(other, path)
            before = _statements(theirs.module) if theirs else ()
            same = {(owner, _shape(node)) for owner, node in before}
            changed += [
                Region(ours, node)
                for owner, node in _statements(ours.module)
                if (owner, _shape(node)) not in same
            ]
    return [each for each in changed if isinstance(each.node, FUNCTIONS)] or changed


def unreached(within: list[Region], reached: dict[str, set[int]]) -> list[tuple[SourceText, int]]:
    """The first lines of the statements that never ran."""
    found = []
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
        found += [(source, number) for number in sorted(missed)]
    return found
