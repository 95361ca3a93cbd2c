"""What a family of format 1 needs under today's rules. Nothing is written here."""

import io
import re
import tokenize

import msgspec

from site_builder.content.file_names import FILES, is_held
from site_builder.content.source import Part
from site_builder.content.stages import accept_code
from site_builder.content.text import decode
from site_builder.model import File, Site
from site_builder.pipeline import examine
from site_builder.problems import ContentError, Problem, errors
from site_builder.version import PACKAGE
from site_builder.work.cache import ResultCache

Edits = dict[str, tuple[str, str]]  # by a file's name: its new text, and what has changed


class Migration(msgspec.Struct):
    edits: Edits = {}
    remarks: list[str] = []
    problems: list[Problem] = []  # those that are left for its author, as warnings


def _without_accept(fixtures: File) -> str:
    """The file with another name for its `accept`, which format 1 never asked."""
    lines, previous = fixtures.text.split("\n"), ""
    ends = []
    for token in tokenize.generate_tokens(io.StringIO(fixtures.text).readline):
        if token.type == tokenize.NAME and token.string == "accept" and previous != ".":
            ends.append(token.end)
        previous = token.string
    for number, column in reversed(ends):
        line = lines[number - 1]
        lines[number - 1] = f"{line[:column]}_not_asked{line[column:]}"
    return "\n".join(lines)


def _with_plain_results(solver: File) -> str:
    source = (PACKAGE / "legacy/plain_results.py").read_text("utf-8")
    wrapper = re.sub(r"  # type: .*", "", source[source.index("\ndef ") :])
    return f"{solver.text.rstrip()}\n\n{wrapper}\n\nsolve = with_plain_results(solve)\n"


def _possible_edits(files: dict[str, File]) -> Edits:
    edits = {}
    if "fixtures.py" in files and accept_code(files["fixtures.py"]):
        what = "`accept` has another name, since it would now judge the results."
        edits["fixtures.py"] = _without_accept(files["fixtures.py"]), what
    for name in ("broken.py", "attempt.py"):
        if name in files:
            what = "a result that is not plain data becomes the name of its class, and stays wrong."
            edits[name] = _with_plain_results(files[name]), what
    return edits


def _edited(parts: list[Part], edits: Edits) -> list[Part]:
    edited = []
    for part in parts:
        if part.name in edits:
            part = Part(part.name, part.path, part.line, edits[part.name][0].encode())
        edited.append(part)
    return edited


def migration(site: Site, parts: list[Part], results: ResultCache, _: None) -> Migration:
    """Only a family that is refused is edited, and only where that makes it sound."""
    files = {
        part.name: File(part.path, decode(part.data, part.path))
        for part in parts
        if part.name in FILES and not is_held(part.name)
    }
    needed = Migration()
    further = {part.name.partition("/")[0] for part in parts if part.name not in FILES}
    for name in sorted(further):
        if not is_held(name):
            needed.remarks.append(f"{name} is now part of the family. Move it out if it is not.")

    def problems_with(edits: Edits) -> list[Problem]:
        cache = ResultCache(held=results.held) if edits else results
        return errors(examine(_edited(parts, edits), site, cache).findings.problems)

    problems = problems_with({})
    try:
        edits = _possible_edits(files)
    except ContentError:  # fixtures.py does not parse, which is among the problems
        edits = {}
    if not problems:
        if "fixtures.py" in edits:
            needed.remarks.append("`accept` in fixtures.py now judges the results.")
    elif problems_with(edits):
        needed.remarks.append("today's rules refuse it, and it has to be mended by hand.")
        needed.problems = [msgspec.structs.replace(problem, warning=True) for problem in problems]
    else:
        for name in list(edits):
            fewer = {other: edit for other, edit in edits.items() if other != name}
            if not problems_with(fewer):
                edits = fewer
        needed.edits = edits
    return needed
