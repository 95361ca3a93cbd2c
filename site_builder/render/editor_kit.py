"""What the editor of a case page needs beside the records. It is fetched when the editor opens."""

import ast
import re
import zlib
from typing import Any

import msgspec

from site_builder.judge.stages import (
    changed_lines,
    changed_paths,
    code_under_test,
    edits,
    functions,
    lines_of,
    smallest_failure,
    text_at,
)
from site_builder.model import SOLVER_FILE, Case, File, Role, Stage
from site_builder.render.page_packages import PagePackages
from site_builder.render.theme import stage_label
from site_builder.suites.syntax import syntax_tree
from site_builder.values.showing import function_name, named_arguments

KIT_FILE = "editor.zlib"
MOST_TABS = 8
# One kit serves every variant, so the editor takes these rules from each variant's record.
FROM_THE_RECORDS = ("variant", "tests", "required")


def _statements(source: str) -> list[ast.stmt]:
    tree = syntax_tree(source)
    if not tree:
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _written_lines(source: str) -> set[int]:
    return {number for number, line in enumerate(lines_of(source), 1) if line.strip()}


def _working_lines(source: str) -> set[int]:
    """Those that are not blank, a comment, a docstring or an import."""
    lines = lines_of(source)
    numbers = {n for n in _written_lines(source) if not lines[n - 1].lstrip().startswith("#")}
    for node in _statements(source):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.Import | ast.ImportFrom):
            numbers -= set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return numbers


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statement_beside(source: str, above: int, added: str) -> list[int]:
    """The statement that an added line goes before in its block, or else the one it follows."""
    lines, depth = lines_of(source), _indentation(added)
    starts = sorted({node.lineno for node in _statements(source)} & _working_lines(source))
    following = [number for number in starts if number > above][:1]
    is_branch = re.match(r"\s*(elif|else|except|finally)\b", added)
    if following and not is_branch and _indentation(lines[following[0] - 1]) == depth:
        return following
    return [n for n in starts if n <= above and _indentation(lines[n - 1]) <= depth][-1:]


def _faulty_lines(before: str, after: str) -> list[int]:
    """The statements that a repair changes, and those beside which it adds to a function.

    New imports, fields and functions only serve such a change.
    """
    old_lines, new_lines = _working_lines(before), _working_lines(after)
    old_names = set(functions(before).values())
    kept_functions = [span for span, name in functions(after).items() if name in old_names]
    faulty: set[int] = set()
    for start, stop, new_start, new_stop in edits(lines_of(before), lines_of(after)):
        changed = old_lines.intersection(range(start + 1, stop + 1))
        faulty |= changed
        added = min(new_lines.intersection(range(new_start + 1, new_stop + 1)), default=0)
        if not changed and any(first <= added <= last for first, last in kept_functions):
            faulty.update(_statement_beside(before, start, lines_of(after)[added - 1]))
    return sorted(faulty)


def _touched_lines(before: str, after: str) -> list[int]:
    """The lines that change or have others added below them. A blank one counts as that above."""
    written = _written_lines(before)
    touched = set()
    for first, last in changed_lines(before, after):
        touched |= written.intersection(range(first, last + 1))
        if written.isdisjoint(range(first, last + 1)):
            touched.add(max((number for number in written if number < first), default=1))
    return sorted(touched)


def place_of_fault(files: dict[str, tuple[str, str]]) -> dict[str, list[int]]:
    """The first hint of a challenge, from each file's text before and after the repair."""
    place = {path: _faulty_lines(*texts) for path, texts in files.items()}
    if not any(place.values()):  # the fault is an import, say, or a method that is missing
        place = {path: _touched_lines(*texts) for path, texts in files.items()}
    return {path: lines for path, lines in place.items() if lines}


def _place(case: Case) -> dict[str, list[int]]:
    if not case.repair:
        return {}
    broken, repair = case.failure.stage, case.repair.stage
    files = {}
    for path in changed_paths(broken, repair):
        if before := text_at(broken, path):
            files[path] = before, text_at(repair, path) or ""
    return place_of_fault(files)


def _editable(case: Case) -> list[str]:
    """The broken stage's own files and those that a public stage changes, then the rest if few."""
    broken = case.failure.stage
    paths = {path for path in broken.own_paths if path in broken.tree}
    for run in case.runs.values():
        paths.update(changed_paths(broken, run.stage))
    main = sorted(paths, key=lambda path: (not path.endswith(".py"), path not in broken.tree, path))
    rest = sorted(
        path for path, data in code_under_test(case).items() if data.strip() and path not in main
    )
    if len(main) + len(rest) > MOST_TABS:
        return main
    return main + rest


def _example(case: Case) -> str:
    """What the box for a reader's own input starts with."""
    if case.failure.result.tests:
        path = next(iter(_editable(case)), "").removeprefix("src/").removesuffix(".py")
        return f"import {path.removesuffix('/__init__').replace('/', '.')} as m; dir(m)"
    given = smallest_failure(case).input
    return "" if given is None else named_arguments(given, case.about.contract_signature)


def _stage(case: Case, stage: Stage) -> dict[str, Any]:
    """A stage for the editor. Of a project it has only the editable files: the bundle has all."""
    if not stage.is_project:
        paths = [SOLVER_FILE]
    elif stage.role is Role.FAILURE:
        paths = _editable(case)
    else:
        paths = []
    files = {path: text for path in paths if (text := text_at(stage, path)) is not None}
    return {"role": stage.role.value, "files": files, "places": stage.places}


def checked_part(case: Case) -> dict[str, Any]:
    """The rules and the code of each stage. `verify` holds these to the record."""
    stages = {name: _stage(case, run.stage) for name, run in case.runs.items()}
    rules = {key: value for key, value in case.suite.rules.items() if key not in FROM_THE_RECORDS}
    rules["requires"] = case.about.requires
    if case.about.python:  # the browser has its own
        rules["requires"] = (f"Python {case.about.python}", *case.about.requires)
    return {"rules": rules, "program": case.suite.program, "stages": stages}


def kit_files(
    cases: list[Case], generator: File | None, packages: PagePackages
) -> dict[str, bytes]:
    """The editor's file, from the public cases. It has the generator only if they have a repair."""
    case = cases[0]
    if case.suite.language != "python":
        return {}
    kit = {
        **checked_part(case),
        "labels": {name: stage_label(name).capitalize() for name in case.runs},
        "noun": case.suite.noun,
        "entry": function_name(case.about.entry),
        "signature": case.about.contract_signature,
        "example": _example(case),
        "place": _place(case),
        "generator": generator.text if generator and case.repair else "",
        "packages": packages.listed,
        "left_out": packages.left_out,
        "obstacles": packages.obstacles,
    }
    return {f"cases/{case.about.id}/{KIT_FILE}": zlib.compress(msgspec.json.encode(kit))}
