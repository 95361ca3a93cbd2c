"""One fault must not hide another, nor let something through."""

import json

from driver import FIXED

from site_builder.benchmark.scoring import read_samples


def test_a_broken_that_does_not_load_hides_no_failing_repair(archive):
    archive.family(broken="def solve(:\n", fixed="def solve(total, size):\n    return 0\n")
    said = archive.run("check", status=1).stderr
    assert "broken.py:1: syntax error" in said
    assert "fixed.py:1: fixed fails" in said


def test_a_held_family_that_keep_going_leaves_out_is_still_audited(archive):
    archive.family("open", fixed=None, repair=None, generate=None)
    archive.family("held", "T-011", keys='repair = "members"', broken="def solve(:\n")
    archive.write("static/notes.txt", FIXED)
    assert "would leak" in archive.run("build", "--keep-going", status=1).stderr
    assert not archive.public.exists()


def test_the_folder_above_the_content_is_not_built_as_an_empty_archive(archive):
    archive.family()
    archive.run("build")
    out = archive.folder.parent / "site"
    said = archive.run("build", "--content", ".", "--out", out, status=1).stderr
    assert "this holds the content folder" in said
    assert not out.exists()


def test_a_built_site_imports_elsewhere_but_not_over_its_own_family(archive):
    archive.family()
    archive.run("build")
    assert "T-001 belongs to" in archive.run("import", "public/cases", status=1).stderr
    assert archive.run("import", "public/cases", "--content", "other").stdout.count("Imported") == 2


def test_verify_sees_a_changed_credit(archive):
    archive.family()
    archive.run("build")
    page = archive.public / "cases/T-001/index.html"
    page.write_bytes(page.read_bytes().replace(b"Case by Case archive", b"Case by another"))
    assert "T-001: the provenance on the page" in archive.run("verify", "public", status=1).stderr


def test_samples_may_be_a_json_array(tmp_path):
    given = [{"task_id": "T-001", "solution": FIXED}, {"task_id": "T-001"}]
    (tmp_path / "samples.json").write_text(json.dumps(given, indent=1))
    samples, problems = read_samples(tmp_path / "samples.json")
    assert [sample.data for sample in samples] == given[:1]
    assert [problem.line for problem in problems] == [6]
