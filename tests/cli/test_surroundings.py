"""Commands in odd folders and locales, and commands that are stopped."""

import os
import signal
import subprocess
import sys
import time

import pytest
from driver import EPOCH, Archive, environment, tree
from running_tools import solver

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and odd names")
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0"}


def test_the_path_may_hold_a_byte_that_is_not_utf_8(tmp_path):
    odd = Archive(tmp_path / os.fsdecode(b"caf\xe9"))
    odd.family(variants=1, attempt=None)
    odd.write("cases/pages/stray.txt", "a warning, which is cached with its path")
    for command in (["build"], ["verify", "public"], ["export", "--out", "tasks"]):
        odd.run(*command)
    assert " 0 runs" in odd.run("build").stdout
    outside = Archive(tmp_path / "outside")
    outside.run("build", "--content", odd.content)
    odd.write("cases/pages/fixed.py", "(")
    said = outside.run("check", "--content", odd.content, status=1).stderr
    assert "caf\\xe9/content/cases/pages/fixed.py" in said


def test_names_beyond_ascii_give_the_same_site_in_the_c_locale(archive):
    archive.family("café", variants=1, attempt=None, category="Thé")
    archive.write("static/naïve.txt", "text")
    archive.run("build", SOURCE_DATE_EPOCH=EPOCH)
    archive.spawn("build", "--out", "c", SOURCE_DATE_EPOCH=EPOCH, **ASCII_LOCALE)
    assert tree(archive.folder / "c") == tree(archive.public)
    api = [sys.executable, "-c", "import site_builder; assert site_builder.check().cases == 1"]
    subprocess.run(api, cwd=archive.folder, env=environment(**ASCII_LOCALE), check=True)


@pytest.mark.parametrize("module", ["site_builder.cli", "msgspec", "argparse"])
def test_ctrl_c_during_start_up_is_quiet(archive, module):
    start = f"""\
import runpy, signal, sys
def hook(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(hook)
runpy.run_module("site_builder", run_name="__main__")"""
    command = [sys.executable, "-c", start, "build"]
    done = subprocess.run(command, cwd=archive.folder, env=environment(), capture_output=True)
    assert done.returncode == 130 and b"Traceback" not in done.stderr


def stop_in_the_second_variant(archive, temporary, jobs, number):
    waits = "import time\nif total == 21: open('waiting', 'w'); time.sleep(600)\nreturn 0"
    archive.write("site.toml", "[limits]\nseconds = 600\n")
    archive.family(attempt=None, broken=solver(waits, "total, size"))
    archive.family("other", "T-101", attempt=None, variants=1)
    temporary.mkdir()
    with subprocess.Popen(
        archive.command("build", "--jobs", jobs),
        cwd=archive.folder,
        # With namespaces, the scratch folders cannot be seen from outside.
        env=environment(TMPDIR=str(temporary), SITE_BUILDER_DISABLE="namespaces"),
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as build:
        while not any("waiting" in files for _, _, files in os.walk(temporary)):
            assert build.poll() is None
            time.sleep(0.01)
        os.killpg(build.pid, number)
        said = build.communicate()[1]
    archive.family(attempt=None, broken=solver(waits, "total, size"), variants=1)
    return said


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_keeps_the_runs_of_the_family_in_hand(archive, tmp_path, jobs):
    said = stop_in_the_second_variant(archive, tmp_path / "tmp", jobs, signal.SIGINT)
    assert said == b"Interrupted. Finished runs are kept for the next time.\n"
    assert not os.listdir(tmp_path / "tmp")
    (archive.content / "cases/other").rename(tmp_path / "other")
    # A stage runs on every variant before the next stage does, so only one run had ended.
    assert "1 run, 1 reused" in archive.run("build", SITE_BUILDER_DISABLE="namespaces").stdout


def test_the_next_build_removes_the_scratch_folders_of_a_killed_one(archive, tmp_path):
    stop_in_the_second_variant(archive, tmp_path / "tmp", 2, signal.SIGKILL)
    assert os.listdir(tmp_path / "tmp")
    archive.spawn("build", TMPDIR=str(tmp_path / "tmp"))
    assert not os.listdir(tmp_path / "tmp")
