"""Python text as a list of top-level statements, and ways to put such lists together."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from site_builder.suites.syntax import parsed

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
IMPORTS = (ast.Import, ast.ImportFrom)


def _is_words(node: ast.stmt) -> bool:
    """`Done`, `solver.py` and `Note: this` are valid Python, and still prose."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Call | ast.Yield | ast.YieldFrom | ast.Constant)
    return isinstance(node, ast.AnnAssign) and node.value is None


def is_code(text: str) -> bool:
    tree = parsed(text)
    return bool(tree and tree.body and not _is_words(tree.body[0]) and not _is_words(tree.body[-1]))


def outside_functions(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    waiting = list(nodes)
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            waiting += ast.iter_child_nodes(node)


def bound_by(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in outside_functions(nodes):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


class Statement(NamedTuple):
    text: str  # with the comments above it
    nodes: list[ast.stmt]  # several, if they share a line
    binds: set[str]

    @property
    def shape(self) -> str:
        """What is the same in a quotation, whatever its comments, docstrings and annotations."""
        tree = parsed(self.text)
        assert tree
        for node in ast.walk(tree):
            if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None:
                del node.body[0]
            if isinstance(node, FUNCTIONS):
                node.returns = None
            if isinstance(node, ast.arg):
                node.annotation = None
        return ast.dump(tree)

    @property
    def uses(self) -> set[str]:
        """The names that it looks up in its module."""
        try:
            with warnings.catch_warnings(action="ignore"):
                scopes = [symtable.symtable(self.text, "", "exec")]
        except SyntaxError:
            return set()
        for scope in scopes:
            scopes += scope.get_children()
        symbols = (symbol for scope in scopes for symbol in scope.get_symbols())
        return {each.get_name() for each in symbols if each.is_global() and each.is_referenced()}

    def is_a(self, kinds: tuple[type, ...]) -> bool:
        return isinstance(self.nodes[0], kinds)


Code = list[Statement]


def statements(text: str) -> Code:
    """None at all if the text does not compile."""
    tree, lines = parsed(text), text.split("\n")
    found: Code = []
    end = 0
    for node in tree.body if tree else ():
        own = "".join(f"{line}\n" for line in lines[end : node.end_lineno])
        if found and node.lineno <= end:
            found[-1].nodes.append(node)
            found[-1].binds.update(bound_by([node]))
            found[-1] = found[-1]._replace(text=found[-1].text + own)
        else:
            found.append(Statement(own, [node], bound_by([node])))
        end = node.end_lineno or end
    return found


def names_of(code: Code) -> set[str]:
    return {name for each in code for name in each.binds}


def text_of(code: Code) -> str:
    def is_future(statement: Statement) -> bool:
        return bool(statement.is_a(IMPORTS) and re.search(r"from +__future__ ", statement.text))

    return "".join(each.text for each in sorted(code, key=is_future, reverse=True)).lstrip("\n")


def without_examples(code: Code, entry: str) -> Code:
    """Leave out the statements that only try the function out, or that read what those gave."""
    needed = {name for each in code if each.is_a(DEFINITIONS) for name in each.uses} | {entry}
    kept: Code = []
    tried: set[str] = set()
    callers = {entry}
    for each in code:
        nodes = list(outside_functions(each.nodes))
        called = {n.func.id for n in nodes if type(n) is ast.Call and type(n.func) is ast.Name}
        if each.is_a(DEFINITIONS) and entry in each.uses:
            callers |= each.binds
        shows = called & callers or "input" in called or (tried and each.uses & tried)
        if shows and not each.binds & needed:
            tried |= each.binds
        else:
            kept.append(each)
    return kept


def laid_over(code: Code, changes: Code) -> Code:
    """The code with new versions of some of its definitions. What is new goes before the first."""
    old = names_of(code)
    versions = {n: each for each in changes if not each.is_a(IMPORTS) for n in each.binds & old}
    added = [each for each in changes if each.is_a(IMPORTS) or not each.binds & old]
    replaced = set(versions)
    result: Code = []
    for each in code:
        if names := each.binds & replaced:
            result += added + [versions.pop(name) for name in sorted(names) if name in versions]
            added = []
        else:
            result.append(each)
    return result


def with_helpers(code: Code, sources: list[Code]) -> Code:
    """Put before the code each source that has a name which it lacks. Earlier sources win."""
    bound = names_of(code)
    used = {name for each in code for name in each.uses}
    for source in sources * 2:  # a helper may need a source that was passed over
        offered = names_of(source) - bound
        if offered & used or "*" in offered:
            helpers = [each for each in source if not each.binds or each.binds - bound]
            code = helpers + code
            bound |= offered
            used |= {name for each in helpers for name in each.uses}
    return code
