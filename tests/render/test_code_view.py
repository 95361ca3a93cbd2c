"""Highlighting and the token diff lose nothing, and stay cheap on long solvers."""

import difflib
import html
import io
import re
import tokenize

import pytest
from driver import ROOT
from hypothesis import example, given
from hypothesis import strategies as st

from site_builder.common.visible import visible
from site_builder.render import code
from site_builder.render.code import token_lines

PIECES = [
    *("def ", "x", "é", "日", "1.5", "0x", " ", "    ", "\t", "\n", "\n", "\r", "\f", "\0", "\\"),
    *(
        "'",
        '"""',
        "f'",
        "{",
        "}",
        "{{",
        "(",
        ")",
        ":",
        "#",
        "<b>",
        "&amp;",
        "\u202e",
        "\u2028",
        "$",
    ),
]
sources = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", str(markup)))


def lines_of(source):
    return visible(re.sub(r"\r\n?", "\n", source), keep="\t\n").removesuffix("\n").split("\n")


def side(diff, tag):
    return [text_of(line)[2:] for line in re.findall(rf"<{tag}[^>]*>(.*?)\n</{tag}>", str(diff))]


@given(sources, sources)
@example("(é\r\u202e", "f'\\{x}'\r\n")
@example("f'{{é}} {x!r:>{w}}'\n'''日\n日''' + x", "if x:\n        y\n  z\n")
def test_every_character_is_kept(before, after):
    assert text_of(code.highlighted(after, before)).split("\n")[:-1] == lines_of(after)
    changes = list(code.edits(*(code._lines(text) if text else () for text in (before, after))))
    diff, old, new = code.difference(before, after), lines_of(before), lines_of(after)
    assert side(diff, "del") == [line for a, b, _, _ in changes for line in old[a:b]]
    assert side(diff, "ins") == [line for _, _, c, d in changes for line in new[c:d]]


@given(st.randoms(use_true_random=False), st.integers(0, 700), st.integers(0, 250))
def test_edits_turn_the_old_into_the_new(rng, length, run):
    old = [number * number % 101 for number in range(length)]
    new = old.copy()
    for _ in range(3):
        at = rng.randrange(len(new) + 1)
        new[at : at + rng.randint(0, run)] = range(rng.randint(0, run))
    patched = old.copy()
    for a, b, c, d in reversed(list(code.edits(old, new))):
        patched[a:b] = new[c:d]
    assert patched == new


AWKWARD = r'''
class Shape(Base):  # it's "quoted"
    def area(self, *sides, **more) -> float:
        x //= 0xFF + 0b1_0 + 1_000.5e-3j + .5 + 5. ** 2 >> 1
        y = rb'\'' + BR"#" + u"" + """a "b" ""c\""" d""" + '\\' + error[...]
        return (z := x1.e5) != y <= 2
'''


def test_tokens_are_those_of_python():
    classes = {tokenize.STRING: "s", tokenize.NUMBER: "n", tokenize.COMMENT: "c"}
    shipped = [path.read_text(encoding="utf-8") for path in (ROOT / "content").rglob("*.py")]
    compared = [text for text in (AWKWARD, *shipped) if not re.search(r"\b[rt]?fr?['\"]", text)]
    assert len(compared) > 100  # Pythons differ in how they split an f-string
    for source in compared:
        theirs = [
            (classes.get(token.type, ""), part)
            for token in tokenize.generate_tokens(io.StringIO(source).readline)
            for part in token.string.split("\n")
            if part.strip()
        ]
        ours = [token for line in token_lines(source) for token in line if token[1].strip()]
        assert [(name.strip("kf"), text) for name, text in ours] == theirs


def test_keywords_defined_names_and_f_strings_have_their_classes():
    [line] = token_lines("def  area(n): return area(f'{n}') or None")
    named = [("k", "def"), ("f", "area"), ("k", "return"), ("s", "f'{n}'"), ("k", "or")]
    assert [token for token in line if token[0]] == [*named, ("k", "None")]


def test_only_the_changed_tokens_are_marked():
    diff = code.difference("if a < b:\n    go(1)\n", "if a <= b:\n    go(1)\n")
    assert list(map(text_of, re.findall(r"<mark>(.*?)</mark>", str(diff)))) == ["<", "<="]


def test_a_very_long_line_is_cut_in_a_diff():
    before, after = (f"x = {[n % size for n in range(9000)]}\n" for size in (5, 6))
    assert side(code.difference(before, after), "ins") == [f"{after[:1000]}…"]


@pytest.mark.parametrize(
    "solver",
    [
        lambda size, side: "".join(f"x{n} = {n + side * (n % 7 == 0)}\n" for n in range(size)),
        lambda size, side: "".join(f"{'xy'[side]} = {n % 2}\n" for n in range(size)),
    ],
    ids=["scattered changes", "every line"],
)
def test_work_and_size_grow_linearly(solver, monkeypatch):
    pairs = []

    class Counting(difflib.SequenceMatcher):
        def get_opcodes(self):
            pairs.append(len(self.a) * len(self.b))
            return super().get_opcodes()

    monkeypatch.setattr(difflib, "SequenceMatcher", Counting)
    costs = []
    for size in (500, 2000):
        pairs.clear()
        costs.append((len(code.difference(solver(size, 0), solver(size, 1))), sum(pairs)))
    assert all(3 < large / small < 7 for small, large in zip(*costs, strict=True))
