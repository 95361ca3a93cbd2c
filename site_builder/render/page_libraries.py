"""What a case page loads on demand: from a CDN, or from a folder that site.toml names."""

import base64
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from site_builder.common.files import read_if_present
from site_builder.model import Site


class Library(NamedTuple):
    setting: str  # its key in site.toml
    package: str  # on npm, with its version
    cdn: str
    folder: str  # where a site keeps its own copy
    files: dict[str, str]  # with the hash that a page insists on, if any

    def local(self, site: Site) -> str:
        return str(getattr(site, self.setting))

    def remote(self, site: Site) -> str:
        return "" if self.local(site) else self.cdn

    def fault_in(self, folder: Path) -> str | None:
        for name, pin in self.files.items():
            if not (folder / name).is_file():
                return f"has no {name}"
            if pin and pin != _pin_of(read_if_present(folder / name)):
                return f"has another version of {name}"
        return None


def _pin_of(data: bytes) -> str:
    return f"sha384-{base64.b64encode(hashlib.sha384(data).digest()).decode()}"


PYODIDE_VERSION, ACE_VERSION = "314.0.8", "1.45.2"
PYODIDE_MEGABYTES = 14
PYODIDE_PYTHON = "3.14.2"
PACKAGES_FOLDER = "assets/packages/"  # see page_packages.py
# It runs in a worker, out of reach of a member's key, so it needs no pins.
PYODIDE = Library(
    "pyodide",
    f"pyodide@{PYODIDE_VERSION}",
    f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/",
    "pyodide/",
    dict.fromkeys(
        (
            "pyodide.mjs",
            "pyodide.asm.mjs",
            "pyodide.asm.wasm",
            "python_stdlib.zip",
            "pyodide-lock.json",
        ),
        "",
    ),
)
# try-editor.js takes the first pinned file for the core, and the last for the stylesheet.
ACE = Library(
    "editor",
    f"ace-builds@{ACE_VERSION}",
    f"https://cdn.jsdelivr.net/npm/ace-builds@{ACE_VERSION}/",
    f"assets/ace-{ACE_VERSION}/",
    {
        "src-min-noconflict/ace.js": (
            "sha384-yFIVH+Hs0mSBfPOms35Mea9z4rgsTORbiDmp261RcsdCJO5UporcOo/Owq7SqrZ8"
        ),
        "src-min-noconflict/mode-python.js": (
            "sha384-j51e7jyptSVzmE/VlNa2e3wCIsYvHqgrgGrRcRAiB2uNRid+2mpR7fToC4O2GogV"
        ),
        "src-min-noconflict/ext-searchbox.js": (
            "sha384-LRJtdX7s/2zXGXuVjTTV2HRBTxhSnH1RSz7octXy7QHaXSlmCvRe2esC66Ox4l8o"
        ),
        "css/ace.css": "sha384-Zra/PbzNKozIdNsRRMLQQp20QrXT9vaBHz9tcwgs1nkv6lfpY7C5BpF08meEzC0V",
        "LICENSE": "",
    },
)
LIBRARIES = (PYODIDE, ACE)


def addresses(site: Site) -> bytes:
    """assets/libraries.json. An address is absolute, or starts at the root of the site."""
    listed = {
        "pyodide": PYODIDE.remote(site) or PYODIDE.folder,
        "megabytes": PYODIDE_MEGABYTES,
        "ace": [
            {"src": (ACE.remote(site) or ACE.folder) + name, "integrity": pin}
            for name, pin in ACE.files.items()
            if pin
        ],
    }
    return json.dumps(listed).encode()
