"""Install a family's npm packages: once, from the registry alone, and without running any."""

import datetime
import re
import subprocess
from pathlib import Path

import msgspec

from site_builder.common.files import draft_of, locked, temporary_folder
from site_builder.content.file_names import BUNDLE, SHARED
from site_builder.content.record_files import read_bundle, unwrapped
from site_builder.content.source import Part
from site_builder.model import Tree
from site_builder.options import Options
from site_builder.problems import refuse
from site_builder.suites import environments, toolchains
from site_builder.suites.toolchains import NPM_LOCK, NPM_MANIFEST

NO_GIT = ("--allow-git=none", "--git=false")  # npm knows the first only from version 11
OPTIONS = ("--ignore-scripts", *NO_GIT, "--no-audit", "--no-fund", "--loglevel=error")
DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
# A range of versions or a tag, perhaps of a package under another name. No address and no path.
FROM_REGISTRY = re.compile(r"(?!\.|.*\.(tgz|tar|tar\.gz)$)(npm:(@[\w.-]+/)?)?[\w\s.*^~<>=|+@-]*")
PLACE = re.compile(r"(node_modules/(@\w[\w.-]*/)?\w[\w.-]*(/|$))*")
TARBALL = re.compile(r"https?://\S+/-/\S+\.tgz")


class Package(msgspec.Struct, rename="camel"):
    """What the lock says of where a package and its own dependencies come from."""

    version: str = ""
    resolved: str = ""
    link: bool = False
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}
    optional_dependencies: dict[str, str] = {}
    peer_dependencies: dict[str, str] = {}


class Lock(msgspec.Struct):
    packages: dict[str, Package]


def registry_files(lock: bytes, error_path: str) -> Tree:
    """What npm is given: the lock without its addresses, so that it asks the user's registry."""
    try:
        packages = msgspec.json.decode(lock, type=Lock).packages
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        remedy = "Make it with `npm install --package-lock-only`, in npm 7 or later."
        raise refuse(error_path, f"{NPM_LOCK} cannot be read: {error}", remedy) from None
    entries = msgspec.json.decode(lock)["packages"]
    for place, package in packages.items():
        wanted = [text for key in DEPENDENCIES for text in entries[place].get(key, {}).values()]
        is_plain = all(map(FROM_REGISTRY.fullmatch, [package.version, *wanted]))
        is_elsewhere = package.link or (
            package.resolved and not TARBALL.fullmatch(package.resolved)
        )
        if is_elsewhere or not is_plain or not PLACE.fullmatch(place):
            cause = (
                f"in {NPM_LOCK}, {place[:200] or 'the project'!r} needs git, a path or an address"
            )
            raise refuse(error_path, cause, "Use only packages of the registry.")
        entries[place].pop("resolved", None)
    top = entries.get("", {})
    return {
        NPM_MANIFEST: msgspec.json.encode({key: top[key] for key in DEPENDENCIES if key in top}),
        NPM_LOCK: msgspec.json.encode({"lockfileVersion": 3, "packages": entries}),
    }


def _npm(arguments: list[str], folder: Path, files: Tree, error_path: str) -> None:
    for name, data in files.items():
        (folder / name).write_bytes(data)
    done = subprocess.run(
        [toolchains.program("npm"), *arguments, *OPTIONS, f"--prefix={folder}"],
        cwd=folder,
        umask=0o022,  # under root, case code is another user than the builder
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        reason = " ".join(
            re.sub(r"(?m)^npm (error|ERR!)|A complete log.*", "", done.stderr).split()
        )
        remedy = "Check the network, and that no package comes from git."
        raise refuse(error_path, f"npm could not get the packages: {reason[:600]}", remedy)


def resolve(wanted: dict[str, str], day: datetime.datetime | None, options: Options) -> bytes:
    """A lock for these packages, as the registry had them at that time."""
    options.announce(f"Looking up {', '.join(wanted)}")
    for name, versions in wanted.items():
        if not FROM_REGISTRY.fullmatch(versions) or not PLACE.fullmatch(f"node_modules/{name}"):
            raise refuse("", f"its tests need {name[:200]!r}, which is not from the registry")
    arguments = ["install", "--package-lock-only", "--omit-lockfile-registry-resolved"]
    if day:
        arguments.append(f"--before={day.isoformat()}")
    manifest = msgspec.json.encode({"name": "case", "devDependencies": wanted})
    with temporary_folder() as folder:
        _npm(arguments, Path(folder), {NPM_MANIFEST: manifest}, "")
        return Path(folder, NPM_LOCK).read_bytes()


def install(lock: bytes, error_path: str, options: Options) -> None:
    environments.keep_in(options.cache_folder)
    folder = Path(toolchains.npm_folder(lock))
    if folder.exists():
        return
    files = registry_files(lock, error_path)
    with locked(folder.parent):
        if not folder.exists():
            options.announce(f"Installing the npm packages of {error_path or 'the commit'}")
            with draft_of(folder) as draft:
                draft.mkdir()
                draft.chmod(0o755)
                _npm(["ci"], draft, files, error_path)


def provide(parts: list[Part], options: Options) -> None:
    """Install what a family locks. For a record, which is a stranger's, only with --install."""
    name = f"{SHARED}/{NPM_LOCK}"
    for part in parts:
        if part.name == name:
            install(part.data, part.path, options)
        elif part.name == BUNDLE and options.install:
            files = unwrapped(read_bundle(part.data, part.path))
            if name in files:
                install(files[name], part.path, options)
