"""The release number, and a fingerprint of the code that is really installed."""

import os
import sys
from functools import cache
from pathlib import Path

import xxhash

__version__ = "1.0.0"

PACKAGE = Path(__file__).parent
PYTHON = ".".join(map(str, sys.version_info[:3]))


def _sources(folder: str) -> list[str]:
    with os.scandir(folder) as entries:
        return [
            path
            for entry in entries
            if entry.name != "__pycache__"
            for path in (_sources(entry.path) if entry.is_dir() else [entry.path])
            if path.endswith(".py")
        ]


@cache
def fingerprint(*patterns: str) -> str:
    """A hash of the Python version, and of the source files that match, or of them all."""
    digest = xxhash.xxh3_128(f"{PYTHON} {sys.implementation.name} {sys.platform}".encode())
    paths = [str(path) for pattern in patterns for path in PACKAGE.glob(pattern)]
    for path in sorted(paths if patterns else _sources(str(PACKAGE))):
        with open(path, "rb", buffering=0) as file:
            digest.update(file.read())
    return digest.hexdigest()


def builder_fingerprint() -> str:
    return fingerprint()
