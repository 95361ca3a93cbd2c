"""Where `score` writes, and what its page keeps back."""

import pytest
from driver import ATTEMPT, FIXED, tree
from scoring_tools import scored, write_lines

SAMPLE = {"task_id": "T-001", "solution": FIXED}
TABLE = "def solve(total, size):\n    return {11: 2, 10: 1}.get(total, 1 // size)\n"


@pytest.mark.parametrize("option", ["--results", "--html"])
@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("others.jsonl", "would be overwritten"),
        ("notes.html", "would be overwritten"),
        ("to-samples", "named twice"),
        ("content/cases/pages/fixed.py", "is in the content"),
        ("to-fixed", "is in the content"),
        ("content/static/new", "is in the content"),
        ("templates/assets/new", "is in the templates"),
        ("vault/pages/generate.py", "is in the private folder"),
        ("public/new", "is in a site"),
        ("to-site/deep/new", "is in a site"),
        ("notes.html/new", "is not a folder"),
        ("loop", "not a regular file"),
    ],
)
def test_an_output_goes_nowhere_that_it_would_harm(archive, option, name, complaint):
    archive.family()
    for each in ("samples.jsonl", "others.jsonl"):
        write_lines(archive.folder / each, [SAMPLE])
    for each in ("notes.html", "vault/pages/generate.py", "site/.nojekyll"):
        archive.write(f"../{each}", "mine")
    links = {"to-samples": "samples.jsonl", "to-fixed": "content/cases/pages/fixed.py"}
    for link, target in (links | {"to-site": "site", "loop": "loop"}).items():
        (archive.folder / link).symlink_to(target)
    before = tree(archive.folder)
    done = archive.run("score", "samples.jsonl", "--private", "vault", option, name, status=2)
    assert complaint in done.stderr
    assert tree(archive.folder) == before


def test_each_output_replaces_its_own_earlier_one_unless_that_is_read(archive):
    archive.family(variants=1)
    scored(archive, [SAMPLE], "--html", "report.html")
    _, rows = scored(archive, [SAMPLE, SAMPLE], "--html", "report.html")
    assert len(rows) == 2
    assert "2 of 2" in (archive.folder / "report.html").read_text()
    archive.run("score", "samples.jsonl", "--results", "report.html", status=2)
    archive.run("score", "samples.jsonl", "--html", "results.jsonl", status=2)
    archive.run("score", "results.jsonl", "--results", "results.jsonl", status=2)


@pytest.mark.parametrize("repair", ["members", "public"])
def test_the_page_shows_passing_code_only_of_a_public_task(archive, repair):
    archive.family(variants=1, keys=f'repair = "{repair}"')
    samples = [SAMPLE | {"solution": code} for code in (FIXED, TABLE, ATTEMPT)]
    _, rows = scored(archive, samples, "--html", "report.html")
    assert [row["result"] for row in rows] == ["passed", "overfit", "repeats_attempt"]
    page = (archive.folder / "report.html").read_text()
    assert ("whole_pages" in page) == ("{11: 2" in page) == (repair == "public")
    assert "total // size + 1" in page
