"""The workflow that drafts new fixes. Its shell steps run here, with real git and a stand-in gh."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from driver import environment, need

from site_builder.authoring.init import DRAFTS_WORKFLOW, WORKFLOW

SOURCE = "git+https://example.org/you/builder@abc"
GH = """#!/bin/sh
case $2 in
  list) if [ -e "$PULL_REQUEST" ]; then echo 1; else echo 0; fi ;;
  create) touch "$PULL_REQUEST" ;;
esac
"""


def git(folder, *arguments):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", "-C", folder, *author, *arguments], text=True).strip()


def commit(folder, subject, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", subject)


class Host:
    """An archive on a host that runs its workflow, and a project that it follows."""

    def __init__(self, archive, folder):
        self.folder, self.runs = folder, 0
        self.origin, self.upstream = folder / "origin", folder / "project"
        self.pull_request = folder / "pull-request"
        archive.run("init", self.origin, "--source", SOURCE)
        self.jobs = yaml.safe_load((self.origin / DRAFTS_WORKFLOW).read_text())["jobs"]
        self.upstream.mkdir()
        for repository in (self.origin, self.upstream):
            git(repository, "init", "-qb", "main")
        commit(self.origin, "Start", {})
        commit(self.upstream, "Start", {"first.py": "x = 0\n", "second.py": "x = 0\n"})
        (folder / "bin").mkdir()
        for name, text in {"gh": GH, "python": f'#!/bin/sh\nexec "{sys.executable}" "$@"'}.items():
            (folder / "bin" / name).write_text(text)
            (folder / "bin" / name).chmod(0o755)

    def fix(self, name):
        test = f"import {name}\ndef test_x(): assert {name}.x == 1\n"
        commit(self.upstream, f"Mend {name}", {f"{name}.py": "x = 1\n", f"test_{name}.py": test})

    def job(self, name, temp, values):
        """In a new checkout. `values` fills in the expressions, and gains the steps' outputs."""
        job, checkout, outputs = self.jobs[name], temp / name, temp / "outputs"
        git(self.folder, "clone", "-q", self.origin, checkout)
        outputs.touch()
        for step in job["steps"]:
            script = step.get("run", "")
            if not script or "sudo" in script or "pip install" in script:
                continue
            if "if" in step and not values.get(step["if"].removesuffix(" != ''")):
                continue
            env = environment(RUNNER_TEMP=str(temp), GITHUB_OUTPUT=str(outputs))
            env["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
            env["PULL_REQUEST"] = str(self.pull_request)
            for key, text in (job.get("env", {}) | step.get("env", {})).items():
                env[key] = re.sub(r"\${{ (\S+) }}", lambda match: values.get(match[1], ""), text)
            subprocess.run(["bash", "-ec", script], cwd=checkout, env=env, check=True)
            for line in outputs.read_text().splitlines():
                key, _, value = line.partition("=")
                values[f"steps.range.outputs.{key}"] = value

    def run(self, **variables):
        self.runs += 1
        (temp := self.folder / f"run-{self.runs}").mkdir()
        values = {f"vars.{name}": value for name, value in variables.items()}
        values["vars.UPSTREAM_REPOSITORY"] = str(self.upstream)
        self.job("draft", temp, values)
        if last := values.get("steps.range.outputs.last"):
            self.job("propose", temp, {"needs.draft.outputs.last": last})

    def proposed(self):
        paths = git(self.origin, "diff", "--name-only", "main", "drafts").split()
        return {path.split("/")[2] for path in paths}


@pytest.fixture
def host(archive, tmp_path):
    need(sys.platform == "linux", "Linux")
    return Host(archive, tmp_path)


def test_each_fix_is_proposed_once_even_if_it_is_turned_down(host):
    host.fix("first")
    host.run()
    assert host.pull_request.exists()
    assert host.proposed() == {"mend-first"}

    host.fix("second")
    host.run()  # while the pull request is open
    assert host.proposed() == {"mend-first"}

    host.pull_request.unlink()
    git(host.origin, "branch", "-D", "drafts")
    host.run()
    assert host.proposed() == {"mend-second"}

    host.pull_request.unlink()
    host.run()
    commit(host.upstream, "Explain", {"README": ""})
    host.run()
    assert not host.pull_request.exists()
    noted = git(host.origin, "log", "--format=%s", "drafted-up-to")
    assert noted == git(host.upstream, "rev-parse", "HEAD")


@pytest.mark.parametrize("path", [".github/workflows/new.yml", "content/site.toml"])
def test_the_job_that_writes_takes_only_new_cases(host, tmp_path, path, capfd):
    (host.origin / path).write_text("changed\n")
    git(host.origin, "add", ".")
    (tmp_path / "drafts.patch").write_text(git(host.origin, "diff", "--cached") + "\n")
    with pytest.raises(subprocess.CalledProcessError):
        host.job("propose", tmp_path, {"needs.draft.outputs.last": "abc"})
    assert "do more than add files" in capfd.readouterr().out
    assert git(host.origin, "branch") == "* main"


def test_held_repairs_go_into_no_pull_request(host, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        host.run(PRIVATE_REPOSITORY="you/held")
    assert "would show the held repairs" in capfd.readouterr().out


def test_it_is_off_at_first_and_the_job_that_runs_code_only_reads(host):
    job = host.jobs["draft"]
    assert job["if"].startswith("vars.UPSTREAM_REPOSITORY != '' && ")
    assert set(job["permissions"].values()) == {"read"}
    assert job["steps"][0]["with"]["persist-credentials"] is False
    assert not re.search(r"secrets\.|actions/cache", str(job))
    assert "python" not in str(host.jobs["propose"])


def test_actionlint_finds_nothing(host):
    need(shutil.which("actionlint"), "actionlint")
    subprocess.run(["actionlint", DRAFTS_WORKFLOW], cwd=host.origin, check=True)


def test_upgrade_adds_it_and_keeps_an_edited_one(archive, host):
    path, content = host.origin / DRAFTS_WORKFLOW, host.origin / "content"
    written = path.read_text()
    path.unlink()
    assert "Would add" in archive.run("upgrade", "--content", content, "--dry-run").stdout
    assert not path.exists()
    archive.run("upgrade", "--content", content)
    assert path.read_text() == written
    path.write_text("edited")
    archive.run("upgrade", "--content", content)
    assert path.read_text() == "edited"


def test_the_pages_workflow_installs_the_pythons_that_are_named(host):
    (host.folder / "bin/python").write_text('#!/bin/sh\necho "$@"')
    jobs = yaml.safe_load((host.origin / WORKFLOW).read_text())["jobs"]

    def commands(job):
        [script] = [step["run"] for step in jobs[job]["steps"] if "-m uv" in step.get("run", "")]
        env = {"PATH": f"{host.folder / 'bin'}:{os.environ['PATH']}"}
        return subprocess.check_output(["bash", "-ec", script], cwd=host.origin, env=env, text=True)

    assert commands("build") == ""
    (host.origin / "content/cases/case.md").write_text('+++\npython = "3.9"\n+++')
    (host.origin / "content/cases/a.json").write_text(
        '{\n "python": "3.10",\n "a": {"python": "3.8.1"}'
    )
    assert commands("build") == commands("check") == "-m uv python install --no-bin 3.10 3.9\n"
