"""The names that a fix's tests use and that only the fix brings, which nobody could guess."""

import builtins
import keyword
import re

from site_builder.authoring.from_git.choosing import Chosen
from site_builder.authoring.from_git.project import text_of
from site_builder.authoring.from_git.toolchain import FAILURE, REPAIR
from site_builder.content.folder import NEW_NAMES

MOST_NAMES = 20
WORD = re.compile(r"[^\W\d]\w*")
REMARK = re.compile(r'(?m)(?:^|\s)(?:#|//).*$|(?s:""".*?"""|/\*\*?\s.*?\*/)')
# An attribute, a call, a named argument, a key, or the name of a class or a constant.
USE = re.compile(
    r"""(?<=\.)[^\W\d]\w*|\b[^\W\d]\w*(?=\(|=(?!=)|["']?:|["']\])|\b[A-Z]\w*[A-Z_]\w*"""
)
DEFINED = re.compile(r"\b(?:def|class|func|function|type|const|let|var) +(\w+)")


def _code(text: str) -> str:
    return REMARK.sub("", text)


def new_names(chosen: Chosen) -> str:
    """A section for case.md, or nothing. It quotes only the tests, which are public."""
    versions, toolchain = chosen.versions, chosen.toolchain
    before, after = versions.trees[FAILURE], versions.trees[REPAIR]
    opened = set().union(*(trial.opened for trial in chosen.trials.values()))
    known = {*dir(builtins), *keyword.kwlist}
    for path in opened & before.keys():
        if toolchain.is_source(path):
            known.update(WORD.findall(_code(text_of(before, path))))
    brought = set()
    for path in versions.sources:
        brought.update(WORD.findall(_code(text_of(after, path))))

    uses: dict[str, str] = {}
    changed = {*versions.changes, *versions.tests} - set(versions.sources)
    for path in sorted(filter(toolchain.is_test_file, changed & opened)):
        text = _code(text_of(after, path))
        earlier = WORD.findall(_code(text_of(versions.earlier_tests, path)))
        wanted = brought - known - {*earlier, *DEFINED.findall(text)}
        for line in text.split("\n"):
            for name in wanted.intersection(USE.findall(line)):
                uses.setdefault(name, " ".join(line.replace("`", "'").split())[:200])
    if not uses:
        return ""
    rows = [f"- `{name}`, as in `{uses[name]}`\n" for name in sorted(uses)[:MOST_NAMES]]
    return f"\n## {NEW_NAMES}\n\nThe tests use these, and the code does not yet:\n\n{''.join(rows)}"
