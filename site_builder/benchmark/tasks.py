"""A family as a task of a repair benchmark, and the files of an export."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec

from site_builder.benchmark.prompts import prompt_of, repair_prompts
from site_builder.benchmark.workspace import entry_name, patch_between, text_files
from site_builder.model import Case, Fixture, Task
from site_builder.render.theme import Theme
from site_builder.suites import exports, syntax
from site_builder.version import PYTHON

# The card that tells Hugging Face, and a reader, what an export holds.


TEXT, TEXTS, NUMBER = "dtype: string", "sequence: string", "dtype: int64"
# Stated, because a loader guesses from the first rows, which may lack a column or have empty lists.
COLUMNS = {
    "format": NUMBER,
    **dict.fromkeys(("task_id", "kind", "prompt", "repair_prompt", "symptom_prompt"), TEXT),
    "retry_prompts": TEXTS,
    **dict.fromkeys(("entry_point", "test"), TEXT),
    **dict.fromkeys(("FAIL_TO_PASS", "PASS_TO_PASS"), TEXTS),
    "forgeable": "dtype: bool",
    **dict.fromkeys(("category", "evaluation_group", "split", "broken_solution"), TEXT),
    "date": "dtype: date32",  # as a string, the loader would add a time of day
    "files": "list: [{name: path, dtype: string}, {name: text, dtype: string}]",
    "code_lines": NUMBER,
    **dict.fromkeys(("created_by", "license", "canary", "canonical_solution"), TEXT),
    "repair_lines": NUMBER,
}
# The Hub refuses a card with a licence that is not on its list. These are those for code and data.
HUB_LICENCES = re.compile(
    r"mit|isc|zlib|ncsa|unlicense|wtfpl|postgresql|ms-pl|odc-by|odbl|pddl|c-uda|gfdl|cc0-1\.0"
    r"|(apache|artistic|ecl|mpl)-2\.0|(afl|osl|agpl)-3\.0|bsl-1\.0|epl-[12]\.0|eupl-1\.1"
    r"|bsd(-2-clause|-3-clause(-clear)?)?|gpl(-[23]\.0)?|lgpl(-2\.1|-3\.0)?"
    r"|cc-by(-sa|-nc|-nc-nd|-nc-sa)?-[34]\.0|cc-by-nd-4\.0|cdla-(sharing-1|permissive-[12])\.0"
)


def licence_keys(licences: set[str]) -> dict[str, str]:
    """The card's keys for the licences of its tasks."""
    names = sorted({re.sub(r"[^a-z0-9.]+", "-", each.lower()).strip("-.") for each in licences})
    if len(names) == 1:
        name = re.sub(r"-only$|-or-later$|(?<=odbl|pddl)-1\.0$", "", names[0])
        if HUB_LICENCES.fullmatch(name):
            return {"license": name}
    return {"license": "other", "license_name": "-and-".join(filter(None, names))[:100] or "other"}


def dataset_card(theme: Theme, tasks: list[Task], **variables: Any) -> bytes:
    licence = licence_keys({task.license for task in tasks})
    return theme.render(
        "dataset_card.md.jinja",
        "README.md",
        name=json.dumps(theme.site.name),
        license=json.dumps(licence["license"]),
        license_name=licence.get("license_name"),
        columns=COLUMNS,
        credits=sorted({(task.creator, task.license) for task in tasks}),
        count=len(tasks),
        python=PYTHON,
        **variables,
    )


# A family as a task of a repair benchmark, and the files of an export.


TASK_FORMAT = 1
MOST_PLAIN_TASKS = 5000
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
    return TEST_KEY + msgspec.json.encode(exports.test_opening() if format else "")[1:-1]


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
    if cases[0].suite.language != "python":
        return "its code is not Python"
    if any(row.indirect for case in cases for row in case.rows):
        return "its script does more than compare what `solve` returns"
    if not cases[0].bundled_files and len({case.failure.stage.solver.text for case in cases}) > 1:
        return "its solver changes with the variant"
    return ""


