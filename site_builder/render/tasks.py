"""A family as a task of a repair benchmark, and the files of an export."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator

import msgspec

from site_builder import scripts, syntax
from site_builder.judge.comparison import smallest_failure
from site_builder.model import Case, Fixture, Task
from site_builder.render.theme import Theme
from site_builder.values import show, show_arguments
from site_builder.version import PYTHON

TASK_FORMAT = 1
SPLITS = (("train", 60), ("validation", 80), ("test", 100))
HARNESS_MARK = "\0harness\0"  # stands in for the harness while tasks are kept, to save room
TEST = """\
HARNESS = {harness}

FIXTURES = {fixtures}


def check(candidate):
    import json

    harness, rules = {{}}, json.loads('{rules}')
    exec(HARNESS, harness)
    for name, arguments, expected in json.loads(FIXTURES):
        reply = harness["call"](lambda: candidate, arguments, rules)
        assert harness["outcome"](reply, expected, rules) == "passed", name
"""


def task_line(task: Task) -> bytes:
    opening = b'"test":"HARNESS = '
    harness = scripts.literal(scripts.comparing_source())
    mark, source = (msgspec.json.encode(text)[1:-1] for text in (HARNESS_MARK, harness))
    return zlib.decompress(task.packed).replace(opening + mark, opening + source, 1) + b"\n"


def split_of(group: str) -> str:
    """From the group's name alone, so that no other family can move it."""
    place = int.from_bytes(hashlib.sha256(group.encode()).digest()[:8], "big") % 100
    return next(name for name, bound in SPLITS if place < bound)


def unusable(cases: list[Case]) -> str:
    """Why a family is no task, or nothing."""
    if cases[0].about.withdrawn is not None:
        return "it is withdrawn"
    if any(row.indirect for case in cases for row in case.rows):
        return "its script does more than compare what `solve` returns"
    if len({case.stages["broken"].solver.text for case in cases}) > 1:
        return "its solver changes with the variant"
    return ""


def named_fixtures(cases: list[Case]) -> list[Fixture]:
    return [
        fixture._replace(label=f"{case.about.id}/{number}: {fixture.label}")
        for case in cases
        for number, fixture in enumerate(case.fixtures, 1)
    ]


def prompt_of(case: Case) -> str:
    contract = case.about.contract.strip().replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    contract = re.sub(r"[\x00-\x09\x0b-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", contract)
    docstring = re.sub(r"\n(?!\n)", "\n    ", contract)
    parameters = syntax.signature(case.stages["broken"].solver, standalone=True)
    return f'def solve({parameters}):\n    """{docstring}\n    """\n'


def _repair_prompt(case: Case) -> str:
    row, solver = smallest_failure(case), case.stages["broken"].solver.text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", solver))])
    return (
        "The function `solve` does not keep its contract. Reply with the whole corrected file.\n\n"
        f"## Contract\n\n{case.about.contract.strip()}\n\n"
        f"## Code\n\n{fence}python\n{solver}{fence}\n\n"
        f"## A failing example\n\n    solve({show_arguments(row.input)})\n"
        f"    expected: {show(row.typed_expected or row.expected)}\n"
        f"    actual:   {show(row.actual)}\n"
    )


def as_completion(solver: str) -> str:
    """A whole file may follow the prompt: its `solve` replaces the prompt's."""
    return "\n\n" + re.sub(r"^from __future__ import .*\n", "", solver, flags=re.M)


def task_of(cases: list[Case]) -> Task | None:
    if unusable(cases):
        return None
    first, about = cases[0], cases[0].about
    fixtures, rows = named_fixtures(cases), [row for case in cases for row in case.rows]
    names = [fixture.label for fixture in fixtures]
    creator, licence = (
        str(about.provenance.get(key) or "not stated") for key in ("created_by", "license")
    )
    task = {
        "format": TASK_FORMAT,
        "task_id": about.id,
        "prompt": prompt_of(first),
        "repair_prompt": _repair_prompt(first),
        "entry_point": "solve",
        "test": TEST.format(
            harness=HARNESS_MARK,
            fixtures=scripts.fixtures_literal(fixtures),
            rules=scripts.rules_json(first.rules),
        ),
        "FAIL_TO_PASS": [name for name, row in zip(names, rows, strict=True) if not row.passed],
        "PASS_TO_PASS": [name for name, row in zip(names, rows, strict=True) if row.passed],
        "category": about.category,
        "evaluation_group": about.evaluation_group,
        "split": split_of(about.evaluation_group),
        "broken_solution": as_completion(first.stages["broken"].solver.text),
        "created_by": creator,
        "license": licence,
    }
    if "fixed" in first.stages:
        task["canonical_solution"] = as_completion(first.stages["fixed"].solver.text)
    return Task(
        zlib.compress(msgspec.json.encode(task), 1),
        split_of(about.evaluation_group),
        creator,
        licence,
    )


def tasks_digest(tasks: list[Task]) -> str:
    digest = hashlib.sha256()
    for task in tasks:
        digest.update(task_line(task))
    return digest.hexdigest()


def export_files(
    theme: Theme, tasks: list[Task], gzipped: bool = False, held: bool = False
) -> Iterator[tuple[str, bytes]]:
    name = "tasks.jsonl.gz" if gzipped else "tasks.jsonl"
    if gzipped:
        packer = zlib.compressobj(6, wbits=31)
        yield (
            name,
            b"".join([*(packer.compress(task_line(task)) for task in tasks), packer.flush()]),
        )
    else:
        yield name, b"".join(task_line(task) for task in tasks)
    licences = sorted({task.license for task in tasks})
    card = theme.render(
        "dataset_card.md.jinja",
        "README.md",
        file=name,
        name=json.dumps(theme.site.name),
        license=json.dumps(
            licences[0].lower() if len(licences) == 1 and " " not in licences[0] else "other"
        ),
        credits=sorted({(task.creator, task.license) for task in tasks}),
        splits={name: sum(task.split == name for task in tasks) for name, _ in SPLITS},
        count=len(tasks),
        digest=tasks_digest(tasks),
        python=PYTHON,
        held=held,
    )
    yield "README.md", card
