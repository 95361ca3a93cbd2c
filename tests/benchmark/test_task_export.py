"""The export, read by us and by the researchers' own tools."""

import gzip
import hashlib
import json
import shlex
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest
from driver import (
    ATTEMPT,
    BODY,
    BROKEN,
    FIXED,
    REPAIR,
    Archive,
    environment,
    foreign_record,
    need,
    tree,
)
from manual import example
from scoring_tools import exported, read_lines, scored, write_lines

from site_builder.benchmark.formats import COLUMNS, licence_keys
from site_builder.benchmark.tasks import split_of

HELD = "def solve(total, size):\n    return (total + size - 1) // size  # for members' eyes\n"
# Its names are those that a test might use, and its annotation needs the import.
AWKWARD = """\
from __future__ import annotations

FIXTURES = HARNESS = 1


def check(total, size) -> NotDefined:
    return -(-total // size) * FIXTURES * HARNESS


def solve(total, size):
    return check(total, size)
"""
CONTRACT = 'Return the "pages": """a\\b""" and \\'
HUMAN_EVAL = """\
from human_eval.evaluation import evaluate_functional_correctness as run
run("samples.jsonl", [1], 2, {seconds}, problem_file={tasks!r}, ignore_incomplete=True)
"""
DATASETS = """\
import datasets, json, sys
for folder in sys.argv[1:]:
    # With small chunks, the columns would be guessed from the first task alone.
    whole = datasets.load_dataset(folder, split="test", chunksize=1000)
    print(json.dumps(whole.to_list(), default=str))
splits = datasets.load_dataset(sys.argv[1], "splits", chunksize=1000)
print(json.dumps({name: split.to_list() for name, split in splits.items()}, default=str))
"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("export"))
    archive.write("site.toml", 'name = "A: \\"b\\""\ncreated_by = "The makers"\nlayout = "compact"')
    only_failing = "def fixtures(variant):\n    return [('over', (11, 10), 2)]\n"
    keys = 'repair = "members"\nevaluation_group = "paging"'
    archive.family("held", "T-001", keys, fixed=HELD, attempt=None, fixtures=only_failing)
    archive.family("pages", "T-011", 'evaluation_group = "paging"\ndate = 2025-03-09', repair=None)
    body = BODY.replace("Return how many pages of `size` hold `total` items.", CONTRACT)
    in_test_split = 'evaluation_group = "paging-1"'
    archive.family("awkward", "T-021", in_test_split, body=body, fixed=AWKWARD, repair=None)
    archive.family("gone", "T-031", 'withdrawn = "A duplicate."', repair=None)
    archive.add_record(foreign_record())
    archive.tasks = exported(archive)
    return archive


def run_peer(program, folder, *arguments):
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(folder / "hf")}
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment(**offline), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def human_eval(tasks, folder, column, seconds=60):
    """Whether human-eval's scorer passes that column of each task that has it."""
    need(find_spec("human_eval"), "human-eval")
    rows = [task for task in read_lines(tasks) if column in task]
    samples = [{"task_id": task["task_id"], "completion": task[column]} for task in rows]
    write_lines(folder / "samples.jsonl", samples)
    run_peer(HUMAN_EVAL.format(tasks=str(tasks), seconds=seconds), folder)
    results = read_lines(folder / "samples.jsonl_results.jsonl")
    return {each["task_id"]: each["passed"] for each in results}


def test_a_task_has_its_columns(mixed):
    assert list(mixed.tasks) == ["T-001", "T-011", "T-021", "XR-0101"]
    task = dict(mixed.tasks["T-011"])
    assert "def check(candidate" in task.pop("test")
    contract = "Return how many pages of `size` hold `total` items."
    code = f"## Code\n\n```python\n{BROKEN}```\n\n"
    assert task.pop("symptom_prompt") == (
        "The function `solve` has a bug. Reply with the whole corrected file.\n\n"
        f"## Symptom\n\nThe last items cannot be reached.\n\n{code}"
        "## A failing example\n\n    solve(11, 10)\n    expected: 2\n    actual:   1\n"
    )
    [retry] = task.pop("retry_prompts")
    assert retry.endswith(
        f"{contract}\n\n{code}## This fix did not work\n\n```python\n{ATTEMPT}```\n\n"
        "## An example on which that fix fails\n\n"
        "    solve(10, 10)\n    expected: 1\n    actual:   2\n"
    )
    assert task.pop("canary") in (mixed.folder / "export/README.md").read_text()
    assert task == {
        "format": 1,
        "kind": "function",
        "forgeable": False,
        "date": "2025-03-09",
        "code_lines": 2,
        "repair_lines": 3,
        "task_id": "T-011",
        "prompt": f'def solve(total, size):\n    """{contract}\n    """\n',
        "repair_prompt": "The function `solve` does not keep its contract. "
        f"Reply with the whole corrected file.\n\n## Contract\n\n{contract}\n\n"
        f"## Code\n\n```python\n{BROKEN}```\n\n"
        "## A failing example\n\n    solve(11, 10)\n    expected: 2\n    actual:   1\n",
        "entry_point": "solve",
        "FAIL_TO_PASS": ["T-011/1: one over", "T-012/1: one over"],
        "PASS_TO_PASS": [
            f"{case}/{fixture}"
            for case in ("T-011", "T-012")
            for fixture in ("2: exactly full", "3: size of zero")
        ],
        "category": "Paging",
        "evaluation_group": "paging",
        "split": split_of("paging"),
        "broken_solution": "\n\n" + BROKEN,
        "canonical_solution": "\n\n" + FIXED,
        "created_by": "The makers",
        "license": "CC0-1.0",
    }


