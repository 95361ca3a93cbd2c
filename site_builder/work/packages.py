"""Make the environments of families with uv: once, from wheels alone, and running none of them."""

import configparser
import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from site_builder.common.files import (
    draft_of,
    locked,
    read_if_present,
    replace_file,
    shown,
    temporary_folder,
)
from site_builder.content import locks
from site_builder.content.file_names import CONTROLS_LOCK, CONTROLS_NPM_LOCK, LOCK_FILE
from site_builder.content.keys import (
    LOCKED_PIN,
    PIN_HINT,
    PYTHON_HINT,
    PYTHON_VERSION,
    is_well_formed,
)
from site_builder.content.record_files import Piece
from site_builder.content.source import Source
from site_builder.content.text import decode
from site_builder.model import Environment, File
from site_builder.options import Options
from site_builder.problems import ContentError, MachineError, Problem, collecting, refuse
from site_builder.sandbox import installation
from site_builder.sandbox.runtime import builders_python
from site_builder.suites import environments
from site_builder.version import OLDEST_BUILDER, PYTHON
from site_builder.work import npm

BUILDERS_VERSION = PYTHON.rpartition(".")[0]
# A wheel is only unpacked, whereas building a source archive would run its code.
PIP_OPTIONS = ("--only-binary=:all:", "--no-python-downloads")
EVERY_SYSTEM = ("--universal", "--generate-hashes", "--fork-strategy=fewest")
# The sandbox follows no link into uv's cache, and uv would compile with the environment's Python.
INSTALL = ("install", "--no-deps", "--verify-hashes", "--link-mode=copy", "--no-compile-bytecode")
RARELY_IMPORTED = "pygments.lexers.[a-z]"  # half of the code that comes with pytest


class UvError(Exception):
    """uv has failed, for the reason that it gave."""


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
    """pip's settings for indexes, which uv does not read, as its options and variables.

    An address may hold a password, which a command line would show.
    """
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


def _uv(arguments: Sequence[str], files: dict[str, str], **variables: str) -> str:
    """Run uv in a folder that has only these files."""
    with temporary_folder() as folder:
        # uv looks upwards for a project's settings, and the first two files end its search.
        for name, text in {"pyproject.toml": "", "uv.toml": "", **files}.items():
            Path(folder, name).write_text(text, "utf-8")
        done = subprocess.run(
            [find_uv_bin(), *arguments, "--color=never", "--no-progress"],
            stdin=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    if done.returncode:
        reason = " ".join(done.stderr.split()).rpartition("error: ")[2]
        raise UvError(reason[:600] or "it gave no reason")
    return done.stdout


def _uv_pip(
    arguments: Sequence[str], files: dict[str, str], packages: Sequence[str], error_path: str
) -> str:
    """uv itself refuses a package that depends on an address, before it fetches anything there."""
    for package in packages:
        if not _names_a_package(package):
            raise refuse(
                error_path, f"{package[:200]!r} is not a package's name and version", PIN_HINT
            )
    options, variables = for_uv()
    variables = {name: value for name, value in variables.items() if name not in os.environ}
    try:
        return _uv(["pip", *arguments, *PIP_OPTIONS, *options], files, **variables)
    except UvError as error:
        cause = f"uv could not get {', '.join(packages)}: {error}"
        remedy = "Check the network, and that each version has a wheel and depends on no address."
        raise refuse(error_path, cause, remedy) from None


def _names_a_package(text: str) -> bool:
    """Whether it is one requirement, and neither an address, a path nor an option."""
    try:
        return text.isprintable() and not Requirement(text).url
    except InvalidRequirement:
        return False


def installed_pythons() -> dict[str, str]:
    """The path of a CPython for each version from 3.8 on: the builder's, then newest first."""
    # A shim of pyenv works only for a version that is switched on, so its folders are searched.
    pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))
    folders = [folder for folder in os.get_exec_path() if Path(folder) != pyenv / "shims"]
    folders += map(str, sorted(pyenv.glob("versions/*/bin")))
    command = ["python", "list", "--only-installed", "--output-format=json"]
    try:
        listed = json.loads(_uv(command, {}, PATH=os.pathsep.join(folders)))
    except UvError as error:
        raise MachineError(f"uv could not list the Pythons of this machine: {error}") from None
    paths = {BUILDERS_VERSION: builders_python().command[0]}
    for python in listed:
        version = "{major}.{minor}".format(**python["version_parts"])
        is_usual = (python["implementation"], python["variant"]) == ("cpython", "default")
        if is_usual and PYTHON_VERSION.fullmatch(version):
            paths.setdefault(version, os.path.realpath(python["path"]))
    return paths


