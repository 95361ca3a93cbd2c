"""Which part of a response is its answer. docs/scoring.md states the rule."""

import ast
import re
import textwrap
from collections.abc import Collection
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from site_builder.benchmark import definitions
from site_builder.benchmark.code_blocks import Block, Segment, code_in, segments, without_reasoning
from site_builder.benchmark.definitions import ELISION, Statements, names_of, text_of
from site_builder.benchmark.patches import Edit, Unusable, WorkingCopy, edits_in
from site_builder.benchmark.workspace import Workspace, changes_between, unified_diff
from site_builder.common import limits
from site_builder.model import SOLVER_FILE, File
from site_builder.problems import ContentError
from site_builder.suites import syntax
from site_builder.suites.syntax import parsed

STARTS_AS_DIFF = re.compile(r"\s*(diff --git |--- \S|From [0-9a-f]{40} |\*\*\* Begin Patch)")
MOST_TOLD = 20  # of the parts that are left out


class Answer(NamedTuple):
    """The files that a response writes, with None for one that it deletes."""

    changes: tuple[tuple[str, str | None], ...] = ()
    read_as: str = "nothing"
    refusal: str = ""  # why it cannot be run

    def code(self, workspace: Workspace) -> str:
        """The solver, or for a project, a diff from the task's files."""
        if workspace.is_project:
            return unified_diff(workspace.texts(), self.changes)
        return dict(self.changes).get(SOLVER_FILE) or ""


@lru_cache(maxsize=128)  # a task has many responses
def _task_code(text: str) -> tuple[Statements, set[str]]:
    """A file's statements, and their shapes."""
    code = definitions.statements(text)
    return code, {statement.shape for statement in code}


def _open_code(workspace: Workspace) -> dict[str, str]:
    """The Python files that an answer may change."""
    texts = workspace.texts()
    return {p: text for p, text in texts.items() if p.endswith(".py") and not workspace.locks(p)}


def _classes(workspace: Workspace) -> list[definitions.Class]:
    files = [_task_code(text)[0] for text in _open_code(workspace).values() if "class " in text]
    return [definitions.Class(s, code) for code in files for s in code if s.is_a((ast.ClassDef,))]


def _is_diff(text: str) -> bool:
    """Whether it is a diff alone, in which any fence or tag belongs to the files."""
    return bool(STARTS_AS_DIFF.match(text)) and not re.search(r"^(```|</?\w+>)", text, re.M)


