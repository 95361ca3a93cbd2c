"""Markdown in, HTML or sections out."""

import re

import pytest

from site_builder.content.markdown import chapters, direction_of, direction_of_language, recorded
from site_builder.model import File
from site_builder.problems import ContentError
from site_builder.render.prose import as_markdown, to_html, to_text
from site_builder.verifier.pages import VERSIONS


def names(text):
    return [each.name for each in chapters(File("case.md", text), {"contract"})][1:]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("## A\n- ```\n  x\n  ```\n## B", ["a", "b"]),
        ("## A\n````\n```\n## code\n````\n## B", ["a", "b"]),
        ("## A\n<!--\n\n## hidden\n\n-->\n## B", ["a", "b"]),
        ("## A\n<!-- never closed\n## B", ["a", "b"]),
        ("## A\n<div>\n## B", ["a", "b"]),
        ("- item\n  ## inside\n\n> ## quoted", []),
        ("## **Contract**: ##", ["contract"]),
        ("Contract\n---\ntext\n\nAside\n---", ["contract"]),
    ],
)
def test_the_parser_finds_the_sections(text, found):
    assert names(text) == found


def nested(depth):
    return "".join(f"{'  ' * level}- item\n" for level in range(depth)) + "\nAfter."


def test_a_deep_list_keeps_what_follows_or_is_refused():
    assert names(nested(49) + "\n## B") == ["b"]
    assert to_html(nested(49)).endswith("<p>After.</p>")
    with pytest.raises(ContentError, match=r"case\.md:50: .*nested too deeply"):
        names(nested(50))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <!-- x --> b `<!-- y -->`", "a  b `<!-- y -->`"),
        ("<!-- x\n\ny -->\na\n\n```\n<!-- z -->\n```", "a\n\n```\n<!-- z -->\n```"),
        ("> a <!-- x\n> y --> b", "> a  b"),
        ("|a <!-- x -->|b <!-- y -->|\n|-|-|", "|a |b |\n|-|-|"),
        ("- a\n\n<!-- x -->\n\n- b", "- a\n\n<!---->\n\n- b"),
        ("\n  text\n", "text"),
        ("  ```\n  a\n  ```", "  ```\n  a\n  ```"),
        ("  - a\n  - b", "  - a\n  - b"),
    ],
)
def test_a_record_reads_as_the_file_does_and_has_no_comments(text, kept):
    assert recorded(text) == kept
    assert to_html(kept).replace(" ", "") == to_html(text).replace(" ", "")


def test_a_comment_that_an_old_record_has_kept_is_not_shown():
    assert to_text("a <!-- x -->", "markdown") == "a"


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $6.",
        "From US$5-$6, or $5/$6, or 5$ and 6$.",
        "Between $5 and 10$.",
        "Set $HOME/$USER:$PATH and ${a}${b}.",
        "Match ^a$|^b$ here.",
        "A '$' or a ($) and a ($).",
        "Rated $$ or $$$, so use $$ for one, as in $$.",
        "About ~5 of a~b~c.",
    ],
)
def test_prices_and_variables_stay_text(text):
    assert to_html(text) == f"<p>{text}</p>"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("($x^2$).", "<msup><mi>x</mi><mn>2</mn></msup>"),
        ("即$2 + 2$也", "<mn>2</mn><mo>+</mo><mn>2</mn>"),
        ("$`a<b`$", "<mi>a</mi><mo>&lt;</mo><mi>b</mi>"),
        ("So\n$$\nx\n$$", '<math display="block">'),
        ("```math\nx\n```", '<div class="formula"><math display="block">'),
        (r"$\text{<b>}$", "<mtext>&lt;b&gt;</mtext>"),
        (r"$\frac{$", r"<code>\frac{</code>"),
        ("- [x] done", 'type="checkbox" checked=""'),
        ("> [!TIP]\n> Round up.", '<p class="markdown-alert-title">Tip</p>'),
        ("|a|\n|-:|\n|1|", '<td class="align-right">1</td>'),
        ("```js\nreturn '<'\n```", '<span class="k">return</span> <span class="s">\'&lt;\'</span>'),
        ("```nothing-known\n<b>\n```", "&lt;b&gt;\n</code>"),
        ("<b onclick=x>bold</b>", "&lt;b onclick=x&gt;bold&lt;/b&gt;"),
        ("<!-- x --> <i>rest</i>", "<p>&lt;i&gt;rest&lt;/i&gt;</p>"),
        ("See https://example.org/a.", '<a href="https://example.org/a">'),
        ("`f` يعيد صفحة\n\nOne page", '<p dir="rtl"><code>f</code>'),
    ],
)
def test_what_github_renders(text, html):
    assert html in to_html(text)


def test_a_formula_brings_no_link_or_style():
    html = to_html(r"$\href{https://example.org}{a} \style{color:red}{b}$")
    assert "<mi>a</mi>" in html and not re.search("href|style=", html)


def test_plain_text_survives_as_markdown():
    text = "Pay $x$ for <!-- y --> and a[^1]"
    assert to_text(as_markdown(text), "markdown") == text


def test_equal_headings_get_their_own_ids():
    html = to_html("## A\n## A-1\n## A\n## A\n## Main\n## काम `x`", anchors=True)
    assert re.findall('id="(.*?)"', html) == ["a", "a-1", "a-2", "a-3", "main-1", "काम-x"]


def test_directions():
    tags = ["ar", "he-IL", "az-Arab", "ks-Deva", "de"]
    assert list(map(direction_of_language, tags)) == ["rtl", "rtl", "rtl", "ltr", "ltr"]
    texts = ["solve تعيد صفحة واحدة", "The word שלום is reversed"]
    assert list(map(direction_of, texts)) == ["rtl", "ltr"]


def test_page_version_2_keeps_its_words():
    """If this fails, published sites stop verifying: see page_versions.py."""
    parts = [
        "A[^n] [link][l] <!-- x --> $a_1 \\le \\pi$ for $5",
        "> [!NOTE]\n> - [ ] ![far](https://example.org/a.png)\n\n[^n]: Note.\n\n[l]: /about/",
    ]
    words = [re.sub("<[^>]*>", "", each).split() for each in VERSIONS["2"].prose(parts, "markdown")]
    assert words == [["A[1]", "link", "a1≤π", "for", "$5", "Note.", "↩︎"], ["Note", "far"]]
