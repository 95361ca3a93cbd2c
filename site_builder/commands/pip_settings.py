"""Where the user has told pip to get packages, in the terms of uv, which reads none of that."""

import configparser
import os
import sys
from pathlib import Path

from site_builder.problems import MachineError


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