class Reading:
    """One response to one task."""

    def __init__(self, workspace: Workspace, text: str, has_seen_code: bool) -> None:
        self.workspace, self.has_seen_code = workspace, has_seen_code
        self.original = workspace.texts()
        self.known = {line.strip() for file in self.original.values() for line in file.split("\n")}
        self.known.discard("")
        self.parts: list[Block | list[Edit]] = []
        self.unfinished: Unusable | None = None
        self.unread: list[str] = []  # the segments that are fenced as code, and are not read as any
        self.other_files: dict[str, str] = {}  # given whole, and not in Python
        self.ignored: list[str] = []  # the files whose changes do not count
        self.classes = _classes(workspace) if has_seen_code else []
        if _is_diff(text):
            self._read(Segment(text, label="", info="", cut_off=False))
        else:
            for segment in segments(text):
                self._read(segment)
        if sum(len(part) if isinstance(part, list) else 1 for part in self.parts) > limits.EDITS:
            raise Unusable(f"the reply has more than {limits.EDITS} blocks and edits")
        self.blocks = [part for part in self.parts if isinstance(part, Block)]

    def _read(self, segment: Segment) -> None:
        edits: list[Edit] = []
        try:
            if segment.info in ("diff", "patch") or not definitions.is_code(segment.text):
                edits = edits_in(segment, self.known)
        except Unusable as error:
            self.unfinished = error
            self.unread.append(segment.text)
            return
        if edits:
            self.parts.append(edits)
            return
        if path := self._other_file_in(segment):
            self.other_files[path] = segment.text.rstrip("\n") + "\n"
            self.unread.append(segment.text)  # so that it is told, if edits take its place
            return
        texts = list(code_in(segment.text))
        self.parts += (Block(text, segment, self.workspace.defines, self.classes) for text in texts)
        if not texts and segment.is_fenced:
            self.unread.append(segment.text)

    def _other_file_in(self, segment: Segment) -> str:
        """The file that a block is named after. It is a mere excerpt if it lacks most of that."""
        path = "".join(segment.file()).removeprefix("./")
        if path.endswith(".py") or path not in self.original or self.workspace.locks(path):
            return ""
        old = set(map(str.strip, self.original[path].split("\n"))) - {""}
        kept = old.intersection(map(str.strip, segment.text.split("\n")))
        is_whole = segment.is_fenced and not segment.cut_off and 2 * len(kept) >= len(old)
        return path if is_whole else ""

    def with_omissions(self, answer: Answer) -> Answer:
        """The answer, with a `read_as` that names each part of which lines are not in it."""
        files = self.original | dict(answer.changes)
        kept = {line.strip() for text in files.values() for line in (text or "").split("\n")}
        texts = [block.given for block in self.blocks] + self.unread
        for edits in (part for part in self.parts if isinstance(part, list)):
            for edit in edits:
                if edit.name not in self.ignored:
                    texts.append("\n".join(edit.side("+")))
        omissions = []
        for text in texts:
            lines = map(str.strip, text.split("\n"))
            absent = [line for line in lines if line and line not in kept and line[0] != "#"]
            if len(absent) > 1:
                omissions.append(f"{len(absent)} lines from `{absent[0][:60]}` on")
            elif absent:
                omissions.append(f"`{absent[0][:60]}`")
        if len(omissions) > MOST_TOLD:
            omissions[MOST_TOLD:] = [f"and {len(omissions) - MOST_TOLD} more"]
        if not omissions:
            return answer
        return answer._replace(read_as=f"{answer.read_as}, leaving out {', '.join(omissions)}")

    @cached_property
    def broken(self) -> dict[str, Statements]:
        return {path: _task_code(text)[0] for path, text in _open_code(self.workspace).items()}

    @cached_property
    def shapes(self) -> set[str]:
        return {shape for path in self.broken for shape in _task_code(self.original[path])[1]}

    def quotes(self, block: Block) -> bool:
        """Whether it only repeats the task's code. Leaving out a statement can be a repair."""
        if block.is_body:
            return block.lines <= self.known
        if not block.code or any(statement.shape not in self.shapes for statement in block.code):
            return False
        whole = self.broken.get(SOLVER_FILE, [])
        dropped = {statement.shape for statement in whole if not statement.binds} - {
            e.shape for e in block.code
        }
        return not (dropped and block.has_entry and names_of(block.code) == names_of(whole))

    def edited(self) -> WorkingCopy:
        draft = WorkingCopy(self.workspace, self.original)
        if self.unfinished:
            raise self.unfinished
        for edits in self.parts:
            if isinstance(edits, Block):
                continue
            again = WorkingCopy(self.workspace, self.original)
            fits_original = _applies(again, edits)
            if fits_original and _says_again(edits, draft, again):
                continue
            try:
                draft.apply(edits)
            except Unusable:
                if not fits_original:
                    raise
                # It is a second try, and takes the place of the first in its files.
                draft.files |= {p: t for p, t in again.files.items() if t != self.original.get(p)}
        return draft

    def from_draft(self, draft: WorkingCopy, read_as: str) -> Answer:
        changes = changes_between(self.original, draft.files)
        self.ignored = list(dict.fromkeys(draft.ignored))
        ignored = ", ".join(self.ignored)[:200]
        if ignored and not changes:
            rule = "tests and files outside the task cannot be changed"
            raise Unusable(f"the reply changes only {ignored}, and {rule}")
        if ignored:
            read_as += f", ignoring the changes to {ignored}"
        if not self.workspace.is_project:
            return _as_solver(draft.files.get(SOLVER_FILE, ""), read_as)
        return Answer(changes, read_as)

    @property
    def has_edits(self) -> bool:
        return len(self.blocks) < len(self.parts) or bool(self.unfinished)


def _as_solver(text: str, read_as: str) -> Answer:
    return Answer(((SOLVER_FILE, text),), read_as)


def _applies(draft: WorkingCopy, edits: list[Edit]) -> bool:
    try:
        draft.apply(edits)
    except Unusable:
        return False
    return True


def _says_again(edits: list[Edit], draft: WorkingCopy, alone: WorkingCopy) -> bool:
    """Whether earlier edits have made these already."""
    if alone.files == draft.files and not alone.ignored:
        return True
    flipped = {"+": "-", "-": "+", " ": " "}
    undoing = [Edit(e.paths, [(flipped[mark], text) for mark, text in e.lines]) for e in edits]
    fits = _applies(WorkingCopy(draft.workspace, draft.files), edits)
    return not fits and _applies(WorkingCopy(draft.workspace, draft.files), undoing)


