"""Markdown, and a record's plain text, as HTML that holds nothing but what was written."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _parser(kind: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    if kind == "text":
        return MarkdownIt("zero").enable("backticks")
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _is_simple(text: str, kind: str) -> bool:
    return kind == "text" and "`" not in text and text.isprintable()


@lru_cache(maxsize=64)
def to_html(text: str | None, kind: str = "markdown", root: str = "") -> Markup:
    """An address that starts with / is taken from the site's root, wherever that is served."""
    if not text or _is_simple(text, kind):
        return Markup("<p>{}</p>").format(text.strip()) if text else escape("")
    parser = _parser(kind)
    tokens = parser.parse(text)
    for block in tokens:
        if block.tag == "h1":
            block.tag = "h2"  # a page has one title
        block.attrs.pop("style", None)  # the content security policy forbids it
        for token in block.children or ():
            for name in ("href", "src"):
                address = str(token.attrs.get(name, ""))
                if address.startswith("/") and not address.startswith("//"):
                    token.attrs[name] = root + address[1:] + "index.html" * address.endswith("/")
    return Markup(parser.renderer.render(tokens, parser.options, {}).strip())


def to_text(text: str | None, kind: str) -> str:
    """The words alone, for listings, feeds and search."""
    if not text or _is_simple(text, kind):
        return (text or "").strip()
    words = []
    for block in _parser(kind).parse(text):
        for token in block.children or [block]:
            words.append(" " if token.type.endswith("break") else token.content)
        words.append(" ")
    return " ".join("".join(words).split())


def as_markdown(text: str) -> str:
    """Markdown that shows this plain text as it is. Code in backticks stays code."""

    def escaped(found: re.Match[str]) -> str:
        return found[0] if found[1] else f"{found[0][:-1]}\\{found[0][-1]}"

    special = (
        r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|[\\`*\[\]<&~|]|(?<![^\W_])_|_(?![^\W_])|^[-+#>=]|^\d+[.)]"
    )
    return re.sub(special, escaped, re.sub(r"^[ \t]+", "", text, flags=re.M), flags=re.M)
