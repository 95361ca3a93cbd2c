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

# A call can change nothing in these modules, except by way of a private name or one of SHARED.
STATELESS = set(
    """__future__ abc base64 bisect collections copy dataclasses datetime decimal enum fractions
    functools hashlib heapq html ipaddress itertools json math operator posixpath re statistics
    string struct textwrap typing unicodedata""".split()  # noqa: SIM905
)
# Their tables and settings, and the other modules that they import. A test holds this to them.
SHARED = set(
    """* register entities encoder decoder scanner BasicContext DefaultContext ExtendedContext
    EXCLUDED_ATTRIBUTES algorithms_available algorithms_guaranteed all_feature_names dispatch_table
    unicode_whitespace_trans binascii bltns builtins codecs contextlib copyreg genericpath inspect
    keyword numbers os random sre_compile sre_parse stat sys types warnings""".split()  # noqa: SIM905
)
REACHING = {"open", "exec", "eval", "setattr", "delattr", "vars", "globals", "__builtins__"}
REACHING |= {"__import__", "__loader__", "__spec__"}
HARMLESS = {"__future__", "__init__", "__name__"}


def literal(text: str) -> str:
    """A string literal for the text, which reads like the text itself where it can."""
    if text.endswith("\n") and not NOT_LITERAL.search(text):
        for quotes in ("'''", '"""'):
            if quotes not in text:
                return f"r{quotes}{text}{quotes}"
    lines = (f"    {line!a}\n" for line in text.splitlines(keepends=True) or [""])
    return f"(\n{''.join(lines)})"


def _compile(file: File, flags: int) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(file.text, "solver.py", "exec", flags, dont_inherit=True, optimize=0)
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


def _is_shared(name: str) -> bool:
    return name in SHARED or (name.startswith("_") and name not in HARMLESS)


def _reaches_out(node: ast.AST, modules: frozenset[str]) -> bool:
    if isinstance(node, ast.Name):
        return node.id in REACHING
    if isinstance(node, ast.Attribute):
        # Any object but `self` may be a module, or one of its classes, under another name.
        if getattr(node.value, "id", "") == "self" and not node.attr.endswith("__"):
            return False
        return not isinstance(node.ctx, ast.Load) or _is_shared(node.attr)
    paths = []
    if isinstance(node, ast.Import):
        paths = [alias.name.split(".") for alias in node.names]
    elif isinstance(node, ast.ImportFrom) and not node.level:
        paths = [f"{node.module}.{alias.name}".split(".") for alias in node.names]
    return any(path[0] not in modules or any(map(_is_shared, path)) for path in paths)


@lru_cache(maxsize=64)
def _may_leave_state(code: bytes, modules: frozenset[str]) -> bool:
    module = syntax_tree(code.decode(errors="replace"))
    return not module or any(_reaches_out(node, modules) for node in ast.walk(module))


def keeps_no_state(tree: Tree) -> bool:
    """Whether all that this code can change is gone once it is loaded again. In doubt, no."""
    tops = frozenset(path.removeprefix("src/").split("/")[0].removesuffix(".py") for path in tree)
    modules = (tops - sys.stdlib_module_names) | STATELESS
    files = (data for path, data in tree.items() if path.endswith(".py"))
    return not any(_may_leave_state(code, modules) for code in files)


def _has_set_constant(code: CodeType) -> bool:
    return any(
        type(constant) is frozenset or (type(constant) is CodeType and _has_set_constant(constant))
        for constant in code.co_consts
    )


def sendable(file: File) -> CodeType | str:
    """Code for the sandbox: compiled, or as text if marshalling could reorder a set in it."""
    code: CodeType = _compile(file, 0)
    return file.text if _has_set_constant(code) else code


@lru_cache(maxsize=1)  # every variant asks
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
