"""Install what families pin: once, from wheels alone, and without running any of it."""

import configparser
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from uv import find_uv_bin

from site_builder.common.files import locked, read_if_present, replace_file, shown, temporary_folder
from site_builder.content import folder as running_keys
from site_builder.content.file_names import LOCK_FILE
from site_builder.content.keys import PIN, PIN_HINT
from site_builder.content.record_files import Piece
from site_builder.content.source import Source
from site_builder.content.text import decode
from site_builder.model import File
from site_builder.options import Options
from site_builder.problems import ContentError, MachineError, Problem, refuse
from site_builder.suites import environments

# Where the user has told pip to get packages, in the terms of uv, which reads none of that.


def _files() -> list[Path]:
    """As "Configuration" in pip's manual lists them. A later file overrules an earlier one."""
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    home = Path(os.path.expanduser("~"))
    own = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip")
    if sys.platform == "win32":
        name = "pip.ini"
        system = [Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "pip")]
        user = [home / "pip", Path(os.environ.get("APPDATA", home), "pip")]
    elif sys.platform == "darwin":
        name = "pip.conf"
        system = [Path("/Library/Application Support/pip")]
        user = [home / ".pip", own, home / "Library/Application Support/pip"]
    else:
        name = "pip.conf"
        shared = os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
        system = [*(Path(folder, "pip") for folder in shared.split(":")), Path("/etc")]
        user = [home / ".pip", own]
    if os.path.exists(chosen):
        return [*(folder / name for folder in [*system, Path(sys.prefix)]), Path(chosen)]
    return [folder / name for folder in [*system, *user, Path(sys.prefix)]]


def _settings() -> dict[str, str]:
    """What `pip install` would use."""
    parser = configparser.RawConfigParser()
    for path in _files():
        try:
            parser.read(path)
        except (configparser.Error, UnicodeError):  # its text may quote a password
            raise MachineError(f"pip's settings in {path} cannot be read. Mend them.") from None
    pairs = []
    for section in ("global", "install"):
        if parser.has_section(section):
            pairs += parser.items(section)
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in pairs if value}


def _place(text: str) -> str:
    """An address, or a path that holds in any working folder."""
    return text if "://" in text else os.path.abspath(os.path.expanduser(text))


def for_uv() -> tuple[list[str], dict[str, str]]:
    """Options and variables. An address may hold a password, which a command line would show."""
    settings = _settings()
    options = []
    if settings.get("no-index", "").lower() in ("1", "true", "t", "yes", "y", "on"):
        options.append("--no-index")
    if "cert" in settings:
        options.append(f"--cert={_place(settings['cert'])}")
    links = map(_place, settings.get("find-links", "").split())
    variables = {
        "UV_INDEX_URL": " ".join(map(_place, settings.get("index-url", "").split())),
        "UV_EXTRA_INDEX_URL": " ".join(map(_place, settings.get("extra-index-url", "").split())),
        # pip passes over a folder that is not there, and uv would stop.
        "UV_FIND_LINKS": ",".join(link for link in links if "://" in link or os.path.exists(link)),
        "UV_INSECURE_HOST": " ".join(settings.get("trusted-host", "").split()),
    }
    if "extra-index-url" in settings:  # pip looks in every index, and uv in the first that answers
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    if "client-cert" in settings:
        variables["SSL_CLIENT_CERT"] = _place(settings["client-cert"])
    if "proxy" in settings:
        variables["ALL_PROXY"] = settings["proxy"]
    return options, {name: value for name, value in variables.items() if value}


# Install what families pin: once, from wheels alone, and without running any of it.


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
    options, variables = for_uv()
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
