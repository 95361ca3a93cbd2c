"""Take the reasoning out of a model's response, cut it at fences and tags, and find its code.

A Markdown parser would not do: models put fences against other text, leave them open, and close
ones that they never opened. So every mark is a cut, and what a segment holds says what it is.
"""

import ast
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from site_builder.benchmark import definitions
from site_builder.benchmark.definitions import ELISION, Statements, is_code, names_of
from site_builder.suites.syntax import parsed

REASONING_NAMES = "think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis"
REASONING_TAG = re.compile(
    rf"<(?P<slash>/?)(?:\w{{1,20}}:)?(?P<name>{REASONING_NAMES})(?: [^<>\n]{{0,200}})?>"
    r"|(?P<opens>\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    r"|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.I,
)
CODE_LINE = re.compile(r"[ \t]|\w+ *=")
APOSTROPHE = re.compile(r"(?<=\w)'(?=\w)")
NEARBY = 200  # characters on each side of a tag that decide whether it is only mentioned

ANSWER_NAMES = (
    r"(?:\w{1,20}_)?(?:answer|solution|code|file)|final|response|output|pre|python|patch|diff"
)
# The quantifiers that never give back keep a long run of marks from taking quadratic time.
MARK = re.compile(
    r"^[ \t>]*+(?:`{3,}+|~{3,}+)(?P<info>(?!def |import |from )[^`\n]*+$)?"
    r"|(?<!`)`{3,}+(?:(?P<word>[\w+-]*+)[ \t]*+$|(?=<)|(?= [A-Z]|\.$|\. ))"
    rf"|^[ \t]*+(?:<(?i:{ANSWER_NAMES})(?P<attributes> [^<>\n]*+)?>){{1,3}}+"
    rf"|(?:</(?i:{ANSWER_NAMES})>|</s>|<\|\w++\|>){{1,3}}+[ \t]*+$|^\[/?(?:PYTHON|CODE|ANSWER)\]",
    re.M,
)
IN_BACKTICKS = re.compile(r"(?<!`)`(def [^`\n]*+\n[^`]*+)`(?!`)")
ANSWER_TAG = re.compile(r"<(/?)(?:final_)?answer\b", re.I)
COMMENTED = re.compile(r"[ \t].*#.* $")
MOST_MARKS_IN_A_STRING = 12
CODE_START = re.compile(
    r"(?:async +)?def +\w|class +\w+ *[(:\[]|import +\w|from +[\w.]+ +import|@\w"
    r"|[\w.]+(?:, *\w+)*+(?:\[[^\n=]*\])? *(?::[^=\n]++)?[-+*/|]?=|[\w.]+\("
    r"|(?:if|for|while|try|with)\b.*:|return\b|raise +\w|assert "
)
FAULTY = re.compile(r"(@.*\n)*+((async +)?def +\w+ *\(|class +\w+ *[(:]|\w+ = .*[(\[{,]$)", re.M)
CONTINUES = re.compile(r"[\s#)\]}]|$|(?:else|elif|except|finally)\b.*:")

ENDINGS = "pyi?|md|rst|txt|json|toml|cfg|ini|ya?ml|csv|html|xml|sql"
ENDINGS += "|[cm]?[jt]sx?|go|rs|[ch](?:pp)?|cc|java|kt|rb|php|cs|swift|sh|awk|pl|lua"


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Whether it stands in inline code, or in a string or a comment of a line of code."""
    text = tag.string
    before = text[max(tag.start() - NEARBY, 0) : tag.start()].rpartition("\n")[2]
    after = text[tag.end() : tag.end() + NEARBY].partition("\n")[0]
    if before.endswith("`") and not before.endswith("``") and after.startswith("`"):
        return True
    before = APOSTROPHE.sub("", before)
    quoted = any(before.count(quote) % 2 and quote in after for quote in "'\"")
    commented = "# " in before and after.startswith(" ")
    return bool(CODE_LINE.match(before)) and (quoted or commented)


def without_reasoning(response: str) -> str:
    """An open tag hides the rest of the response, and one that was never opened hides its start."""
    kept: list[str] = []
    start, inside = 0, None
    for tag in REASONING_TAG.finditer(response):
        if _is_mentioned(tag):
            continue
        name = (tag["name"] or "").lower()
        if tag["opens"] or (name and not tag["slash"]):
            if inside is None:
                kept.append(response[start : tag.start()])
                inside = name
        elif inside is None:
            kept, start = [], tag.end()
        elif inside == name:
            start, inside = tag.end(), None
    if inside is None:
        kept.append(response[start:])
    return "\n".join(kept)


class Segment(NamedTuple):
    text: str
    label: str  # the line before it, which may name a file
    info: str  # what follows its opening fence, such as `diff`
    cut_off: bool  # the response ends inside its fence
    is_tagged: bool = False  # it is inside <answer>
    is_fenced: bool = False

    def file(self, comment: str = "") -> tuple[str, ...]:
        """The file that its fence, a comment in it or the line above it names."""
        info = self.info.partition(":")[2] or self.info
        return file_named(info) or file_named(comment) or file_named(self.label)


def _in_comment(mark: re.Match[str]) -> bool:
    line = mark.string[max(mark.start() - 200, 0) : mark.start()].rpartition("\n")[2]
    return bool(COMMENTED.match(line))


def _leaves_string_open(text: str) -> bool:
    return bool(text.count('"""') % 2 or text.count("'''") % 2)


def _unquoted(text: str) -> str:
    lines = text.strip("\n").split("\n")
    if all(re.match(r">( |$)", line) for line in lines):
        return "".join(f"{line[2:]}\n" for line in lines)
    return text


