"""The release number, and where the builder's own files are."""

import sys
from pathlib import Path

__version__ = "2.0.0"

OLDEST_BUILDER = "3.11"  # the oldest Python that the builder itself runs on
PYTHON = ".".join(map(str, sys.version_info[:3]))
PACKAGE = Path(__file__).parent
# Inside the package once installed, and beside it in a checkout.
TEMPLATES = (
    PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
)
