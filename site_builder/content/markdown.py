"""Parse the Markdown of write-ups and pages, and divide it at its headings.

The dialect is GitHub's, with two plugins of ours. HTML comments are the author's notes and are
not shown, while all other HTML stays text. TeX between dollar signs becomes MathML. Fenced code is
highlighted. The libraries are imported late, since many commands parse no Markdown.
"""

import html
import re
import unicodedata
from bisect import bisect_left
from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import dropwhile, groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from site_builder.common import limits
from site_builder.model import File
from site_builder.problems import refuse

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token
    from pygments.lexer import Lexer

COMMENT_START, COMMENT_END = "<!--", "-->"
COMMENT_OPENING = re.compile(r"<!--(?!-?>)")
NUMBERED_COMMENT = re.compile(r"<!--(\d+):")
EMPTY_COMMENT = "<!---->"

RIGHT_TO_LEFT_LANGUAGES = {"ar", "ckb", "dv", "fa", "he", "ks", "ps", "sd", "ug", "ur", "yi"}
RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "syrc", "thaa"}
RIGHT_TO_LEFT_LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e800-\U0001efff]")

FORMULA = re.compile(
    r"""
    (?<![^\s(\[*_~/\-\x80-\U0010ffff])                  # not inside a word: US$5
    (?: \$` [^`$]++ `\$
      | \$ (?![\s)\],.;:])
           (?!\d[\d,.]*+[kKM]?[,;]?\s\(?[A-Za-z]{2})    # not a price: $5 or 6$
           (?: [^$`\\] | \\. )++ (?<![\s(/]) \$
      | \$\$ (?!\s) (?: [^$`\\] | \\. )++ (?<!\s) \$\$
      | (?<![^\n]) \$\$ (?: [^$`\\] | \\. )++ \$\$ )    # at the start of a line, spaces may pad it
    (?![A-Za-z0-9${(])                                  # not the next variable: $HOME:$PATH
    """,
    re.VERBOSE | re.DOTALL,
)
# A few macros can expand to gigabytes.
TEX_DEFINITION = re.compile(r"\\(?:def|newcommand|newenvironment)(?![A-Za-z])")
LONGEST_FORMULA = 10_000
UNSAFE_ATTRIBUTES = {"href", "style", "class", "xmlns"}
FORMULA_TOKENS = ("math_inline", "math_inline_double", "math_block")

LONGEST_CODE = 20_000  # the time of some lexers grows with the square of the length
# By the start of the name of Pygments' kind of token.
CODE_CLASSES = {
    "Token.Keyword": "k",
    "Token.Operator.Word": "k",
    "Token.Name.Tag": "k",
    "Token.Name.Function": "f",
    "Token.Name.Class": "f",
    "Token.Literal.String": "s",
    "Token.Literal.Number": "n",
    "Token.Comment": "c",
    "Token.Generic.Prompt": "c",
    "Token.Generic.Inserted": "added",
    "Token.Generic.Deleted": "removed",
}


@cache
def parser(kind: str = "markdown") -> "MarkdownIt":
    """The kind "text" is for the plain prose of another archive's record."""
    from markdown_it import MarkdownIt

    if kind == "text":
        return MarkdownIt("zero").enable("backticks")
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

    options = {"tasklists": True, "alerts": True, "maxNesting": limits.NESTING}
    return (
        MarkdownIt("commonmark", {**options, "highlight": _highlighted})
        .enable(["table", "strikethrough"])
        .use(gfm_autolink_plugin)
        .use(footnote_plugin, inline=False, move_to_end=False)
        .use(_comments_plugin)
        .use(_formulas_plugin)
    )


def blocks(text: str, env: dict[str, Any] | None = None, kind: str = "markdown") -> "list[Token]":
    """The block structure alone, which is quick. `env` gains what the text defines."""
    markdown = parser(kind)
    tokens: list[Token] = []
    plain = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    markdown.block.parse(plain, markdown, {} if env is None else env, tokens)
    return tokens


