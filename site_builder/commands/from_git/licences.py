"""Find a project's licence files, and name its licence."""

import contextlib
import re

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from site_builder.commands.from_git.metadata import Metadata, text_of
from site_builder.model import Tree

LICENCE_FILE = re.compile(
    r"(?i)(?:(?:\w+-)?(?:un)?licen[cs]e|copying|copyright|notice)[^/]*(?<!\.py)|licen[cs]es/[^/]+"
)
PLAIN_NAME = re.compile(r"(?i)(?:(?:un)?licen[cs]e|copying|copyright|notice)(?:\.(?:txt|md|rst))?")
UNNAMED, NOT_STATED = "LicenseRef-see-licence-file", "NOASSERTION"  # as SPDX writes them
# Words that tell each licence from the others. Of two that start in one place, the first wins.
WORDING = {
    "AGPL-3.0": "gnu affero general public license version 3",
    "LGPL-3.0": "gnu lesser general public license version 3",
    "LGPL-2.1": "gnu lesser general public license version 2.1",
    "GPL-3.0": "gnu general public license version 3",
    "GPL-2.0": "gnu general public license version 2",
    "Apache-2.0": "apache license,? version 2.0",
    "MPL-2.0": "mozilla public license,? (version|v.) 2.0",
    "PSF-2.0": "python software foundation license version 2",
    "MIT": "permission is hereby granted, free of charge, to any person .* shall be included",
    "ISC": "permission to use, copy, modify, and(/or)? distribute this software .* all copies",
    "BSD-4-Clause": "redistribution and use in source and binary .* all advertising materials",
    "BSD-3-Clause": "redistribution and use in source and binary .* endorse or promote",
    "BSD-2-Clause": "redistribution and use in source and binary forms",
    "Unlicense": "free and unencumbered software released into the public domain",
    "CC0-1.0": "cc0 1.0 universal",
}


def _by_wording(text: str) -> str:
    words = " ".join(text[:20_000].lower().split())
    starts = {name: at.start() for name, each in WORDING.items() if (at := re.search(each, words))}
    return min(starts, key=starts.__getitem__, default="")


def licence_files(tree: Tree) -> list[str]:
    """Only its text tells LICENSE-MIT from a file such as license_keys.csv."""
    found = []
    for path in sorted(filter(LICENCE_FILE.fullmatch, tree)):
        text = text_of(tree, path)
        if PLAIN_NAME.fullmatch(path) or _by_wording(text) or "copyright" in text.lower():
            found.append(path)
    return found


def licence_name(metadata: Metadata) -> str:
    """The expression that the project gives, or else what its files are. Never the site's own."""
    for stated in metadata.field("license"):
        with contextlib.suppress(InvalidLicenseExpression):
            return canonicalize_license_expression(stated)
    files = licence_files(metadata.tree)
    names = {_by_wording(text_of(metadata.tree, path)) for path in files} - {""}
    return " AND ".join(sorted(names)) or (UNNAMED if files else NOT_STATED)
