"""Where a Python's own files are. Any Python from 3.8 on prints that when it runs this file."""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from typing import Any


def describe() -> dict[str, Any]:
    standard_library = os.path.dirname(os.__file__)
    libraries = [
        os.path.dirname(standard_library),
        os.path.join(sys.base_prefix, "lib"),
        sysconfig.get_config_var("DESTSHARED") or "",
        *(sysconfig.get_config_var("TZPATH") or "").split(os.pathsep),
    ]
    return {
        "version": ".".join(map(str, sys.version_info[:3])),
        "python": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
        "standard_library": standard_library,
        "libraries": list(dict.fromkeys(filter(os.path.isdir, libraries))),
        "site_packages": list(filter(os.path.isdir, site.getsitepackages([sys.base_prefix]))),
    }


if __name__ == "__main__":
    print(json.dumps(describe()))
