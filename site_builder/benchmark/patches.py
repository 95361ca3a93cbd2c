"""Read unified diffs and SEARCH/REPLACE blocks, and apply them by their text.

Models get line numbers wrong, so those only choose among places where the text fits.
"""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from site_builder.benchmark.code_blocks import Segment, file_named
from site_builder.benchmark.workspace import Workspace, is_test_file
from site_builder.common import limits
from site_builder.content.text import is_passed_over
from site_builder.model import SOLVER_FILE

SEARCH = re.compile(r"[ \t]*(?:<{4,}|-{7}) ?SEARCH>?\s*$")
DIVIDER = re.compile(r"[ \t]*={5,9}\s*$")
REPLACE = re.compile(r"[ \t]*(?:>{4,}|\+{7}) ?REPLACE\s*$")
HUNK = re.compile(r"@@(?: *-(\d{1,9}))?")
FILE_ACTION = re.compile(r"\*\*\* (Update|Add|Delete) File: (.+)")
NO_FILE = "/dev/null"
GIT_HEADER = re.compile(r'diff --git "?a/.* ("?b/.*)')
GIT_ESCAPE = re.compile(rb'\\(?:([0-3][0-7]{2})|(["\\]))')
BINARY = re.compile(r"GIT binary patch$|Binary files .* differ$")
NEW_AND_EMPTY = re.compile(r"index 0+\.\.e69de29")  # git's hash of no bytes
LINK = re.compile(r"new (file )?mode 120000$")

PLAIN_PATH = re.compile(r"(?:\w[\w. -]{0,59}/){0,8}\w[\w. -]{0,59}")


class Unusable(Exception):
    """The response holds no answer that could be run. The message says why."""


@dataclass
class Edit:
    paths: tuple[str, ...]  # what the response calls the file, if anything
    lines: list[tuple[str, str]] = field(default_factory=list)  # each marked " ", "-" or "+"
    near: int | None = None  # the line number that a hunk claims
    is_hunk: bool = True
    creates: bool = False
    deletes: bool = False
    has_text: bool = True  # git gives no hunk for a binary file or a new empty one

    @property
    def name(self) -> str:
        """Its file as a message gives it."""
        return re.sub(r"^[ab]/", "", self.paths[-1]) if self.paths else ""

    def side(self, marks: str) -> list[str]:
        return [text for mark, text in self.lines if mark in marks]


def _replacements(lines: list[str], paths: tuple[str, ...]) -> list[Edit]:
    edits: list[Edit] = []
    mark = ""
    for line in lines:
        if not mark and SEARCH.match(line):
            edits.append(Edit(paths, is_hunk=False))
            mark = "-"
        elif mark == "-" and DIVIDER.match(line):
            edits[-1].creates = not "".join(edits[-1].side("-")).strip()
            mark = "+"
        elif mark == "+" and REPLACE.match(line):
            mark = ""
        elif mark:
            edits[-1].lines.append((mark, line))
        else:
            paths = file_named(line) or paths
    if mark:
        raise Unusable("a SEARCH/REPLACE block is not finished")
    return edits


def _header_path(text: str) -> str:
    """Git puts a path with accents in quotes, and writes those as octal bytes."""
    path = text.partition("\t")[0].strip()
    if not path.startswith('"'):
        return path
    quoted = path[1:].removesuffix('"').encode(errors="replace")
    data = GIT_ESCAPE.sub(lambda match: match[2] or bytes([int(match[1], 8)]), quoted)
    return data.decode(errors="replace")


def _ends_diff(line: str, following: str, known: Container[str]) -> bool:
    """Git's signature under a mailed patch, and a list in the prose below, look like removals."""
    if line == "-- ":
        return following[:1].isdigit()
    return not line and following.startswith("- ") and following[1:].strip() not in known


