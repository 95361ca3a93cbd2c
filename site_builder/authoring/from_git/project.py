"""What a project says of itself in its files. They are only read; a damaged one says nothing."""

import ast
import configparser
import contextlib
import posixpath
import re
import sys
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from site_builder.authoring.from_git.repository import folders_of
from site_builder.model import Tree

REQUIREMENTS_FILE = re.compile(r"(?:[^/]*/)?[^/]*requirements[^/]*(?:/[^/]*)?\.(?:txt|in)")


def text_of(tree: Tree, path: str) -> str:
    return tree.get(path, b"").decode("utf-8-sig", "replace")


def _ini(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return {section: dict(parser[section]) for section in parser.sections()}


def _setup_call(text: str) -> dict[str, Any]:
    """The keyword arguments in setup.py whose values are written out."""
    found = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.keyword) and node.arg:
            with contextlib.suppress(ValueError, TypeError):
                found[node.arg] = ast.literal_eval(node.value)
    return found


def _strings(value: object) -> Iterator[str]:
    """Each line of text in a setting, however it is nested."""
    if isinstance(value, str):
        yield from filter(None, map(str.strip, value.split("\n")))
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class Metadata:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._parsed: dict[str, Any] = {}

    def get(self, file: str, *keys: str) -> Any:
        """A setting by its file and its keys, or None."""
        if file not in self._parsed:
            readers: dict[str, Callable[[str], object]] = {"toml": tomllib.loads, "py": _setup_call}
            read = readers.get(file.rpartition(".")[2], _ini)
            try:
                self._parsed[file] = read(text_of(self.tree, file))
            except (ValueError, SyntaxError, configparser.Error, RecursionError, MemoryError):
                self._parsed[file] = {}
        value = self._parsed[file]
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def field(self, key: str) -> list[str]:
        """A field of the package's metadata, from each place where it may be given."""
        places = [
            self.get("pyproject.toml", "project", key),
            self.get("pyproject.toml", "tool", "poetry", key),
            self.get("setup.cfg", "metadata", key),
            self.get("setup.py", key),
        ]
        return list(_strings(places))

    @property
    def name(self) -> str:
        return next((each for each in self.field("name") if re.fullmatch(r"\w[\w.-]*", each)), "")

    def _requirement_lines(self) -> Iterator[str]:
        yield from _strings(
            [
                self.get("pyproject.toml", "project", "dependencies"),
                self.get("pyproject.toml", "project", "optional-dependencies"),
                self.get("pyproject.toml", "dependency-groups"),
                self.get("setup.cfg", "options", "install_requires"),
                self.get("setup.cfg", "options.extras_require"),
                *(self.get("setup.py", f"{k}_require") for k in ("tests", "extras")),
                self.get("setup.py", "install_requires"),
                [section.get("deps") for section in self.get("tox.ini").values()],
                [text_of(self.tree, at) for at in self.tree if REQUIREMENTS_FILE.fullmatch(at)],
            ]
        )
        poetry = ("pyproject.toml", "tool", "poetry")
        groups = [("group", name, "dependencies") for name in ("dev", "test", "tests")]
        for keys in [("dependencies",), ("dev-dependencies",), *groups]:
            if isinstance(table := self.get(*poetry, *keys), dict):
                yield from table  # only the names: Poetry writes versions in a way of its own

    def requirements(self) -> dict[str, str]:
        """The packages that it declares, each with the versions that it allows, and no address."""
        found: dict[str, str] = {}
        for line in self._requirement_lines():
            with contextlib.suppress(InvalidRequirement, ValueError, KeyError):
                wanted = Requirement(re.split(r"\s[#\\]", line)[0].strip())
                if not wanted.url and (not wanted.marker or wanted.marker.evaluate()):
                    name = canonicalize_name(wanted.name)
                    found.setdefault(name, f"{name}{wanted.specifier}")
        return found


# Find a project's licence files, and name its licence.


LICENCE_FILE = re.compile(
    r"(?i)(?:(?:\w+-)?(?:un)?licen[cs]e|copying|copyright|notice)[^/]*(?<!\.py)|licen[cs]es/[^/]+"
)
PLAIN_NAME = re.compile(r"(?i)(?:(?:un)?licen[cs]e|copying|copyright|notice)(?:\.(?:txt|md|rst))?")
UNNAMED, NOT_STATED = "LicenseRef-see-licence-file", "NOASSERTION"  # as SPDX writes them
# Words that tell each licence from the others. Of two that start in one place, the first wins.
WORDING = {
    "AGPL-3.0": "gnu affero general public license version 3",
    "LGPL-3.0": "gnu lesser general public license version 3",
    "LGPL-2.1": "gnu lesser general public license version 2.1",
    "GPL-3.0": "gnu general public license version 3",
    "GPL-2.0": "gnu general public license version 2",
    "Apache-2.0": "apache license,? version 2.0",
    "MPL-2.0": "mozilla public license,? (version|v.) 2.0",
    "PSF-2.0": "python software foundation license version 2",
    "MIT": "permission is hereby granted, free of charge, to any person .* shall be included",
    "ISC": "permission to use, copy, modify, and(/or)? distribute this software .* all copies",
    "BSD-4-Clause": "redistribution and use in source and binary .* all advertising materials",
    "BSD-3-Clause": "redistribution and use in source and binary .* endorse or promote",
    "BSD-2-Clause": "redistribution and use in source and binary forms",
    "Unlicense": "free and unencumbered software released into the public domain",
    "CC0-1.0": "cc0 1.0 universal",
}


