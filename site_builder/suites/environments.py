"""Where a family's environment is kept, and how the sandbox starts its Python.

Each is a virtual environment in the cache, which work/packages.py makes. Its own `python` would run
the packages' .pth files, so only the sandbox may start it.
"""

import dataclasses
import hashlib
import json
import os
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from site_builder.model import Environment, Plan
from site_builder.problems import ContentError, Kind, Problem
from site_builder.runner.child import SETTINGS
from site_builder.sandbox.runtime import SYSTEM_PROGRAMS, Runtime, bare_python, builders_python

SETTING = "SITE_BUILDER_ENVIRONMENTS"  # a variable, so that worker processes inherit it
DESCRIPTION = "installation.json"  # what sandbox/installation.py printed when the folder was made
PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"


def keep_in(cache: Path) -> None:
    os.environ[SETTING] = os.path.abspath(cache / "environments")


def folder_of(environment: Environment) -> str:
    """Nothing for the builder's bare Python, which needs no folder."""
    if environment.is_bare or SETTING not in os.environ:
        return ""
    python = environment.python or builders_python().command
    key = (python, sysconfig.get_platform(), sorted(environment.requires), environment.hashes)
    digest = hashlib.sha256(msgspec.json.encode(key, order="sorted")).hexdigest()
    return os.path.join(os.environ[SETTING], digest[:24])


def is_installed(environment: Environment) -> bool:
    """It is not, once the interpreter that its link leads to has been removed."""
    if environment.is_bare:
        return True
    folder = folder_of(environment)
    return bool(folder) and Path(folder, PYTHON).exists()


def _description(folder: str) -> dict[str, Any]:
    description: dict[str, Any] = json.loads(Path(folder, DESCRIPTION).read_bytes())
    return description


def installed(plan: Plan) -> Environment:
    """The environment of a case, with the release of Python that it has on this machine."""
    environment, where = plan.about.environment, plan.origin
    if not is_installed(environment):
        needs = ", ".join(environment.requires) or f"Python {environment.python}"
        cause = f"it needs packages that are not installed: {needs}"
        remedy = "If you trust them, run the command again with --install."
        raise ContentError(Problem(where.path, cause, remedy, where.line, kind=Kind.NOT_INSTALLED))
    if environment.python:
        return replace(environment, release=_description(folder_of(environment))["version"])
    return environment


def site_packages(folder: Path, version: str) -> Path:
    if sys.platform == "win32":
        return folder / "Lib/site-packages"
    return next(folder.glob(f"lib/python{version.rpartition('.')[0]}*/site-packages"))


def _virtual_python(folder: str) -> Runtime:
    description = _description(folder)
    base, python = bare_python(description), Path(folder, PYTHON)
    packages = str(site_packages(Path(folder), description["version"]))
    aliases = {folder: "<environment>", str(python): "python", packages: "<packages>"}
    return dataclasses.replace(
        base,
        command=(str(python),),
        readable=(*base.readable, folder),
        listable=(packages,),
        programs={},
        environment={**base.environment, "PATH": f"{python.parent}{os.pathsep}{SYSTEM_PROGRAMS}"},
        aliases={**base.aliases, **aliases},
    )


def _builders_copies(libraries: tuple[str, ...]) -> list[str]:
    paths = []
    for name in libraries:
        spec = find_spec(name)
        if spec and spec.origin:
            path = spec.origin.removesuffix(f"{os.sep}__init__.py")
            # pytest's own header asks the metadata for pluggy's version.
            paths += [path, *map(str, Path(path).parent.glob(f"{name}-*.dist-info"))]
    return paths


def _packaged_time_zones() -> str:
    """The data of the tzdata package, where the system has none, as on Windows. Or nothing."""
    folders = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    if any(folder and Path(folder, "UTC").is_file() for folder in folders):
        return ""
    import tzdata

    return os.path.join(tzdata.__path__[0], "zoneinfo")


@cache
def _runtime(folder: str, release: str, libraries: tuple[str, ...], hash_seed: int) -> Runtime:
    """`release` only tells apart the Pythons that one folder may have had."""
    base = _virtual_python(folder) if folder else builders_python()
    lent = _builders_copies(libraries)
    searched = tuple(dict.fromkeys([*base.listable, *map(os.path.dirname, lent)]))
    readable = [*base.readable, *lent]
    variables = {**base.environment, **SETTINGS, "PYTHONHASHSEED": str(hash_seed)}
    variables["MKL_NUM_THREADS"] = "1"
    variables["LD_BIND_NOW"] = "1"  # or each fork would look the same symbols up again
    if lent:
        variables["PYTHONPATH"] = os.pathsep.join(searched)
    if time_zones := _packaged_time_zones():
        variables["PYTHONTZPATH"] = time_zones
        readable.append(time_zones)
    return dataclasses.replace(
        base,
        readable=tuple(readable),
        listable=searched,
        environment=variables,
        aliases={**base.aliases, **dict.fromkeys(searched, "<packages>")},
    )


def runtime(environment: Environment, libraries: tuple[str, ...], hash_seed: int) -> Runtime:
    """The builder lends its own `libraries`, unless the environment has its own pytest."""
    if "pytest" in environment.names:
        libraries = ()
    return _runtime(folder_of(environment), environment.release, libraries, hash_seed)
