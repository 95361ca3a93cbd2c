"""The prompts of a task. None has the title, the root cause or the repair."""

import re
import textwrap
import zlib

from site_builder.benchmark.workspace import (
    entry_name,
    is_test_file,
    patch_between,
    text_files,
    workspace_of,
)
from site_builder.content.folder import NEW_NAMES, PLACEHOLDER
from site_builder.judge.stages import smallest_failure
from site_builder.model import Case, Observation, Role, Run, TestDetail
from site_builder.suites import syntax
from site_builder.values.showing import show, show_arguments

SHOWN_CHARACTERS = 40_000  # of a project's code. The files in which the stages differ always fit
PEERS = 3  # files of about the same size that are shown with each of those, even beyond that
LISTED_FILES = 50
LISTED_FAILURES = 20
QUOTED_CHARACTERS = 20_000  # of a draft's further failing tests
WHOLE_FILE = "Reply with the whole corrected file."
EDITS = (
    "Reply with a unified diff, or with SEARCH/REPLACE blocks under the path of their file. "
    "The tests cannot be changed."
)


def fenced(text: str, language: str = "python") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}\n"


def _is_unwritten(case: Case, prose: str) -> bool:
    return case.about.draft and (not prose.strip() or PLACEHOLDER in prose)


def _statement(case: Case, prose: str) -> str:
    """The prose, or where a draft has not written it yet, what fails."""
    if not _is_unwritten(case, prose):
        return prose.strip()
    failing = [f"- {row.check}" for row in case.rows if not row.passed]
    if len(failing) > LISTED_FAILURES:
        failing[LISTED_FAILURES:] = [f"- and {len(failing) - LISTED_FAILURES:,} more"]
    opening = f"These {case.suite.noun}s fail. They must pass, and so must all that pass now."
    return "\n".join([opening, "", *failing])


def _new_names(case: Case) -> str:
    return "".join(part.text for part in case.about.sections if part.heading == NEW_NAMES)


def statement_for_an_agent(case: Case) -> str:
    """It has the code and the tests in its checkout."""
    return f"{_statement(case, case.about.contract)}\n\n{_new_names(case)}".strip()


def prompt_of(case: Case) -> str:
    """The signature, with the contract as its docstring. A project has no such thing."""
    if case.failure.stage.is_project:
        return ""
    contract = (
        _statement(case, case.about.contract).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    )
    contract = re.sub(r"[\x00-\x09\x0b-\x1f]", lambda match: f"\\x{ord(match[0]):02x}", contract)
    docstring = re.sub(r"\n(?!\n)", "\n    ", contract)
    parameters = syntax.standalone(case.signature)
    *classes, name = entry_name(case).split(".")
    text = f'def {name}({parameters}):\n    """{docstring}\n    """\n'
    if classes:
        text = f"@staticmethod\n{text}"
    for owner in reversed(classes):
        text = f"class {owner}:\n{textwrap.indent(text, '    ')}"
    return text


def failing_call(call: str, expected: str, actual: str, is_example: bool) -> str:
    if is_example:
        expected += "  (other answers may be right too)"
    return f"    {call}\n    expected: {expected}\n    actual:   {actual}\n"


def what_failed(detail: TestDetail) -> str:
    compared = f"assert {detail.left} {detail.operator} {detail.right}"
    return compared if detail.operator else detail.message


def _fenced_file(text: str, path: str) -> str:
    return fenced(text, "python" if path.endswith(".py") else "")


def _source_of(detail: TestDetail, run: Run) -> str:
    lines = run.stage.tree.get(detail.path, b"").decode(errors="replace").split("\n")
    return "\n".join(lines[max(detail.first_line - 1, 0) : detail.last_line])


def _example(case: Case, run: Run, row: Observation) -> str:
    detail = row.note.test
    if not detail:
        call = f"{entry_name(case)}({show_arguments(row.input)})"
        expected = show(row.typed_expected or row.expected)
        return failing_call(call, expected, show(row.actual), bool(case.about.accept))
    source = _source_of(detail, run)
    failure = fenced(what_failed(detail) or show(row.actual), "text")
    return f"{row.check}\n\n{_fenced_file(source, detail.path)}\nIt fails with:\n\n{failure}"


def _further_examples(case: Case, first: Observation) -> str:
    """Where no contract is written, only the failing tests tell what is asked for."""
    seen, text = set(), ""
    for row in [first, *(row for row in case.rows if not row.passed)]:
        detail = row.note.test
        if detail and (detail.path, detail.first_line) not in seen:
            seen.add((detail.path, detail.first_line))
            if row is not first and len(text) < QUOTED_CHARACTERS:
                text += f"{_example(case, case.failure, row)}\n"
    return text


