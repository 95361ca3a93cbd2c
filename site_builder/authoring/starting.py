"""`init`: an archive that builds at once, with a workflow that can install this builder."""

import json
import os
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from site_builder.files import create_file
from site_builder.load.text import is_litter, shown
from site_builder.problems import ContentError, Problem, UsageError
from site_builder.render.theme import TEMPLATES
from site_builder.version import PACKAGE, __version__

DISTRIBUTION = "failure-casebook"
STARTER = PACKAGE / "starter"
COPY = ".builder"
PUBLIC_GIT = re.compile(r"git\+https://[\w.-]+(:\d+)?/[\w./~@-]+")
COPY_PROJECT = """\
# A copy of the builder, which the workflow installs. `init` wrote it; do not edit it.
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
license = "MIT"
license-files = ["LICENSE"]
dependencies = {dependencies}

[tool.hatch.build]
ignore-vcs = true
packages = ["site_builder"]
"""


def workflow(source: str, python: str) -> str:
    text = (STARTER / "pages.yml").read_text(encoding="utf-8")
    return text.replace("BUILDER_SOURCE", source).replace("PYTHON_MINOR", python)


def installed_from() -> str | None:
    """The public git address and commit that this very copy was installed from, if any."""
    try:
        distribution = metadata.distribution(DISTRIBUTION)
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        address = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    except (metadata.PackageNotFoundError, KeyError):
        return None
    is_this_copy = Path(str(distribution.locate_file("site_builder"))) == PACKAGE
    return address if is_this_copy and PUBLIC_GIT.fullmatch(address) else None


def _tree(folder: Path, prefix: str) -> dict[str, bytes]:
    names = {path: path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        f"{prefix}{name.as_posix()}": path.read_bytes()
        for path, name in names.items()
        if not any(map(is_litter, name.parts))
    }


def builder_copy() -> dict[str, bytes]:
    if TEMPLATES.parent == PACKAGE:
        needs = [need for need in metadata.requires(DISTRIBUTION) or () if "extra ==" not in need]
        licence = (metadata.distribution(DISTRIBUTION).read_text("licenses/LICENSE") or "").encode()
    else:
        needs = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"][
            "dependencies"
        ]
        licence = (PACKAGE.parent / "LICENSE").read_bytes()
    project = COPY_PROJECT.format(
        name=DISTRIBUTION, version=__version__, dependencies=json.dumps(needs, indent=4)
    )
    return {
        **_tree(PACKAGE, f"{COPY}/site_builder/"),
        **_tree(TEMPLATES, f"{COPY}/site_builder/templates/"),
        f"{COPY}/pyproject.toml": project.encode(),
        f"{COPY}/LICENSE": licence,
    }


def init(folder: Path, source: str | None) -> str:
    """Write the archive, and give the source that its workflow installs the builder from."""
    if source and not PUBLIC_GIT.fullmatch(source):
        raise UsageError("--source is like git+https://example.org/you/builder@COMMIT.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{shown(folder)} is a file.")
    source = source or installed_from()
    files = _tree(STARTER / "content", "content/")
    files |= {} if source else builder_copy()
    source = source or f"./{COPY}"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    files[".github/workflows/pages.yml"] = workflow(source, python).encode()
    files[".gitignore"] = (STARTER / "gitignore.txt").read_bytes()
    remedy = "Nothing was written. Move it, or choose another folder."
    occupied = [
        name
        for name in ("content", COPY, ".github/workflows/pages.yml")
        if os.path.lexists(folder / name)
    ]
    if taken := [
        name for name in occupied if not (folder / name).is_dir() or any((folder / name).iterdir())
    ]:
        raise ContentError(
            *(Problem(shown(folder / name), "it is there already", remedy) for name in taken)
        )
    for name, data in files.items():
        if not os.path.lexists(folder / name):  # a repository's own .gitignore stays as it is
            create_file(folder / name, data)
    return source