def python_for(allowed: str) -> str | None:
    """The `python` key for a range such as ">=3.8,<3.11". It is empty if the builder's will do.

    None if no Python of this machine is in the range. Raises InvalidSpecifier.
    """
    specifier = SpecifierSet(allowed)
    if PYTHON in specifier:
        return ""
    for version in installed_pythons():
        is_allowed = f"{version}.0" in specifier or f"{version}.99" in specifier
        if is_allowed and version != BUILDERS_VERSION:
            return version
    return None


def interpreter(version: str, error_path: str, options: Options) -> str:
    """The path of the Python that a `python` key names. Only --install downloads one."""
    if version in ("", BUILDERS_VERSION):
        return builders_python().command[0]
    if not PYTHON_VERSION.fullmatch(version):
        raise refuse(
            error_path, f"{version[:40]!r} is no version of Python from 3.8 on", PYTHON_HINT
        )
    paths = installed_pythons()
    missing = f"{error_path or 'The project'} needs Python {version}, which is not installed"
    if version not in paths and options.install:
        options.announce(f"Downloading Python {version}")
        try:
            _uv(["python", "install", "--no-bin", "--no-registry", f"cpython@{version}"], {})
        except UvError as error:
            cause = f"{missing}, and uv could not download it: {error}"
            raise MachineError(f"{cause}. Put a python{version} on PATH.") from None
        paths = installed_pythons()
    if version not in paths:
        cure = f"Put a python{version} on PATH, or run the command again with --install."
        raise MachineError(f"{missing}. {cure}")
    return paths[version]


def _compile(
    wanted: Environment, keeping: Sequence[str], python: str, more: Sequence[str], error_path: str
) -> Environment:
    files = {"wanted.txt": "\n".join(wanted.requires), "kept.txt": "\n".join(keeping)}
    command = ["compile", "wanted.txt", "--constraints=kept.txt", f"--python={python}", *more]
    return locks.parse(_uv_pip(command, files, wanted.requires, error_path), wanted.python)


def resolve(
    wanted: Environment, error_path: str, options: Options, as_of: datetime | None = None
) -> Environment:
    """Exact versions, for this machine, of any requirements and of all that they depend on.

    With `as_of`, uv takes only files that an index says were uploaded by then, and so none from
    an index that gives no times.
    """
    if not wanted.requires:
        return wanted
    python = interpreter(wanted.python, error_path, options)
    options.announce(f"Looking up {', '.join(wanted.requires)}")
    more = ["--no-universal"]
    if as_of:
        more.append(f"--exclude-newer={as_of.astimezone(UTC).isoformat()}")
    return _compile(wanted, (), python, more, error_path)


def lock(
    pinned: Environment, error_path: str, options: Options, keeping: Sequence[str] = ()
) -> Environment:
    """All that these pins need on any system, with hashes. It keeps the versions in `keeping`."""
    python = interpreter(pinned.python, error_path, options)
    options.announce(f"Looking up {', '.join(pinned.requires)}")
    # A pin may need a later Python than some builders have, so the builder's own is tried next.
    for oldest in dict.fromkeys(
        [pinned.python or OLDEST_BUILDER, pinned.python or BUILDERS_VERSION]
    ):
        with contextlib.suppress(ContentError):
            more = [*EVERY_SYSTEM, f"--python-version={oldest}"]
            return _compile(pinned, keeping, python, more, error_path)
    locked = _compile(pinned, keeping, python, ["--no-universal", "--generate-hashes"], error_path)
    options.announce("Other systems need a package that cannot be had, so the lock is for this one")
    return locked


