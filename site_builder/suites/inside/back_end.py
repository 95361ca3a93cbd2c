"""The job that asks a project's build back end for its metadata, as PEP 517 and PEP 660 say."""

from __future__ import annotations

import importlib
import os
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from site_builder.runner.child import work

METADATA_FILES = ("METADATA", "entry_points.txt")
# A commit's files come with no history, so the tools that read a version from git are told one.
VERSION_SETTINGS = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "PBR_VERSION",
)


def _ask(job: dict[str, Any]) -> dict[str, Any]:
    sys.path[:0] = [os.path.abspath(folder) for folder in job["backend_path"]]
    os.environ.update(dict.fromkeys(VERSION_SETTINGS, job["version"]))
    module, _, attribute = job["backend"].partition(":")
    back_end: Any = importlib.import_module(module)
    if attribute:
        back_end = getattr(back_end, attribute)
    # setuptools would compile for a wheel. Others generate their files only for one.
    builds = hasattr(back_end, "build_editable") and not module.startswith("setuptools")
    if job["task"] == "requires":
        hook = "get_requires_for_build_editable" if builds else "get_requires_for_build_wheel"
        return {"requires": getattr(back_end, hook, list)()}

    before, output = set(Path().rglob("*.py")), Path(tempfile.mkdtemp())
    if builds:
        with zipfile.ZipFile(output / back_end.build_editable(str(output))) as wheel:
            wheel.extractall(output)
    else:
        back_end.prepare_metadata_for_build_wheel(str(output))
    generated = set(Path().rglob("*.py")) - before
    described = [path for path in output.glob("*.dist-info/*") if path.name in METADATA_FILES]
    return {
        "generated": {path.as_posix(): path.read_text("utf-8") for path in generated},
        "metadata": {path.name: path.read_text("utf-8") for path in described},
    }


def run(job: dict[str, Any], report: Any) -> None:
    try:
        report(_ask(job))
    except (Exception, SystemExit) as error:
        report({"message": f"{type(error).__name__}: {error}"[:2000]})


def main(job: dict[str, Any], write: Any) -> None:
    work(run, job, write)
