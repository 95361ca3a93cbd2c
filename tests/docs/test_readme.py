"""The examples of the README and CONTRIBUTING.md, run as they stand."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from driver import ROOT, environment
from histories import FIX, START, History
from manual import commands, example, text_of
from previewing import serving


@pytest.fixture
def checkout(archive):
    """The real scripts in a small repository, whose .venv borrows the packages of this one."""
    for name in ("scripts", "requirements"):
        shutil.copytree(ROOT / name, archive.folder / name)
    own = archive.folder / ".venv"
    venv.create(own, symlinks=True)
    (own / "bin/pip").symlink_to(sys.executable)  # scripts/setup only looks for it
    [packages] = own.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for lock in ("build", "dev"):
        shutil.copy(ROOT / f"requirements/{lock}.txt", own / f"{lock}.installed")
    (archive.folder / "tests/browser/node_modules").mkdir(parents=True)
    (archive.folder / "tests/test_cases.py").write_text(
        "import os\ndef test_built(): assert os.listdir('public/cases') == ['T-001']"
    )
    archive.family(variants=1)
    return archive


def shell(archive, script):
    command, env = ["bash", "-ec", script], environment(PYTHON=sys.executable)
    return subprocess.run(command, cwd=archive.folder, env=env, capture_output=True, text=True)


def test_the_first_two_commands_build_and_test(checkout):
    done = shell(checkout, example("README.md", "Failure Casebook", "sh"))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Built 1 case" in done.stdout and "1 passed" in done.stdout


def test_a_contributor_is_told_what_to_fill_in(checkout):
    done = shell(checkout, example("CONTRIBUTING.md", "Sending a case", "sh"))
    assert done.returncode == 1, done.stdout + done.stderr
    assert re.search(r"(?m)^content/cases/retry-sends-the-payment-twice/\S+:\d+: ", done.stderr)


def test_a_fix_commit_becomes_a_page(archive, tmp_path):
    """With a small project of our own in the place of the one that the README names."""
    archive.write("site.toml", text_of("content/site.toml"))
    history = History(tmp_path / "humanize", START)
    history.commit(FIX)
    draft, serve = commands("README.md", "A page from a real bug")
    history.git("tag", draft[-1])
    shape = r"\w{7} is FC-\d{5}, in content/cases/\S+: \d tests? that it made pass, and \d control"
    assert re.match(shape, example("README.md", "A page from a real bug", "text"))
    assert re.match(shape, archive.run(*draft).stdout)
    with serving(archive.command(*serve), archive.folder) as server:
        assert b"Count the last page" in server.get("/cases/FC-00001/").body


def test_it_counts_the_shipped_archive_rightly():
    families = [case.parent for case in ROOT.glob("content/cases/**/case.md")]
    libraries = sum((family / "shared").is_dir() for family in families)
    functions = len(families) - libraries
    said = re.search(r"The archive in `content/`.*?\n\n", text_of("README.md"), re.S)[0]
    counts = [len(families), functions, libraries, 5 * functions + libraries]
    assert list(map(int, re.findall(r"\d+", said))) == counts
