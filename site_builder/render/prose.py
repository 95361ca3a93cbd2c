"""Markdown, and a record's plain text, as HTML that holds nothing but what was written."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from site_builder.content.markdown import (
    RIGHT_TO_LEFT_LETTER,
    direction_of,
    direction_of_language,
    name_headings,
    parse_parts,
    parser,
    words_of,
)
from site_builder.model import ROLES, About, Case, Links, Site, family_title

if TYPE_CHECKING:
    from markdown_it.token import Token


ELSEWHERE = re.compile(r"https?:|//", re.I)
PARTS = ("abstract", "root_cause", "failed_approach", "contract", "relevance", "limitations")
# The ids of a case page, apart from those of further stages. No heading takes one.
PAGE_IDS = {"main", "glance", "root-cause", "failure", "approach", "contract", "why", "matrix"}
PAGE_IDS |= {"try", "trace", "test-sources", "verification", "related", *ROLES}
EDITOR_IDS = {"editor", "verdict", "results", "hints", "own-input", "own-stage", "place"}
NUMBERED_ID = re.compile(r"fn(ref)?\d+|test-\d+")  # of footnotes, and of the sources of tests
CHECKBOX = '<input class="task-list-item-checkbox"'
ROOT = "../../"  # the root of the site, seen from a case page
TAG_OR_CODE = re.compile(r"<code.*?</code>|<[^>]*>", re.S)
LinkPairs = tuple[tuple[str, str], ...]  # a cache can take these as a key


def _from_root(address: str, root: str) -> str:
    """A folder's address gains index.html, which file:// does not supply."""
    match = re.fullmatch(r"(/(?!/)[^?#]*)(.*)", address)
    if not match:
        return address
    path, rest = match.groups()
    if path.endswith("/"):
        path += "index.html"
    return f"{root}{path[1:]}{rest}"


def _mark_directions(tokens: "Sequence[Token]") -> None:
    """Give each outermost block the direction of its words, in which code has no say."""
    depth = start = 0
    for index, block in enumerate(tokens):
        if not depth:
            start = index
        depth += block.nesting
        if not depth and block.nesting:
            inline = (token for inner in tokens[start:index] for token in inner.children or ())
            words = " ".join(token.content for token in inline if token.type == "text")
            tokens[start].attrs["dir"] = direction_of(words)


def _render(tokens: "list[Token]", root: str, links: Links, name: str | None = None) -> Markup:
    """An address that starts with / is taken from the site's root, wherever that is served.

    `name` keeps the ids of footnotes apart from those of another document on the page.
    """
    for block in tokens:
        if block.tag == "h1":
            block.tag = "h2"  # a page has one title
        if style := block.attrs.pop("style", None):  # the content security policy forbids it
            block.attrs["class"] = f"align-{str(style).removeprefix('text-align:')}"
        for token in block.children or ():
            for key in {"href", "src"} & token.attrs.keys():
                address = str(token.attrs[key])
                token.attrs[key] = _from_root(links.get(address, address), root)
            address = str(token.attrs.get("src", ""))
            if token.type == "image" and ELSEWHERE.match(address):
                # The policy would block it, since reading asks nothing of a third party.
                link = Markup('<a href="{}">{}</a>').format(address, token.content or address)
                token.type, token.content = "html_inline", str(link)
    markdown = parser()
    text = markdown.renderer.render(tokens, markdown.options, {"docId": name})
    return Markup(text.replace(CHECKBOX, f'{CHECKBOX} aria-label="Done"').strip())


def parsed(texts: Sequence[str], kind: str, direction: str = "ltr") -> "list[list[Token]]":
    """The parts of a document, for a page of that direction."""
    parts = parse_parts(texts, kind)
    if direction == "rtl" or any(map(RIGHT_TO_LEFT_LETTER.search, texts)):
        for tokens in parts:
            _mark_directions(tokens)
    return parts


def name_page_headings(tokens: "list[Token]") -> set[str]:
    return name_headings(tokens, lambda name: name == "main" or bool(NUMBERED_ID.fullmatch(name)))


def name_case_headings(parts: "list[list[Token]]", stages: Collection[str]) -> set[str]:
    def is_reserved(name: str) -> bool:
        return (
            name in PAGE_IDS
            or name in EDITOR_IDS
            or name.removesuffix("-values") in stages
            or bool(NUMBERED_ID.fullmatch(name))
        )

    return name_headings(chain.from_iterable(parts), is_reserved)


def footnote_ids(parts: "list[list[Token]]") -> set[str]:
    numbers = (token.meta["id"] + 1 for token in chain(*parts) if token.type == "footnote_open")
    return {f"{name}{number}" for number in numbers for name in ("fn", "fnref")}


