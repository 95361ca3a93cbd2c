"""A Markdown file, divided at the headings that the parser finds in it."""

from collections.abc import Collection
from itertools import dropwhile, pairwise
from typing import TYPE_CHECKING, NamedTuple

from site_builder.common import limits
from site_builder.markup.comments import without_comments
from site_builder.markup.dialect import blocks, parser
from site_builder.markup.document import words_of
from site_builder.model import File
from site_builder.problems import refuse

if TYPE_CHECKING:
    from markdown_it.token import Token


class Chapter(NamedTuple):
    heading: str  # as Markdown; empty for the text above the first one
    name: str  # its words in lower case, without a final colon
    line: int
    body: File


def checked_blocks(file: File) -> "list[Token]":
    tokens = blocks(file.text)
    for token in tokens:  # the parser would drop the rest of the file without a word
        if token.nesting == 1 and token.level >= limits.NESTING - 1 and token.map:
            cause = f"lists and quotes are nested too deeply (the limit is {limits.NESTING} levels)"
            remedy = "Flatten them. A list counts as two."
            raise refuse(file.path, cause, remedy, file.line + token.map[0])
    return tokens


def _heading_words(heading: str) -> str:
    is_plain = heading.replace(" ", "").isalnum()
    return " ".join(heading.split()) if is_plain else words_of(parser().parseInline(heading))


def chapters(file: File, known: Collection[str]) -> list[Chapter]:
    """Divide at each `##`. A line underlined with dashes divides only if its name is known."""
    lines = file.text.split("\n")
    headings = [("", "", 0, 0)]
    for opening, words in pairwise(checked_blocks(file)):
        if (opening.type, opening.tag, opening.level) == ("heading_open", "h2", 0) and opening.map:
            name = _heading_words(words.content).lower().rstrip(":")
            if name and (opening.markup == "##" or name in known):
                headings.append((words.content, name, opening.map[0], opening.map[1]))
    ends = [*(first for _, _, first, _ in headings[1:]), len(lines)]
    return [
        Chapter(
            heading,
            name,
            file.line + first,
            File(file.path, "\n".join(lines[below:end]), file.line + below),
        )
        for (heading, name, first, below), end in zip(headings, ends, strict=True)
    ]


def take_title(file: File) -> tuple[str, File]:
    """The words of the `#` heading that a page starts with, if any, and the text below it."""
    tokens = [token for token in checked_blocks(file) if token.type != "comment"]
    if not tokens or tokens[0].tag != "h1" or not tokens[0].map:
        return "", file
    first, below = tokens[0].map
    lines = file.text.split("\n")
    lines[first:below] = [""] * (below - first)
    return _heading_words(tokens[1].content), File(file.path, "\n".join(lines), file.line)


def recorded(text: str) -> str:
    """Markdown as a record has it: no comments, and no needless space around it."""
    text = without_comments(text)
    lines = dropwhile(lambda line: not line.strip(), text.split("\n"))
    text = "\n".join(lines).rstrip()
    bare = text.lstrip()
    return bare if bare == text or parser().render(bare) == parser().render(text) else text