def parse_parts(texts: Sequence[str], kind: str = "markdown") -> "list[list[Token]]":
    """The tokens of each part. A footnote stands at the end of the first part that cites it."""
    footnotes: dict[str, Any] = {"refs": {}, "list": {}}
    envs: list[dict[str, Any]] = [{"references": {}, "footnotes": footnotes} for _ in texts]
    bodies: dict[str, list[Token]] = {}
    parts = [
        _take_footnotes(blocks(text, env, kind), bodies, part)
        for part, (text, env) in enumerate(zip(texts, envs, strict=True))
    ]
    shared = {label: link for env in reversed(envs) for label, link in env["references"].items()}
    cited = footnotes["list"]
    first = 0
    for tokens, env in zip(parts, envs, strict=True):
        env["references"] = ChainMap(env["references"], shared)
        _parse_inline(tokens, env, kind)
        if len(tokens) == 3 and tokens[0].type == "heading_open" and tokens is not parts[-1]:
            continue  # a lone heading leaves its footnotes to the text below it
        number, notes = first, []
        while number < len(cited):  # a footnote may cite another
            notes.append(bodies[cited[number]["label"]])
            _parse_inline(notes[-1], env, kind)
            number += 1
        if notes:
            tokens += _footnote_list(notes, first)
        first = number
    return parts


def _parse_inline(tokens: "list[Token]", env: dict[str, Any], kind: str) -> None:
    from markdown_it.rules_core import StateCore, inline, text_join

    state = StateCore("", parser(kind), env, tokens)
    inline(state)
    text_join(state)


def _take_footnotes(
    tokens: "list[Token]", bodies: "dict[str, list[Token]]", part: int
) -> "list[Token]":
    """Move the footnotes' definitions to `bodies`. Each token remembers its part."""
    unclosed: list[list[Token]] = [[]]
    for token in tokens:
        token.meta["part"] = part
        if token.type == "footnote_reference_open":
            unclosed.append([])
            bodies.setdefault(token.meta["label"], unclosed[-1])
        elif token.type == "footnote_reference_close":
            unclosed.pop()
        else:
            unclosed[-1].append(token)
    return unclosed[0]


def _footnote_list(notes: "list[list[Token]]", first: int) -> "Iterator[Token]":
    from markdown_it.token import Token

    attributes: dict[str, str | int | float] = {"class": "footnotes", "start": first + 1}
    yield Token("ordered_list_open", "ol", 1, attributes, block=True)
    for number, body in enumerate(notes, first):
        end = len(body)
        if body and body[-1].type == "paragraph_close":
            end -= 1  # the link back belongs inside the last paragraph
        yield Token("footnote_open", "", 1, meta={"id": number})
        yield from body[:end]
        yield Token("footnote_anchor", "", 0, meta={"id": number, "subId": 0})
        yield from body[end:]
        yield Token("footnote_close", "", -1)
    yield Token("ordered_list_close", "ol", -1, block=True)


def words_of(tokens: "Sequence[Token]") -> str:
    """What a reader would read, on one line."""
    words = []
    for block in tokens:
        for token in block.children or [block]:
            if token.type != "comment":
                words.append(" " if token.type.endswith("break") else token.content)
        words.append(" ")
    return " ".join("".join(words).split())


def with_lines(tokens: "Sequence[Token]") -> "Iterator[tuple[Token, int, int]]":
    """Every token, inline ones too, with the number of its part and its line there, from 0."""
    for block in tokens:
        if block.map:
            line = block.map[0]
            for token in block.children or [block]:
                yield token, block.meta["part"], line
                line += token.content.count("\n")
                if token.type.endswith("break"):
                    line += 1


def is_word_character(character: str) -> bool:
    """Unlike `\\w`, this holds for combining marks, such as the vowels of Hindi."""
    return character.isalnum() or character == "_" or unicodedata.category(character)[0] == "M"


def anchor_of(words: str) -> str:
    """The id that GitHub gives a heading."""
    lowered = unicodedata.normalize("NFC", words).lower().replace(" ", "-")
    return "".join(letter for letter in lowered if letter == "-" or is_word_character(letter))


def name_headings(tokens: "Iterable[Token]", is_reserved: Callable[[str], bool]) -> set[str]:
    """Give each heading an id of its own, and return them."""
    given: set[str] = set()
    last_number: Counter[str] = Counter()
    for opening, words in pairwise(tokens):
        if opening.type == "heading_open":
            free = name = anchor_of(words_of([words]))
            while not free or free in given or is_reserved(free):
                last_number[name] += 1
                free = f"{name}-{last_number[name]}"
            opening.attrs["id"] = free
            given.add(free)
    return given