def _hunks(
    lines: list[str], paths: tuple[str, ...], known: Container[str], bare: bool
) -> list[Edit]:
    """The counts in a hunk's header are often wrong, so its lines alone say where it ends."""
    edit = Edit(paths) if bare else None
    edits = [edit] if edit else []
    creates = in_header = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if in_header:
            in_header = False
        elif line.startswith("--- ") and following.startswith("+++ "):
            old, new = _header_path(line[4:]), _header_path(following[4:])
            paths, creates = tuple(p for p in (old, new) if p != NO_FILE), old == NO_FILE
            edit = Edit(paths, creates=creates, deletes=new == NO_FILE)
            edits.append(edit)
            in_header = True
        elif action := FILE_ACTION.match(line):
            paths, creates = (action[2].strip(),), action[1] == "Add"
            edit = Edit(paths, creates=creates, deletes=action[1] == "Delete")
            edits.append(edit)
        elif git_header := GIT_HEADER.match(line):
            paths, creates, edit = (_header_path(git_header[1]),), False, None
        elif paths and NEW_AND_EMPTY.match(line):
            edits.append(Edit(paths, creates=True, has_text=False))
        elif paths and BINARY.match(line):
            edits.append(Edit(paths, has_text=False))
        elif paths and LINK.match(line):
            raise Unusable(f"`{paths[-1].removeprefix('b/')[:80]}` cannot be a link")
        elif line.startswith("rename from "):
            raise Unusable("a diff cannot rename a file: delete one and add the other")
        elif header := HUNK.match(line):
            if not (edit and edit.deletes):
                near = int(header[1]) if header[1] else None
                edit = Edit(paths, near=near, creates=creates)
                edits.append(edit)
        elif not edit or line.startswith("\\"):
            continue
        elif _ends_diff(line, following, known):
            edit = None
        elif line[:1] in " +-":
            edit.lines.append((line[:1] or " ", line[1:]))
        elif line.strip() in known:  # context that has lost its space
            edit.lines.append((" ", line))
        else:
            edit = None
    return [edit for edit in edits if edit.side("+-") or edit.deletes or not edit.has_text]