def to_html(
    text: str | None,
    kind: str = "markdown",
    root: str = "",
    anchors: bool = False,
    links: Links | None = None,
    direction: str = "ltr",
) -> Markup:
    """A document in one part, such as a standing page."""
    [tokens] = parsed([text or ""], kind, direction)
    if anchors:
        name_page_headings(tokens)
    return _render(tokens, root, links or {})


@lru_cache(maxsize=64)  # the variants of a family share their prose
def to_text(text: str | None, kind: str) -> str:
    """The words alone, for listings, feeds and search."""
    return words_of(parse_parts([text or ""], kind)[0])


def write_up_parts(about: About) -> dict[str, str]:
    """A case's prose by name: the known parts, then each further section's heading and text."""
    parts = {name: getattr(about, name) or "" for name in PARTS}
    for number, section in enumerate(about.sections, 1):
        heading = " ".join(section.heading.split()) or str(number)
        if about.prose == "markdown":
            heading = f"## {heading}"
        parts[f"section {number} heading"] = heading
        parts[f"section {number}"] = section.text
    return parts


@lru_cache(maxsize=8)
def _words(texts: tuple[str, ...], kind: str) -> list[str]:
    return [words_of(tokens) for tokens in parse_parts(texts, kind)]


def write_up_words(about: About) -> dict[str, str]:
    """The words of each part, which may use a link that another part defines."""
    parts = write_up_parts(about)
    return dict(zip(parts, _words(tuple(parts.values()), about.prose), strict=True))


def as_markdown(text: str) -> str:
    """Markdown that shows this plain text as it is. Code in backticks stays code."""

    def escaped(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        return f"{match[0][:-1]}\\{match[0][-1]}"

    code = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
    special = rf"{code}|[\\`*\[\]<&~|$]|(?<![^\W_])_|_(?![^\W_])|^[-+#>=]|^\d+[.)]"
    return re.sub(special, escaped, re.sub(r"^[ \t]+", "", text, flags=re.M), flags=re.M)


class SectionView(NamedTuple):
    id: str
    heading: Markup
    html: Markup


@lru_cache(maxsize=4)  # the variants of a family share their prose
def _write_up(
    texts: tuple[str, ...], stages: tuple[str, ...], kind: str, direction: str, pairs: LinkPairs
) -> tuple[dict[str, Markup], list[SectionView]]:
    parts, links = parsed(texts, kind, direction), dict(pairs)
    name_case_headings(parts, stages)
    known, further = parts[: len(PARTS)], parts[len(PARTS) :]
    sections: list[SectionView] = []
    for heading, body in zip(further[::2], further[1::2], strict=True):
        opening, words = heading[:2]
        sections.append(
            SectionView(
                str(opening.attrs.get("id", f"section-{len(sections) + 1}")),
                _render([words], ROOT, links),
                _render(body, ROOT, links),
            )
        )
    rendered = (_render(tokens, ROOT, links) for tokens in known)
    return dict(zip(PARTS, rendered, strict=True)), sections


@lru_cache(maxsize=16)
def _note(stage: str, text: str, kind: str, direction: str, pairs: LinkPairs) -> Markup:
    return _render(parsed([text], kind, direction)[0], ROOT, dict(pairs), stage)


def prose_view(case: Case, site: Site, links: Links, alone: bool = False) -> dict[str, Any]:
    """What the templates are given of a case's prose. `alone`: its family has no other variant."""
    about = case.about
    setting = about.prose, direction_of_language(site.language), tuple(links.items())
    text, sections = _write_up(tuple(write_up_parts(about).values()), tuple(case.runs), *setting)
    notes = {name: _note(name, run.stage.note or "", *setting) for name, run in case.runs.items()}
    repair = _note("repair", case.repair_note or "", *setting)
    heading = about.title
    if alone and (about.variant or 1) == 1:
        heading = family_title(about.title)
    language = Markup(' lang="{}"').format(about.language) if about.language else Markup()

    def voice(part: str) -> Markup:
        """The `lang` and `dir` of the element that holds a part of the prose."""
        words = TAG_OR_CODE.sub("", part) if isinstance(part, Markup) else family_title(part)
        direction = direction_of(words)
        if not language and direction == direction_of_language(site.language):
            return Markup()  # the page has both already
        return language + Markup(' dir="{}"').format(direction)

    return {
        "text": {**text, "repair": repair},
        "notes": notes,
        "sections": sections,
        "heading": heading,
        "voice": voice,
    }
