"""The anatomy of a record's script: its `N = 1` line, its solver and the checks around it.

That line picks the variant. The fixtures are among the checks, and are most of the text.
"""

import ast
import builtins
import contextlib
import io
import re
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

from msgspec.structs import replace

from site_builder.model import SOLVER_FILE, File, Role, Stage
from site_builder.problems import ContentError, refuse
from site_builder.suites import syntax

N_LINE = re.compile(
    r"^(N[ \t]*(?::[ \t]*int[ \t]*)?=[ \t]*)(0|[1-9][0-9]{0,5})(?=[ \t]*(?:#.*)?\r?$)", re.M
)
CHECKS_START = re.compile(r"^(?:def check\(|cases\b)", re.M)
VARIANT_INDEX = re.compile(r"\[\s*N\s*-\s*1\s*\]")
BUILTINS = frozenset(dir(builtins))
SCRIPT_NAMES = frozenset({"N", "cases", "check", "observations"})
NAMED_BLOCKS = (ast.FunctionDef, ast.ClassDef, ast.ExceptHandler)
MOST_PARTS = 32  # the blank lines before each part grow with the square of their number
# A line that seems to start a statement of the module, other than one below a decorator.
STATEMENT = re.compile(r"(?m)^(?:@.*\n)*(?!(?:else|elif|except|finally)\b)\w+[ (.\[:]")


def variant_of(script: str) -> int | None:
    line = N_LINE.search(script)
    return int(line[2]) if line else None


def with_variant(script: str, variant: int) -> str:
    return N_LINE.sub(rf"\g<1>{variant}", script, count=1)


def _split(script: str) -> tuple[str, str]:
    """The text above the checks, and the checks."""
    start = CHECKS_START.search(script)
    if not start:
        return script, ""
    return script[: start.start()], script[start.start() :]


@lru_cache(maxsize=1)
def _parts(script: str) -> list[str]:
    """The script cut between its statements. Blank lines keep each part at its line."""
    starts = sorted({0, *(found.start() for found in STATEMENT.finditer(script)), len(script)})
    if len(starts) > MOST_PARTS:
        return [script]
    return ["\n" * script.count("\n", 0, a) + script[a:b] for a, b in pairwise(starts)]


@lru_cache(maxsize=MOST_PARTS)
def _compiled(text: str) -> CodeType | None:
    """None if only the whole script can be compiled."""
    if "__future__" in text or "global" in text:  # these two depend on the other parts
        return None
    try:
        code = syntax.sendable(File("", text))
    except ContentError:
        return None
    return code if isinstance(code, CodeType) else None


def compiled_script(script: File) -> tuple[CodeType, ...] | str:
    """The parts to run one after another, or the text if the sandbox has to compile it.

    A family's scripts differ only in N and the solver, and cost more to compile than to run.
    """
    parts = list(map(_compiled, _parts(script.text)))
    if all(parts):
        return tuple(filter(None, parts))
    whole = syntax.sendable(script)
    return whole if isinstance(whole, str) else (whole,)


def keeps_no_state(script: File) -> bool:
    """A part that names nothing but `cases` is only data, and too long to read again."""
    for text in _parts(script.text):
        code = _compiled(text)
        if not code:
            return syntax.keeps_no_state({SOLVER_FILE: with_variant(script.text, 1).encode()})
        is_data = code.co_names == ("cases",) and CodeType not in map(type, code.co_consts)
        if not (is_data or syntax.keeps_no_state({SOLVER_FILE: text.lstrip().encode()})):
            return False
    return True


