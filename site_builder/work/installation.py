"""What decides the bytes of a page, apart from the archive."""

import hashlib
import os
import sys
from functools import cache

from site_builder.render.theme import TEMPLATES
from site_builder.version import builder_fingerprint

LIBRARIES = ("deflate-", "jinja2-", "markdown_it_py-", "markupsafe-", "msgspec-", "pagefind_bin-")


@cache
def libraries() -> tuple[str, ...]:
    """Names with versions, from the folders' names: importlib.metadata is slow to start."""
    found: dict[str, str] = {}
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except OSError:
            continue
        for name in sorted(map(str.lower, names)):
            if name.startswith(LIBRARIES) and name.endswith((".dist-info", ".egg-info")):
                found.setdefault(name.partition("-")[0], name.rpartition(".")[0])
    return tuple(sorted(found.values()))


@cache
def builder_with_templates() -> str:
    digest = hashlib.sha256(builder_fingerprint().encode())
    for path in sorted(TEMPLATES.glob("[!.]*.*")):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