def edits_in(segment: Segment, known: Container[str]) -> list[Edit]:
    """`known` has the lines of the task's code, stripped."""
    lines = segment.text.rstrip("\n").split("\n")
    paths = segment.file()
    if any(map(SEARCH.match, lines)):
        return _replacements(lines, paths)
    first = next((line for line in lines if line.strip()), "")
    if re.match(r" +(--- |@@|diff )", first):  # the whole diff is indented, as in a list
        indent = first[: len(first) - len(first.lstrip())]
        lines = [line.removeprefix(indent) for line in lines]
    removes_code = any(line[:1] == "-" and line[1:].strip() in known for line in lines if line[1:])
    bare = segment.info in ("diff", "patch") or (removes_code and "\n+" in segment.text)
    return _hunks(lines, paths, known, bare)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _places(lines: list[str], wanted: list[str]) -> list[list[int]]:
    """Where the wanted lines are, passing over blank ones. Equal indentation is preferred."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    for plain in (str.rstrip, str.strip):
        text = "".join(f"\n{plain(lines[number])}" for number in filled) + "\n"
        sought = "".join(f"\n{plain(line)}" for line in wanted) + "\n"
        places: list[list[int]] = []
        at = before = index = 0
        while (at := text.find(sought, at)) >= 0 and len(places) < limits.EDITS:
            index += text.count("\n", before, at)
            places.append(filled[index : index + len(wanted)])
            before, at = at, at + 1
        if places:
            return places
    return []


def _spliced(lines: list[str], edit: Edit, place: list[int]) -> list[str]:
    """Context stays as the file has it. New lines move as far as the removed ones were off."""
    old = [(mark, text) for mark, text in edit.lines if mark != "+" and text.strip()]
    removed = [
        (text, lines[at]) for (mark, text), at in zip(old, place, strict=True) if mark == "-"
    ]
    theirs, ours = map(_indent, removed[0]) if removed else ("", "")
    cursor, matched = place[0], iter(place)
    for mark, text in edit.lines:
        if mark != "+" and text.strip():
            break
        if mark != "+" and cursor and not lines[cursor - 1].strip():
            cursor -= 1
    result = lines[:cursor]
    for mark, text in edit.lines:
        if mark == "+":
            moves = text.strip() and text.startswith(theirs)
            result.append(ours + text[len(theirs) :] if moves else text)
        elif text.strip():
            at = next(matched)
            result += lines[cursor:at]
            if mark == " ":
                result.append(lines[at])
            cursor = at + 1
        elif cursor < len(lines) and not lines[cursor].strip():
            if mark == " ":
                result.append(lines[cursor])
            cursor += 1
    return result + lines[cursor:]


def _with_less_context(edit: Edit) -> Iterator[Edit]:
    """As `patch` does, overlook context that is misquoted at the edges of a hunk."""
    yield edit
    changed = [index for index, (mark, _) in enumerate(edit.lines) if mark != " "]
    if edit.is_hunk and edit.side("-"):
        yield replace(edit, lines=edit.lines[changed[0] : changed[-1] + 1], near=None)


def _edited(text: str, edit: Edit, shift: int) -> str:
    lines = text.split("\n")
    quoted = edit.side(" -")
    if edit.near is not None:
        # A hunk that only adds lines gives the number of the line before them.
        start = edit.near - 1 if quoted else edit.near
        at = max(start + shift, 0)
        if lines[at : at + len(quoted)] == quoted:
            return "\n".join([*lines[:at], *edit.side(" +"), *lines[at + len(quoted) :]])
    if not "".join(quoted).strip():
        raise Unusable("it does not say where its lines go")
    for trimmed in _with_less_context(edit):
        wanted = [line for line in trimmed.side(" -") if line.strip()]
        places = _places(lines, wanted) if wanted else []
        if len(places) > 1 and trimmed.near is None:
            raise Unusable(f"`{wanted[0].strip()[:80]}` matches in {len(places)} places")
        if places:
            near = (trimmed.near or 0) + shift - 1
            return "\n".join(_spliced(lines, trimmed, min(places, key=lambda p: abs(p[0] - near))))
    old, new = ("\n".join(edit.side(mark)).strip() for mark in "-+")
    if not edit.is_hunk and text.count(old) == 1:  # a part of a line
        return text.replace(old, new)
    present = {line.strip() for line in lines}
    sought = [line.strip() for line in edit.side("-") + edit.side(" ") if line.strip()]
    if missing := next((line for line in sought if line not in present), None):
        raise Unusable(f"there is no line `{missing[:80]}`")
    raise Unusable(f"the lines from `{sought[0][:80]}` on are not together in that order")


class WorkingCopy:
    """A task's files while a response changes them."""

    def __init__(self, workspace: Workspace, files: dict[str, str]) -> None:
        self.workspace, self.files = workspace, dict(files)
        self.ignored: list[str] = []  # files that it may not change, or that are absent

    def alike(self, name: str) -> list[str]:
        """The files that a name may stand for, in other letters or with its path cut or longer."""
        name = name.casefold()
        ends = (f"/{name}", f" {name}")  # prose does not show where a name with a space starts
        folded = {path: f"/{path.casefold()}" for path in self.files}
        return [path for path, full in folded.items() if full.endswith(ends) or name.endswith(full)]

    def path_for(self, names: tuple[str, ...], creates: bool = False) -> str | None:
        """The file that a response means, or None if its change is to be ignored."""
        names = tuple(unicodedata.normalize("NFC", name).replace("\\", "/") for name in names)
        plain = [re.sub(r"^(?:[ab]/|\./)", "", name) for name in names]
        if not self.workspace.is_project:
            is_solver = PurePosixPath(plain[0]).suffix in (".py", "") or SOLVER_FILE in plain[-1]
            return SOLVER_FILE if is_solver and not is_test_file(plain[0]) else None
        path = next((name for name in (*plain, *names) if name in self.files), plain[-1])
        if path not in self.files and not creates:
            alike = self.alike(path)
            path = alike[0] if len(alike) == 1 else path
        if self.workspace.locks(path):
            return None
        if path in self.files:
            return path
        if not creates and not path.endswith(".py"):
            return None  # such as a change log, which a task leaves out
        if not creates:
            raise Unusable(f"the task has no file `{path[:80]}`")
        parts = path.split("/")
        if ".." not in parts and any(is_passed_over(part) for part in parts if part.strip(".")):
            return None  # such as a .gitignore, which a family would leave out too
        nested = (f"{p}/".startswith(f"{path}/") or path.startswith(f"{p}/") for p in self.files)
        if not PLAIN_PATH.fullmatch(path) or any(nested):
            raise Unusable(f"`{path[:80]}` cannot be the path of a new file")
        return path

    def _only_file_for(self, edit: Edit) -> str:
        if not self.workspace.is_project:
            return SOLVER_FILE
        wanted = [line for line in edit.side(" -") if line.strip()]
        open_files = [path for path in self.files if not self.workspace.locks(path)]
        paths = [p for p in open_files if wanted and _places(self.files[p].split("\n"), wanted)]
        if len(paths) != 1:
            raise Unusable(f"an edit names no file, and matches in {len(paths)} of them")
        return paths[0]

    def apply(self, edits: list[Edit]) -> None:
        """All of them, or none."""
        before = dict(self.files)
        try:
            for edit in edits:
                self._apply(edit, before)
        except Unusable:
            self.files = before
            raise

    def _apply(self, edit: Edit, before: dict[str, str]) -> None:
        if not (edit.has_text or (edit.creates and self.workspace.is_project)):
            path = None
        elif edit.paths:
            path = self.path_for(edit.paths, edit.creates)
        else:
            path = self._only_file_for(edit)
        if path is None:
            self.ignored.append(edit.name)
        elif edit.deletes:
            self.files.pop(path, None)
        elif edit.creates:
            kept = "" if edit.is_hunk else self.files.get(path, "")
            self.files[path] = kept + "".join(f"{line}\n" for line in edit.side("+"))
        else:
            text = self.files.get(path, "")
            shift = text.count("\n") - before.get(path, text).count("\n")
            try:
                self.files[path] = _edited(text, edit, shift)
            except Unusable as error:
                raise Unusable(f"an edit of {path} does not apply: {error}") from None
