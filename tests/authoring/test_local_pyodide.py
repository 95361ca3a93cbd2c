"""The workflow's step for an archive that publishes its own copy of Pyodide."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from browsing import served
from driver import need

from site_builder.authoring.init import workflow
from site_builder.render.page_libraries import PYODIDE, PYODIDE_VERSION


@pytest.fixture
def registry(tmp_path):
    """A registry on this machine, whose only package has the names of Pyodide's files."""
    (package := tmp_path / "package").mkdir()
    about = {"name": "pyodide", "version": PYODIDE_VERSION}
    for name in (*PYODIDE.files, "package.json"):
        (package / name).write_text(json.dumps(about))
    shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "package")
    with served(tmp_path) as url:
        versions = {PYODIDE_VERSION: about | {"dist": {"tarball": f"{url}packed.tar.gz"}}}
        (tmp_path / "pyodide").write_text(json.dumps({"name": "pyodide", "versions": versions}))
        yield url


def test_a_fresh_clone_gets_the_copy_that_site_toml_names(archive, registry, tmp_path):
    need(shutil.which("npm"), "npm")
    jobs = yaml.safe_load(workflow(".", "3.11"))["jobs"]
    steps = [step for name in ("check", "build") for step in jobs[name]["steps"]]
    first, second = (step["run"] for step in steps if "npm " in step.get("run", ""))
    assert first == second
    env = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "npm_config_registry": registry,
        "npm_config_update_notifier": "false",
    }

    def install():
        subprocess.run(["bash", "-ec", first], cwd=archive.folder, env=env, check=True)

    install()
    assert os.listdir(archive.folder) == ["content"]
    archive.write("site.toml", '\ufeffpyodide = "../node_modules/a copy"\n')
    assert "has no pyodide.mjs" in archive.run("check", status=1).stderr
    install()
    archive.run("check")
