"""Reading samples, refusing bad ones, and keeping grades between runs."""

import gzip
import json
import os

import pytest
from driver import BROKEN, FIXED, Archive, foreign_record, tree
from scoring_tools import exported, scored, write_lines

from site_builder import api
from site_builder.benchmark.scoring import read_samples
from site_builder.options import Options
from site_builder.problems import ContentError

GOOD = json.dumps({"task_id": "T-001", "solution": FIXED + "# \u2028"}, ensure_ascii=False)
BAD = [
    ("[1, 2]", "not a JSON object"),
    ('{"task_id": "T-001", "solution": "def', "cut off"),
    ("task_id,solution", "invalid JSON"),
    ('{"task_id": 1, "solution": ""}', "no `task_id`"),
    ('{"task_id": "T-001", "solution": 5}', "no `solution`, `completion` or `patch`"),
    ('{"task_id": "HumanEval/0", "completion": ""}', "unknown task `HumanEval/0`"),
    ('{"task_id": "T-002", "completion": ""}', "unknown task `T-002`"),
    ('{"task_id": "T-011", "completion": ""}', "unknown task `T-011`"),
]


def distinct(count, source=FIXED):
    return [{"task_id": "T-001", "solution": f"{source}# {number}"} for number in range(count)]


def test_every_bad_line_is_named_before_anything_runs(archive):
    archive.family()
    archive.family("gone", "T-011", 'withdrawn = "A duplicate."')
    archive.write("../samples.jsonl", "\n".join([*(line for line, _ in BAD), "", GOOD]))
    done = archive.run("score", "samples.jsonl", "--results", "results.jsonl", status=1)
    *problems, total = done.stderr.splitlines()[-len(BAD) - 1 :]
    assert total == f"{len(BAD)} problems."
    for number, (problem, (_, cause)) in enumerate(zip(problems, BAD, strict=True), 1):
        assert problem.startswith(f"samples.jsonl:{number}: ") and cause in problem
    assert sorted(path.name for path in archive.folder.iterdir()) == ["content", "samples.jsonl"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["gzip", "Windows", "UTF-16"],
)
def test_samples_are_read_however_they_were_saved(tmp_path, save):
    (tmp_path / "samples").write_bytes(save(f"{GOOD}\n\n{GOOD}\n"))
    samples, problems = read_samples(tmp_path / "samples")
    assert [(each.line, each.data) for each in samples] == [(n, json.loads(GOOD)) for n in (1, 3)]
    assert problems == []


def test_a_cut_off_or_empty_file_is_a_problem(tmp_path):
    path = tmp_path / "samples.jsonl.gz"
    path.write_bytes(gzip.compress(GOOD.encode())[:-9])
    with pytest.raises(ContentError, match=r"samples\.jsonl\.gz:1: the gzip data is damaged"):
        read_samples(path)
    path.write_bytes(b"\n")
    assert [problem.cause for problem in read_samples(path)[1]] == ["the file has no samples"]


@pytest.mark.parametrize(
    "options",
    [["--results", "samples.jsonl"], ["--results", "x", "--html", "x"], ["--html", "content"]],
)
def test_an_output_replaces_no_input_and_no_other_output(archive, options):
    write_lines(archive.folder / "samples.jsonl", distinct(1))
    before = tree(archive.folder)
    archive.run("score", "samples.jsonl", *options, status=2)
    assert tree(archive.folder) == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_an_output_replaces_no_pipe_or_device(archive):
    os.mkfifo(archive.folder / "pipe")
    done = archive.run("score", "samples.jsonl", "--results", "pipe", status=2)
    assert "not a regular file" in done.stderr and (archive.folder / "pipe").is_fifo()


@pytest.mark.parametrize("jobs", [1, 2])
def test_scoring_resumes_after_an_interruption(archive, jobs):
    archive.family()
    samples = distinct(20) + distinct(20, BROKEN)
    path = write_lines(archive.folder / "samples.jsonl", samples + samples[:5])
    finished = []

    def interrupt(done, total):
        if total == 40 and done >= 10:
            finished.append(done)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.score(path, Options(content=archive.content, jobs=jobs, progress=interrupt))
    [grades] = archive.folder.glob(".cache/site-builder/scores/*/*")
    with grades.open("ab") as file:
        file.write(b'\n0123456789abcdef["a line cut o')
    scores = api.score(path, Options(content=archive.content, jobs=jobs))
    assert (finished, scores.report.runs, scores.report.reused) == ([10], 30, 15)
    results = [each["result"] for each in scores.samples]
    assert results == ["passed"] * 20 + ["repeats_broken"] * 20 + ["passed"] * 5


def test_a_grade_is_not_reused_once_the_fixtures_change(archive):
    small = "def solve(total, size):\n    return -(-(total % 100) // size)\n"
    path = write_lines(archive.folder / "samples.jsonl", distinct(1, small))
    results = []
    for largest in (100, 100, 1000):
        archive.family(generate=f"def generate(rng):\n    return rng.randrange({largest}), 2\n")
        scores = api.score(path, Options(content=archive.content))
        results.append((scores.samples[0]["result"], scores.report.runs))
    assert results == [("passed", 1), ("passed", 0), ("overfit", 1)]


def test_a_later_variant_is_scored_under_the_id_that_it_is_exported_with(archive, tmp_path):
    origin = Archive(tmp_path / "origin")
    origin.family()
    origin.run("build")
    archive.add_record(origin.record("T-002"))
    record = foreign_record("XR-0102", variant=2)
    for stage in record["implementations"].values():
        stage["source"] = stage["source"].replace("N = 1", "N = 2")
        del stage["sha256"]
    archive.add_record(record)
    tasks = exported(archive)
    assert list(tasks) == ["T-002", "XR-0101"]
    report, _ = scored(archive, [{"task_id": name, "solution": FIXED} for name in tasks])
    assert report["results"]["passed"] == 2


def test_a_cache_that_cannot_be_written_costs_only_time(archive):
    archive.family()
    archive.write("../.cache/site-builder/scores", "in the way")
    path = write_lines(archive.folder / "samples.jsonl", distinct(1))
    assert api.score(path, Options(content=archive.content)).summary["pass@1"] == 1
