"""A member's score.py for a family of tests, and its agreement with the record and `score`."""

import json
import subprocess
import sys
import zipfile

import pytest
from driver import SECRET, Archive
from format_2_tools import family
from scoring_tools import scored

from site_builder.members.roster import KEYRING_PATH, open_keyring

GOOD = "def inc(x):\n    return x + 1\n"
FILES = {
    "broken/lib.py": "def inc(x):\n    return x\n",
    "fixed/lib.py": GOOD,
    # The published test passes only after the one that is expected to fail has run.
    "tests/test_a.py": """
        import pytest
        from lib import inc

        RAN = []

        @pytest.mark.xfail
        def test_first():
            RAN.append("first")
            raise NotImplementedError

        def test_second():
            assert (inc(1), RAN) == (2, ["first"])
    """,
    # So does the held-out one.
    "held-out/test_b.py": """
        import pytest
        from lib import inc

        RAN = []

        @pytest.mark.xfail
        def test_near():
            RAN.append("near")
            raise NotImplementedError

        def test_far():
            assert (inc(700), RAN) == (701, ["near"])
    """,
}


@pytest.fixture(scope="module")
def member(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("member"))
    archive.env = {"SITE_BUILDER_SECRET": SECRET}
    family(archive, FILES, "inc", "T-001", 'repair = "members"')
    code = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    archive.run("build")
    key = open_keyring((archive.public / KEYRING_PATH).read_bytes(), code)
    path, opened = "cases/T-001/bundle.sealed", archive.folder / "opened.zip"
    opened.write_bytes(key.open(path, (archive.public / path).read_bytes()))
    archive.bundle = archive.folder / "bundle"
    zipfile.ZipFile(opened).extractall(archive.bundle)
    return archive


def python(member, *arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=member.bundle, capture_output=True, text=True)


def test_record_script_and_both_scorers_agree_on_state_left_by_an_xfail(member):
    record = json.loads((member.bundle / "T-001/case.json").read_bytes())
    assert record["verification"]["fixed"]["passed"]
    assert python(member, "T-001/fixed.py").returncode == 0
    done = python(member, "score.py", "fixed")
    assert done.stdout == "published: 1 of 1 pass\nheld-out: 1 of 1 pass\npassed\n", done.stderr
    _, [row] = scored(member, [{"task_id": "T-001", "solution": f"lib.py\n```\n{GOOD}```"}])
    assert row["result"] == "passed"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("return 2", "overfit"), ("return 3", "failed"), ("return (", "invalid")],
)
def test_a_wrong_fix_does_not_pass_even_with_its_own_tests(member, tmp_path, body, verdict):
    (tmp_path / "lib.py").write_text(f"def inc(x):\n    {body}\n")
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_a.py").write_text("def test_second():\n    pass\n")
    done = python(member, "score.py", tmp_path)
    assert done.stdout.splitlines()[-1].startswith(verdict), done.stdout + done.stderr
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("given", "complaint"), [(".", "the one that has lib.py"), ("gone", "no file or folder gone")]
)
def test_the_wrong_folder_gets_no_verdict(member, given, complaint):
    done = python(member, "score.py", given)
    assert (done.returncode, done.stdout) == (2, "") and complaint in done.stderr


def test_it_says_when_pytest_is_missing(member):
    done = python(member, "-I", "-S", "score.py", "fixed")
    assert done.returncode and not done.stdout
    assert "pip install pytest" in done.stderr and "Traceback" not in done.stderr