def _with_peers(faulty: str, sizes: dict[str, int]) -> list[str]:
    """A run of files by size, in which this one may have any place."""
    most = max(SHOWN_CHARACTERS, 4 * sizes[faulty])
    ranked = sorted((path for path in sizes if sizes[path] <= most), key=sizes.__getitem__)
    place = zlib.crc32(f"{faulty} {sizes[faulty]}".encode()) % (PEERS + 1)
    start = max(min(ranked.index(faulty) - place, len(ranked) - PEERS - 1), 0)
    return ranked[start : start + PEERS + 1]


def _code(case: Case) -> str:
    stage = case.failure.stage
    if not case.failure.stage.is_project:
        return fenced(stage.solver.text)
    workspace, texts = workspace_of(case, ""), text_files(stage.tree)
    own = [path for path in workspace.own if path in texts]
    rest = [path for path in stage.tree if path not in own and not is_test_file(path)]
    code = [path for path in rest if case.suite.is_code(path) and texts.get(path)]
    sizes = {path: len(texts[path]) for path in sorted([*own, *code])}
    shown = {path for faulty in own for path in _with_peers(faulty, sizes)}
    room = SHOWN_CHARACTERS - sum(sizes[path] for path in shown)
    for path in sorted(sizes, key=sizes.__getitem__):
        if path not in shown and sizes[path] <= room:
            shown.add(path)
            room -= sizes[path]
    sections = []
    for path in sorted(shown):
        heading = f"{path} (it cannot be changed)" if workspace.locks(path) else path
        sections.append(f"{heading}\n\n{_fenced_file(texts[path], path)}")
    others = sorted(set(rest) - shown)
    if len(others) > LISTED_FILES:
        others[LISTED_FILES:] = ["and more"]
    if others:
        sections.append(f"Not shown: {', '.join(others)}\n")
    return "\n".join(sections)


def _prompt(case: Case, complaint: str, sections: dict[str, str]) -> str:
    if case.failure.stage.is_project:
        opening = f"This project {complaint} {EDITS}\n"
    else:
        opening = f"The function `{entry_name(case)}` {complaint} {WHOLE_FILE}\n"
    parts = (f"## {name}\n\n{text.rstrip()}\n" for name, text in sections.items() if text.strip())
    return "\n".join([opening, *parts])


def _retry_prompt(cases: list[Case], name: str, code: str) -> str:
    case = next(case for case in cases if name in case.runs and not case.runs[name].result.passed)
    run, broken = case.runs[name], case.failure.stage
    failing = (row for row in run.result.observations if not row.passed)
    row = min(failing, key=lambda row: len(repr((row.input, row.expected))))
    complaint = "does not keep its contract, and one fix did not work."
    if case.failure.stage.is_project:
        complaint += " That fix has been undone."
        attempt = fenced(patch_between(broken.tree, run.stage.tree), "diff")
    else:
        attempt = fenced(run.stage.solver.text)
    sections = {
        "Contract": _statement(case, case.about.contract),
        NEW_NAMES: _new_names(case),
        "Code": code,
        "This fix did not work": attempt,
        "An example on which that fix fails": _example(case, run, row),
    }
    return _prompt(case, complaint, sections)


def repair_prompts(cases: list[Case]) -> dict[str, str | list[str]]:
    """A task's prompts for a repair, by the names of their columns in the export."""
    first = cases[0]
    code = _code(first)
    example = smallest_failure(first)
    both = {
        NEW_NAMES: _new_names(first),
        "Code": code,
        "A failing example": _example(first, first.failure, example),
    }
    if _is_unwritten(first, first.about.contract):
        both["The other failing tests"] = _further_examples(first, example)
    attempts = dict.fromkeys(
        name
        for case in cases
        for name, run in case.with_role(Role.ATTEMPT).items()
        if not run.result.passed
    )
    contract = _statement(first, first.about.contract)
    symptom = _statement(first, first.about.abstract)
    return {
        "repair_prompt": _prompt(
            first, "does not keep its contract.", {"Contract": contract, **both}
        ),
        "symptom_prompt": _prompt(first, "has a bug.", {"Symptom": symptom, **both}),
        "retry_prompts": [_retry_prompt(cases, name, code) for name in attempts],
    }
