"""HTML comments are notes for the author, and are not shown. All other HTML stays text."""

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from site_builder.markup.dialect import parser

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline

OPEN, CLOSE = "<!--", "-->"
OPENING = re.compile(r"<!--(?!-?>)")
NUMBERED = re.compile(r"<!--(\d+):")
EMPTY = "<!---->"


def comments_plugin(markdown: "MarkdownIt") -> None:
    """Put rules in place of the parser's own for HTML, which give `comment` tokens."""
    from markdown_it.rules_inline import html_inline

    def inline(state: "StateInline", silent: bool) -> bool:
        found = bool(OPENING.match(state.src, state.pos)) and html_inline(state, silent)
        if found and not silent:
            state.tokens[-1].type = "comment"
        return found

    ends = ["paragraph", "reference", "blockquote"]
    markdown.block.ruler.at("html_block", _block, {"alt": ends})
    markdown.inline.ruler.at("html_inline", inline)
    markdown.add_render_rule("comment", lambda *_: "")


def _block(state: "StateBlock", first: int, end: int, silent: bool) -> bool:
    """A comment that has its lines to itself. Unlike one in a paragraph, it may hold any block."""
    start = state.bMarks[first] + state.tShift[first]
    if not OPENING.match(state.src, start) or state.is_code_block(first):
        return False
    # The next end is remembered, so that many comments left open do not each search for it.
    source, since, close = state.env.get("comment_end", ("", 0, 0))
    if source is not state.src or start < since or 0 <= close < start:
        close = state.src.find(CLOSE, start)
        state.env["comment_end"] = state.src, start, close
    if not 0 <= close < state.eMarks[end - 1]:
        return False
    if not silent:
        last = bisect_left(state.eMarks, close, first, end)
        token = state.push("comment", "", 0)
        token.content, token.map = state.src[start : close + len(CLOSE)], [first, last + 1]
        state.line = last + 1
        if rest := state.src[close + len(CLOSE) : state.eMarks[last]].strip():
            state.push("paragraph_open", "p", 1).map = [last, last + 1]
            words = state.push("inline", "", 0)
            words.content, words.map, words.children = rest, [last, last + 1], []
            state.push("paragraph_close", "p", -1)
    return True


def without_comments(text: str) -> str:
    """The same Markdown, but for its comments. One in code is no comment."""
    if OPEN not in text:
        return text
    # Tokens do not say where in a line they stood, so each opening is given its offset.
    tokens = parser().parse(OPENING.sub(lambda found: f"{OPEN}{found.start()}:", text))
    kept, position = [], 0
    for index, block in enumerate(tokens):
        for token in block.children or [block]:
            if token.type == "comment" and (found := NUMBERED.match(token.content)):
                start = int(found[1])
                after = tokens[index + 1].type if token is block and block is not tokens[-1] else ""
                ends_list = tokens[max(index - 1, 0)].type.endswith("list_close")
                parts_blocks = ends_list and after.endswith(("list_open", "code_block"))
                kept += [text[position:start], EMPTY * parts_blocks]
                position = text.index(CLOSE, start + len(OPEN)) + len(CLOSE)
    return "".join([*kept, text[position:]])
