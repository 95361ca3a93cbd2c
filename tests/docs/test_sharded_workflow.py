"""docs/sharded-pages.yml: it lints, its commands work, and it takes no other run's results."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from building_helpers import small_archive
from driver import ROOT, environment, need

from site_builder.sandbox import confinement

WORKFLOW = ROOT / "docs" / "sharded-pages.yml"


@pytest.fixture
def jobs():
    return pytest.importorskip("yaml").safe_load(WORKFLOW.read_text())["jobs"]


def test_it_passes_actionlint(tmp_path):
    need(shutil.which("actionlint"), "actionlint")
    linted = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout + linted.stderr
    faulty = tmp_path / "faulty.yml"
    faulty.write_text(WORKFLOW.read_text().replace("needs: shard", "needs: shards"))
    assert subprocess.run(["actionlint", faulty], capture_output=True).returncode == 1


def test_only_this_run_on_the_default_branch_gives_results(jobs):
    for name in ("shard", "build"):
        assert jobs[name]["if"] == (
            "github.event_name != 'pull_request' && "
            "github.ref == format('refs/heads/{0}', github.event.repository.default_branch)"
        )
    assert (jobs["build"]["needs"], jobs["deploy"]["needs"]) == ("shard", "build")
    assert not re.search(r"secrets\.|upload", str(jobs["check"]))
    assert not re.search(r"actions/cache|run-id|github-token", str(jobs))
    assert [name for name, job in jobs.items() if "'write'" in str(job)] == ["deploy"]


def test_its_commands_build_a_site_with_no_run(tmp_path, jobs):
    if confinement.shortfall(required=False):
        pytest.skip("the workflow requires the whole sandbox")
    archive = small_archive(tmp_path / "checkout", families=1)

    def perform(job, temporary, **env):
        commands = [step.get("run", "") for step in jobs[job]["steps"]]
        script = "\n".join(command for command in commands if "sudo" not in command)
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-ec", script.replace('python -m pip install "$BUILDER"', "")],
            cwd=archive.folder,
            env=environment(PATH=path, RUNNER_TEMP=str(temporary), **env),
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    (tmp_path / "last" / "packed").mkdir(parents=True)
    for number in "12":  # the second share is empty
        perform("shard", tmp_path / number, SHARD=f"{number}/2", NUMBER=number)
        shutil.copy(tmp_path / number / f"shard-{number}.tar", tmp_path / "last" / "packed")
    said = perform("build", tmp_path / "last", BASE_URL="https://example.org/archive")
    assert said.startswith("Built 2 cases, 0 runs, 6 reused")