def named_fixtures(cases: list[Case]) -> list[Fixture]:
    return [
        fixture._replace(label=f"{case.about.id}/{number}: {fixture.label}")
        for case in cases
        for number, fixture in enumerate(case.suite.fixtures, 1)
    ]


def as_completion(solver: str) -> str:
    """A solver as text to append to the prompt, whose `solve` it then replaces."""
    if "__future__" in solver:  # such an import must come first in its own text
        return f"\n\nexec({syntax.literal(solver + chr(10))}, globals())\n"
    return "\n\n" + solver


def fixture_names(case: Case) -> list[str]:
    """A test keeps its node id, with its case before it only from the second variant on."""
    if not case.suite.fixtures:
        prefix = "" if (case.about.variant or 1) == 1 else f"{case.about.id}: "
        return [prefix + row.check for row in case.rows]
    return [fixture.label for fixture in named_fixtures([case])]


def published_parts(cases: list[Case]) -> list[exports.Part]:
    parts = []
    for case in cases:
        if case.suite.fixtures:
            parts.append(exports.Part.of_calls(case.suite, named_fixtures([case])))
        else:
            labels = zip(exports.checks_of(case.suite), fixture_names(case), strict=False)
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
    own = (texts.get(path, "") for path in broken.own_paths)
    columns: dict[str, Any] = {"code_lines": sum(len(text.splitlines()) for text in own)}
    if first.failure.stage.places:
        columns["test"] = PROJECT_TEST
        columns["files"] = [{"path": path, "text": text} for path, text in texts.items()]
    else:
        columns["test"] = exports.exported_test(named_fixtures(cases), first.suite.rules)
        columns["broken_solution"] = as_completion(broken.solver.text)
    if repair:
        columns["repair_lines"] = _changed_lines(patch)
        columns["canonical_solution"] = (
            patch if first.failure.stage.places else as_completion(repair.solver.text)
        )
    return columns


def task_of(cases: list[Case]) -> Task | None:
    if unusable(cases):
        return None
    first, about = cases[0], cases[0].about
    rows = [pair for case in cases for pair in zip(fixture_names(case), case.rows, strict=True)]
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
    opening = "" if first.failure.stage.places else "calls"
    return Task(zlib.compress(msgspec.json.encode(task), 1), opening, split, creator, licence)


def tasks_digest(tasks: list[Task]) -> str:
    digest = hashlib.sha256()
    for task in tasks:
        digest.update(task_line(task))
    return digest.hexdigest()


def _gzipped(lines: Iterator[bytes]) -> bytes:
    packer = zlib.compressobj(6, wbits=31)  # a gzip header without a time
    return b"".join([*map(packer.compress, lines), packer.flush()])


def is_gzipped_on_site(theme: Theme, families: int) -> bool:
    """A large export would otherwise take more memory than all the rest of a build."""
    return theme.site.layout == "compact" or families > MOST_PLAIN_TASKS


def export_files(
    theme: Theme, tasks: list[Task], gzipped: bool = False, held: bool = False
) -> Iterator[tuple[str, bytes]]:
    """The files of an export. To save room, a gzipped one has no file for each split."""
    file, lines = "tasks.jsonl" + ".gz" * gzipped, map(task_line, tasks)
    yield file, _gzipped(lines) if gzipped else b"".join(lines)
    splits = {name: [task for task in tasks if task.split == name] for name, _ in SPLITS}
    split_files = {
        name: f"splits/{name}.jsonl" for name, own in splits.items() if own and not gzipped
    }
    for name, path in split_files.items():
        yield path, b"".join(map(task_line, splits[name]))
    card = dataset_card(
        theme,
        tasks,
        file=file,
        split_files=split_files,
        splits={name: len(own) for name, own in splits.items()},
        digest=tasks_digest(tasks),
        canary=CANARY,
        held=held,
    )
    yield "README.md", card
