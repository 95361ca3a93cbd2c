"""A family from draft to withdrawal, and what the site says of it on the way."""

import json
import re
import shutil

import pytest
from driver import BODY, FIXED, foreign_record, tree

from site_builder.common import limits

DRAFT = "draft = true"
GONE = 'withdrawn = "The <contract> was wrong."\nreplaced_by = "T-001"'
# `check` starts the script of every stage.
ONE_STAGE = dict.fromkeys(["attempt", "fixed", "generate", "repair"])


def test_a_draft_is_checked_holds_its_ids_and_is_published_only_on_request(archive):
    archive.write("site.toml", 'id_prefix = "T-"\nfeatured = ["T-003"]\n')
    archive.family(**ONE_STAGE)
    folder = archive.family("unripe", "T-003", DRAFT, body="FILL IN: the abstract\n", attempt=None)
    assert "Checked 4 cases" in archive.run("check", "--strict").stdout
    archive.run("build", "--drafts")
    assert archive.record("T-003")["draft"] is True
    archive.run("verify", "public")

    archive.run("build", "--strict")
    archive.run("export", "--out", "tasks")
    files = tree(archive.public) | tree(archive.folder / "tasks")
    assert not [name for name, data in files.items() if re.search(b"T-003|unripe", data)]

    archive.write("cases/unripe/fixed.py", "def solve(total, size):\n    return 0\n")
    assert "fixed fails" in archive.run("check", status=1).stderr
    archive.run("build")
    archive.family("late", "T-004", **ONE_STAGE)
    assert "T-004 is also claimed" in archive.run("build", status=1).stderr
    shutil.rmtree(archive.content / "cases/late")
    assert "T-005" in archive.run("new", "Another").stdout

    case = folder / "case.md"
    case.write_text(case.read_text().replace(DRAFT, ""))
    assert "`## Contract` is missing" in archive.run("check", "T-003", status=1).stderr


def test_a_held_repair_stays_held_in_a_draft_and_after_withdrawal(archive):
    held = 'repair = "members"\n'
    archive.family(keys=held + DRAFT, variants=1)
    archive.write("pages/about.md", f"```\n{FIXED}```\n")
    assert "leak" in archive.run("build", status=1).stderr
    archive.family(keys=held + 'withdrawn = "Wrong."', variants=1, broken="import gone\n")
    assert "leak" in archive.run("build", status=1).stderr


def test_strict_makes_a_warning_a_problem_and_writes_nothing(archive):
    archive.family(variants=1, **ONE_STAGE)
    archive.write("pages/notes.txt", "not Markdown")
    assert "warning:" in archive.run("check").stderr
    found = json.loads(archive.run("check", "--strict", "--json", status=1).stdout)
    assert (found["ok"], [each["warning"] for each in found["problems"]]) == (False, [False])
    assert "1 problem." in archive.run("build", "--strict", status=1).stderr
    assert not (archive.public / "index.html").exists()
    archive.run("build")
    archive.run("build", "--strict", status=1)  # also when all is reused


@pytest.mark.parametrize("how", ["fails", "deleted", "record"])
def test_a_withdrawn_family_without_working_code_leaves_a_page_for_each_id(archive, how):
    archive.family(variants=1, **ONE_STAGE)
    gone = ["T-011", "T-012"]
    if how == "record":
        keys = {"withdrawn": "The <contract> was wrong.", "replaced_by": "T-001"}
        archive.add_record(foreign_record("T-012", broken="import no_such_module\n", **keys))
        gone = ["T-012"]
    elif how == "fails":
        archive.family("gone", "T-011", GONE, broken=FIXED)
    else:
        absent = dict.fromkeys(["broken", "attempt", "fixed", "fixtures", "generate", "repair"])
        keys = f'{GONE}\nformat = 2\nrequires = ["long-gone==1.0"]'
        archive.family("gone", "T-011", keys, body="", **absent)
    for command in (["check", "--strict"], ["build"], ["export", "--out", "tasks"]):
        archive.run(*command)
    for case_id in gone:
        assert list(tree(archive.public / "cases" / case_id)) == ["index.html"]
        page = archive.page(case_id)
        assert "The &lt;contract&gt; was wrong." in page
        assert 'href="../../cases/T-001/index.html"' in page
        assert case_id not in (archive.public / "archive/index.html").read_text()
    verified = archive.run("verify", "public")
    assert "Verified 1 case" in verified.stdout
    assert f"with nothing to run: {gone[0]}" in verified.stderr
    assert re.search("Only the cases are checked: .*listings.*export", verified.stderr)
    notice = archive.public / "cases" / gone[0]
    shutil.copy(archive.public / "cases/T-001/index.html", notice)
    assert "listed as a notice" in archive.run("verify", notice, status=1).stderr


def test_withdrawal_excuses_neither_a_slip_in_the_write_up_nor_an_empty_reason(archive):
    archive.family(keys='withdrawn = "Wrong."', body=BODY.replace("## Contract", ""))
    assert "`## Contract` is missing" in archive.run("check", status=1).stderr
    archive.family(keys='withdrawn = ""', broken=None)
    assert "`withdrawn` is empty" in archive.run("check", status=1).stderr


def test_ids_that_name_a_family_are_checked_and_found_in_any_spelling(archive):
    named = 'featured = ["t-11", "T-999", "?"]\npath = ["T-012", "T-1", "T-021"]\n'
    archive.write("site.toml", named)
    archive.family(variants=1, **ONE_STAGE)
    archive.family("second", "T-011", **ONE_STAGE)
    archive.family(
        "gone", "T-021", 'withdrawn = "Wrong."\nreplaced_by = "T-11"', variants=1, **ONE_STAGE
    )
    for command in ("check", "build"):
        said = archive.run(command).stderr
        assert re.findall(r"(\w+\.\w+:\d+): warning: `(\w+)` names (.*), which (.*?)\.", said) == [
            ("site.toml:1", "featured", "T-999", "is the id of no case"),
            ("site.toml:1", "featured", "?", "is the id of no case"),
            ("site.toml:2", "path", "T-021", "is withdrawn"),
            ("case.md:7", "replaced_by", "T-11", "has no page under that spelling"),
        ]
    home = (archive.public / "index.html").read_text()
    assert re.findall(r'href="cases/(T-\d+)/', home) == ["T-011", "T-011", "T-001"]
    assert home.count("Paging · one file · 2 lines") == 2
    assert 'rel="next" href="../T-001/' in archive.page("T-011")  # as on the path
    assert 'rel="next"' not in archive.page("T-001")


def test_verify_reads_a_record_that_is_larger_than_a_source_may_be(archive, monkeypatch):
    fixtures = "def fixtures(variant):\n    return [(f'n{n}', (n,), 'x') for n in range(20)]\n"
    solvers = {"broken": "def solve(n):\n    return 'y' * 900_000\n", "attempt": None}
    archive.family(variants=1, fixtures=fixtures, fixed=None, generate=None, repair=None, **solvers)
    archive.run("build")
    assert (archive.public / "cases/T-001/case.json").stat().st_size > limits.FILE_BYTES
    archive.run("verify", "public")
    monkeypatch.setattr(limits, "FAMILY_BYTES", limits.FILE_BYTES)
    for command in (["check", "T-001"], ["build", "--out", "other"]):
        assert "over the limit of 16 MiB" in archive.run(*command, status=1).stderr
