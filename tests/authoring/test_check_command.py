import json
from pathlib import Path

import pytest
from driver import ATTEMPT, FIXED, foreign_record

from site_builder.content import scan

WRONG_REPAIR = """\
def whole(total, size):
    return {10: total // (size or 1)}[size]

def solve(total, size):
    print("size is", size)
    return whole(total, size) + 1
"""
# `check` starts the script of every stage.
ONE_STAGE = dict.fromkeys(["attempt", "fixed", "generate", "repair"])


def checked_ids(cli, *targets, status=0):
    answer = json.loads(cli("check", "--json", "--jobs=1", *targets, status=status).stdout)
    return [family["ids"][0] for family in answer["families"]]


def test_the_matrix_and_each_surprise(archive, cli):
    archive.family(fixed=WRONG_REPAIR, variants=1)
    printed = cli("check", "t-1", status=1)
    rows = [" ".join(line.split()) for line in printed.stdout.splitlines()]
    assert "T-001 broken 2/3, attempt 2/3, fixed 1/3" in rows
    assert "one over wrong repaired repaired" in rows
    assert "size of zero passed passed raised (newly broken)" in rows
    at = rows.index("fixed: exactly full")
    assert rows[at + 1 : at + 4] == ["input 10, 10", "expected 1", "actual 2"]
    assert rows[rows.index("fixed: size of zero") + 4 :][:3] == [
        "content/cases/pages/fixed.py:6: return whole(total, size) + 1",
        "content/cases/pages/fixed.py:2: return {10: total // (size or 1)}[size]",
        "printed size is 0",
    ]
    assert printed.stderr.startswith("content/cases/pages/fixed.py:")


def test_a_long_stage_name_widens_its_column(archive, cli):
    name = "attempt-round-every-quotient-up"
    archive.family(
        variants=1, keys="format = 2", attempt=None, **{name: f"{ATTEMPT}\nUNUSED = 0\n"}
    )
    lines = cli("check", "t-1").stdout.splitlines()
    header = next(line for line in lines if line.split()[-2:] == [name, "fixed"])
    row = next(line for line in lines if line.startswith("  one over"))
    assert row[header.index("fixed") :] == "repaired"


@pytest.fixture
def mixed(archive):
    """A sound family and sound records, among unsound ones."""
    archive.family(variants=1, attempt=None, generate=None)
    archive.family("unreadable", id="T-011", keys="colour = 1")
    archive.add_record(foreign_record("XR-0101", attempt=None))
    archive.add_record(foreign_record("XR-0104", broken=FIXED))
    archive.write("cases/XR-9001.json", "{")
    archive.write("cases/batch-7.jsonl", json.dumps(foreign_record("XR-5001", attempt=None)))
    return archive


@pytest.mark.parametrize(
    ("target", "first_id", "files_read"),
    [
        ("T-001", "T-001", []),
        ("content/cases/pages/", "T-001", []),
        ("content/cases/pages/fixed.py", "T-001", []),
        ("XR-0103", "XR-0101", ["XR-0101.json", "XR-0104.json"]),
        ("content/cases/XR-0101.json", "XR-0101", ["XR-0101.json", "XR-0104.json"]),
        ("content/cases/batch-7.jsonl", "XR-5001", ["batch-7.jsonl"]),
    ],
)
def test_a_target_is_checked_alone_and_distant_records_are_not_read(
    mixed, cli, monkeypatch, target, first_id, files_read
):
    read, pieces = [], scan.pieces
    monkeypatch.setattr(
        scan, "pieces", lambda path, *rest: read.append(Path(path).name) or pieces(path, *rest)
    )
    assert checked_ids(cli, target) == [first_id]
    assert read == files_read


def test_an_id_is_found_in_a_file_of_another_name(mixed, cli):
    assert checked_ids(cli, "XR-5002") == ["XR-5001"]


