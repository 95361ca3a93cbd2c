"""The names and the data that come with a fix's tests, and that nobody could guess."""

import ast
import builtins
import contextlib
import keyword
import re
from collections.abc import Iterator

from site_builder.authoring.from_git.choosing import Chosen
from site_builder.authoring.from_git.needed_files import is_secret
from site_builder.authoring.from_git.project import text_of
from site_builder.authoring.from_git.toolchain import FAILURE, REPAIR
from site_builder.benchmark.prompts import fenced
from site_builder.common.visible import visible
from site_builder.content.folder import NEW_NAMES
from site_builder.suites.syntax import parsed

MOST_NAMES = 20
DATA_CHARACTERS = 8000
WORD = re.compile(r"[^\W\d]\w*")
REMARK = re.compile(r'(?m)(?:^|\s)(?:#|//).*$|(?s:""".*?"""|/\*\*?\s.*?\*/)')
# An attribute, a call, a named argument, a key, or the name of a class or a constant.
USE = re.compile(
    r"""(?<=\.)[^\W\d]\w*|\b[^\W\d]\w*(?=\(|=(?!=)|["']?:|["']\])|\b[A-Z]\w*[A-Z_]\w*"""
)
DEFINED = re.compile(r"\b(?:def|class|func|function|type|const|let|var)\ +(\w+)")
# How languages other than Python bring a name in. A call or a mere mention may be a library's.
DECLARATION = re.compile(
    rf"""{DEFINED.pattern}
      | \bfunc\ \(.*?\)\ (\w+)                    # a method in Go
      | ^\t(\w+)(?:$|\ +[\w*\[])                  # a field or a constant in Go
      | (?<![\w.])(\w+)\([^()\n]*\)(?::.*)?\ {{$  # a method in JavaScript
      | \b(?:opt|conf|setting)\w*\??\.(\w+)\b(?!\()  # an option that is only read
      | (?<![\w.])(\w+)["']?\??:                  # a key
      | \b(\w+)\ +=(?![=>])                       # what is assigned to""",
    re.MULTILINE | re.VERBOSE,
)


def _code(text: str) -> str:
    return REMARK.sub("", text)


def _defined_in_python(node: ast.AST, is_local: bool = False) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            yield name
            is_local = True
        case ast.ClassDef(name) | ast.arg(name) | ast.Attribute(attr=name, ctx=ast.Store()):
            yield name
        case ast.Name(name, ast.Store()) if not is_local:
            yield name
        case ast.Constant(str(key)):
            yield key
    for child in ast.iter_child_nodes(node):
        yield from _defined_in_python(child, is_local)


def defined_names(path: str, text: str) -> set[str]:
    """Not those that the file only imports or calls, which a library may have."""
    module = parsed(text) if path.endswith(".py") else None
    if module:
        with contextlib.suppress(RecursionError):
            return set(_defined_in_python(module))
    return {"".join(groups) for groups in DECLARATION.findall(_code(text))}


def _names(chosen: Chosen, opened: set[str]) -> list[str]:
    versions, toolchain = chosen.versions, chosen.toolchain
    before, after = versions.trees[FAILURE], versions.trees[REPAIR]
    known = {*dir(builtins), *keyword.kwlist}
    for path in opened & before.keys():
        if toolchain.is_source(path):
            known.update(WORD.findall(_code(text_of(before, path))))
    brought = set()
    for path in versions.sources:
        brought |= defined_names(path, text_of(after, path))

    uses: dict[str, str] = {}
    changed = {*versions.changes, *versions.tests} - set(versions.sources)
    for path in sorted(filter(toolchain.is_test_file, changed & opened)):
        text = _code(text_of(after, path))
        earlier = WORD.findall(_code(text_of(versions.earlier_tests, path)))
        wanted = brought - known - {*earlier, *DEFINED.findall(text)}
        for line in text.split("\n"):
            for name in wanted.intersection(USE.findall(line)):
                uses.setdefault(name, " ".join(line.replace("`", "'").split())[:200])
    if not uses:
        return []
    rows = [f"- `{name}`, as in `{uses[name]}`\n" for name in sorted(uses)[:MOST_NAMES]]
    return [f"The tests use these, and the code does not yet:\n\n{''.join(rows)}"]


def _data(chosen: Chosen, opened: set[str]) -> list[str]:
    """A prompt shows a failing test, but not the table or the files that it loops over."""
    versions, toolchain = chosen.versions, chosen.toolchain
    paragraphs, room = [], DATA_CHARACTERS
    for path in sorted(opened.intersection(versions.changes)):
        if not toolchain.belongs_to_tests(path) or toolchain.is_test_file(path):
            continue
        earlier = set(text_of(versions.earlier_tests, path).splitlines())
        lines = text_of(versions.trees[REPAIR], path).splitlines()
        added = "\n".join(line for line in lines if line not in earlier)
        if 0 < len(added) <= room and "\0" not in added and not is_secret(versions, path):
            room -= len(added)
            shown = fenced(visible(added, keep="\n\t"), "text")
            paragraphs.append(f"The tests read new lines in `{visible(path)}`:\n\n{shown}")
    return paragraphs


def new_names(chosen: Chosen) -> str:
    """A section for case.md, or nothing. It quotes only the tests, which are public."""
    opened = set().union(*(trial.opened for trial in chosen.trials.values()))
    paragraphs = _names(chosen, opened) + _data(chosen, opened)
    return "\n".join([f"\n## {NEW_NAMES}\n", *paragraphs]) if paragraphs else ""
