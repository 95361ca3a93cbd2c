"""The package outside the checkout: from a wheel, from git, and in the Pages workflow."""

import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
import yaml
from driver import ROOT, environment, need, tree
from manual import example

from site_builder.authoring import init as starting
from site_builder.sandbox import confinement

WORKFLOW = ".github/workflows/pages.yml"
AUTHOR = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
INSTALL = [sys.executable, "-m", "pip", "install", "--no-deps", "--target"]
PIP = {"PIP_NO_COMPILE": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
if importlib.util.find_spec("hatchling"):
    PIP["PIP_NO_BUILD_ISOLATION"] = "0"  # pip reads its two negative switches backwards


def run(folder, *command, library="", **env):
    """With the package from `library`, and the dependencies from this Python."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment(PYTHONPATH=str(library), PATH=path, **PIP, **env),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_is_used(folder, library):
    code = "from site_builder.version import TEMPLATES; print(TEMPLATES)"
    used = run(folder, sys.executable, "-c", code, library=library)
    assert Path(used.strip()) == library / "site_builder/templates"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository with the working tree's package, committed or not."""
    need(shutil.which("git"), "git")
    folder = tmp_path_factory.mktemp("clone")
    for name in ("site_builder", "templates"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for step in (["init"], ["add", "."], [*AUTHOR, "commit", "-m", "Test"]):
        run(folder, "git", *step)
    return folder


@pytest.fixture(scope="module")
def started(clone, tmp_path_factory):
    """An archive from `init`, and the installed wheel that made it."""
    folder = tmp_path_factory.mktemp("wheel")
    library = folder / "library"
    script = example("docs/guide.md", "Install", "sh").replace("/path/to/clone", str(clone))
    # pip builds the wheel with this Python's tools, and installs nothing else.
    tools = sysconfig.get_path("purelib")
    run(folder, "bash", "-ec", script, library=tools, PIP_NO_DEPS="1", PIP_TARGET=str(library))
    run(folder, sys.executable, library / "bin/site-builder", "init", "archive", library=library)
    return folder / "archive", library


def test_a_wheel_builds_a_site(started, tmp_path):
    archive, library = started
    assert_is_used(archive, library)
    places = ["--out", tmp_path / "site", "--cache", tmp_path / "cache"]
    out = run(archive, sys.executable, "-m", "site_builder", "build", *places, library=library)
    assert out.startswith("Built 5 cases")
    assert (tmp_path / "site/assets/site.css").is_file()


def test_a_git_url_builds_a_site_and_is_named_only_if_a_workflow_can_reach_it(clone, tmp_path):
    library, builder = tmp_path / "library", [sys.executable, "-m", "site_builder"]
    source = f"git+{clone.as_uri()}"
    run(tmp_path, *INSTALL, library, source)
    assert_is_used(tmp_path, library)
    assert "from ./.builder." in run(tmp_path, *builder, "init", "local", library=library)
    assert run(tmp_path / "local", *builder, "build", library=library).startswith("Built 5 cases")

    (record,) = library.glob("*.dist-info/direct_url.json")
    origin = json.loads(record.read_text())
    record.write_text(json.dumps(origin | {"url": "https://example.org/builder"}))
    run(tmp_path, *builder, "init", "hosted", library=library)
    pinned = f"git+https://example.org/builder@{origin['vcs_info']['commit_id']}"
    assert f'pip install "{pinned}"' in (tmp_path / "hosted" / WORKFLOW).read_text()


def test_the_copy_is_the_whole_builder_from_a_wheel_and_from_a_checkout(started):
    archive, library = started
    copied = tree(archive / ".builder")
    installed = {name for name in tree(library / "site_builder") if "__pycache__" not in name}
    assert set(copied) == {
        "FINGERPRINT",
        "LICENSE",
        "pyproject.toml",
        *(f"site_builder/{n}" for n in installed),
    }
    from_checkout = {k.removeprefix(".builder/"): v for k, v in starting.builder_copy().items()}
    assert set(copied) == set(from_checkout)
    assert copied["LICENSE"] == (ROOT / "LICENSE").read_bytes()

    def needs(text):
        return sorted(
            need.replace('"', "'") for need in tomllib.loads(text)["project"]["dependencies"]
        )

    assert needs(copied["pyproject.toml"].decode()) == needs((ROOT / "pyproject.toml").read_text())


def test_the_steps_of_the_workflow_run_on_what_git_would_keep(started, tmp_path):
    need(not confinement.shortfall(False), "the whole sandbox")
    archive, checkout, library = started[0], tmp_path / "checkout", tmp_path / "library"
    run(archive, "git", "init")
    run(archive, "git", "add", ".")
    for subject in ("Base", "Merge"):
        run(archive, "git", *AUTHOR, "commit", "--allow-empty", "-m", subject)
    run(tmp_path, "git", "clone", "--depth=2", archive.as_uri(), checkout)
    jobs = yaml.safe_load((checkout / WORKFLOW).read_text())["jobs"]
    steps = {
        step["run"]: step
        for name in ("build", "check")
        for step in jobs[name]["steps"]
        if "run" in step and "sudo" not in step["run"]
    }
    given = {"${{ steps.pages.outputs.base_url }}": "https://example.org/archive"}
    given["${{ github.event_name == 'push' && github.event.before || 'HEAD^1' }}"] = "HEAD^1"
    for script, step in steps.items():
        env = {name: given.get(value, "") for name, value in step.get("env", {}).items()}
        script += f" --no-deps --target {shlex.quote(str(library))}" * ("pip install" in script)
        out = run(checkout, "bash", "-ec", script, library=library, GITHUB_ACTIONS="true", **env)
    assert_is_used(checkout, library)
    assert "Checked 5 cases, 0 runs, 15 reused" in out
    assert "since HEAD^1" in out
    first_push = run(checkout, "bash", "-ec", script, library=library, BEFORE="0" * 40)
    assert "Checked 5 cases" in first_push
    assert jobs["build"]["needs"] == "check" and "if" not in jobs["check"]
    site = checkout / jobs["build"]["steps"][-1]["with"]["path"]
    assert "https://example.org/archive/cases/CASE-00001/" in (site / "sitemap.xml").read_text()


def test_our_workflow_is_the_one_that_init_writes():
    ours = (ROOT / WORKFLOW).read_text()
    python = re.search(r'python-version: "(3\.\d+)"', ours)[1]
    assert ours == starting.workflow(".", python)


def test_no_job_that_runs_case_code_may_write():
    workflow = yaml.safe_load((ROOT / WORKFLOW).read_text())
    for name in ("check", "build"):
        job = workflow["jobs"].pop(name)
        assert set(job.get("permissions", workflow["permissions"]).values()) == {"read"}
        (command,) = [s["run"] for s in job["steps"] if "site_builder" in s.get("run", "")]
        assert f"{name} --require-sandbox" in command
        checkouts = [s for s in job["steps"] if s.get("uses", "").startswith("actions/checkout")]
        assert {step["with"]["persist-credentials"] for step in checkouts} == {False}
        assert ("secrets." in json.dumps(job)) == (name == "build")
    (deploy,) = workflow["jobs"].values()
    assert [step["uses"].partition("@")[0] for step in deploy["steps"]] == ["actions/deploy-pages"]


@pytest.mark.parametrize(
    "name", [WORKFLOW, ".github/workflows/tests.yml", "docs/sharded-pages.yml"]
)
def test_every_job_that_runs_cases_on_ubuntu_sets_up_bubblewrap_first(name):
    jobs = yaml.safe_load((ROOT / name).read_text())["jobs"]
    jobs.pop("deploy", None)
    for job in jobs.values():
        script = "\n".join(step.get("run", "") for step in job["steps"])
        if job["runs-on"] == "ubuntu-latest":
            order = r"(?s)install .*bubblewrap.*unprivileged_userns=0.*(-m site_builder|\.ci/run)"
            assert re.search(order, script)
        else:
            assert job["env"]["SITE_BUILDER_REQUIRE_SANDBOX"] == "0"


def test_actionlint_passes_both_workflows(started):
    need(shutil.which("actionlint"), "actionlint")
    assert run(ROOT, "actionlint", ROOT / WORKFLOW, started[0] / WORKFLOW) == ""