def _comments_plugin(markdown: "MarkdownIt") -> None:
    """Put rules in place of the parser's own for HTML, which give `comment` tokens."""
    from markdown_it.rules_inline import html_inline

    def inline(state: "StateInline", silent: bool) -> bool:
        found = bool(COMMENT_OPENING.match(state.src, state.pos)) and html_inline(state, silent)
        if found and not silent:
            state.tokens[-1].type = "comment"
        return found

    ends = ["paragraph", "reference", "blockquote"]
    markdown.block.ruler.at("html_block", _comment_block, {"alt": ends})
    markdown.inline.ruler.at("html_inline", inline)
    markdown.add_render_rule("comment", lambda *_: "")


def _comment_block(state: "StateBlock", first: int, end: int, silent: bool) -> bool:
    """A comment that has its lines to itself. Unlike one in a paragraph, it may hold any block."""
    start = state.bMarks[first] + state.tShift[first]
    if not COMMENT_OPENING.match(state.src, start) or state.is_code_block(first):
        return False
    # The next end is remembered, so that many comments left open do not each search for it.
    source, since, close = state.env.get("comment_end", ("", 0, 0))
    if source is not state.src or start < since or 0 <= close < start:
        close = state.src.find(COMMENT_END, start)
        state.env["comment_end"] = state.src, start, close
    if not 0 <= close < state.eMarks[end - 1]:
        return False
    if not silent:
        last = bisect_left(state.eMarks, close, first, end)
        token = state.push("comment", "", 0)
        token.content, token.map = state.src[start : close + len(COMMENT_END)], [first, last + 1]
        state.line = last + 1
        if rest := state.src[close + len(COMMENT_END) : state.eMarks[last]].strip():
            state.push("paragraph_open", "p", 1).map = [last, last + 1]
            words = state.push("inline", "", 0)
            words.content, words.map, words.children = rest, [last, last + 1], []
            state.push("paragraph_close", "p", -1)
    return True


def without_comments(text: str) -> str:
    """The same Markdown, but for its comments. One in code is no comment."""
    if COMMENT_START not in text:
        return text
    # Tokens do not say where in a line they stood, so each opening is given its offset.
    tokens = parser().parse(
        COMMENT_OPENING.sub(lambda match: f"{COMMENT_START}{match.start()}:", text)
    )
    kept, position = [], 0
    for index, block in enumerate(tokens):
        for token in block.children or [block]:
            if token.type == "comment" and (match := NUMBERED_COMMENT.match(token.content)):
                start = int(match[1])
                after = tokens[index + 1].type if token is block and block is not tokens[-1] else ""
                ends_list = tokens[max(index - 1, 0)].type.endswith("list_close")
                kept.append(text[position:start])
                if ends_list and after.endswith(("list_open", "code_block")):
                    kept.append(EMPTY_COMMENT)  # or the list would swallow the next block
                position = text.index(COMMENT_END, start + len(COMMENT_START)) + len(COMMENT_END)
    return "".join([*kept, text[position:]])


def direction_of_language(tag: str) -> str:
    language, *rest = tag.lower().split("-")
    if rest and len(rest[0]) == 4 and rest[0].isalpha():
        return "rtl" if rest[0] in RIGHT_TO_LEFT_SCRIPTS else "ltr"
    return "rtl" if language in RIGHT_TO_LEFT_LANGUAGES else "ltr"


def direction_of(text: str) -> str:
    """By its first letter, or by most of them: an Arabic sentence may start with a Latin name."""
    if not RIGHT_TO_LEFT_LETTER.search(text):
        return "ltr"
    kinds = (unicodedata.bidirectional(letter) for letter in text if letter.isalpha())
    leftward = [kind != "L" for kind in kinds]
    return "rtl" if any(leftward[:1]) or 2 * sum(leftward) > len(leftward) else "ltr"


def _formulas_plugin(markdown: "MarkdownIt") -> None:
    from mdit_py_plugins.dollarmath.index import dollarmath_plugin, math_inline_dollar

    dollarmath_plugin(markdown, allow_labels=False, allow_blank_lines=False)
    any_dollars = math_inline_dollar(allow_double=True)

    def inline(state: "StateInline", silent: bool) -> bool:
        found = FORMULA.match(state.src, state.pos, state.posMax)
        return bool(found) and any_dollars(state, silent)

    def render(renderer: Any, tokens: "Sequence[Token]", index: int, *rest: Any) -> str:
        token = tokens[index]
        if not is_formula(token):
            return str(renderer.fence(tokens, index, *rest))
        # A formula that cannot be read is shown as it was written.
        shown = mathml(token) or f"<code>{html.escape(token.content.strip())}</code>"
        return f'<div class="formula">{shown}</div>\n' if token.block else shown

    markdown.inline.ruler.at("math_inline", inline)
    for name in (*FORMULA_TOKENS, "fence"):
        markdown.add_render_rule(name, render)


