"""What any project says in its files: its licence, and the words of its changelog."""

import contextlib
import re

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from site_builder.model import Tree

CHANGELOG = re.compile(r"(?i)(?:^|/)(?:change|history|news|release.?notes|whats.?new)[^/]*(?:/|$)")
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


def text_of(tree: Tree, path: str) -> str:
    return tree.get(path, b"").decode("utf-8-sig", "replace")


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


def licence_name(stated: list[str], tree: Tree) -> str:
    """The expression that the project gives, or else what its files are. Never the site's own."""
    for expression in stated:
        with contextlib.suppress(InvalidLicenseExpression):
            return canonicalize_license_expression(expression)
    files = licence_files(tree)
    names = {_by_wording(text_of(tree, path)) for path in files} - {""}
    return " AND ".join(sorted(names)) or (UNNAMED if files else NOT_STATED)


def changelog_entry(before: Tree, after: Tree) -> str:
    """The lines that a commit adds to a changelog, or to a folder of its fragments."""
    added = []
    for path in filter(CHANGELOG.search, after):
        if before.get(path) != after[path] and re.search(r"\.(?:md|rst|txt)$|^[^.]+$", path):
            old = set(text_of(before, path).splitlines())
            added += [line for line in text_of(after, path).splitlines() if line not in old]
    return "\n".join(added)