def test_any_contract_is_the_docstring_of_the_prompt(mixed):
    names = {}
    exec(mixed.tasks["T-021"]["prompt"], names)
    assert names["solve"].__doc__.strip() == CONTRACT


def test_the_card_gives_licence_credit_python_and_digest(mixed):
    files = tree(mixed.folder / "export")
    card = files["README.md"].decode()
    assert hashlib.sha256(files["tasks.jsonl"]).hexdigest() in card
    assert "Python {}.{}.{}".format(*sys.version_info) in card
    assert 'license: "cc0-1.0"' in card
    assert "Credit: The makers" in card and "Credit: Another archive" in card


@pytest.mark.parametrize(
    ("licences", "keys"),
    [
        ({"MIT"}, ["mit"]),
        ({"GPL-3.0-or-later"}, ["gpl-3.0"]),
        ({"CC BY 4.0"}, ["cc-by-4.0"]),
        ({"0BSD"}, ["other", "0bsd"]),
        ({"All rights reserved."}, ["other", "all-rights-reserved"]),
        ({"MIT", "CC0-1.0"}, ["other", "cc0-1.0-and-mit"]),
    ],
)
def test_the_cards_licence_is_one_that_the_hub_knows(licences, keys):
    assert list(licence_keys(licences).values()) == keys


def test_a_split_that_loses_its_tasks_loses_its_file(archive):
    groups = {split_of(f"g{number}"): f"g{number}" for number in range(30)}
    for split in ("train", "test"):
        archive.family(keys=f'evaluation_group = "{groups[split]}"')
        exported(archive)
        assert list(tree(archive.folder / "export/splits")) == [f"{split}.jsonl"]


def test_splits_depend_on_the_group_alone(mixed):
    assert mixed.tasks["T-001"]["split"] == mixed.tasks["T-011"]["split"]
    sizes = Counter(split_of(f"group-{number}") for number in range(1000))
    assert sizes == {"train": 595, "test": 202, "validation": 203}


def test_held_repairs_are_exported_only_on_request(mixed):
    assert not {"canonical_solution", "repair_lines"} & set(mixed.tasks["T-001"])
    public = b"".join(tree(mixed.folder / "export").values()).decode()
    assert "members' eyes" not in public and REPAIR.strip() not in public
    assert exported(mixed, "--include-held", out="all")["T-001"]["canonical_solution"][2:] == HELD
    assert "Do not publish" in (mixed.folder / "all/README.md").read_text()


@pytest.mark.parametrize(
    ("out", "existing", "complaint"),
    [
        ("public/export", None, "is in a site"),
        ("site/export", "site/.nojekyll", "is in a site"),
        ("content/export", None, "is in the content"),
        ("notes", "notes/README.md", "would be overwritten"),
        ("notes", "notes/tasks.jsonl", "would be overwritten"),
        ("notes", "notes/splits/train.jsonl", "would be overwritten"),
    ],
)
def test_an_export_goes_nowhere_that_it_would_harm(archive, out, existing, complaint):
    archive.family()
    if existing:
        archive.write(f"../{existing}", "mine")
    before = tree(archive.folder)
    assert complaint in archive.run("export", "--out", out, "--include-held", status=2).stderr
    assert tree(archive.folder) == before


def test_exporting_again_changes_nothing(mixed):
    before = tree(mixed.folder / "export")
    exported(mixed)
    assert tree(mixed.folder / "export") == before


