"""The release number, and a fingerprint of the code that is really installed."""

import hashlib
import sys
from functools import cache
from pathlib import Path

__version__ = "1.0.0"

PACKAGE = Path(__file__).parent
PYTHON = ".".join(map(str, sys.version_info[:3]))


@cache
def fingerprint(*patterns: str) -> str:
    """A hash of the package's source files that match, and of the Python version."""
    digest = hashlib.sha256(f"{PYTHON} {sys.implementation.name} {sys.platform}".encode())
    for pattern in patterns:
        for path in sorted(PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def builder_fingerprint() -> str:
    return fingerprint("**/*.py")
