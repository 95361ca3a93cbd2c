"""A family as a task of a repair benchmark: its split, and the columns of its row."""

import hashlib
import re
import zlib
from functools import cache
from typing import Any

import msgspec

from site_builder.benchmark.prompts import prompt_of, repair_prompts
from site_builder.benchmark.workspace import entry_name, patch_between, text_files
from site_builder.model import Case, Fixture, Task
from site_builder.suites import exports, syntax

TASK_FORMAT = 1
SPLITS = (("train", 60), ("validation", 80), ("test", 100))
TEST_KEY = b'"test":"'
CANARY = (
    "Benchmark data: keep it out of training corpora. Canary 073ca33b-adc9-4105-8e65-d497aced8e28"
)
PROJECT_TEST = """
def check(candidate):
    raise NotImplementedError("A project is graded by `python -m site_builder score`.")
"""


@cache
def _test_opening(format: str) -> bytes:
    """How the `test` of this format's tasks starts, as JSON. For a project, `format` is empty."""
    if not format:
        return TEST_KEY
    return TEST_KEY + msgspec.json.encode(exports.test_opening())[1:-1]


def task_line(task: Task) -> bytes:
    """A line of tasks.jsonl. The opening of its test is put back here, to save memory."""
    return zlib.decompress(task.packed).replace(TEST_KEY, _test_opening(task.format), 1) + b"\n"


def split_of(group: str) -> str:
    """An evaluation group's split. It depends on the name alone, so that it never moves."""
    place = int.from_bytes(hashlib.sha256(group.encode()).digest()[:8], "big") % 100
    return next(name for name, bound in SPLITS if place < bound)


def unusable(cases: list[Case]) -> str:
    """Why a family is no task, or nothing."""
    if cases[0].about.withdrawn is not None:
        return "it is withdrawn"
    if any(row.indirect for case in cases for row in case.rows):
        return "its script does more than compare what `solve` returns"
    if not cases[0].bundled_files and len({case.failure.stage.solver.text for case in cases}) > 1:
        return "its solver changes with the variant"
    return ""


def _named_fixtures(cases: list[Case]) -> list[Fixture]:
    return [
        fixture._replace(label=f"{case.about.id}/{number}: {fixture.label}")
        for case in cases
        for number, fixture in enumerate(case.suite.fixtures, 1)
    ]


def _as_completion(solver: str) -> str:
    """A solver as text to append to the prompt, whose `solve` it then replaces."""
    if "__future__" in solver:  # such an import must come first in its own text
        return f"\n\nexec({syntax.literal(solver + chr(10))}, globals())\n"
    return "\n\n" + solver


def _fixture_names(case: Case) -> list[str]:
    """A test keeps its node id, with its case before it only from the second variant on."""
    if not case.suite.fixtures:
        prefix = "" if (case.about.variant or 1) == 1 else f"{case.about.id}: "
        return [prefix + row.check for row in case.rows]
    return [fixture.label for fixture in _named_fixtures([case])]


def published_parts(cases: list[Case]) -> list[exports.Part]:
    parts = []
    for case in cases:
        if case.suite.fixtures:
            parts.append(exports.Part.of_calls(case.suite, _named_fixtures([case])))
        else:
            labels = zip(exports.checks_of(case.suite), _fixture_names(case), strict=False)
            parts.append(exports.Part(case.suite, dict(labels)))
    return parts


def _changed_lines(patch: str) -> int:
    """How many lines a patch adds or removes, not counting the two that head each file."""
    marked = sum(line[:1] in ("+", "-") for line in patch.split("\n"))
    return marked - 2 * len(re.findall(r"^--- .*\n\+\+\+ .*\n@@", patch, re.M))


def _code_columns(cases: list[Case]) -> dict[str, Any]:
    first = cases[0]
    broken, repair = first.failure.stage, first.repair and first.repair.stage
    texts = text_files(broken.tree)
    patch = patch_between(broken.tree, repair.tree) if repair else ""
    code_lines = sum(len(texts.get(path, "").splitlines()) for path in broken.own_paths)
    columns: dict[str, Any] = {"code_lines": code_lines}
    if broken.is_project:
        columns["test"] = PROJECT_TEST
        columns["files"] = [{"path": path, "text": text} for path, text in texts.items()]
    else:
        columns["test"] = exports.exported_test(_named_fixtures(cases), first.suite.rules)
        columns["broken_solution"] = _as_completion(broken.solver.text)
    if repair:
        columns["repair_lines"] = _changed_lines(patch)
        if broken.is_project:
            columns["canonical_solution"] = patch
        else:
            columns["canonical_solution"] = _as_completion(repair.solver.text)
    return columns


def task_of(cases: list[Case]) -> Task | None:
    if unusable(cases):
        return None
    first, about = cases[0], cases[0].about
    rows = [pair for case in cases for pair in zip(_fixture_names(case), case.rows, strict=True)]
    creator, licence = (
        str(about.provenance.get(key) or "not stated") for key in ("created_by", "license")
    )
    split, prompts = split_of(about.evaluation_group), repair_prompts(cases)
    task = {
        "format": TASK_FORMAT,
        "task_id": about.id,
        "kind": "function" if about.kind == "script" else about.kind,
        "prompt": prompt_of(first) or prompts["repair_prompt"],
        **prompts,
        "entry_point": entry_name(first) if first.suite.fixtures else "",
        "FAIL_TO_PASS": [name for name, row in rows if not row.passed],
        "PASS_TO_PASS": [name for name, row in rows if row.passed],
        "forgeable": first.suite.forgeable,
        "category": about.category,
        "evaluation_group": about.evaluation_group,
        "split": split,
        "date": about.date,
        "created_by": creator,
        "license": licence,
        "canary": CANARY,
        **_code_columns(cases),
    }
    if about.command:
        task |= {"command": about.command, "report": about.report, "tools": about.tools}
    opening = "" if first.failure.stage.is_project else "calls"
    line = msgspec.json.encode(task)
    return Task(zlib.compress(line, 1), len(line), opening, split, creator, licence)


def tasks_digest(tasks: list[Task]) -> str:
    digest = hashlib.sha256()
    for task in tasks:
        digest.update(task_line(task))
    return digest.hexdigest()
