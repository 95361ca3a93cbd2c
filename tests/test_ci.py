"""The checks that .ci/run adds to the tests can fail."""

import os
import subprocess
import sys

import pytest
from driver import ROOT, need

UNCHECKED = (ROOT / ".ci/unchecked-javascript.txt").read_text().split()
SOUND = "/** @param {number} x */\nexport const twice = (x) => 2 * x;\n"
BREAKS_A_RULE = "debugger;\n"
HAS_A_WRONG_TYPE = 'Math.abs("one");\n'


def check_javascript(folder, files):
    need((ROOT / ".ci/node_modules").is_dir(), "Biome with TypeScript (npm ci --prefix .ci)")
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    command = [ROOT / ".ci/check-javascript"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("path", "text", "complaint"),
    [
        ("templates/assets/new.js", BREAKS_A_RULE, "noDebugger"),
        ("content/cases/new/broken.mjs", HAS_A_WRONG_TYPE, "TS2345"),
    ],
)
def test_each_tool_refuses_a_new_faulty_file(tmp_path, path, text, complaint):
    status, said = check_javascript(tmp_path, {path: text})
    assert status == 1
    assert complaint in said


def test_a_sound_file_passes_beside_the_listed_ones(tmp_path):
    files = dict.fromkeys(UNCHECKED, BREAKS_A_RULE + HAS_A_WRONG_TYPE)
    status, said = check_javascript(tmp_path, {**files, "new.js": SOUND})
    assert status == 0, said


def test_the_list_names_only_files_that_exist():
    assert [path for path in UNCHECKED if not (ROOT / path).is_file()] == []


def test_a_skip_fails_in_ci_unless_it_is_for_the_sample_records(tmp_path):
    (tmp_path / "test_skips.py").write_text(
        "import driver, pytest\n"
        "def test_other(): pytest.skip('for any reason')\n"
        "def test_records(): pytest.skip(driver.NO_SAMPLE_RECORDS)\n"
    )
    path = os.pathsep.join(map(str, [ROOT, ROOT / "tests", ROOT / "tests/support"]))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "conftest"],
        cwd=tmp_path,
        env=os.environ | {"CI": "true", "PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 skipped" in done.stdout, done.stdout + done.stderr
    assert "FAILED test_skips.py::test_other" in done.stdout
