"""Cut a reply at its fences and tags, and find the code in each piece.

A Markdown parser would not do: models put fences against other text, leave them open, and close
ones that they never opened. So every mark is a cut, and what a piece holds says what it is.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from site_builder.commands.score.answers.definitions import is_code
from site_builder.suites.syntax import parsed

TAGS = r"(?:\w{1,20}_)?(?:answer|solution|code|file)|final|response|output|pre|python|patch|diff"
# The quantifiers that never give back keep a long run of marks from taking quadratic time.
MARK = re.compile(
    r"^[ \t>]*+(?:`{3,}+|~{3,}+)(?P<info>(?!def |import |from )[^`\n]*+$)?"
    r"|(?<!`)`{3,}+(?:(?P<word>[\w+-]*+)[ \t]*+$|(?=<)|(?= [A-Z]|\.$|\. ))"
    rf"|^[ \t]*+(?:<(?i:{TAGS})(?P<attributes> [^<>\n]*+)?>){{1,3}}+"
    rf"|(?:</(?i:{TAGS})>|</s>|<\|\w++\|>){{1,3}}+[ \t]*+$|^\[/?(?:PYTHON|CODE|ANSWER)\]",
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


class Piece(NamedTuple):
    text: str
    label: str  # the line before it, which may name a file
    info: str  # what follows its opening fence, such as `diff`
    cut_off: bool  # the reply ends inside its fence
    is_tagged: bool = False  # it is inside <answer>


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


def pieces(reply: str) -> Iterator[Piece]:
    reply = IN_BACKTICKS.sub("\n```\n\\1\n```\n", reply)
    marks = [mark for mark in MARK.finditer(reply) if not _in_comment(mark)]
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(reply)]
    fences = sum("```" in mark[0] or "~~~" in mark[0] for mark in marks)
    index, label, is_tagged = 0, "", False
    while index < len(starts):
        start, last = starts[index], index
        if _leaves_string_open(reply[start : ends[index]]):  # a docstring may hold a fence
            further = range(index + 1, min(index + MOST_MARKS_IN_A_STRING + 1, len(ends)))
            whole = (i for i in further if parsed(textwrap.dedent(reply[start : ends[i]])))
            last = next(whole, index)
        info = "".join(marks[index - 1].groups("")).strip() if index else ""
        text = _unquoted(reply[start : ends[last]].removeprefix("\n"))
        if index and (tag := ANSWER_TAG.search(marks[index - 1][0])):
            is_tagged = not tag[1]
        if text.strip():
            yield Piece(text, label, info, last == len(marks) and fences % 2 == 1, is_tagged)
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


def code_in(piece: str, nested: bool = False) -> Iterator[str]:
    """The stretches of code in a piece. They may not compile."""
    text = textwrap.dedent(piece)
    for whole in (text, textwrap.dedent("    " + piece)):  # an API may strip the first indent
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
            yield from code_in(indented, nested=True) if indented.strip() else ()
    if run:
        yield "".join(run)
