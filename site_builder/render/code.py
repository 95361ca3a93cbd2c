"""Code as HTML: highlighted, and compared down to the token."""

import difflib
import html
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from markupsafe import Markup

from site_builder.common.visible import visible

# Python source as lines of tokens. Pygments would add over a tenth to a cold build.


Token = tuple[str, str]  # CSS class and text
Line = tuple[Token, ...]

KEYWORDS = frozenset(keyword.kwlist)
TOKEN = re.compile(
    r"""
    ( [ \t]++ | [][(),\n] | [A-Za-z_]\w*+(?!['"]) )                     # most of all code, first
  | ( \#[^\n]* )                                                        # comment
  | ( (?i: [bft]?r | r[bft] | [bftu] )?                                 # string, closed or not
      (?: '{3} (?: [^'\\] | \\.? | '(?!'') )*+ (?:'{3})?  |  ' (?: [^'\\\n] | \\.? )*+ '?
        | "{3} (?: [^"\\] | \\.? | "(?!"") )*+ (?:"{3})?  |  " (?: [^"\\\n] | \\.? )*+ "? ) )
  | ( (?i: 0[box][0-9a-f_]+                                             # number
        | (?: [0-9][0-9_]* \.? | \.(?=[0-9]) ) [0-9_]* (?: e[-+]?[0-9_]+ )? j? ) )
  | ( \w+ | \.{3} | -> | (?: \*\* | // | << | >> | [-+*/%@&|^<>=!:] ) =? | . )
    """,
    re.VERBOSE | re.DOTALL,
)


def token_lines(source: str) -> tuple[Line, ...]:
    """Every character is kept, apart from line ends, whether or not the source is Python."""
    source = source.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    lines: list[list[Token]] = [[]]
    defining = False
    for common, comment, string, number, rare in TOKEN.findall(source):
        other = common or rare
        if other == "\n":
            lines.append([])
        elif other in KEYWORDS:
            lines[-1].append(("k", other))
            defining = other in ("def", "class")
        elif defining and other.isidentifier():
            lines[-1].append(("f", other))
            defining = False
        elif string:
            first, *rest = string.split("\n")
            lines[-1].append(("s", first))
            lines += [[("s", part)] if part else [] for part in rest]
        else:
            lines[-1].append(
                ("c" if comment else "n" if number else "", comment or number or other)
            )
    return tuple(map(tuple, lines))


# Code as HTML: highlighted, and compared down to the token.


Edit = tuple[int, int, int, int]  # old[a:b] became new[c:d]

CONTEXT = 2
DEEPEST = 6  # the last level of indentation that the style sheet has a class for
NARROWEST = 28  # characters that fit on a line of any screen
LONGEST_LINE = 1000
# An element for each kind of token. Classes would make the code on a page a third longer.
TAGS = {"k": "b", "s": "em", "n": "var", "c": "i", "f": "dfn"}
SIGNS = {"del": "-", "ins": "+"}
GAP = '<span class="gap">  ...\n</span>'
MOST_PAIRS = 40_000  # difflib's time grows with the product of the lengths, or worse

_lines = lru_cache(maxsize=16)(token_lines)


@lru_cache(maxsize=256)
def _html(tokens: Line) -> str:
    runs = (
        (name, "".join([text for _, text in run])) for name, run in groupby(tokens, itemgetter(0))
    )
    escaped = ((name, html.escape(visible(text, keep="\t"), quote=False)) for name, text in runs)
    return "".join(
        [f"<{TAGS[name]}>{text}</{TAGS[name]}>" if name else text for name, text in escaped]
    )


