"""A family's own Python and pytest. These tests get pytest from the machine's package index."""

import json
import os
import subprocess

import pytest
from driver import need
from format_2_tools import family, unpacked, verdicts
from uv import find_uv_bin

from site_builder.version import PYTHON
from site_builder.work import packages

LIBRARY = {"broken/lib.py": "def inc(x): return x", "fixed/lib.py": "def inc(x): return x + 1"}
TEST = "from lib import inc\ndef test_inc(): assert inc(1) == 2\n"


def project(archive, keys, more="", **files):
    return family(archive, {**LIBRARY, "tests/test_a.py": TEST + more, **files}, keys=keys)


@pytest.fixture(scope="module")
def oldest():
    path = packages.installed_pythons().get("3.8")
    need(path, "Python 3.8")
    return subprocess.check_output([path, "-V"], text=True).split()[1]


def test_a_pinned_pytest_runs_the_tests_and_the_builders_is_not_lent(archive):
    more = """import importlib.util, pytest
def test_own():
    assert pytest.__version__ == "7.4.4" and not importlib.util.find_spec("pygments")
"""
    folder = project(archive, 'requires = ["pytest==7.4.4"]', more)
    lock = folder / "requirements.lock"
    lock.write_text("# Locked for: pytest==7.4.4\npackaging==23.1\n")  # as release 1.1 wrote it
    archive.run("build")
    assert archive.outcomes("broken") == ["wrong", "passed"]
    assert archive.record()["provenance"]["tools"] == {"pytest": "7.4.4"}
    assert archive.record()["provenance"]["python"] == PYTHON
    assert "packaging==23.1 \\\n    --hash=sha256:" in lock.read_text()
    assert " ; sys_platform == 'win32' \\\n" in lock.read_text()


def test_the_oldest_python_and_pytest_give_one_record_in_both_layers(archive, oldest):
    more = "import sys\ndef test_own(): assert sys.version_info[:2] == (3, 8)\n"
    project(archive, 'python = "3.8"\nrequires = ["pytest==6.2.5"]', more)
    archive.run("build")
    record = archive.record()
    assert archive.outcomes("broken") == ["wrong", "passed"]
    assert record["provenance"]["python"] == oldest
    assert record["provenance"]["tools"] == {"pytest": "6.2.5"}

    elsewhere = ["--cache", "other", "--install"]
    archive.run("verify", "public", *elsewhere, SITE_BUILDER_DISABLE="namespaces")

    script = unpacked(archive) / "broken.py"
    assert "Run it with Python 3.8;" in script.read_text().partition("\n")[0]
    _, variables = packages.for_uv()
    folder = os.path.dirname(packages.installed_pythons()["3.8"])
    variables["PATH"] = folder + os.pathsep + os.environ["PATH"]
    command = [find_uv_bin(), "run", "--no-python-downloads", script]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.stdout, done.stderr
    recorded = record["verification"]["broken"]["observations"]
    assert verdicts(json.loads(done.stdout)["observations"]) == verdicts(recorded)


def test_another_python_gets_a_pytest_that_suits_it(archive, oldest):
    folder = project(archive, 'python = "3.8"')
    archive.run("build")
    assert archive.record()["provenance"]["tools"] == {"pytest": "8.3.5"}  # its last one
    lock = (folder / "requirements.lock").read_text()
    assert lock.startswith("# Locked for: pytest on Python 3.8\n")


def test_a_function_on_another_python_needs_no_lock_and_no_install(archive, oldest):
    files = {
        "broken.py": "def solve(text): return text.removeprefix('a')",
        "fixed.py": "def solve(text): return [text[1:] for _ in 'x' if lambda: 1][0]",  # only 3.8
        "fixtures.py": "def fixtures(_): return [('prefix', ('ab',), 'b')]",
    }
    folder = family(archive, files, keys='variants = 1\npython = "3.8"')
    archive.run("build")
    assert archive.outcomes("broken") == ["raised"]
    assert '# requires-python = "==3.8.*"' in archive.record()["implementations"]["fixed"]["source"]
    assert not (folder / "requirements.lock").exists()
    archive.run("verify", "public", "--cache", "other")


def test_a_range_gives_the_builders_python_or_else_an_installed_one(oldest):
    ranges = (">=3.8", ">=3.8.1,<3.9", "<3.8")
    assert [packages.python_for(allowed) for allowed in ranges] == ["", "3.8", None]


@pytest.mark.parametrize("version", ["3.7", "3.9.1", "/bin/sh", "pypy3.9"])
def test_python_is_a_version_and_nothing_else(archive, version):
    project(archive, f'python = "{version}"')
    assert "`python` is no version from 3.8 on" in archive.run("check", status=1).stderr


def test_a_pytest_that_is_too_old_is_refused(archive):
    project(archive, 'requires = ["pytest==6.1.2"]')
    assert "pytest 6.1.2, and tests need 6.2 or later" in archive.run("check", status=1).stderr


def test_pytest_finds_its_own_settings(archive):
    more = "import warnings\ndef test_quiet(): inc(0) or warnings.warn('no change')\n"
    project(archive, "", more, **{"shared/pytest.toml": '[pytest]\nfilterwarnings = ["error"]'})
    archive.run("build")
    assert archive.outcomes("broken") == ["wrong", "raised"]
