"""The parts of the broken code that a page shows, where it is too long to show whole."""

import ast
from collections.abc import Iterable
from functools import lru_cache

from site_builder.judge.stage_files import changed_paths, lines_of, text_at
from site_builder.model import Stage
from site_builder.render.code import edits
from site_builder.suites.syntax import parsed

Span = tuple[int, int]  # a first and a last line

LONGEST_FUNCTION = 60
AROUND = 8


@lru_cache(maxsize=16)
def functions(source: str) -> dict[Span, str]:
    """The names of a file's functions and methods. A span has decorators and inner functions."""
    tree = parsed(source)
    waiting: list[tuple[str, ast.AST]] = [("", tree)] if tree else []
    found = {}
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(each.lineno for each in [*node.decorator_list, node])
            found[first, node.end_lineno or first] = owner + node.name
        elif not isinstance(node, ast.expr):
            owner += f"{node.name}." if isinstance(node, ast.ClassDef) else ""
            waiting += ((owner, each) for each in ast.iter_child_nodes(node))
    return dict(sorted(found.items()))


@lru_cache(maxsize=16)
def changed_lines(before: str, after: str) -> tuple[Span, ...]:
    """The spans of `before` that change. For lines that are only added, the line above them."""
    changes = edits(lines_of(before), lines_of(after))
    return tuple((a + 1, b) if a < b else (max(a, 1), max(a, 1)) for a, b, _, _ in changes)


def functions_at(source: str, spans: Iterable[Span]) -> list[Span]:
    spans = list(spans)
    return [(a, b) for a, b in functions(source) if any(a <= d and c <= b for c, d in spans)]


def changes_in(failure: Stage, later: Iterable[Stage]) -> dict[str, list[Span]]:
    """The lines of the failure's files that any of the later stages changes."""
    found: dict[str, list[Span]] = {}
    for stage in later:
        for path in changed_paths(failure, stage):
            if before := text_at(failure, path):
                found.setdefault(path, []).extend(changed_lines(before, text_at(stage, path) or ""))
    return found


def lines_to_show(source: str, changes: list[Span]) -> list[int]:
    """The function around each change. Of a long one, its head and the lines near the change."""
    shown: set[int] = set()
    for first, last in changes:
        around = functions_at(source, [(first, last)])
        if not around or any(b - a >= LONGEST_FUNCTION for a, b in around):
            shown.update(range(first - AROUND, last + AROUND + 1))
        for a, b in around:
            shown.update(range(a, b + 1 if b - a < LONGEST_FUNCTION else a + 2))
    return sorted(shown.intersection(range(1, len(lines_of(source)) + 1)))