class Anatomy(NamedTuple):
    solver: str
    spans: list[range]  # the lines of the solver's statements, from 0; the last holds `solve`
    indexed: bool  # whether N - 1 picks the fixtures from a list


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The module-level names that a statement sets or changes, and those that it reads."""
    stored: set[str] = set()
    read: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read.add(node.id)
        elif isinstance(node, ast.Name):
            stored.add(node.id)
        elif isinstance(node, ast.alias):
            stored.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            stored.add(node.arg)
        elif isinstance(node, NAMED_BLOCKS) and node.name:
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
                and read & (wanted - {"N", "json"} - BUILTINS)
                and not read & {"solve", "check", "observations", "print"}
                and "cases" not in stored
            )
        }
        if found <= chosen:
            break
        chosen |= found
        wanted = wanted.union(*(names[index][1] for index in chosen))
    known = BUILTINS.union(*(stored for stored, _ in names))
    return [body[index] for index in sorted(chosen)], wanted <= known


def _dissect(script: File) -> Anatomy:
    # The solver nearly always stands above the fixtures. Not parsing them saves a tenth of a build.
    head, checks = _split(script.text)
    statements: list[ast.stmt] = []
    complete = False
    if checks and "def solve" not in checks:
        with contextlib.suppress(ContentError):
            statements, complete = _solver_statements(syntax.parse(File("", head)).body)
    if not complete:
        statements, _ = _solver_statements(syntax.parse(script).body)
    if not any(
        getattr(statement, "name", "") == "solve" or "solve" in _names(statement)[0]
        for statement in reversed(statements)
    ):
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
    indexed = variant_of(script.text) is not None and any(
        VARIANT_INDEX.search(line) and line.lstrip()[:1] != "#"
        for number, line in enumerate(lines)
        if number not in inside
    )
    return Anatomy(solver, spans, indexed)


@lru_cache(maxsize=8)
def _of_first_variant(text: str) -> Anatomy:
    return _dissect(File("", text))


def of(script: File) -> Anatomy:
    """Parse a script, once for all its variants, which saves a tenth of a build of records."""
    try:
        return _of_first_variant(with_variant(script.text, 1))
    except ContentError:
        return _dissect(script)  # the same problem, under the file's own name


def stage_of(name: str, role: Role, script: File, note: str | None) -> Stage:
    """The stage that has this script, and as its code the solver in there."""
    text = with_variant(of(script).solver, variant_of(script.text) or 1)
    lone = Stage.of_solver(name, role, replace(script, text=text))
    return replace(lone, script=script, note=note)


def split_lines(text: str) -> list[str]:
    """Lines as Python counts them."""
    return io.StringIO(text, newline="").readlines()


def check_names(solver: File) -> None:
    """Refuse a solver that defines a name which the record's script needs for itself."""
    for statement in syntax.parse(solver).body:
        if taken := sorted(_names(statement)[0] & SCRIPT_NAMES):
            cause = f"it defines `{taken[0]}`, which the record's script needs for itself"
            remedy = "Keep only `solve` and its helpers here, under other names."
            raise refuse(solver.path, cause, remedy, statement.lineno)


def with_solver(script: str, parts: Anatomy, solver: str) -> str:
    """The script with another solver. The old one's imports and helpers may serve the checks."""
    lines = split_lines(script)
    starts = re.compile(r"(?:def\s+)?solve\b")
    of_solve = [span for span in parts.spans if any(starts.match(lines[n]) for n in span)]
    last, after = (of_solve or parts.spans)[-1], parts.spans[-1].stop
    future = re.compile(r"^from __future__ import .*\n", re.M)
    kept = [line for number, line in enumerate(lines[:after]) if number not in last]
    return "".join([*future.findall(solver), *kept, future.sub("", solver), *lines[after:]])


def lists_variants_in_cases(script: str) -> bool:
    """Whether the script sets `cases` to a list, and does nothing with it but `cases[N - 1]`."""
    parts = script.split("cases", 3)
    return bool(
        len(parts) == 3
        and parts[0].endswith("\n")
        and parts[1].startswith(" = [")
        and parts[1].endswith(" in ")
        and VARIANT_INDEX.match(parts[2])
    )


def is_variant_lookup(script: str, line: int, column: int) -> bool:
    """Whether the expression that ends at this line and byte is `...[N - 1]`."""
    before = "".join(split_lines(script)[line - 1 : line]).encode()[:column]
    return bool(re.search(VARIANT_INDEX.pattern.encode() + b"$", before[-40:]))
