"""Code as HTML: coloured by its file's name, and compared down to the token."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from markupsafe import Markup

from site_builder.common.visible import visible
from site_builder.judge.stages import LONGEST_LINE, Edit, edits, lines_of

Token = tuple[str, str]  # the element that colours it, if any, and its text
Line = tuple[Token, ...]

CONTEXT = 2
DEEPEST = 6  # the last level of indentation that the style sheet has a class for
NARROWEST = 28  # characters that fit on a line of any screen
NO_PROGRAM = re.compile(r"\.(configs|data|markup|special)$")  # the modules of these lexers
LONGEST_COLOURED = 200_000  # characters of a file: some lexers take far longer on longer ones
# By Pygments' kind of token. Classes in place of elements would make the code a third longer.
ELEMENTS = {
    "Token.Keyword": "b",
    "Token.Operator.Word": "b",
    "Token.Name.Function": "dfn",
    "Token.Name.Class": "dfn",
    "Token.Literal.String": "em",
    "Token.Literal.Number": "var",
    "Token.Comment": "i",
}
# A diff marks a string, a number or a comment whole, and other code by these words. Lexers differ
# in how they split it, and Python's makes two tokens of `<=`.
MARKED_WHOLE = ("em", "var", "i")
WORD = re.compile(r"[ \t]+|\w+|\.{3}|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=?|.")
SIGNS = {"del": "-", "ins": "+"}
GAP = '<span class="gap">  ...\n</span>'


@cache
def _lexer_class(file_name: str) -> Any:
    from pygments import lexers  # a build may have no page to make

    if file_name.endswith(".py"):  # the first search by name takes a tenth of a small build
        return lexers.PythonLexer
    return lexers.find_lexer_class_for_filename(file_name)


def language_of(paths: list[str]) -> str:
    """The programming language that most of these files are in, or nothing."""
    lexers = filter(None, (_lexer_class(path.rpartition("/")[2]) for path in paths))
    names = [lexer.name for lexer in lexers if not NO_PROGRAM.search(lexer.__module__)]
    return max(names, key=names.count, default="")


@cache
def _element(kind: object) -> str:
    for start, element in ELEMENTS.items():
        if str(kind).startswith(start):
            return element
    return ""


def _joined(tokens: Iterable[Token]) -> Iterator[Token]:
    """Neighbours of one colour become one token."""
    for element, run in groupby(tokens, itemgetter(0)):
        yield element, "".join([text for _, text in run])


@lru_cache(maxsize=64)  # lexing is slow, and a family's stages and variants share their texts
def _lexed(lexer_class: Any, source: str) -> tuple[Line, ...]:
    source = "\n".join(lines_of(source)) + "\n"
    tokens = [("", source)]
    if lexer_class and len(source) <= LONGEST_COLOURED:
        lexed = lexer_class().get_tokens_unprocessed(source)
        coloured = [(_element(kind), text) for _, kind, text in lexed]
        if _text(coloured) == source:  # some lexers drop or rewrite text
            tokens = coloured
    lines: list[list[Token]] = [[]]
    for element, text in _joined(tokens):
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if part:
                lines[-1].append((element, part))
    return tuple(map(tuple, lines[:-1]))


def token_lines(path: str, source: str) -> tuple[Line, ...]:
    """Every character is kept, apart from line ends, whether or not the source is valid."""
    return _lexed(_lexer_class(path.rpartition("/")[2]), source)


def _text(tokens: Iterable[Token]) -> str:
    return "".join([text for _, text in tokens])


@lru_cache(maxsize=256)
def _html(tokens: Line) -> str:
    parts = []
    for element, text in _joined(tokens):
        escaped = html.escape(visible(text, keep="\t"), quote=False)
        parts.append(f"<{element}>{escaped}</{element}>" if element else escaped)
    return "".join(parts)


def _line(tag: str, line: Line, body: str, number: int = 0, classes: str = "") -> str:
    """One line. Its class tells how deep it is indented, so that it can wrap at that depth."""
    text = _text(line)
    indentation = text[: len(text) - len(text.lstrip(" \t"))].expandtabs(4)
    depth = min((len(indentation) + 3) // 4, DEEPEST)
    if depth and len(text) > NARROWEST:
        classes = f"{classes} i{depth}".strip()
    attributes = ""
    if classes:
        attributes += f' class="{classes}"'
    if number:
        attributes += f' data-n="{number}"'
    return f"<{tag}{attributes}>{body}\n</{tag}>"


def _shortened(line: Line) -> Line:
    text = _text(line)
    if len(text) <= LONGEST_LINE:
        return line
    return (("", f"{text[:LONGEST_LINE]}…"),)


@lru_cache(maxsize=16)
def highlighted(path: str, source: str, before: str | None = None) -> Markup:
    """A whole file. The lines that differ from `before` are flagged."""
    changed: set[int] = set()
    if before:
        for _, _, start, stop in edits(lines_of(before), lines_of(source)):
            changed.update(range(start, stop))
    parts = []
    for index, line in enumerate(token_lines(path, source)):
        classes = "changed" if index in changed else ""
        parts.append(_line("span", line, _html(line), classes=classes))
    return Markup("".join(parts))


def excerpt_lines(path: str, source: str, numbers: Iterable[int], flagged: int = 0) -> list[str]:
    """Some lines of a file, with their numbers."""
    parts, last = [], 0
    for number in numbers:
        lines = token_lines(path, source)  # here, so that a file with no line to show is not lexed
        if 0 < number <= len(lines):
            if 0 < last < number - 1:
                parts.append(GAP)
            line = _shortened(lines[number - 1])
            classes = "failed" if number == flagged else ""
            parts.append(_line("span", line, _html(line), number, classes))
            last = number
    return parts


def _in_words(line: Line) -> Line:
    words = []
    for element, text in _shortened(line):
        if element in MARKED_WHOLE:
            words.append((element, text))
        else:
            words += [(element, word) for word in WORD.findall(text)]
    return tuple(words)


def _marked(lines: Sequence[Line], first: int, marked: set[int], tag: str) -> Iterator[str]:
    """`marked` counts the words of all the lines together."""
    position = 0
    for number, line in enumerate(lines, first):
        body = f"{SIGNS[tag]} "
        for is_marked, run in groupby(enumerate(line, position), lambda word: word[0] in marked):
            text = _html(tuple(token for _, token in run))
            body += f"<mark>{text}</mark>" if is_marked else text
        position += len(line)
        yield _line(tag, line, body, number)


def _replaced(old: Sequence[Line], new: Sequence[Line], edit: Edit) -> Iterator[str]:
    old_start, old_stop, new_start, new_stop = edit
    removed = [_in_words(line) for line in old[old_start:old_stop]]
    added = [_in_words(line) for line in new[new_start:new_stop]]
    old_marks: set[int] = set()
    new_marks: set[int] = set()
    if removed and added:
        old_words = [text for line in removed for _, text in line]
        new_words = [text for line in added for _, text in line]
        for a, b, c, d in edits(old_words, new_words):
            old_marks.update(range(a, b))
            new_marks.update(range(c, d))
    yield from _marked(removed, old_start + 1, old_marks, "del")
    yield from _marked(added, new_start + 1, new_marks, "ins")


def _unchanged(lines: Sequence[Line], start: int, stop: int) -> Iterator[str]:
    for number, line in enumerate(map(_shortened, lines[start:stop]), start + 1):
        yield _line("span", line, f"  {_html(line)}", number)


@lru_cache(maxsize=16)
def diff_lines(path: str, before: str, after: str) -> tuple[str, ...]:
    """An added line has its number in `after`, and any other line its number in `before`."""
    old_lines = lines_of(before)
    changes = list(edits(old_lines, lines_of(after)))
    old, new = token_lines(path, before), token_lines(path, after)
    next_starts = [edit[0] for edit in changes[1:]] + [len(old_lines)]
    parts: list[str] = []
    shown = 0
    for edit, next_start in zip(changes, next_starts, strict=False):
        start, stop, _, _ = edit
        lead_in = max(start - CONTEXT, shown)
        if 0 < shown < lead_in:
            parts.append(GAP)
        shown = min(stop + CONTEXT, next_start)
        parts += _unchanged(old, lead_in, start)
        parts += _replaced(old, new, edit)
        parts += _unchanged(old, stop, shown)
    return tuple(parts)


def difference(path: str, before: str, after: str) -> Markup:
    return Markup("".join(diff_lines(path, before, after)))