def _open_to_all(folder: Path) -> None:
    """Whatever the umask: under root, case code is another user than the builder."""
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _make(environment: Environment, python: str, folder: Path, error_path: str) -> None:
    """Once it has packages, its own `python` would run their .pth files, and is not started."""
    bare = [python, "-I", "-S"]
    try:
        # `uv venv` would link to a name that follows uv's upgrades, which the sandbox cannot see.
        subprocess.run([*bare, "-m", "venv", "--without-pip", folder], check=True)
        description = subprocess.check_output([*bare, installation.__file__])
    except subprocess.CalledProcessError:
        raise MachineError(f"{python} cannot make a virtual environment.") from None
    with open(folder / "pyvenv.cfg", "a") as settings:
        settings.write("relocatable = true\n")  # so uv writes scripts that survive the renaming
    if environment.requires:
        command = [*INSTALL, f"--python={folder}", "--requirements=lock.txt"]
        files = {"lock.txt": locks.requirements(environment)}
        _uv_pip(command, files, environment.requires, error_path)
    replace_file(folder / environments.DESCRIPTION, description)
    # The sandbox can keep no bytecode. A file that does not compile is left for its import to tell.
    compiling = [*bare, "-m", "compileall", "-qq", "-x", RARELY_IMPORTED]
    subprocess.run([*compiling, folder], capture_output=True, check=False)
    _open_to_all(folder)


def install(environment: Environment, error_path: str, options: Options) -> None:
    """Loading reports malformed pins."""
    environments.keep_in(options.cache_folder)
    if environments.is_installed(environment) or not is_well_formed(environment):
        return
    python = interpreter(environment.python, error_path, options)
    folder = Path(environments.folder_of(environment))
    with locked(folder.parent):
        if environments.is_installed(environment):  # by another builder, meanwhile
            return
        if environment.requires:
            options.announce(f"Installing {', '.join(environment.requires)}")
        with draft_of(folder) as draft:
            _make(environment, python, draft, error_path)


def install_for_record(environment: Environment, error_path: str, options: Options) -> None:
    """A record is a stranger's, so its packages are installed only with --install."""
    if options.install or not environment.requires:
        install(environment, error_path, options)


def _locked_for(source: Source, options: Options) -> Environment:
    """From the family's lock file, which is made if none or an outdated one of ours is there."""
    pinned = source.environment
    if not pinned.requires:
        return pinned
    present = (piece.path for name, piece in source.pieces if name == LOCK_FILE)
    path = next(present, os.path.join(source.path, LOCK_FILE))
    text = decode(read_if_present(Path(path)), shown(path))
    old = locks.read_lock(pinned, text)
    # Earlier releases left pytest out of a lock even if it was pinned. Its other versions stay.
    if old and not (is_well_formed(old) and "pytest" in pinned.names - old.names):
        return old
    if os.path.lexists(path):
        locks.refuse_hand_written(File(shown(path), text), pinned)
    new = lock(pinned, shown(source.first_file.path), options, old.requires if old else ())
    data = locks.lock_text(pinned, new).encode()
    replace_file(Path(path), data)
    options.announce(f"Wrote {shown(path)}: commit it with the family")
    source.drop(LOCK_FILE)
    source.add(LOCK_FILE, Piece(path), data)
    return new


def provide(sources: Iterable[Source], options: Options) -> list[Problem]:
    """Make the environments of these families."""
    problems: list[Problem] = []
    for source in sources:
        error_path, environment = shown(source.first_file.path), source.environment
        if environment.python and not PYTHON_VERSION.fullmatch(environment.python):
            continue  # loading reports it, as it does malformed pins
        with collecting(problems):
            if source.tools is not None:
                npm.provide(source.read(), options)
            elif not source.is_folder:
                install_for_record(environment, error_path, options)
            elif all(LOCKED_PIN.fullmatch(pin) or pin == "pytest" for pin in environment.requires):
                install(_locked_for(source, options), error_path, options)
    return problems


def provide_for_controls(sources: Iterable[Source], options: Options) -> list[Problem]:
    """Install what only the held-out controls of these families need."""
    problems: list[Problem] = []
    for source in sources:
        with collecting(problems):
            for part in source.read():
                if part.name == CONTROLS_LOCK:
                    locked = locks.parse(decode(part.data, part.path), source.environment.python)
                    install(locked, part.path, options)
                elif part.name == CONTROLS_NPM_LOCK:
                    npm.install(part.data, part.path, options)
    return problems
