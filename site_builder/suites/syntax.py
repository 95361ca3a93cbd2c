"""Case code as text: parsed and compiled here, never run."""

import ast
import re
import sys
import warnings
from functools import lru_cache
from types import CodeType
from typing import Any

from site_builder.model import File, Tree
from site_builder.problems import ContentError, refuse

NOT_LITERAL = re.compile("[\0\r\x1a]")  # Python would not read these back from a file

# Modules with no setting that a call could change, and built-ins that reach beyond a module.
STATELESS = set(
    """__future__ base64 bisect collections copy dataclasses datetime decimal enum fractions
    functools hashlib heapq html ipaddress itertools json math operator posixpath re statistics
    string struct textwrap typing unicodedata""".split()  # noqa: SIM905
)
REACHING = {"open", "exec", "eval", "setattr", "delattr", "vars", "globals"}
REACHING |= {"DefaultContext", "BasicContext", "ExtendedContext"}


def literal(text: str) -> str:
    """A string literal for the text, which reads like the text itself where it can."""
    if text.endswith("\n") and not NOT_LITERAL.search(text):
        for quotes in ("'''", '"""'):
            if quotes not in text:
                return f"r{quotes}{text}{quotes}"
    lines = (f"    {line!a}\n" for line in text.splitlines(keepends=True) or [""])
    return f"(\n{''.join(lines)})"


def _compile(file: File, flags: int, name: str = "solver.py") -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(file.text, name, "exec", flags, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        line = file.line
        if file.path.lower().endswith(".py"):  # and not a record, which has the code in one line
            line += (error.lineno or 1) - 1
        raise refuse(file.path, f"syntax error: {error.msg}", "Mend the code.", line) from None
    except (ValueError, RecursionError, MemoryError):
        cause = "the code has a null byte or is nested too deeply to compile"
        raise refuse(file.path, cause, "Simplify it.", file.line) from None


def parse(file: File) -> ast.Module:
    tree: ast.Module = _compile(file, ast.PyCF_ONLY_AST)
    return tree


def parsed(text: str) -> ast.Module | None:
    """None if the text is not Python."""
    try:
        return parse(File("", text))
    except ContentError:
        return None


@lru_cache(maxsize=16)  # several steps read each stage
def syntax_tree(text: str) -> ast.Module | None:
    """As `parsed`, for those who do not change the tree."""
    return parsed(text)


@lru_cache(maxsize=64)
def _may_leave_state(code: bytes, own_modules: frozenset[str]) -> bool:
    module = syntax_tree(code.decode(errors="replace"))
    if not module:
        return True
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            paths = [getattr(node, "module", None) or alias.name for alias in node.names]
            is_relative = bool(getattr(node, "level", 0))
            if not is_relative and any(
                p.split(".")[0] not in STATELESS | own_modules for p in paths
            ):
                return True
        name = getattr(node, "id", "") or getattr(node, "attr", "")
        if isinstance(node, ast.alias):
            name = node.name
        if name in REACHING or (name.startswith("__") and name not in ("__init__", "__name__")):
            return True
        # Any object but `self` may be a module, or one of its classes, under another name.
        is_set = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
        if is_set and getattr(getattr(node, "value", None), "id", "") != "self":
            return True
    return False


def keeps_no_state(tree: Tree) -> bool:
    """Whether all that this code can change is gone once it is loaded again. In doubt, no."""
    tops = frozenset(path.removeprefix("src/").split("/")[0].removesuffix(".py") for path in tree)
    own_modules = tops - sys.stdlib_module_names
    files = (data for path, data in tree.items() if path.endswith(".py"))
    return not any(_may_leave_state(code, own_modules) for code in files)


def _has_set_constant(code: CodeType) -> bool:
    return any(
        type(constant) is frozenset or (type(constant) is CodeType and _has_set_constant(constant))
        for constant in code.co_consts
    )


def sendable(file: File, name: str = "solver.py") -> CodeType | str:
    """Code for the sandbox: compiled, or as text if marshalling could reorder a set in it."""
    code: CodeType = _compile(file, 0, name)
    return file.text if _has_set_constant(code) else code


def signature(solver: File) -> str:
    """The parameters of the last `solve` that the text defines, without their annotations."""
    for node in reversed(parse(solver).body):
        match node:
            case (
                ast.FunctionDef(name="solve", args=parameters)
                | ast.Assign(targets=[ast.Name(id="solve")], value=ast.Lambda(args=parameters))
            ):
                for parameter in ast.walk(parameters):
                    if isinstance(parameter, ast.arg):
                        parameter.annotation = None
                return ast.unparse(parameters)
    return "*arguments"


def standalone(signature: str | None) -> str:
    """Parameters that need no other code: a default that uses a name becomes `...`."""
    tree = parsed(f"def f({signature or ''}): pass")  # a record's signature may be any text
    match tree:
        case ast.Module(body=[ast.FunctionDef(args=parameters)]):
            for defaults in (parameters.defaults, parameters.kw_defaults):
                for index, default in enumerate(defaults):
                    if default and any(isinstance(n, ast.Name) for n in ast.walk(default)):
                        defaults[index] = ast.Constant(...)
            return ast.unparse(parameters)
    return "*arguments"
