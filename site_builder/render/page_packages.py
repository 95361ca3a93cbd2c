"""The packages that a family's code needs in the page, each as a zip that families share.

They are taken from where the family ran. Their files are read here, and never imported.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from site_builder.common import limits
from site_builder.model import Case, Environment, Family
from site_builder.render.page_libraries import PACKAGES_FOLDER, PYODIDE_PYTHON
from site_builder.render.records import zip_of
from site_builder.suites import environments
from site_builder.version import PYTHON

PYTEST_AND_ITS_NEEDS = ("pytest", "pluggy", "iniconfig", "packaging", "pygments")
OLDEST_PYTEST = Version("7.3.2")  # earlier ones use classes that `ast` has since lost
LARGEST = 50 * limits.MIB  # unpacked, since the page keeps it in memory
COMPILED = (".so", ".pyd")
# Each of these uses Python code of its own where its compiled modules are absent.
COMPILED_ONLY_FOR_SPEED = ("charset-normalizer", "markupsafe", "pyyaml", "tomli")
# Licences that let anyone pass the source on, together with their text.
OPEN_LICENCE = re.compile(
    r"0BSD|Apache-2\.0|BSD-[23]-Clause|BSL-1\.0|CC0-1\.0|CNRI-Python|HPND|ISC|MIT(-0|-CMU)?"
    r"|MPL-2\.0|PSF-2\.0|Python-2\.0(\.1)?|Unlicense|Zlib|ZPL-2\.1"
    r"|[AL]?GPL-[23]\.[01](-only|-or-later|\+)?"
)
OPEN_CLASSIFIERS = ("License :: OSI Approved", "License :: CC0", "License :: Public Domain")
FOR_AN_EXTRA = re.compile(r"\bextra *==")
LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|copyright")
# What an installer adds, which differs from machine to machine, and compiled modules.
NOT_SOURCE = re.compile(
    r"\.dist-info/(INSTALLER|RECORD|REQUESTED|direct_url\.json|uv_\w+\.json)$|\.(pyc|pyd|so)$"
)
# Of all the languages that Pygments knows, pytest colours two.
UNUSED_BY_PYTEST = re.compile(r"pygments/lexers/(?!(__init__|_mapping|python|diff)\.py)")


class Package(NamedTuple):
    name: str
    version: str
    licence: str
    files: dict[str, Path]  # by their paths in site-packages
    modules: set[str]  # the top-level ones
    needs: set[str]  # the names of other packages
    obstacle: str  # why no page can have it, as the end of a sentence about it


class PagePackages(NamedTuple):
    listed: list[dict[str, str | int]] = []  # for the editor, which fetches and credits them
    files: dict[str, bytes] = {}  # by their paths in the site
    left_out: list[str] = []  # the modules that the sandbox has and the page has not
    obstacles: list[str] = []  # with any of these, the page cannot run the case


def _open_licence(about: metadata.PackageMetadata) -> str:
    """The licence that a package states, if that is known to allow publishing it."""
    classifiers = about.get_all("Classifier") or []
    if any(each.startswith("Private ::") for each in classifiers):
        return ""
    for stated in (about.get_all("License-Expression") or about.get_all("License") or [])[:1]:
        try:
            expression = canonicalize_license_expression(stated)
        except InvalidLicenseExpression:  # older packages have free text there
            break
        names = set(re.findall(r"[^ ()]+", expression)) - {"AND", "OR"}
        return expression if all(map(OPEN_LICENCE.fullmatch, names)) else ""
    licences = [each for each in classifiers if each.startswith("License ::")]
    if all(each.startswith(OPEN_CLASSIFIERS) for each in licences):
        return ", ".join(each.rpartition(" :: ")[2] for each in licences)
    return ""


def _files(installed: metadata.Distribution) -> dict[str, Path]:
    """The package wrote their list, so a path that leads out of its folder is not followed."""
    top = Path(str(installed.locate_file(""))).resolve()
    files = {}
    for name in sorted(file.as_posix() for file in installed.files or ()):
        path = top / name
        is_inside = path.is_relative_to(top) and path.resolve() == path
        if is_inside and path.is_file() and not NOT_SOURCE.search(name):
            files[name] = path
    return files


def _suits_the_browser(installed: metadata.Distribution) -> bool:
    if installed.name == "pytest":
        return Version(installed.version) >= OLDEST_PYTEST
    allowed = installed.metadata.get_all("Requires-Python") or []
    try:
        return PYODIDE_PYTHON in SpecifierSet(",".join(allowed))
    except InvalidSpecifier:  # uv, which has a parser of its own, has let it pass
        return True


def _obstacle(installed: metadata.Distribution, name: str, files: dict[str, Path]) -> str:
    tags = re.findall(r"^Tag: *(\S+)", installed.read_text("WHEEL") or "", re.MULTILINE)
    is_compiled = any(file.suffix in COMPILED for file in installed.files or ())
    is_pure = all(tag.endswith("-any") for tag in tags) and not is_compiled
    if not is_pure and name not in COMPILED_ONLY_FOR_SPEED:
        return "is not pure Python"
    if not _open_licence(installed.metadata):
        return "states no licence that is known to allow publishing it here"
    if not any(map(LICENCE_FILE.search, files)):
        return "comes without the text of its licence"
    if not _suits_the_browser(installed):
        return f"does not run on the browser's Python, which is {PYODIDE_PYTHON}"
    if sum(path.stat().st_size for path in files.values()) > LARGEST:
        return "is too large for a page"
    return ""


def _read(installed: metadata.Distribution) -> Package:
    name, files = canonicalize_name(installed.name), _files(installed)
    code = (file for file in installed.files or () if file.suffix in (".py", *COMPILED))
    modules = {file.parts[0].partition(".")[0] for file in code} - {""}
    required = tuple(need for need in installed.requires or () if not FOR_AN_EXTRA.search(need))
    needs = Environment(requires=required).names
    licence, obstacle = _open_licence(installed.metadata), _obstacle(installed, name, files)
    return Package(name, installed.version, licence, files, modules, needs, obstacle)


@lru_cache
def _pinned(folder: str) -> dict[str, Package]:
    if not folder:
        return {}
    path = str(environments.site_packages(Path(folder), PYTHON))
    return {package.name: package for package in map(_read, metadata.distributions(path=[path]))}


@lru_cache
def _lent(name: str) -> Package:
    """The builder's own copy, which the sandbox lends to tests that pin no pytest."""
    return _read(metadata.distribution(name))


