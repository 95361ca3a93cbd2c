"""Case code as text: parsed and compiled here, never run."""

import ast
import re
import warnings
from types import CodeType
from typing import Any

from site_builder.model import File
from site_builder.problems import refuse

PLAIN_HEADER = re.compile(r"^def solve\((\w+(?:, \w+)*)\):", re.M)


def _compile(file: File, flags: int, name: str = "solver.py") -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(file.text, name, "exec", flags, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        line = (
            file.line + (error.lineno or 1) - 1 if file.path.lower().endswith(".py") else file.line
        )
        raise refuse(file.path, f"syntax error: {error.msg}", "Mend the code.", line) from None
    except (ValueError, RecursionError, MemoryError):
        cause = "the code has a null byte or is nested too deeply to compile"
        raise refuse(file.path, cause, "Simplify it.", file.line) from None


def parse(file: File) -> ast.Module:
    tree: ast.Module = _compile(file, ast.PyCF_ONLY_AST)
    return tree


def _has_set_constant(code: CodeType) -> bool:
    return any(
        type(constant) is frozenset or (type(constant) is CodeType and _has_set_constant(constant))
        for constant in code.co_consts
    )


def sendable(file: File, name: str = "solver.py") -> CodeType | str:
    """The code for a child. A set constant can change order on the way, so that goes as text."""
    code: CodeType = _compile(file, 0, name)
    return file.text if _has_set_constant(code) else code


def signature(solver: File, standalone: bool = False) -> str:
    """The parameters of `solve`, without annotations; standalone, without the module's names."""
    return _plain_signature(solver.text) or parsed_signature(solver, standalone)


def _plain_signature(text: str) -> str:
    """Without parsing, if `solve` is named once, with bare parameters and not in a string."""
    header = PLAIN_HEADER.search(text)
    if not header or text.count("solve") > 1 or not text.isascii():
        return ""
    above = text[: header.start()]
    return "" if "'''" in above or '"""' in above or "\\" in above else header[1]


def parsed_signature(solver: File, standalone: bool) -> str:
    found = "*arguments"
    for node in parse(solver).body:
        match node:
            case (
                ast.FunctionDef(name="solve", args=parameters)
                | ast.Assign(targets=[ast.Name(id="solve")], value=ast.Lambda(args=parameters))
            ):
                for parameter in ast.walk(parameters):
                    if isinstance(parameter, ast.arg):
                        parameter.annotation = None
                for defaults in (parameters.defaults, parameters.kw_defaults) if standalone else ():
                    for index, default in enumerate(defaults):
                        if default and any(isinstance(n, ast.Name) for n in ast.walk(default)):
                            defaults[index] = ast.Constant(...)
                found = ast.unparse(parameters)
    return found
