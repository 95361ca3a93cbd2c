"""Where the packages that a family pins are installed. commands/packages.py installs them."""

import hashlib
import os
import sysconfig
from collections.abc import Sequence
from pathlib import Path

SETTING = "SITE_BUILDER_ENVIRONMENTS"  # in the environment, so that worker processes inherit it


def keep_in(cache: Path) -> None:
    os.environ[SETTING] = os.path.abspath(cache / "environments")


def folder_of(packages: Sequence[str]) -> str:
    """The folder for exactly these packages on this Python, or nothing if there are none."""
    if not packages or SETTING not in os.environ:
        return ""
    key = " ".join([str(sysconfig.get_config_var("EXT_SUFFIX")), *sorted(packages)])
    return os.path.join(os.environ[SETTING], hashlib.sha256(key.encode()).hexdigest()[:24])


def is_installed(packages: Sequence[str]) -> bool:
    return os.path.isdir(folder_of(packages))
