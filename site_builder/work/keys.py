"""The one rule for keys: a hash of the inputs, and of the code and libraries that work on them.

An edit to unrelated code of ours keeps the results.
"""

import glob
import hashlib
import os
import re
import sys
import sysconfig
import tomllib
from functools import cache
from pathlib import Path

import msgspec
import xxhash

from site_builder import version
from site_builder.common.files import read_if_present
from site_builder.sandbox import confinement
from site_builder.version import PACKAGE, TEMPLATES

# The rooms whose code can change what a run gives.
RUNNING_ROOMS = ("common", "judge", "model", "runner", "sandbox", "suites", "values", "work")
RUNNING_CODE = tuple(f"{room}/**/*.py" for room in RUNNING_ROOMS)
# Every library that the builder depends on is in every key, unless it is listed here.
DECIDE_NOTHING = ("filelock", "livereload", "rich", "tornado", "uv", "watchfiles")
DECIDE_ONLY_PAGES = ("latex2mathml", "markdown_it_py", "mdit_py_plugins", "pagefind")
REQUIREMENT = re.compile(r"([\w.-]+) *(?:\[(.*?)\])?")
EXTRA = re.compile(r"""\bextra *== *["'](.*?)["']""")


def key_of(*parts: object) -> bytes:
    try:
        packed = msgspec.msgpack.encode(parts)
    except UnicodeEncodeError:  # a path holds a byte that is not text
        packed = ascii(msgspec.to_builtins(parts, builtin_types=[bytes])).encode()
    return hashlib.sha256(packed).digest()


def result_key(*parts: object) -> bytes:
    """The key of something that ran in the sandbox."""
    code = fingerprint(*RUNNING_CODE), libraries(*DECIDE_ONLY_PAGES)
    return key_of(code, sorted(confinement.protections()), parts)


@cache
def fingerprint(*patterns: str) -> str:
    """A hash of the Python version, and of the builder's files that match these patterns."""
    digest = xxhash.xxh3_128(f"{version.PYTHON} {sys.implementation.name} {sys.platform}".encode())
    names = (glob.glob(pattern, root_dir=PACKAGE, recursive=True) for pattern in patterns)
    for name in sorted(name for found in names for name in found):
        with open(os.path.join(PACKAGE, name), "rb", buffering=0) as file:
            digest.update(file.read())
    return digest.hexdigest()


@cache
def builder_fingerprint() -> str:
    """A hash of all the builder's code and templates, any of which can change a page."""
    templates = [path.read_bytes() for path in sorted(TEMPLATES.glob("[!.]*.*"))]
    return key_of(fingerprint("**/*.py"), templates).hex()


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _installed() -> dict[str, Path]:
    """Each library's folder of metadata. Using importlib.metadata would slow every start."""
    found: dict[str, Path] = {}
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except OSError:
            continue
        for name in sorted(names):
            if name.endswith((".dist-info", ".egg-info")):
                found.setdefault(_normalised(name.partition("-")[0]), Path(folder, name))
    return found


def _requirements(metadata: Path, extras: list[str]) -> list[str]:
    """On any system: what is meant for another one is seldom installed, and does no harm."""
    text = read_if_present(metadata / "METADATA").decode(errors="replace")
    found = []
    for line in re.findall(r"\nRequires-Dist: *(.+)", text):
        extra = EXTRA.search(line)
        if not extra or extra[1] in extras:
            found.append(line)
    return found


def _own_requirements(installed: dict[str, Path]) -> list[str]:
    """A checkout goes by its pyproject.toml, which may be newer than what was installed."""
    metadata, project = installed.get("failure_casebook"), PACKAGE.parent / "pyproject.toml"
    if metadata and (metadata.parent == PACKAGE.parent or not project.exists()):
        return _requirements(metadata, [])
    return list(tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"])


def _time_zones() -> list[str]:
    """The edition of the system's time-zone data, which Python prefers to the tzdata package."""
    found = []
    for folder in (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep):
        for name in ("tzdata.zi", "+VERSION"):  # on Linux, and on macOS
            if edition := re.search(rb"\d{4}[a-z]+", read_if_present(Path(folder, name))[:80]):
                found.append(f"zoneinfo-{edition[0].decode()}")
    return found[:1]


@cache
def libraries(*left_out: str) -> tuple[str, ...]:
    """Names with versions of what the builder depends on, and of what that depends on."""
    installed = _installed()
    waiting = _own_requirements(installed)
    seen, found = set(), set(_time_zones())
    while waiting:
        requirement = REQUIREMENT.match(waiting.pop())
        if not requirement or requirement[0] in seen:
            continue
        seen.add(requirement[0])
        name = _normalised(requirement[1])
        if name in installed and name not in (*DECIDE_NOTHING, *left_out):
            found.add(installed[name].stem.lower())
            waiting += _requirements(installed[name], re.findall(r"[\w.-]+", requirement[2] or ""))
    return tuple(sorted(found))
