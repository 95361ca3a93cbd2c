"""The files of an export: the tasks as JSON Lines, and a dataset card for Hugging Face.

To add a format, yield its file in `export_files` and name it in `FILES`. Both the `export` command
and a built site then have it, and the leak audit reads it.
"""

import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from site_builder.benchmark.destinations import every_row
from site_builder.benchmark.tasks import CANARY, SPLITS, task_line, tasks_digest
from site_builder.common.limits import MIB
from site_builder.model import Task
from site_builder.render.theme import Theme
from site_builder.version import PYTHON

MOST_PLAIN_TASKS = 5000
MOST_PLAIN_PROJECT_BYTES = 4 * MIB
TASKS_IN_A_STRETCH = 128  # on average
PLAIN, GZIPPED, XZ = "tasks.jsonl", "tasks.jsonl.gz", "tasks.jsonl.xz"
# Both kinds of file may be several streams, one after another. gzip looks back 32 KiB, and xz far
# enough to store once what each task of a project repeats.
COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    GZIPPED: partial(zlib.compress, wbits=16 + zlib.MAX_WBITS),
    XZ: partial(lzma.compress, preset=3),
}
TEXT, TEXTS, NUMBER = "dtype: string", "sequence: string", "dtype: int64"
# Stated, because a loader guesses from the first rows, which may lack a column or have empty lists.
COLUMNS = {
    "format": NUMBER,
    **dict.fromkeys(("task_id", "kind", "prompt", "repair_prompt", "symptom_prompt"), TEXT),
    "retry_prompts": TEXTS,
    **dict.fromkeys(("entry_point", "test"), TEXT),
    **dict.fromkeys(("FAIL_TO_PASS", "PASS_TO_PASS"), TEXTS),
    **dict.fromkeys(("command", "report"), TEXT),
    "tools": TEXTS,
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


def _is_card(data: bytes) -> bool:
    return data.startswith(b"---") and b"Task digest, the SHA-256 of" in data


def _is_tasks(data: bytes) -> bool:
    """A file of samples may repeat each task's columns, but it adds one of its own."""
    return every_row(data, lambda keys: "repair_prompt" in keys and keys <= COLUMNS.keys())


# Each file that `export` may write, with the test by which it knows that it may replace one.
FILES = {
    "README.md": _is_card,
    PLAIN: _is_tasks,
    **{f"splits/{name}.jsonl": _is_tasks for name, _ in SPLITS},
}


def compress(file: str, tasks: list[Task]) -> bytes:
    return COMPRESSORS[file](b"".join(map(task_line, tasks)))


def _stretches(tasks: list[Task]) -> list[list[Task]]:
    """A task itself decides whether it starts one, so an edit leaves the others alone."""
    stretches: list[list[Task]] = [[]]
    for task in tasks:
        if stretches[-1] and zlib.crc32(task.packed) % TASKS_IN_A_STRETCH == 0:
            stretches.append([])
        stretches[-1].append(task)
    return stretches


def export_files(
    theme: Theme,
    tasks: list[Task],
    file: str = PLAIN,
    held: bool = False,
    compress: Callable[[str, list[Task]], bytes] = compress,
) -> Iterator[tuple[str, bytes]]:
    """The files of an export. To save room, a compressed one has no file for each split."""
    splits = {name: [task for task in tasks if task.split == name] for name, _ in SPLITS}
    split_files = {}
    if file == PLAIN:
        yield file, b"".join(map(task_line, tasks))
        split_files = {name: f"splits/{name}.jsonl" for name in splits if splits[name]}
    else:
        yield file, b"".join(compress(file, stretch) for stretch in _stretches(tasks))
    for name, path in split_files.items():
        yield path, b"".join(map(task_line, splits[name]))
    sizes = {name: len(splits[name]) for name in splits}
    card = _dataset_card(theme, tasks, file=file, split_files=split_files, splits=sizes, held=held)
    yield "README.md", card


def file_on_site(theme: Theme, families: int, tasks: list[Task]) -> str:
    """Many tasks would take most of a build's memory, and real projects most of a site's room."""
    if theme.site.layout == "compact" or families > MOST_PLAIN_TASKS:
        return GZIPPED
    if sum(task.size for task in tasks if not task.format) > MOST_PLAIN_PROJECT_BYTES:
        return XZ
    return PLAIN


def licence_keys(licences: set[str]) -> dict[str, str]:
    """The card's keys for the licences of its tasks."""
    names = sorted({re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-.") for name in licences})
    if len(names) == 1:
        name = re.sub(r"-only$|-or-later$|(?<=odbl|pddl)-1\.0$", "", names[0])
        if HUB_LICENCES.fullmatch(name):
            return {"license": name}
    return {"license": "other", "license_name": "-and-".join(filter(None, names))[:100] or "other"}


def _dataset_card(theme: Theme, tasks: list[Task], **variables: Any) -> bytes:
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
        longest=max((task.size for task in tasks), default=0),
        digest=tasks_digest(tasks),
        canary=CANARY,
        python=PYTHON,
        **variables,
    )