def _with_fewer_lexers(packages: dict[str, Package], case: Case) -> dict[str, Package]:
    """Where only pytest uses Pygments, a page can do without five sixths of it."""
    users = {name for name, package in packages.items() if "pygments" in package.needs}
    trees = (run.stage.tree for run in case.runs.values())
    code = (data for tree in trees for path, data in tree.items() if path.endswith(".py"))
    if "pygments" not in packages or users - {"pytest"} or any(b"pygments" in d for d in code):
        return packages
    files = packages["pygments"].files
    used = {path: files[path] for path in files if not UNUSED_BY_PYTEST.match(path)}
    return packages | {"pygments": packages["pygments"]._replace(files=used)}


def _with_needs(names: Iterable[str], packages: dict[str, Package]) -> set[str]:
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name in packages and name not in found:
            found.add(name)
            waiting += packages[name].needs
    return found


def _named_in(texts: Iterable[bytes], packages: dict[str, Package]) -> set[str]:
    words = {word.decode() for text in set(texts) for word in re.findall(rb"\w+", text)}
    return {name for name, package in packages.items() if package.modules & words}


def _only_for_held_out(case: Case, family: Family, packages: dict[str, Package]) -> set[str]:
    """Any other stays, even if nothing names it: it may be a plugin, or be found at run time."""
    if not family.held_out_tests:
        return set()
    theirs = _with_needs(_named_in(family.held_out_tests.values(), packages), packages)
    texts = [data for stage in family.plans[0].stages.values() for data in stage.tree.values()]
    kept = _named_in(texts, packages)
    kept |= {name for name in packages if name not in theirs or name.startswith("pytest")}
    return theirs - _with_needs(kept, packages)


@lru_cache(maxsize=32)
def _zipped(files: tuple[tuple[str, Path], ...]) -> bytes:
    return zip_of({name: path.read_bytes() for name, path in files})


def page_packages(case: Case, family: Family) -> PagePackages:
    """All that the page needs to run a family, or else what stands in the way and no file."""
    if case.suite.language != "python":
        return PagePackages()
    if case.about.python:
        needed = f"it needs Python {case.about.python}, and the browser has {PYODIDE_PYTHON}"
        return PagePackages(obstacles=[needed])
    packages = _pinned(environments.folder_of(case.suite.environment))
    if case.suite.program == "pytest_jobs" and "pytest" not in packages:
        packages = {name: _lent(name) for name in PYTEST_AND_ITS_NEEDS} | packages
    packages = _with_fewer_lexers(packages, case)
    unneeded = _only_for_held_out(case, family, packages)
    wanted = [packages[name] for name in sorted(packages.keys() - unneeded)]

    faulty = {path.removeprefix("src/") for path in case.failure.stage.own_paths}
    obstacles = []
    for package in wanted:
        obstacle = package.obstacle
        if family.held and faulty & package.files.keys():  # it may have the repair
            obstacle = "is another version of code whose repair is held"
        if obstacle:
            obstacles.append(f"{package.name} {package.version} {obstacle}")
    if obstacles:
        return PagePackages(obstacles=obstacles)

    left_out = sorted(module for name in unneeded for module in packages[name].modules)
    found = PagePackages([], {}, left_out)
    for package in wanted:
        data = _zipped(tuple(package.files.items()))
        stem = re.sub(r"[^\w.-]", "_", f"{package.name}-{package.version}")
        path = f"{PACKAGES_FOLDER}{stem}-{hashlib.sha256(data).hexdigest()[:12]}.zip"
        name = f"{package.name} {package.version}"
        found.listed.append(
            {"name": name, "licence": package.licence, "path": path, "size": len(data)}
        )
        found.files[path] = data
    return found
