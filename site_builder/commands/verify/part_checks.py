"""Ways to compare a marked part of a page with the values that it must show."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from site_builder.commands.verify.marked_parts import MarkedPart
from site_builder.common.visible import tamed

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
    return tamed(text).replace("\r", "").strip()


def exactly(text: str) -> Check:
    return lambda part: part.text.strip() == as_shown(text)


def has_only(text: str, values: list[str]) -> bool:
    """Whether the text has these values in this order, each whole, and no other digit."""
    for value in filter(None, map(as_shown, values)):
        found = re.search(rf"(?<![-\d]){re.escape(value)}(?!\d)", text)
        if not found or re.search(r"\d", text[: found.start()]):
            return False
        text = text[found.end() :]
    return not re.search(r"\d", text)


def among_words(*values: object) -> Check:
    return lambda part: has_only(part.text, list(map(str, values)))


def table(rows: list[list[str]]) -> Check:
    return lambda part: part.cell_texts == [list(map(as_shown, row)) for row in rows]


def words_around(part: MarkedPart) -> str:
    """Its text without that of its <code> elements."""
    words = part.text
    for code in reversed(part.code_texts):
        words = " ".join(words.rsplit(code, 1)) if code else words
    return words


def as_html(parser: MarkdownIt, blocks: list[Token]) -> str:
    for token in (token for block in blocks for token in block.children or ()):
        address = str(token.attrs.get("src", ""))
        if token.type == "image" and re.match(r"https?:|//", address, re.I):  # shown as a link
            token.type, token.content = "html_inline", html.escape(token.content or address)
    return str(parser.renderer.render(blocks, parser.options, {}))
