"""Python text as a list of top-level statements, and ways to put such lists together."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from site_builder.suites.syntax import parsed

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
IMPORTS = (ast.Import, ast.ImportFrom)
ELISION = re.compile(
    r"^[ \t]++(\.\.\.|# *(\.\.\.|…)|# (?i:(the )?rest\b.*\b(unchanged|same|as before)))|\(\.\.\.\)",
    re.M,
)
METHOD = re.compile(r"^(@staticmethod|(async +)?def +\w+\(\s*(self|cls)\b)", re.M)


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
        node = waiting.pop()
        yield node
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
        return {s.get_name() for s in symbols if s.is_global() and s.is_referenced()}

    def is_a(self, kinds: tuple[type, ...]) -> bool:
        return isinstance(self.nodes[0], kinds)


Statements = list[Statement]


def statements(text: str) -> Statements:
    """None at all if the text does not compile."""
    tree, lines = parsed(text), text.split("\n")
    if not tree:
        return []
    code: Statements = []
    end = 0
    for node in tree.body:
        source = "".join(f"{line}\n" for line in lines[end : node.end_lineno])
        if code and node.lineno <= end:
            code[-1].nodes.append(node)
            code[-1].binds.update(bound_by([node]))
            code[-1] = code[-1]._replace(text=code[-1].text + source)
        else:
            code.append(Statement(source, [node], bound_by([node])))
        end = node.end_lineno or end
    return code


def names_of(code: Statements) -> set[str]:
    return {name for statement in code for name in statement.binds}


def text_of(code: Statements) -> str:
    def is_future(statement: Statement) -> bool:
        return bool(statement.is_a(IMPORTS) and re.search(r"from +__future__ ", statement.text))

    return "".join(
        statement.text for statement in sorted(code, key=is_future, reverse=True)
    ).lstrip("\n")


def without_examples(code: Statements, entry: str) -> Statements:
    """Leave out the statements that only try the function out, or that read what those gave.

    A loop that neither prints nor asserts shows nothing. It is there for its effect, as on a cache.
    """
    needed = {
        name for statement in code if statement.is_a(DEFINITIONS) for name in statement.uses
    } | {entry}
    kept: Statements = []
    tried: set[str] = set()
    callers = {entry}
    for statement in code:
        nodes = list(outside_functions(statement.nodes))
        called = {n.func.id for n in nodes if type(n) is ast.Call and type(n.func) is ast.Name}
        if statement.is_a(DEFINITIONS) and entry in statement.uses:
            callers |= statement.binds
        tells = "print" in called or any(isinstance(node, ast.Assert) for node in nodes)
        prepares = statement.is_a((ast.For, ast.While)) and not tells
        tries = called & callers and not prepares
        shows = tries or "input" in called or (tried and statement.uses & tried)
        if shows and not statement.binds & needed:
            tried |= statement.binds
        else:
            kept.append(statement)
    return kept


def laid_over(code: Statements, changes: Statements) -> Statements:
    """The code with new versions of some of its definitions. What is new goes before the first."""
    old = names_of(code)
    versions = {
        n: statement
        for statement in changes
        if not statement.is_a(IMPORTS)
        for n in statement.binds & old
    }
    added = [
        statement for statement in changes if statement.is_a(IMPORTS) or not statement.binds & old
    ]
    replaced = set(versions)
    result: Statements = []
    for statement in code:
        names = statement.binds & replaced
        if names:
            result += added + [versions.pop(name) for name in sorted(names) if name in versions]
            added = []
        else:
            result.append(statement)
    return result


def _methods_of(text: str) -> dict[str, str]:
    """The source of each method of a class, by its name and, for a property, its part."""
    tree, lines, members = parsed(text), text.split("\n"), {}
    if not tree:
        return {}
    for member in ast.iter_child_nodes(tree.body[0]):
        if isinstance(member, FUNCTIONS):
            first = min(part.lineno for part in (member, *member.decorator_list))
            decorators = map(ast.unparse, member.decorator_list)
            parts = [name for name in decorators if name.startswith(f"{member.name}.")]
            source = "\n".join(lines[first - 1 : member.end_lineno])
            members[" ".join([member.name, *parts])] = source
    return members


def _lines(source: str) -> list[str]:
    return [line.strip() for line in source.split("\n") if line.strip()]


def _indented_as(source: str, model: str) -> str:
    """Lines further left than the first belong to a string, and stay where they are."""
    old, new = (text[: len(text) - len(text.lstrip(" \t"))] for text in (source, model))
    return re.sub(rf"(?m)^{old}(?=.)", new, source)


class Class:
    """A class of the task, while a response corrects some of its methods."""

    def __init__(self, statement: Statement, file: Statements) -> None:
        self.name, self.text = min(statement.binds), statement.text
        self.original = _methods_of(statement.text)
        self.neighbours = names_of([other for other in file if other.is_a(DEFINITIONS)])

    def changed(self, methods: dict[str, str]) -> dict[str, str]:
        """The methods that are neither quoted nor only sketched."""
        return {
            name: source
            for name, source in methods.items()
            if _lines(source) != _lines(self.original.get(name, "")) and not ELISION.search(source)
        }

    def is_excerpt(self, statement: Statement) -> bool:
        """Whether this version has only methods, and leaves out as many as it repeats."""
        node = statement.nodes[0]
        assert isinstance(node, ast.ClassDef)
        methods = _methods_of(statement.text)
        changed, absent = self.changed(methods), self.original.keys() - methods.keys()
        only_methods = all(isinstance(n, (*FUNCTIONS, ast.Expr)) for n in node.body)
        heading = map(ast.unparse, [*node.bases, *node.decorator_list])
        if not all(part in self.text for part in heading):
            return False
        repeated = len(methods) - len(changed)
        return bool(only_methods and changed and absent) and len(absent) >= repeated

    def likeness(self, text: str, label: str) -> tuple[bool, int]:
        """Whether the label names the class, and how many lines the text shares with it."""
        lines = {line for source in self.original.values() for line in _lines(source)}
        return self.name in re.findall(r"\w+", label), len(lines.intersection(_lines(text)))

    def correct(self, methods: dict[str, str]) -> None:
        present = _methods_of(self.text)
        for name, source in self.changed(methods).items():
            source = _indented_as(source, next(iter(present.values())))
            if name in present:
                self.text = self.text.replace(present[name], source, 1)
            else:
                self.text += f"\n{source}\n"


def with_whole_classes(text: str, classes: list[Class], label: str = "") -> str:
    """The code, with the task's whole class wherever it gives only some methods of one.

    A method alone belongs to the class that the label names, or else to the one it is most like.
    """
    code = statements(text)
    parts: list[str | Class] = []
    for statement in code:
        node = statement.nodes[0]
        homes, methods = [], {}
        if isinstance(node, ast.ClassDef):
            methods = _methods_of(statement.text)
            for c in (c for c in classes if c.name == node.name):
                is_file = len(c.neighbours) > 1 and c.neighbours <= names_of(code)
                if c.is_excerpt(statement) and not is_file:
                    homes.append(c)
                elif c.changed(methods):  # later methods correct this version
                    c.text = statement.text
        elif isinstance(node, FUNCTIONS) and METHOD.search(statement.text):
            methods = _methods_of("class _:\n" + textwrap.indent(statement.text, "    "))
            homes = [c for c in classes if methods.keys() & c.original.keys()]
            homes = homes or [part for part in parts if isinstance(part, Class)][-1:]
        ranks = [c.likeness(text, label) for c in homes]
        if not homes or ranks.count(max(ranks)) > 1:
            parts.append(statement.text)
            continue
        home = homes[ranks.index(max(ranks))]
        home.correct(methods)
        if home not in parts:
            parts.append(home)
    if all(isinstance(part, str) for part in parts):
        return text
    return "".join(part if isinstance(part, str) else part.text for part in parts)


def with_helpers(code: Statements, sources: list[Statements]) -> Statements:
    """Put before the code each source that has a name which it lacks. Earlier sources win."""
    bound = names_of(code)
    used = {name for statement in code for name in statement.uses}
    for source in sources * 2:  # a helper may need a source that was passed over
        offered = names_of(source) - bound
        if offered & used or "*" in offered:
            helpers = [
                statement for statement in source if not statement.binds or statement.binds - bound
            ]
            code = helpers + code
            bound |= offered
            used |= {name for statement in helpers for name in statement.uses}
    return code
