"""The fixtures that tell a repair from a table of answers."""

import shutil

from driver import FIXED, SECRET, tree
from scoring_tools import scored

from site_builder.archive import Archive
from site_builder.benchmark.answer_keys import prepare
from site_builder.options import Options

# Broken fails on about 1 input in 400, and the published inputs come up often.
RARELY = """\
def generate(rng):
    if rng.random() < 0.2:
        return 11, 10
    return 10 * rng.randrange(1000) + (rng.randrange(400) == 0), 10
"""
NEVER = "def generate(rng):\n    return 10 * rng.randrange(1000), 10\n"
TABLE = (
    "def solve(total, size):\n"
    "    return {(11, 10): 2, (21, 10): 3}.get((total, size), total // size)\n"
)


def answer_key(archive):
    shutil.rmtree(archive.folder / ".cache", ignore_errors=True)
    [prepared] = prepare(Archive(Options(content=archive.content)), [True])
    return prepared.answer_key


def test_they_are_repeatable_new_and_catch_both_faults(archive):
    archive.family(generate=RARELY)
    first = answer_key(archive)
    assert answer_key(archive) == first
    [held_out] = [part.suite.fixtures for part in first.held_out]
    inputs = {tuple(fixture.arguments) for fixture in held_out}
    assert len(inputs) == len(held_out) == 40
    assert inputs.isdisjoint(
        tuple(fixture.arguments) for part in first.published for fixture in part.suite.fixtures
    )
    assert {total % size for total, size in inputs} == {0, 1}
    assert all(want == -(-total // size) for _, (total, size), want in held_out)


def test_check_says_when_a_generator_finds_no_failure(archive, monkeypatch):
    monkeypatch.setattr("site_builder.judge.held_out.DRAWS", 20)
    monkeypatch.setattr("site_builder.judge.held_out.MORE_DRAWS", 40)
    archive.family("blunt", generate=NEVER)
    archive.family("sharp", "T-011")
    [warning] = [line for line in archive.run("check").stderr.splitlines() if "generator" in line]
    assert warning.startswith("content/cases/blunt/generate.py:1: warning:")
    assert "no new input on which broken fails" in warning


def test_a_held_repair_gives_them_only_where_it_is_at_hand(archive):
    folder = archive.family(keys='repair = "members"')
    private = archive.folder / "private/pages"
    private.mkdir(parents=True)
    for name in ("fixed.py", "generate.py", "repair.md"):
        shutil.move(folder / name, private)
    samples = [{"task_id": "T-001", "solution": text} for text in (TABLE, FIXED)]
    public, results = scored(archive, samples, "--without-held-files")
    assert [each["result"] for each in results] == ["passed", "passed"]
    held, results = scored(archive, samples, "--private", "private", SITE_BUILDER_SECRET=SECRET)
    assert [each["result"] for each in results] == ["overfit", "passed"]
    assert (public["tasks_without_held_out"], held["tasks_without_held_out"]) == (1, 0)
    assert public["task_digest"] == held["task_digest"]
    grades = b"".join(tree(archive.folder / ".cache/site-builder/scores").values())
    assert b"overfit" in grades and b"divmod" not in grades
