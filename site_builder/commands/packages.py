"""Install what families pin: once, from wheels alone, and without running any of it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from uv import find_uv_bin

from site_builder.commands import pip_settings
from site_builder.common.files import read_if_present, replace_file, shown
from site_builder.common.locks import locked
from site_builder.common.temporary import temporary_folder
from site_builder.load import running_keys
from site_builder.load.checks import PIN, PIN_HINT
from site_builder.load.collection import Piece
from site_builder.load.file_names import LOCK_FILE
from site_builder.load.source import Source
from site_builder.load.text import decode
from site_builder.model import File
from site_builder.options import Options
from site_builder.problems import ContentError, Problem, refuse
from site_builder.suites import environments

# A wheel is only unpacked, whereas building a source archive would run its code.
UV_OPTIONS = ("--only-binary=:all:", "--no-python-downloads", "--quiet", "--color=never")
RESOLVE = ("compile", "--no-universal")
# The sandbox follows no link into uv's cache, and can keep no bytecode that it compiles itself.
INSTALL = ("install", "--no-deps", "--link-mode=copy", "--compile-bytecode")
BUILDERS_OWN = {"pytest", "pluggy", "iniconfig"}  # tests run on the builder's pytest


def _names_a_package(text: str) -> bool:
    """Whether it is one requirement, and neither an address, a path nor an option."""
    try:
        return text.isprintable() and not Requirement(text).url
    except InvalidRequirement:
        return False


def _uv(command: Sequence[str], packages: Sequence[str], blamed: str) -> str:
    """uv itself refuses a package that depends on an address, before it fetches anything there."""
    for package in packages:
        if not _names_a_package(package):
            raise refuse(blamed, f"{package[:200]!r} is not a package's name and version", PIN_HINT)
    options, variables = pip_settings.for_uv()
    with temporary_folder() as folder:
        # uv looks upwards for a project's settings, and these two files end its search.
        Path(folder, "pyproject.toml").touch()
        Path(folder, "uv.toml").touch()
        done = subprocess.run(
            [
                find_uv_bin(),
                "pip",
                *command,
                "-",
                *UV_OPTIONS,
                *options,
                "--python",
                sys.executable,
            ],
            input="\n".join(packages),
            cwd=folder,
            env=variables | os.environ,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    if done.returncode:
        reason = " ".join(done.stderr.split()).removeprefix("error: ") or "it gave no reason"
        cause = f"uv could not get {', '.join(packages)}: {reason[:600]}"
        remedy = "Check the network, and that each version has a wheel and depends on no address."
        raise refuse(blamed, cause, remedy)
    return done.stdout


def resolve(wanted: Sequence[str], blamed: str, options: Options) -> tuple[str, ...]:
    """Exact versions of these packages and of all that they depend on."""
    options.announce(f"Looking up {', '.join(wanted)}")
    lines = _uv(RESOLVE, wanted, blamed).splitlines()
    pins = (found[0] for found in map(PIN.match, lines) if found)
    return tuple(sorted(pin for pin in pins if pin.partition("=")[0] not in BUILDERS_OWN))


def lock_text(pins: tuple[str, ...], packages: Sequence[str]) -> str:
    return "\n".join([running_keys.lock_heading(pins), *packages]) + "\n"


def _open_to_all(folder: Path) -> None:
    """Whatever the umask: under root, case code is another user than the builder."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def install(packages: Sequence[str], blamed: str, options: Options) -> None:
    """Install into a folder that appears whole or not at all. Loading reports malformed pins."""
    environments.keep_in(options.cache_folder)
    if not packages or environments.is_installed(packages) or not all(map(PIN.fullmatch, packages)):
        return
    folder = Path(environments.folder_of(packages))
    with locked(folder.parent):
        if not folder.exists():
            options.announce(f"Installing {', '.join(packages)}")
            draft = folder.with_suffix(".tmp")
            shutil.rmtree(draft, ignore_errors=True)
            try:
                _uv([*INSTALL, f"--target={draft}", "--requirements"], packages, blamed)
                _open_to_all(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)


def _locked_packages(source: Source, options: Options) -> tuple[str, ...]:
    """From the family's lock file, which is made if none or an outdated one of ours is there."""
    present = (piece.path for name, piece in source.pieces if name == LOCK_FILE)
    path = next(present, os.path.join(source.path, LOCK_FILE))
    lock = decode(read_if_present(Path(path)), shown(path))
    packages = running_keys.locked(source.requires, lock)
    if packages is None:
        if os.path.lexists(path):
            running_keys.refuse_hand_written(File(shown(path), lock), source.requires)
        packages = resolve(source.requires, shown(source.first_file.path), options)
        data = lock_text(source.requires, packages).encode()
        replace_file(Path(path), data)
        options.announce(f"Wrote {shown(path)}: commit it with the family")
        source.drop(LOCK_FILE)
        source.add(LOCK_FILE, Piece(path), data)
    return packages


def provide(sources: Iterable[Source], options: Options) -> list[Problem]:
    """Install what these families pin. For a record, which is a stranger's, only with --install."""
    problems: list[Problem] = []
    for source in sources:
        try:
            if not source.requires or not all(map(PIN.fullmatch, source.requires)):
                continue
            blamed = shown(source.first_file.path)
            if source.is_folder:
                install(_locked_packages(source, options), blamed, options)
            elif options.install:
                install(source.requires, blamed, options)
        except ContentError as error:
            problems += error.problems
    return problems
