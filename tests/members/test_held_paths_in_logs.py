"""No log tells where a held repair lies, since the path of a file says what the fix touches."""

import subprocess

import pytest
from driver import FIXED, foreign_record

HELD = 'repair = "members"'
GOOD = "def inc(x):\n    return x + 1\n"
PUBLIC = {
    "broken/marker.txt": "",
    "shared/lib.py": "def inc(x):\n    return x\n",
    "tests/test_a.py": "from lib import inc\ndef test_inc():\n    assert inc(1) == 2\n",
}
NO_FILES = dict.fromkeys(["broken", "attempt", "fixed", "fixtures", "generate", "repair"])
FAULTS = {
    "fails": {"fixed-unsaid/lib.py": "def inc(x):\n    return 0\n"},
    "undecodable": {"fixed/lib.py": GOOD, "fixed/unsaid.py": b"\xff\x00\xfe"},
    "odd name": {"fixed/lib.py": GOOD, "fixed/unsaid\u202e.py": "x = 1\n"},
    "clash": {"fixed/lib.py": GOOD, "fixed/TESTS/test_a.py/unsaid.py": "x = 1\n"},
    "note without a stage": {"fixed/lib.py": GOOD, "fixed-unsaid.md": "Words.\n"},
    "held-out test": {"fixed/lib.py": GOOD, "held-out/test_unsaid.py": "def test_b():\n    1/0\n"},
    "warning": {"fixed/lib.py": GOOD, "held-out/Test_unsaid.py": "def test_b():\n    pass\n"},
}


def project(archive, held_files, folder="cases/pages", keys=HELD):
    archive.write("site.toml", "format = 2\n")
    archive.family(keys=keys, variants=1, **NO_FILES)
    for name, text in PUBLIC.items():
        archive.write(f"cases/pages/{name}", text)
    for name, text in held_files.items():
        archive.write(f"{folder}/{name}", text)


def logged(archive, *command):
    """All that a failing command leaves on GitHub."""
    summary = archive.folder / "summary.md"
    summary.touch()
    done = archive.run(*command, status=1, GITHUB_ACTIONS="1", GITHUB_STEP_SUMMARY=str(summary))
    return done.stdout + done.stderr + summary.read_text()


@pytest.mark.parametrize("folder", ["cases/pages", "../vault/pages"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_problem_names_the_family_and_not_the_file(archive, fault, folder):
    project(archive, FAULTS[fault], folder)
    private = ["--private", "vault"] if "vault" in folder else []
    said = logged(archive, "check", "--json", "--strict", *private)
    assert "::error file=content/cases/pages,line=1::a held file has a" in said
    assert [word for word in ("unsaid", "fixed", "held-out", "vault") if word in said] == []
    assert "unsaid" in logged(archive, "check", "--strict", "--show-held", *private)


def test_the_path_is_kept_back_when_the_keys_cannot_be_read(archive):
    project(archive, FAULTS["undecodable"], keys=f"{HELD}\nno_such_key = 1")
    said = logged(archive, "build")
    assert "a held file has a problem" in said and "unsaid" not in said


def test_a_public_repair_is_named_as_before(archive):
    project(archive, FAULTS["odd name"], keys="")
    assert "content/cases/pages/fixed/unsaid" in logged(archive, "build")


def test_a_repair_beside_a_record_is_not_named(archive):
    archive.write("site.toml", HELD)
    archive.add_record(foreign_record(variants=1))
    archive.write("cases/XR-0101.fixed.py", "def solve(total, size):\n    return 0\n")
    said = logged(archive, "build")
    assert "XR-0101.json:1: a held file has a problem" in said and "fixed" not in said
    archive.write("cases/XR-0999.fixed.py", FIXED)
    assert "fixed" not in logged(archive, "build")


def test_a_comparison_names_no_held_file_of_the_earlier_revision(archive):
    project(archive, FAULTS["odd name"])
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", "content"], [*identity, "commit", "-qm", "First"]):
        subprocess.run(["git", *command], cwd=archive.folder, check=True)
    (archive.content / "cases/pages/fixed/unsaid\u202e.py").unlink()
    said = logged(archive, "check", "--against", "HEAD", "--strict")
    assert "cannot be read at HEAD: a held file has a problem" in said
    assert "unsaid" not in said
