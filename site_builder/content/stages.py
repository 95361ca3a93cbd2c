"""Put a family's files together into stages, and cut `accept` out of its fixtures.py.

A stage is a lone solver, or a tree of files that is laid over shared/.
"""

import ast
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from site_builder.content.file_names import (
    CONTROLS,
    CONTROLS_LIST,
    CONTROLS_LOCK,
    HELD_OUT,
    SHARED,
    TEST_FILE,
    TESTS,
    stage_of,
    stage_order,
)
from site_builder.content.markdown import recorded
from site_builder.content.record_files import ODD_PATH
from site_builder.content.text import fold
from site_builder.model import SOLVER_FILE, STAGE_NAMES, File, Role, Stage, Tree, role_of
from site_builder.problems import ContentError, Problem, refuse
from site_builder.suites import syntax

DISTRUST = "Download the bundle again from its site."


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


class Part(Struct, frozen=True):
    """The bytes of a file or of a record, with the path and line that messages give them."""

    name: str  # RECORD, or its name in a family folder
    path: str
    line: int
    data: bytes


class Contents(NamedTuple):
    """A family's files by their paths in it. A file of code or prose is in both."""

    text: dict[str, File]
    raw: dict[str, Part]

    def below(self, folder: str) -> dict[str, str]:
        """The names of a folder's files, by their paths in that folder."""
        start = f"{folder}/"
        return {name[len(start) :]: name for name in self.raw if name.startswith(start)}

    def tree(self, names: dict[str, str]) -> Tree:
        return {path: self.raw[name].data for path, name in sorted(names.items())}

    @property
    def tests(self) -> dict[str, str]:
        """The test files. Each has the same path in a working folder as in the family."""
        return {
            name: name
            for name in self.raw
            if name.startswith(f"{TESTS}/") or ("/" not in name and TEST_FILE.fullmatch(name))
        }

    @property
    def controls(self) -> Tree:
        if CONTROLS_LIST not in self.raw:
            return {}
        names = [CONTROLS_LIST, CONTROLS_LOCK, *self.below(CONTROLS).values()]
        return self.tree({name: name for name in names if name in self.raw})

    @property
    def held_out_tests(self) -> Tree:
        names = self.below(HELD_OUT).values() - self.controls.keys()
        return self.tree({name: name for name in names})


def path_clashes(paths: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Pairs of paths that cannot both be in one folder on every system."""
    seen: dict[str, str] = {}
    for path in paths:
        twin = seen.setdefault(fold(path), path)
        if twin != path:
            yield path, twin
    for path in paths:
        parent = path
        while parent := posixpath.dirname(parent):
            if fold(parent) in seen:
                yield path, seen[fold(parent)]


def _project_stage(name: str, files: dict[str, str], contents: Contents) -> Stage:
    tests = contents.tests
    names = contents.below(SHARED) | files | tests
    problems = []
    for path in files.keys() & tests.keys():
        cause = "a stage cannot replace a test"
        problems.append(Problem(contents.raw[files[path]].path, cause, "Keep one of them."))
    for path, twin in path_clashes(names):
        cause = f"its path clashes with {names[twin]}"
        problems.append(Problem(contents.raw[names[path]].path, cause, "Rename it."))
    if problems:
        raise ContentError(*problems)
    code = [contents.text[file] for file in sorted(files.values()) if file in contents.text]
    first = contents.raw[min(files.values())]
    return Stage(
        name,
        role_of(name) or Role.FAILURE,
        contents.tree(names),
        tuple(code) or (File(first.path, ""),),
        # In a bundle, `<stage>.py` is the script, so a stage of one file gets a folder there.
        places={path: f"{name}/{path}" if path in files else at for path, at in names.items()},
        origins={path: contents.raw[at].path for path, at in names.items()},
    )


def stages_in(contents: Contents, is_project: bool = False) -> dict[str, Stage]:
    """The stages that these files make up, each with its note."""
    names = {stage_of(name) or "" for name in contents.raw} - {""}
    folders = {name: contents.below(name) for name in names}
    is_project = is_project or any([*folders.values(), contents.below(SHARED), contents.tests])
    stages, problems = {}, list[Problem]()
    for name in sorted(names, key=stage_order):
        lone, files, note = contents.text.get(f"{name}.py"), folders[name], f"{name}.md"
        where = contents.raw[next(file for file in contents.raw if stage_of(file) == name)].path
        role = role_of(name) or Role.FAILURE
        if role is Role.FAILURE and name != STAGE_NAMES[role]:
            remedy = f"Call it `{STAGE_NAMES[role]}`, or make it an attempt."
            problems.append(Problem(where, "a family has only one failure", remedy))
        elif lone and files:
            problems.append(Problem(lone.path, f"there is a folder {name}/ too", "Keep one."))
        elif not lone and not files:
            problems.append(Problem(where, f"this note has no stage `{name}`", "Rename one."))
        else:
            if lone and not is_project:
                stage = Stage.of_solver(name, role, lone)
            else:
                stage = _project_stage(name, files or {SOLVER_FILE: f"{name}.py"}, contents)
            text = recorded(contents.text[note].text) if note in contents.text else None
            stages[name] = replace(stage, note=text)
    if problems:
        raise ContentError(*problems)
    return stages


def from_bundle(name: str, places: dict[str, str], files: dict[str, bytes], bundle: str) -> Stage:
    """A record's stage, with the files that lie at these places in its bundle."""
    for path, place in places.items():
        if ODD_PATH.search(path) or posixpath.normpath(path) != path:
            raise refuse(bundle, f"the {name} stage lists the path {path[:200]!r}", DISTRUST)
        if place not in files:
            raise refuse(bundle, f"{place[:200]} is missing", DISTRUST)
    for path, twin in path_clashes(places):
        raise refuse(bundle, f"the paths {path[:200]!r} and {twin[:200]!r} clash", DISTRUST)

    origins = {path: f"{bundle}/{place}" for path, place in places.items()}
    tree = {path: files[place] for path, place in sorted(places.items())}
    stage_paths = [path for path in tree if places[path].startswith(f"{name}/")] or list(tree)
    code = [
        File(origins[path], tree[path].decode(errors="replace") or "\n")
        for path in stage_paths
        if path.endswith(".py")
    ]
    shown_code = tuple(code) or (File(origins[stage_paths[0]], ""),)
    return Stage(name, role_of(name) or Role.FAILURE, tree, shown_code, origins, places)