def _by_wording(text: str) -> str:
    words = " ".join(text[:20_000].lower().split())
    starts = {name: at.start() for name, each in WORDING.items() if (at := re.search(each, words))}
    return min(starts, key=starts.__getitem__, default="")


def licence_files(tree: Tree) -> list[str]:
    """Only its text tells LICENSE-MIT from a file such as license_keys.csv."""
    found = []
    for path in sorted(filter(LICENCE_FILE.fullmatch, tree)):
        text = text_of(tree, path)
        if PLAIN_NAME.fullmatch(path) or _by_wording(text) or "copyright" in text.lower():
            found.append(path)
    return found


def licence_name(metadata: Metadata) -> str:
    """The expression that the project gives, or else what its files are. Never the site's own."""
    for stated in metadata.field("license"):
        with contextlib.suppress(InvalidLicenseExpression):
            return canonicalize_license_expression(stated)
    files = licence_files(metadata.tree)
    names = {_by_wording(text_of(metadata.tree, path)) for path in files} - {""}
    return " AND ".join(sorted(names)) or (UNNAMED if files else NOT_STATED)


# Files that take the place of what installing a project would have made, and of its settings.


SETTINGS_FILE, NO_SETTINGS = "pytest.ini", b"[pytest]\n"
SETTINGS_PLACES = (
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    ("pyproject.toml", "tool", "pytest", "ini_options"),
    ("pyproject.toml", "tool", "pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
# Those that decide what a test gives. Others ask for plugins, reports or a version of pytest.
KEPT_SETTINGS = (
    "doctest_optionflags",
    "empty_parameter_set_mark",
    "filterwarnings",
    "markers",
    "python_classes",
    "python_files",
    "python_functions",
    "pythonpath",
    "usefixtures",
    "xfail_strict",
)
VERSION_MODULE = b"""\
# A stand-in for the module that the project's build generates.
__version__ = version = VERSION = "0.0.0"
__version_tuple__ = version_tuple = (0, 0, 0)
__commit_id__ = commit_id = None
"""


def _import_roots(tree: Tree, sources: list[str]) -> list[str]:
    """The folders from which the changed packages are imported, apart from the usual two."""
    roots = set()
    for path in sources:
        packages = [folder for folder in folders_of(path) if f"{folder}/__init__.py" in tree]
        roots.add(posixpath.dirname(packages[0] if packages else path))
    return sorted(roots - {"", "src"})


def _is_known_warning(rule: str) -> bool:
    """Pytest would import the module of a rule's category, which may not be installed."""
    module, dot, _ = [*rule.split(":"), "", ""][2].partition(".")
    return not dot or module == "pytest" or module in sys.stdlib_module_names


def _lines(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [line.strip() for each in values for line in str(each).splitlines() if line.strip()]


def _settings(metadata: Metadata, sources: list[str]) -> bytes:
    tables = (metadata.get(*place) for place in SETTINGS_PLACES)
    given = next((table for table in tables if isinstance(table, dict)), {})
    kept = {key: _lines(given.get(key, [])) for key in KEPT_SETTINGS}
    kept["filterwarnings"] = list(filter(_is_known_warning, kept["filterwarnings"]))
    roots = (root for root in _import_roots(metadata.tree, sources) if '"' not in root)
    kept["pythonpath"] += [f'"{root}"' for root in roots]
    options = " ".join(_lines(given.get("addopts", [])))
    modes = re.findall(r"--import-mode[= ](\w+)", options)
    kept["addopts"] = [f"--import-mode={mode}" for mode in modes]
    rows = (f"{key} =\n" + "".join(f"    {x}\n" for x in kept[key]) for key in kept if kept[key])
    return NO_SETTINGS + "".join(rows).encode(errors="replace")


def _version_modules(tree: Tree) -> set[str]:
    """Where the build's settings put one, and where it usually is."""
    settings = "\n".join(text_of(tree, file) for file in ("pyproject.toml", "setup.py"))
    named = re.findall(r"""["']((?:\w[\w-]*/)+_{0,2}version\w*\.py)["']""", settings)
    named += [f"src/{path}" for path in named]
    packages = {posixpath.dirname(path) for path in tree if path.endswith("/__init__.py")}
    tops = (package for package in packages if posixpath.dirname(package) not in packages)
    usual = {f"{package}/{name}.py" for package in tops for name in ("_version", "version")}
    return usual | {path for path in named if posixpath.dirname(path) in packages}


def with_stand_ins(tree: Tree, metadata: Metadata, sources: list[str]) -> Tree:
    """A draft keeps only those of them that its tests read."""
    offered = dict.fromkeys(sorted(_version_modules(tree)), VERSION_MODULE)
    if name := re.sub(r"[-_.]+", "_", metadata.name[:100]):  # for importlib.metadata.version()
        record = f"Metadata-Version: 2.1\nName: {metadata.name}\nVersion: 0.0.0\n"
        offered[f"{name}-0.0.0.dist-info/METADATA"] = record.encode()
    return offered | tree | {SETTINGS_FILE: _settings(metadata, sources)}