@pytest.mark.parametrize(
    ("target", "named"),
    [
        ("T-011", "unreadable/case.md"),
        ("content/cases/unreadable/broken.py", "unreadable/case.md"),
        ("content/cases/XR-9001.json", "XR-9001.json"),
        ("XR-0105", "XR-0104.json"),
    ],
)
def test_a_target_with_a_problem(mixed, cli, target, named):
    assert f"{named}:" in cli("check", target, status=1).stderr


def test_a_path_through_a_link(archive, cli, tmp_path):
    archive.family(variants=1, **ONE_STAGE)
    (tmp_path / "link").symlink_to(archive.content)
    assert checked_ids(cli, tmp_path / "link/cases/pages/case.md") == ["T-001"]
    assert checked_ids(cli, "content/cases/pages", "--content", tmp_path / "link") == ["T-001"]


def test_a_clash_with_a_record_is_seen_from_a_path(archive, cli):
    archive.family(variants=2, **ONE_STAGE)
    archive.add_record(foreign_record("T-002", attempt=None))
    assert "is also claimed by" in cli("check", "content/cases/pages", status=1).stderr


@pytest.mark.parametrize("target", [".", "content", "content/site.toml", "content/pages/about.md"])
def test_what_bears_on_every_case_checks_the_whole_archive(archive, cli, target):
    archive.write("site.toml", "")
    archive.write("pages/about.md", "")
    assert "about.md:1: the page is empty" in cli("check", target, status=1).stderr
    archive.write("pages/about.md", "Written.")
    cli("check", target)


@pytest.mark.parametrize("target", ["T-002", "nonsense", "notes.txt"])
def test_no_such_target_is_wrong_usage(archive, cli, target):
    archive.family(variants=1)
    (archive.folder / "notes.txt").write_text("")
    assert target in cli("check", target, status=2).stderr


def test_json_has_the_observations(archive, cli):
    archive.family(variants=1, **ONE_STAGE)
    answer = json.loads(cli("check", "T-001", "--json").stdout)
    assert (answer["ok"], answer["cases"], answer["problems"]) == (True, 1, [])
    assert answer["families"][0]["cases"][0]["stages"]["broken"][0] == {
        "check": "one over",
        "input": [11, 10],
        "actual": 1,
        "expected": 2,
        "outcome": "wrong",
        "passed": False,
    }


def test_json_even_if_the_archive_cannot_be_opened(archive, cli):
    archive.write("site.toml", "\nnmae = 1\n")
    answer = json.loads(cli("check", "--json", status=1).stdout)
    assert not answer["ok"]
    assert [(p["path"], p["line"]) for p in answer["problems"]] == [("content/site.toml", 2)]


def test_annotations_name_files_from_the_workspace(archive, cli):
    archive.family("a,b", keys='"100%" = 1')
    assert "::error" not in cli("check", status=1).stderr
    archive.env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(archive.folder.parent)}
    marks = [line for line in cli("check", status=1).stderr.splitlines() if line.startswith("::")]
    assert len(marks) == 1
    assert marks[0].startswith("::error file=archive/content/cases/a%2Cb/case.md,line=6::")
    assert "100%25" in marks[0]


def test_users_text_cannot_steer_a_terminal_or_a_runner(archive, cli):
    unruly = "\x1b[2J\x9b\r\u202e\n::error::forged ##[error]"
    archive.family(
        variants=1,
        fixtures=f"def fixtures(variant):\n    return [({unruly!r}, ({unruly!r},), 1)]\n",
        broken="def solve(text):\n    print(text)\n    raise ValueError(text)  # \x1b[2J\n",
        attempt="def solve(text):\n    return text\n",
        fixed="def solve(text):\n    raise KeyError(text)\n",
    )
    archive.env = {"GITHUB_ACTIONS": "true"}
    for arguments, status in [(["T-001"], 1), (["T-001", "--json"], 1), ([f"--{unruly[:7]}"], 2)]:
        done = cli("check", *arguments, status=status)
        lines = (done.stdout + done.stderr).split("\n")
        assert any("[2J" in line for line in lines)
        assert all(line.isprintable() for line in lines)
        plain = [line for line in lines if not line.startswith("::error file=content/")]
        assert not [line for line in plain if line.lstrip().startswith("::") or "##[" in line]
