"""`init`: an archive that builds at once, with a workflow that can install this builder."""

import hashlib
import json
import os
import re
import sys
import tomllib
import uuid
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from site_builder.common.files import create_file, shown
from site_builder.content.text import is_passed_over
from site_builder.problems import ContentError, Problem, UsageError
from site_builder.render.page_libraries import PYODIDE_VERSION
from site_builder.version import PACKAGE, TEMPLATES, __version__

DISTRIBUTION = "failure-casebook"
STARTER = PACKAGE / "starter"
COPY = ".builder"
COPY_NOTE = f"{COPY}/FINGERPRINT"
WORKFLOW = ".github/workflows/pages.yml"
DRAFTS_WORKFLOW = ".github/workflows/drafts.yml"
# It lies in the content folder, where it overrules the repository's own file and leaves that alone.
ATTRIBUTES = ".gitattributes"
KEEP_BYTES = b"* -text"
ATTRIBUTES_TEXT = b"# A result can depend on a data file's line ends.\n" + KEEP_BYTES + b"\n"
FEED_ID = 'feed_id = "{}"  # feed readers know the archive by this: keep it\n'
PUBLIC_GIT = re.compile(r"git\+https://[\w.-]+(:\d+)?/[\w./~@-]+", re.ASCII)
COPY_PROJECT = """\
# A copy of the builder, which the workflow installs. `init` wrote it; do not edit it.
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "{version}"
requires-python = ">=3.11"
license = "MIT"
license-files = ["LICENSE"]
dependencies = {dependencies}

[tool.hatch.build]
ignore-vcs = true
packages = ["site_builder"]
"""


def workflow(source: str, python: str, path: str = WORKFLOW) -> str:
    text = (STARTER / Path(path).name).read_text(encoding="utf-8")
    text = text.replace("PYTHON_MINOR", python).replace("PYODIDE_VERSION", PYODIDE_VERSION)
    return text.replace("BUILDER_SOURCE", source)


def _installation() -> metadata.Distribution | None:
    """The installation that the running code belongs to. None in a checkout."""
    for installation in metadata.distributions(name=DISTRIBUTION, path=[str(PACKAGE.parent)]):
        if installation.read_text("RECORD"):
            return installation
    return None


def installed_from() -> str | None:
    """The git+https address and commit that this very copy was installed from, if any."""
    installation = _installation()
    origin = json.loads((installation and installation.read_text("direct_url.json")) or "{}")
    if "vcs_info" not in origin or "subdirectory" in origin:
        return None
    address = f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return address if PUBLIC_GIT.fullmatch(address) else None


def files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    names = {path: path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        f"{prefix}{name.as_posix()}": path.read_bytes()
        for path, name in names.items()
        if not any(map(is_passed_over, name.parts))
    }


def fingerprint(copy: dict[str, bytes]) -> str:
    """A hash by which `upgrade` tells that nobody has edited the builder's copy.

    It leaves out line ends, which git may change, and the list of dependencies, which is spelled
    one way in a checkout and another in an installed package.
    """
    digest = hashlib.sha256()
    for name in sorted(copy.keys() - {COPY_NOTE}):
        data = copy[name].replace(b"\r\n", b"\n")
        if name == f"{COPY}/pyproject.toml":
            data = re.sub(rb"(?s)\ndependencies = .*?\n\]", b"", data)
        digest.update(name.encode(errors="replace") + hashlib.sha256(data).digest())
    return digest.hexdigest()


def builder_copy() -> dict[str, bytes]:
    if installation := _installation():
        needs = [need for need in installation.requires or () if "extra ==" not in need]
        licence = (installation.read_text("licenses/LICENSE") or "").encode()
    else:
        settings = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))
        needs = settings["project"]["dependencies"]
        licence = (PACKAGE.parent / "LICENSE").read_bytes()
    project = COPY_PROJECT.format(
        name=DISTRIBUTION, version=__version__, dependencies=json.dumps(needs, indent=4)
    )
    copy = {
        **files_in(PACKAGE, f"{COPY}/site_builder/"),
        **files_in(TEMPLATES, f"{COPY}/site_builder/templates/"),
        f"{COPY}/pyproject.toml": project.encode(),
        f"{COPY}/LICENSE": licence,
    }
    return {**copy, COPY_NOTE: f"{fingerprint(copy)}\n".encode()}


def _in_the_way(folder: Path, names: list[str]) -> Iterator[Path]:
    """What exists where these files and folders have to go. An empty folder can be filled."""
    for name in names:
        path = folder / name
        parents = [folder / parent for parent in Path(name).parents]
        yield from (above for above in parents if os.path.lexists(above) and not above.is_dir())
        if os.path.lexists(path) and (name == WORKFLOW or not path.is_dir() or any(path.iterdir())):
            yield path


def init(folder: Path, source: str | None) -> str:
    """Write the archive, and give the source that its workflow installs the builder from."""
    if source and not PUBLIC_GIT.fullmatch(source):
        raise UsageError("--source is like git+https://example.org/you/builder@COMMIT.")
    for path in (folder, *folder.parents):
        if os.path.lexists(path) and not path.is_dir():
            raise UsageError(f"{shown(path)} is not a folder.")
    source = source or installed_from()
    needed = ["content", WORKFLOW]
    if not source:
        needed.append(COPY)
    if taken := list(_in_the_way(folder, needed)):
        remedy = "Nothing was written. Move it, or choose another folder."
        raise ContentError(*(Problem(shown(path), "it is there already", remedy) for path in taken))
    files = files_in(STARTER / "content", "content/")
    files["content/site.toml"] += FEED_ID.format(uuid.uuid4()).encode()
    files[f"content/{ATTRIBUTES}"] = ATTRIBUTES_TEXT
    if not source:
        files |= builder_copy()
        source = f"./{COPY}"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    for name in (WORKFLOW, DRAFTS_WORKFLOW):
        files[name] = workflow(source, python, name).encode()
    files[".gitignore"] = (STARTER / "gitignore.txt").read_bytes()
    for name, data in files.items():
        if not os.path.lexists(folder / name):  # a repository's own .gitignore stays as it is
            create_file(folder / name, data)
    return source