class ProjectReading(Reading):
    """The answer to a task of several files."""

    def answer(self) -> Answer | None:
        """Edits, and for the other files, whole ones or new versions of their definitions."""
        draft = self.edited()
        edited = dict(changes_between(self.original, draft.files))
        blocks = [block for block in self.blocks if not self.quotes(block)]
        if not (blocks or self.has_edits):
            blocks = self.blocks
        written = [block for block in blocks if self._write(draft, block, edited)]
        draft.files |= {path: text for path, text in self.other_files.items() if path not in edited}
        if self.has_edits:
            return self.from_draft(draft, "edits")
        if written or self.other_files or draft.ignored:
            return self.from_draft(draft, "blocks")
        return None

    def _write(self, draft: WorkingCopy, block: Block, edited: Collection[str]) -> bool:
        """Beside edits, a block for one of the `edited` files, or a sketch, only explains."""
        defined = names_of(
            [statement for statement in block.written if statement.is_a(definitions.DEFINITIONS)]
        )
        homes = [path for path, code in self.broken.items() if defined & names_of(code)]
        homes = [path for path in homes if path in self.workspace.own] or homes
        names = block.file
        if names:
            exists = any(
                f"/{path}".endswith((f"/{names[0]}", f" {names[0]}")) for path in self.original
            )
            path = draft.path_for(names, creates=not exists)
            if not path:
                draft.ignored += names
        else:
            path = homes[0] if len(homes) == 1 else None
        if not path or block.is_body or path in edited:
            return False
        if edited and path in draft.files and (not block.written or ELISION.search(block.text)):
            return False
        old = definitions.statements(draft.files.get(path, ""))
        if ELISION.search(block.text) and not ELISION.search(draft.files.get(path, "")):
            raise Unusable(f"a block leaves out parts of {path}, and is not an edit")
        absent = names_of(old) - names_of(block.written)
        imported = names_of([statement for statement in old if statement.is_a(definitions.IMPORTS)])
        used = {name for statement in block.written for name in statement.uses}
        has_imports = any(statement.is_a(definitions.IMPORTS) for statement in block.written)
        if not (block.written and absent) or (has_imports and absent <= imported - used):
            draft.files[path] = block.text
        elif names_of(old) & names_of(block.code):
            draft.files[path] = text_of(definitions.laid_over(old, block.code))
        else:
            return False
        return True


class SolverReading(Reading):
    """The answer to a task of one file."""

    def _helpers(self, main: Block | None, code: Statements) -> Statements:
        """The code, with what it needs from the nearest other blocks or from the task's file."""
        at = self.blocks.index(main) if main else len(self.blocks)
        others = [*reversed(self.blocks[:at]), *self.blocks[at + 1 :]]
        sources = [b.code for b in sorted(others, key=self.quotes) if not b.is_body]
        if self.has_seen_code:
            sources.append(self.broken[SOLVER_FILE])
        return definitions.with_helpers(code, sources)

    def _revised(
        self, code: Statements, blocks: list[Block], kinds: tuple[type, ...]
    ) -> Statements:
        """The code after the blocks that give new versions of its statements of these kinds."""
        for block in blocks:
            candidates = [statement for statement in block.code if statement.is_a(kinds)]
            is_example = len(block.code) < len(block.written)
            redefines = names_of(candidates) & names_of(code) and not block.has_entry
            if redefines and not (is_example or block.is_body or self.quotes(block)):
                code = definitions.laid_over(code, block.code)
        return code

    def _unquoted(self, code: Statements) -> Statements:
        """One block may show a definition both as it was and as it should be."""
        if sum(len(statement.binds) for statement in code) == len(names_of(code)):
            return code
        quoted = [
            statement.is_a(definitions.DEFINITIONS) and statement.shape in self.shapes
            for statement in code
        ]
        pairs = list(zip(code, quoted, strict=True))
        new = names_of([e for e, old in pairs if e.is_a(definitions.DEFINITIONS) and not old])
        return [statement for statement, old in pairs if not (old and statement.binds & new)]

    def _whole(self, main: Block) -> Answer:
        if not main.written:
            return _as_solver(main.text, "a block")
        later = self.parts[self.parts.index(main) + 1 :]
        blocks = [part for part in later if isinstance(part, Block)]
        code = self._revised(self._unquoted(main.code), blocks, definitions.DEFINITIONS)
        draft = WorkingCopy(self.workspace, {SOLVER_FILE: text_of(self._helpers(main, code))})
        for edits in later:  # one that fits the task's code only shows what the block changed
            if isinstance(edits, list) and not _applies(
                WorkingCopy(self.workspace, self.original), edits
            ):
                _applies(draft, edits)
        text = draft.files.get(SOLVER_FILE, "")
        return _as_solver(text, "a block" if text.strip() in main.text else "parts put together")

    def answer(self) -> Answer | None:
        fresh = [block for block in self.blocks if not self.quotes(block)]
        wholes = [block for block in fresh if block.has_entry]
        excerpts = [block for block in wholes if block.is_sketch or block.lines <= self.known]
        finished = [block for block in wholes if block not in excerpts]
        tagged = [block for block in finished if block.segment.is_tagged]
        if finished:
            return self._whole((tagged or finished)[-1])
        if self.has_edits:
            return self.from_draft(self.edited(), "edits")
        if self.has_seen_code and (swapped := self._swapped()):
            return swapped
        bodies = [block for block in fresh if block.is_body]
        if bodies:
            return self._body(bodies)
        if wholes:
            return self._whole(wholes[-1])
        broken = self.broken[SOLVER_FILE]
        code = self._revised(broken, fresh, (*definitions.DEFINITIONS, *definitions.ASSIGNMENTS))
        if self.has_seen_code and code is not broken:
            return _as_solver(text_of(self._helpers(None, code)), "new versions of helpers")
        quoted = [block for block in self.blocks if block.has_entry]
        if quoted:
            return self._whole(quoted[-1])
        bodies = [block for block in self.blocks if block.is_body]
        return self._body(bodies) if bodies else None

    def _swapped(self) -> Answer | None:
        """Edits in words: a block with some lines of the task's code, then one with new lines."""
        edits = [
            Edit((), [*old.marked("-"), *new.marked("+")], is_hunk=False)
            for old, new in pairwise(self.blocks)
            if old.lines <= self.known
            and new.lines & self.known <= old.lines
            and not (old.has_entry or new.has_entry or new.lines <= self.known)
            and (old.is_body or not new.is_body)
            and len(new.code) == len(new.written)
        ]
        draft = WorkingCopy(self.workspace, self.original)
        return self.from_draft(draft, "edits") if edits and _applies(draft, edits) else None

    def _body(self, bodies: list[Block]) -> Answer:
        main = bodies[0]
        for block in bodies:
            if not block.lines <= main.lines:  # or else it only shows some lines once more
                main = block
        body = textwrap.indent(main.text, "    " * (self.workspace.entry.count(".") + 1))
        code = definitions.statements(self.workspace.prompt + body)
        text = text_of(self._helpers(main, code)) if code else self.workspace.prompt + body
        return _as_solver(text, "the function's body")


