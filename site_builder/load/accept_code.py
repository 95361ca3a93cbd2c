"""Cut `accept` out of fixtures.py, with the statements that it depends on."""

import ast

from site_builder.model import File
from site_builder.suites import syntax


def _bound(statement: ast.stmt) -> set[str]:
    """The top-level names that a statement binds or changes."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.FunctionDef(name=name)
                | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                names.add(name)
    return names


def _used(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def accept_code(fixtures: File) -> str:
    """The code of `accept` and of all that it uses. Empty if the file has none."""
    if "accept" not in fixtures.text:
        return ""
    body = syntax.parse(fixtures).body
    binds = [_bound(statement) for statement in body]
    if not any("accept" in names for names in binds):
        return ""
    wanted, kept = {"accept", "*"}, set[int]()
    while fresh := {index for index, names in enumerate(binds) if names & wanted} - kept:
        kept |= fresh
        wanted.update(*(_used(body[index]) for index in fresh))
    lines, parts = fixtures.text.split("\n"), []
    for statement in (body[index] for index in sorted(kept)):
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        text = "\n".join(lines[first - 1 : statement.end_lineno]) + "\n"
        parts.append(f"\n\n{text}" if hasattr(statement, "body") else text)
    return "".join(dict.fromkeys(parts)).lstrip("\n")
