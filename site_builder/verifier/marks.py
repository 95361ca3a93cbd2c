"""Read the parts of a page that have a data-check attribute, and compare them with values."""

import html
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from site_builder.common.visible import escape_controls, visible
from site_builder.judge.stages import lines_of, text_at
from site_builder.model import Stage

LONGEST_LINE = 1000
GAP, CUT = "  ...", "  ... and more"


@dataclass
class MarkedPart:
    """The text of one such element: all of it, in each <code>, and in each cell of a table."""

    buffer: io.StringIO = field(default_factory=io.StringIO)
    codes: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)  # those that have a <td>
    numbered: list[tuple[str, int]] = field(default_factory=list)  # a line's number, and its place

    @property
    def text(self) -> str:
        return self.buffer.getvalue()

    @property
    def numbered_lines(self) -> list[tuple[str, str]]:
        """Each line of code that states its number, with that number."""
        text = self.text
        return [(n, text[start : text.find("\n", start)]) for n, start in self.numbered]

    @property
    def cell_texts(self) -> list[list[str]]:
        return [[cell.strip() for cell in row] for row in self.rows]


class MarkedPage(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.parts: dict[str, list[MarkedPart]] = {}  # a template may show a part twice
        self.version: str | None = None
        self._part = MarkedPart()
        self._tag, self._depth = "", 0  # of the open part, counting nested elements of its tag
        self._row: list[str] = []
        self._in_code = False
        try:
            self.feed(page)
        except AssertionError:  # how html.parser refuses a malformed declaration
            self.parts = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        self.version = self.version or named.get("data-page-version")
        if self._depth:
            if tag == self._tag:
                self._depth += 1
        elif name := named.get("data-check"):
            self._part, self._tag, self._depth = MarkedPart(), tag, 1
            self._row, self._in_code = [], False
            self.parts.setdefault(name, []).append(self._part)
        else:
            return
        if number := named.get("data-n"):
            self._part.numbered.append((number, self._part.buffer.tell()))
        if tag == "tr":
            self._row = []
        elif tag in ("th", "td"):
            self._row.append("")
            self._part.buffer.write("\t")
            if tag == "td" and not (self._part.rows and self._part.rows[-1] is self._row):
                self._part.rows.append(self._row)
        elif tag == "code":
            self._part.codes.append("")
            self._in_code = True

    def handle_endtag(self, tag: str) -> None:
        if tag == "code":
            self._in_code = False
        if self._depth and tag == self._tag:
            self._depth -= 1

    def handle_data(self, data: str) -> None:
        if self._depth:
            data = data.replace("\r", "")
            self._part.buffer.write(data)
            if self._row:
                self._row[-1] += data
            if self._in_code:
                self._part.codes[-1] += data


Check = Callable[[MarkedPart], bool]


@dataclass(frozen=True)
class IfShown:
    """The check of a part that a page is free to leave out."""

    check: Check

    def __call__(self, part: MarkedPart) -> bool:
        return self.check(part)


def any_of(*checks: Check) -> Check:
    return lambda part: any(check(part) for check in checks)


def as_shown(text: str) -> str:
    return escape_controls(text).replace("\r", "").strip()


def exactly(text: str) -> Check:
    return lambda part: part.text.strip() == as_shown(text)


def has_only(text: str, values: list[str]) -> bool:
    """Whether the text has these values in this order, each whole, and no other digit."""
    for value in filter(None, map(as_shown, values)):
        match = re.search(rf"(?<![-\d]){re.escape(value)}(?!\d)", text)
        if not match or re.search(r"\d", text[: match.start()]):
            return False
        text = text[match.end() :]
    return not re.search(r"\d", text)


def among_words(*values: object) -> Check:
    return lambda part: has_only(part.text, list(map(str, values)))


def table(rows: list[list[str]]) -> Check:
    return lambda part: part.cell_texts == [list(map(as_shown, row)) for row in rows]


def words_around(part: MarkedPart) -> str:
    """Its text without that of its <code> elements."""
    words = part.text
    for code in reversed(part.codes):
        if code:
            words = " ".join(words.rsplit(code, 1))
    return words


def as_html(parser: MarkdownIt, blocks: list[Token]) -> str:
    for token in (token for block in blocks for token in block.children or ()):
        address = str(token.attrs.get("src", ""))
        if token.type == "image" and re.match(r"https?:|//", address, re.I):  # shown as a link
            token.type, token.content = "html_inline", html.escape(token.content or address)
    return str(parser.renderer.render(blocks, parser.options, {}))


def _is_line(shown: str, lines: list[str], number: str) -> bool:
    if not (number.isascii() and number.isdigit() and 0 < int(number[:9]) <= len(lines)):
        return False
    line = lines[int(number[:9]) - 1]
    if len(line) > LONGEST_LINE:
        line = f"{line[:LONGEST_LINE]}…"
    return shown == visible(line, keep="\t")


def _other_lines(part: MarkedPart) -> list[str] | None:
    """The unnumbered lines after the caption. None if the caption says more than a file's name."""
    text = part.text
    start = part.numbered[0][1] if part.numbered else len(text.removesuffix(f"{CUT}\n"))
    if not has_only(text[:start], part.codes):
        return None
    numbered, others = {place for _, place in part.numbered}, []
    for line in text[start:].split("\n")[:-1]:
        if start not in numbered:
            others.append(line)
        start += len(line) + 1
    return others if start == len(text) and set(others) <= {GAP, CUT} else None


def excerpt(stage: Stage, wanted: Callable[[str, list[int]], bool] = lambda *_: True) -> Check:
    """Lines of the file that the caption names, in order, with each omission marked."""
    paths = {visible(path): path for path in stage.tree}

    def check(part: MarkedPart) -> bool:
        others, shown = _other_lines(part), part.numbered_lines
        if others is None or len(part.codes) != 1 or part.codes[0] not in paths:
            return False
        path = paths[part.codes[0]]
        lines = lines_of(text_at(stage, path) or "")
        if not all(_is_line(text, lines, number) for number, text in shown):
            return False
        numbers = [int(number) for number, _ in shown]
        jumps = sum(second - first > 1 for first, second in pairwise(numbers))
        return numbers == sorted(set(numbers)) and jumps <= len(others) and wanted(path, numbers)

    return check


def change(before: Stage, after: Stage, path: str, captioned: bool = True) -> Check:
    """Any diff will do whose lines are true, and that misses no change unless it says so."""
    old_text, new_text = text_at(before, path), text_at(after, path)
    if old_text is None or new_text is None:  # a file that is not text has no lines to show
        old, new = [], []
    else:
        old, new = lines_of(old_text), lines_of(new_text)
    captions = [visible(path)] if captioned else []

    def check(part: MarkedPart) -> bool:
        others, shown = _other_lines(part), part.numbered_lines
        if others is None or part.codes != captions:
            return False
        sides = {"- ": old, "  ": old, "+ ": new}
        if not all(_is_line(text[2:], sides.get(text[:2], []), number) for number, text in shown):
            return False

        def kept(sign: str) -> list[str]:
            changed = {int(number) for number, text in shown if text[:2] == sign}
            return [line for number, line in enumerate(sides[sign], 1) if number not in changed]

        return others[-1:] == [CUT] or kept("- ") == kept("+ ")

    return check