def edits(old: Sequence[Any], new: Sequence[Any]) -> Iterator[Edit]:
    """What changed. Long sequences are compared a window at a time, to keep the cost linear."""
    tail = 0
    while tail < min(len(old), len(new)) and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end, new_end, window = len(old) - tail, len(new) - tail, int(MOST_PAIRS**0.5)
    i = j = 0
    while i < old_end or j < new_end:
        if i < old_end and j < new_end and old[i] == new[j]:
            i, j = i + 1, j + 1
            continue
        left, right = old[i : min(i + window, old_end)], new[j : min(j + window, new_end)]
        steps = difflib.SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        if len(steps) > 2 and window in (len(left), len(right)):
            steps = steps[: max(len(steps) // 2, 1)]  # the rest is judged with more to see
        yield from ((i + a, i + b, j + c, j + d) for kind, a, b, c, d in steps if kind != "equal")
        i, j = i + steps[-1][2], j + steps[-1][4]


def _line(tag: str, line: Line, body: str, number: int = 0, kind: str = "") -> str:
    """One line. Its class tells how deep it is indented, so that it can wrap at that depth."""
    start = line[0][1].expandtabs(4) if line else ""
    depth = min((len(start) - len(start.lstrip(" ")) + 3) // 4, DEEPEST)
    may_wrap = sum([len(text) for _, text in line]) > NARROWEST
    classes = f"{kind} i{depth}".strip() if depth and may_wrap else kind
    attributes = f' class="{classes}"' * bool(classes) + f' data-n="{number}"' * bool(number)
    return f"<{tag}{attributes}>{body}\n</{tag}>"


def _shortened(line: Line) -> Line:
    text = "".join([text for _, text in line])
    return line if len(text) <= LONGEST_LINE else (("", f"{text[:LONGEST_LINE]}…"),)


@lru_cache(maxsize=16)
def highlighted(source: str, before: str | None = None) -> Markup:
    """A whole file. The lines that differ from `before` are flagged."""
    lines = _lines(source)
    changes = edits(_lines(before), lines) if before else ()
    changed = {number for _, _, start, stop in changes for number in range(start, stop)}
    return Markup(
        "".join(
            _line("span", line, _html(line), kind="changed" * (index in changed))
            for index, line in enumerate(lines)
        )
    )


def excerpt_lines(source: str, numbers: Iterable[int], flagged: int = 0) -> list[str]:
    """Some lines of a file, with their numbers."""
    lines, parts, last = _lines(source), [], 0
    for number in numbers:
        if 0 < number <= len(lines):
            line = _shortened(lines[number - 1])
            parts += [GAP] * (0 < last < number - 1)
            parts.append(_line("span", line, _html(line), number, "failed" * (number == flagged)))
            last = number
    return parts


def _marked(lines: Sequence[Line], first: int, marked: set[int], tag: str) -> Iterator[str]:
    position = 0
    for number, line in enumerate(lines, first):
        runs: list[tuple[bool, list[Token]]] = []
        for token in line:
            if not runs or runs[-1][0] != (position in marked):
                runs.append((position in marked, []))
            runs[-1][1].append(token)
            position += 1
        body = "".join(
            f"<mark>{_html(tuple(run))}</mark>" if hit else _html(tuple(run)) for hit, run in runs
        )
        yield _line(tag, line, f"{SIGNS[tag]} {body}", number)


def _replaced(old: Sequence[Line], new: Sequence[Line], edit: Edit) -> Iterator[str]:
    sides = [
        list(map(_shortened, side)) for side in (old[edit[0] : edit[1]], new[edit[2] : edit[3]])
    ]
    old_words, new_words = ([text for line in side for _, text in line] for side in sides)
    changes = list(edits(old_words, new_words)) if all(sides) else []
    yield from _marked(
        sides[0], edit[0] + 1, {n for a, b, _, _ in changes for n in range(a, b)}, "del"
    )
    yield from _marked(
        sides[1], edit[2] + 1, {n for _, _, c, d in changes for n in range(c, d)}, "ins"
    )


@lru_cache(maxsize=16)
def diff_lines(before: str, after: str) -> tuple[str, ...]:
    """An added line has its number in `after`, and any other line its number in `before`."""
    old, new = _lines(before) if before else (), _lines(after) if after else ()
    changes = list(edits(old, new))

    def unchanged(start: int, stop: int) -> Iterator[str]:
        for number, line in enumerate(map(_shortened, old[start:stop]), start + 1):
            yield _line("span", line, f"  {_html(line)}", number)

    parts: list[str] = []
    shown = 0
    for index, (a, b, _, _) in enumerate(changes):
        start = max(a - CONTEXT, shown)
        parts += [GAP] * (0 < shown < start)
        parts += unchanged(start, a)
        parts += _replaced(old, new, changes[index])
        shown = min(b + CONTEXT, changes[index + 1][0] if index + 1 < len(changes) else len(old))
        parts += unchanged(b, shown)
    return tuple(parts)


def difference(before: str, after: str) -> Markup:
    return Markup("".join(diff_lines(before, after)))