def is_formula(token: "Token") -> bool:
    return token.type in FORMULA_TOKENS or (token.type == "fence" and token.info.strip() == "math")


def mathml(token: "Token") -> str | None:
    from latex2mathml.converter import convert_to_element

    tex = token.content.strip().strip("`")
    display = "inline" if token.type == "math_inline" else "block"
    if len(tex) > LONGEST_FORMULA or TEX_DEFINITION.search(tex):
        return None
    try:
        return _serialised(convert_to_element(tex, display=display))
    except Exception:  # the library's errors have no common base
        return None


def _serialised(element: "Element") -> str:
    """The library's own output is not escaped, so `\\text{<b>}` would become a tag."""
    attributes = "".join(
        f' {name}="{html.escape(value)}"'
        for name, value in element.attrib.items()
        if name not in UNSAFE_ATTRIBUTES
    )
    text = html.escape(html.unescape(element.text or ""))
    return f"<{element.tag}{attributes}>{text}{''.join(map(_serialised, element))}</{element.tag}>"


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def _class_of(kind: object) -> str:
    return next((name for start, name in CODE_CLASSES.items() if str(kind).startswith(start)), "")


def _highlighted(code: str, language: str, _attributes: str) -> str:
    """Empty if the code is to be shown plain."""
    lexer = _lexer(language) if language and len(code) <= LONGEST_CODE else None
    tokens = list(lexer.get_tokens(code)) if lexer else []
    if "".join(text for _, text in tokens) != code:  # some lexers drop or rewrite text
        return ""
    runs = (
        (name, html.escape("".join(text for _, text in run), quote=False))
        for name, run in groupby(tokens, lambda token: _class_of(token[0]))
    )
    return "".join(f'<span class="{name}">{text}</span>' if name else text for name, text in runs)


class Chapter(NamedTuple):
    heading: str  # as Markdown; empty for the text above the first one
    name: str  # its words in lower case, without a final colon
    line: int
    body: File


def _checked_blocks(file: File) -> "list[Token]":
    tokens = blocks(file.text)
    for token in tokens:  # the parser would drop the rest of the file without a word
        if token.nesting == 1 and token.level >= limits.NESTING - 1 and token.map:
            cause = f"lists and quotes are nested too deeply (the limit is {limits.NESTING} levels)"
            remedy = "Flatten them. A list counts as two."
            raise refuse(file.path, cause, remedy, file.line + token.map[0])
    return tokens


def chapters(file: File, known: Collection[str]) -> list[Chapter]:
    """Divide at each `##`. A line underlined with dashes divides only if its name is known."""
    lines = file.text.split("\n")
    starts = [("", "", 0, 0)]  # each heading and name, with its line and the line below it
    for opening, words in pairwise(_checked_blocks(file)):
        if (opening.type, opening.tag, opening.level) == ("heading_open", "h2", 0) and opening.map:
            name = words_of(parser().parseInline(words.content)).lower().rstrip(":")
            if name and (opening.markup == "##" or name in known):
                starts.append((words.content, name, opening.map[0], opening.map[1]))
    ends = [*(first for _, _, first, _ in starts[1:]), len(lines)]
    found = []
    for (heading, name, first, below), end in zip(starts, ends, strict=True):
        body = File(file.path, "\n".join(lines[below:end]), file.line + below)
        found.append(Chapter(heading, name, file.line + first, body))
    return found


def take_title(file: File) -> tuple[str, File]:
    """The words of the `#` heading that a page starts with, if any, and the text below it."""
    tokens = [token for token in _checked_blocks(file) if token.type != "comment"]
    if not tokens or tokens[0].tag != "h1" or not tokens[0].map:
        return "", file
    first, below = tokens[0].map
    lines = file.text.split("\n")
    lines[first:below] = [""] * (below - first)
    title = words_of(parser().parseInline(tokens[1].content))
    return title, File(file.path, "\n".join(lines), file.line)


def recorded(text: str) -> str:
    """Markdown as a record has it: no comments, and no needless space around it."""
    text = without_comments(text)
    lines = dropwhile(lambda line: not line.strip(), text.split("\n"))
    text = "\n".join(lines).rstrip()
    bare = text.lstrip()
    return bare if bare == text or parser().render(bare) == parser().render(text) else text