def _as_written(workspace: Workspace, text: str, is_completion: bool) -> Answer | None:
    """A response that is a program is never taken apart: its strings may hold fences and tags."""
    if workspace.is_project:
        return None
    tree = parsed(text)
    if tree and workspace.defines in definitions.bound_by(tree.body):
        classes = [] if is_completion else _classes(workspace)
        completed = definitions.with_whole_classes(text, classes) if classes else text
        if completed != text:
            return None  # it corrects some methods, and needs the rest of the task's file
        return _as_solver(text, "a whole file")
    whole = parsed(workspace.prompt + text) if is_completion else None
    if whole and not tree:
        return _as_solver(workspace.prompt + text, "a completion")
    return None


def _find(workspace: Workspace, response: str, is_completion: bool) -> Answer:
    if not response.strip():
        raise Unusable("the reply is empty")
    fits = len(response) <= limits.SOLVER_BYTES
    if fits and (answer := _as_written(workspace, response, is_completion)):
        return answer
    text = (response if _is_diff(response) else without_reasoning(response)).replace("\r", "\n")
    if not text.strip():
        raise Unusable("the reply ends in its reasoning, with no answer")
    if len(text) > limits.SOLVER_BYTES:
        raise Unusable(f"the answer is longer than {limits.SOLVER_BYTES // limits.MIB} MiB")
    kind = ProjectReading if workspace.is_project else SolverReading
    reading = kind(workspace, text, has_seen_code=workspace.is_project or not is_completion)
    if answer := reading.answer():
        if len(text) < len(response):
            answer = answer._replace(read_as=f"{answer.read_as}, without the reasoning")
        return reading.with_omissions(answer)
    if workspace.is_project:
        raise Unusable("the reply has no diff, no SEARCH/REPLACE block and no file of the task")
    if definitions.is_code(text):  # only running it can show whether it makes the function
        if is_completion:
            text = workspace.prompt + text
        return _as_solver(text, "a whole file")
    raise Unusable(f"the reply has no code that defines `{workspace.entry}`, and no edit")


def fault_in(path: str, text: str) -> str:
    if len(text) > limits.SOLVER_BYTES:
        return f"{path} is longer than {limits.SOLVER_BYTES // limits.MIB} MiB"
    if re.search("[\ud800-\udfff]", text):
        return f"{path} is not valid Unicode"
    try:
        if path.endswith(".py"):
            syntax.sendable(File(path, text))
    except ContentError as error:
        return f"{path}:{error.problems[0].line}: {error.problems[0].cause}"
    return ""


def find_answer(workspace: Workspace, response: str | None, is_completion: bool = False) -> Answer:
    text = (response or "").removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        answer = _find(workspace, text, is_completion)
    except Unusable as error:
        return Answer(refusal=str(error))
    except RecursionError:
        return Answer(refusal="the code is nested too deeply")
    faults = (fault_in(path, written) for path, written in answer.changes if written)
    return answer._replace(refusal=next(filter(None, faults), ""))
