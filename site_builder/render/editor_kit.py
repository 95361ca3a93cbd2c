"""What the editor of a case page needs beside the records. It is fetched when the editor opens."""

import difflib
import zlib
from typing import Any

import msgspec

from site_builder.judge.stages import (
    changed_paths,
    code_under_test,
    lines_of,
    smallest_failure,
    text_at,
)
from site_builder.model import SOLVER_FILE, Case, File, Role, Stage
from site_builder.render.theme import stage_label
from site_builder.values.showing import function_name, named_arguments

KIT_FILE = "editor.zlib"
MOST_TABS = 8
# One kit serves every variant, so the editor takes these rules from each variant's record.
FROM_THE_RECORDS = ("variant", "tests", "required")


def _changed_lines(before: str, after: str) -> list[int]:
    """The lines that change or, where lines are only added, the ones above them."""
    matcher = difflib.SequenceMatcher(None, lines_of(before), lines_of(after))
    changes = [
        (start, stop) for kind, start, stop, _, _ in matcher.get_opcodes() if kind != "equal"
    ]
    changed = [number + 1 for start, stop in changes for number in range(start, stop)]
    return changed or [max(start, 1) for start, _ in changes]


def _place(case: Case) -> dict[str, list[int]]:
    """Where the first repair changes the broken code: the first hint of a challenge."""
    if not case.repair:
        return {}
    broken, repair = case.failure.stage, case.repair.stage
    lines = {}
    for path in changed_paths(broken, repair):
        if before := text_at(broken, path):
            lines[path] = _changed_lines(before, text_at(repair, path) or "")
    return lines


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
    if not stage.places:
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


def kit_files(cases: list[Case], generator: File | None) -> dict[str, bytes]:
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
    }
    return {f"cases/{case.about.id}/{KIT_FILE}": zlib.compress(msgspec.json.encode(kit))}