def test_datasets_loads_the_export_and_the_compact_sites_download(mixed, tmp_path):
    mixed.run("build")
    download = gzip.decompress((mixed.public / "export/tasks.jsonl.gz").read_bytes())
    assert download == (mixed.folder / "export/tasks.jsonl").read_bytes()
    need(find_spec("datasets"), "datasets")
    assert mixed.tasks["T-001"]["PASS_TO_PASS"] == []
    (tmp_path / "export").symlink_to(mixed.folder / "export")
    loading = example("docs/research.md", "Using an archive as a repair benchmark", "python")
    program = f"{DATASETS}{loading}print(json.dumps(tasks.to_list(), default=str))"
    printed = run_peer(program, tmp_path, mixed.folder / "export", mixed.public / "export")
    rows = [dict.fromkeys(COLUMNS) | task for task in mixed.tasks.values()]
    splits = {row["split"]: [r for r in rows if r["split"] == row["split"]] for row in rows}
    assert len(splits) > 1
    assert [json.loads(line) for line in printed.splitlines()] == [
        rows,
        rows,
        splits,
        splits["test"],
    ]


def test_human_eval_takes_awkward_solvers_and_records(mixed, tmp_path):
    tasks = mixed.folder / "export/tasks.jsonl"
    assert human_eval(tasks, tmp_path, "canonical_solution") == {"T-011": True, "T-021": True}


def test_human_evals_own_command_grades_the_export(mixed, tmp_path):
    need(find_spec("human_eval"), "human-eval")
    (tmp_path / "export").symlink_to(mixed.folder / "export")
    broken = [
        {"task_id": name, "completion": t["broken_solution"]} for name, t in mixed.tasks.items()
    ]
    repair = {"task_id": "T-011", "completion": mixed.tasks["T-011"]["canonical_solution"]}
    write_lines(tmp_path / "samples.jsonl", [*broken, repair])
    program, *arguments = shlex.split(example("docs/research.md", "With human-eval", "sh"))
    subprocess.run([Path(sys.executable).with_name(program), *arguments], cwd=tmp_path, check=True)
    results = read_lines(tmp_path / "samples.jsonl_results.jsonl")
    assert [each["passed"] for each in results] == [False] * len(broken) + [True]


@pytest.mark.slow
def test_human_eval_agrees_on_the_shipped_archive(shipped, tmp_path):
    shipped.run("export", "--out", tmp_path / "all", "--include-held")
    tasks = tmp_path / "all/tasks.jsonl"
    rows = read_lines(tasks)
    assert len(rows) == len(list(shipped.content.rglob("case.md")))
    functions = [row for row in rows if row["kind"] == "function"]  # human-eval runs no project
    tasks.write_text("".join(json.dumps(row) + "\n" for row in functions))
    names = [row["task_id"] for row in functions]
    assert len(names) >= 60
    assert human_eval(tasks, tmp_path, "canonical_solution") == dict.fromkeys(names, True)
    # One of these never ends, and waits out the limit.
    assert human_eval(tasks, tmp_path, "broken_solution", 3) == dict.fromkeys(names, False)


def test_imported_records_are_tasks(archive, sample_records):
    archive.run("import", *sample_records)
    tasks = exported(archive)
    sizes = {name: (len(t["FAIL_TO_PASS"]), len(t["PASS_TO_PASS"])) for name, t in tasks.items()}
    if "PS-0099" in sizes:
        assert (sizes["PS-0099"], sum(sizes["WH-6"]), len(sizes)) == ((2, 2), 45, 4)
    else:
        assert sizes == {"FA-41036": (5, 30), "FA-41136": (30, 5), "FA-90311": (35, 10)}
    samples = [{"task_id": name, "completion": t["broken_solution"]} for name, t in tasks.items()]
    report, _ = scored(archive, samples)
    assert report["results"]["repeats_broken"] == report["tasks_without_held_out"] == len(tasks)


def test_an_export_replaces_no_samples_and_follows_no_link_into_the_content(archive):
    archive.family(variants=1)
    [task] = exported(archive).values()
    split = archive.folder / f"export/splits/{task['split']}.jsonl"
    samples = split.read_bytes().replace(b'{"', b'{"completion":"pass","', 1)
    split.write_bytes(samples)
    assert "would be overwritten" in archive.run("export", "--out", "export", status=2).stderr
    assert split.read_bytes() == samples

    links = [("splits", "../content", "in the content"), ("README.md", "gone", "not a regular")]
    for number, (name, target, complaint) in enumerate(links):
        (archive.folder / str(number)).mkdir()
        (archive.folder / str(number) / name).symlink_to(target)
        assert complaint in archive.run("export", "--out", number, status=2).stderr
