"""The anatomy of a record's script: its `N = 1` line, its solver and the checks around it."""

import ast
import builtins
import re
from types import CodeType
from typing import NamedTuple

from site_builder import syntax
from site_builder.model import File
from site_builder.problems import ContentError, refuse

N_LINE = re.compile(
    r"^(N[ \t]*(?::[ \t]*int[ \t]*)?=[ \t]*)([0-9]{1,6})(?=[ \t]*(?:#.*)?\r?$)", re.M
)
CHECKS_START = re.compile(r"^(?:def check\(|cases\b)", re.M)
VARIANT_INDEX = re.compile(r"\[\s*N\s*-\s*1\s*\]")
N_MARK = 918_273_645


def variant_of(script: str) -> int | None:
    found = N_LINE.search(script)
    return int(found[2]) if found else None


def with_variant(script: str, variant: int) -> str:
    return N_LINE.sub(rf"\g<1>{variant}", script, count=1)


def variant_template(script: File) -> CodeType | None:
    """The script compiled with a mark for N, so that its variants need no compiling."""
    if variant_of(script.text) is None or str(N_MARK) in script.text:
        return None
    code = syntax.sendable(File(script.path, with_variant(script.text, N_MARK), script.line))
    return code if isinstance(code, CodeType) and N_MARK in code.co_consts else None


def fill_template(template: CodeType, variant: int) -> CodeType:
    constants = (variant if type(c) is int and c == N_MARK else c for c in template.co_consts)
    return template.replace(co_consts=tuple(constants))


class Anatomy(NamedTuple):
    solver: str
    spans: list[range]  # the lines of the solver's statements, from 0; the last holds `solve`
    indexed: bool  # whether N - 1 picks the fixtures from a list


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The module-level names that a statement sets or changes, and those that it reads."""
    stored: set[str] = set()
    read: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else stored).add(node.id)
        elif isinstance(node, ast.alias):
            stored.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            stored.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            stored.add(node.name)
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}, read - stored
    return stored, read


def _solver_statements(body: list[ast.stmt]) -> tuple[list[ast.stmt], bool]:
    """`solve` with all that it depends on, and whether every name that they read was found."""
    names = [_names(statement) for statement in body]
    chosen: set[int] = set()
    wanted = {"solve"}
    while True:
        found = {
            index
            for index, (stored, read) in enumerate(names)
            if stored & wanted
            or (isinstance(body[index], ast.ImportFrom) and stored & {"*", "annotations"})
            or (  # a statement that fills a table which the solver reads
                not isinstance(body[index], ast.FunctionDef | ast.ClassDef)
                and read & (wanted - {"N", "json", *dir(builtins)})
                and not read & {"solve", "check", "observations", "print"}
                and "cases" not in stored
            )
        }
        if found <= chosen:
            break
        chosen |= found
        wanted = wanted.union(*(names[index][1] for index in chosen))
    known = set(dir(builtins)).union(*(stored for stored, _ in names))
    return [body[index] for index in sorted(chosen)], wanted <= known


def dissect(script: File) -> Anatomy:
    # Parsing the fixtures is most of the cost, and the solver nearly always stands above them.
    cut = CHECKS_START.search(script.text)
    statements: list[ast.stmt] = []
    complete = False
    if cut:
        try:
            head = syntax.parse(File(script.path, script.text[: cut.start()]))
            statements, complete = _solver_statements(head.body)
        except ContentError:
            pass
    if not complete:
        statements, _ = _solver_statements(syntax.parse(script).body)
    if not any("solve" in _names(statement)[0] for statement in reversed(statements)):
        raise refuse(script.path, "a script defines no `solve`", "Add it.", script.line)
    spans = []
    for statement in statements:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        span = range(first - 1, statement.end_lineno or first)
        if span not in spans:
            spans.append(span)
    lines = split_lines(script.text)
    inside = {number for span in spans for number in span}
    solver = "".join(lines[number].rstrip("\r\n") + "\n" for number in sorted(inside))
    rest = (line for n, line in enumerate(lines) if n not in inside and line.lstrip()[:1] != "#")
    indexed = variant_of(script.text) is not None and any(map(VARIANT_INDEX.search, rest))
    return Anatomy(solver, spans, indexed)


def split_lines(text: str) -> list[str]:
    """Lines as Python counts them."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def with_solver(script: str, anatomy: Anatomy, solver: str) -> str:
    """The script with another solver. The old one's imports and helpers may serve the checks."""
    lines = split_lines(script)
    starts = re.compile(r"(?:def\s+)?solve\b")
    own = [span for span in anatomy.spans if any(starts.match(lines[n]) for n in span)]
    last, after = (own or anatomy.spans)[-1], anatomy.spans[-1].stop
    future = re.compile(r"^from __future__ import .*\n", re.M)
    kept = [line for number, line in enumerate(lines[:after]) if number not in last]
    return "".join([*future.findall(solver), *kept, future.sub("", solver), *lines[after:]])


def is_variant_lookup(script: str, place: tuple[int, int]) -> bool:
    """Whether the expression that ends at this line and byte is `...[N - 1]`."""
    line, column = place
    before = "".join(split_lines(script)[line - 1 : line]).encode()[:column]
    return bool(re.search(VARIANT_INDEX.pattern.encode() + b"$", before[-40:]))