def segments(response: str) -> Iterator[Segment]:
    response = IN_BACKTICKS.sub("\n```\n\\1\n```\n", response)
    marks = [mark for mark in MARK.finditer(response) if not _in_comment(mark)]
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(response)]
    fences = [0, *accumulate("```" in mark[0] or "~~~" in mark[0] for mark in marks)]
    index, label, is_tagged = 0, "", False
    while index < len(starts):
        start, last = starts[index], index
        if _leaves_string_open(response[start : ends[index]]):  # a docstring may hold a fence
            further = range(index + 1, min(index + MOST_MARKS_IN_A_STRING + 1, len(ends)))
            whole = (i for i in further if parsed(textwrap.dedent(response[start : ends[i]])))
            last = next(whole, index)
        info = "".join(marks[index - 1].groups("")).strip() if index else ""
        text = _unquoted(response[start : ends[last]].removeprefix("\n"))
        if index and (tag := ANSWER_TAG.search(marks[index - 1][0])):
            is_tagged = not tag[1]
        if text.strip():
            cut_off = last == len(marks) and fences[-1] % 2 == 1
            yield Segment(text, label, info, cut_off, is_tagged, is_fenced=fences[index] % 2 == 1)
        label = text.strip().rpartition("\n")[2] or info or label
        index = last + 1


def _statements(text: str) -> Iterator[str]:
    """Each unindented line, with the lines that belong to it."""
    lines: list[str] = []
    in_string = False
    for line in text.split("\n"):
        if lines and not (in_string or CONTINUES.match(line) or lines[-1].startswith("@")):
            yield "\n".join(lines) + "\n"
            lines = []
        lines.append(line)
        if _leaves_string_open(line) and (in_string or CODE_START.match(line.lstrip()[:200])):
            in_string = not in_string
        elif _leaves_string_open(line) and line.lstrip(" \trf").startswith(('"""', "'''")):
            in_string = True
    yield "\n".join(lines) + "\n"


def _is_faulty_code(statement: str) -> bool:
    """Whether text that does not compile was still meant as code, and so spoils its block."""
    line = statement.partition("\n")[0]
    no_words = line.startswith(("\0", "'", '"')) and not re.search(r"\w", line)
    return bool(no_words or FAULTY.match(statement))


def code_in(segment: str, nested: bool = False) -> Iterator[str]:
    """The stretches of code in a segment. They may not compile."""
    text = textwrap.dedent(segment)
    for whole in (text, textwrap.dedent("    " + segment)):  # an API may strip the first indent
        if is_code(whole):
            yield whole
            return
    run: list[str] = []
    for statement in _statements(text):
        if (CODE_START.match(statement[:200]) and parsed(statement)) or _is_faulty_code(statement):
            run.append(statement)
            continue
        if run:
            yield "".join(run)
            run = []
        if not nested:  # indented code, under a line of prose or at the very start
            indented = re.sub(r"^\S.*", "", statement, flags=re.M)
            if indented.strip():
                yield from code_in(indented, nested=True)
    if run:
        yield "".join(run)


class Block:
    """A stretch of code in a response: a whole function, a body or a sketch."""

    def __init__(
        self, text: str, segment: Segment, entry: str, classes: list[definitions.Class]
    ) -> None:
        self.given, self.segment, self.entry = text, segment, entry
        self.text = definitions.with_whole_classes(text, classes, segment.label)
        self.written = definitions.statements(self.text)
        self.lines = {line.strip() for line in text.split("\n")} - {""}

    def marked(self, mark: str) -> list[tuple[str, str]]:
        """Its lines as one side of an edit."""
        return [(mark, line) for line in self.given.strip("\n").split("\n")]

    @cached_property
    def code(self) -> Statements:
        def imports_entry(statement: definitions.Statement) -> bool:  # as a test of the answer does
            return (
                statement.is_a(definitions.IMPORTS)
                and self.entry in statement.binds
                and " as " not in statement.text
            )

        kept = [statement for statement in self.written if not imports_entry(statement)]
        return definitions.without_examples(kept, self.entry)

    @property
    def has_entry(self) -> bool:
        opening = rf"^(async +)?def +{re.escape(self.entry)} *\("
        return self.entry in names_of(self.code) or bool(re.search(opening, self.text, re.M))

    @property
    def is_body(self) -> bool:
        nodes = definitions.outside_functions(
            n for statement in self.written for n in statement.nodes
        )
        return any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in nodes)

    @property
    def is_sketch(self) -> bool:
        """A bare signature, code with a part left out, or code in which the response breaks off."""
        last = self.text.strip().rpartition("\n")[2].strip()
        if self.segment.cut_off and not (self.written and re.match(r"return\b", last)):
            return True
        if not self.written:
            return len(self.lines) == 1 or bool(ELISION.search(self.text))
        for statement in self.written:
            function = statement.nodes[0]
            if isinstance(function, definitions.FUNCTIONS) and function.name == self.entry:
                body = function.body
                if ast.get_docstring(function) is not None:
                    body = body[1:]
                empty = all(re.match(r"pass|\.\.\.|raise NotImpl", ast.unparse(n)) for n in body)
                return empty or bool(ELISION.search(statement.text))
        return False

    @property
    def file(self) -> tuple[str, ...]:
        """The Python file that its fence, its first comment or the line above it names."""
        comment = self.given.partition("\n")[0] if self.given.startswith("#") else ""
        return tuple(name for name in self.segment.file(comment) if name.endswith(".py"))


def file_named(line: str) -> tuple[str, ...]:
    """A Python file that the line mentions, or another file if the line is only its name."""
    line = unicodedata.normalize("NFC", line[-300:])
    alone = re.fullmatch(rf"[#*`\s]*([\w./-]*\w\.(?:{ENDINGS}))[*`:\s]*", line)
    return (alone[1],) if alone else tuple(re.findall(r"[\w./-]+\.py\b", line)[-1:])
