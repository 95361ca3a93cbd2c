"""Highlighting and the token diff lose nothing, and stay cheap on long solvers."""

import difflib
import html
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from site_builder.common.visible import visible
from site_builder.judge.stages import edits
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
    assert text_of(code.highlighted("a.py", after, before)).split("\n")[:-1] == lines_of(after)
    changes = list(edits(*(lines_of(text) if text else () for text in (before, after))))
    diff, old, new = code.difference("a.py", before, after), lines_of(before), lines_of(after)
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
    for a, b, c, d in reversed(list(edits(old, new))):
        patched[a:b] = new[c:d]
    assert patched == new


@pytest.mark.parametrize(
    ("path", "source", "coloured"),
    [
        (
            "a.py",
            "def  area(n): return 'm' or 2 # c",
            "b:def dfn:area b:return em:'m' b:or var:2 i:# c",
        ),
        ("src/a.js", "const def = 'm' // c", "b:const em:'m' i:// c"),
        ("a.go", "func f() { return 2 }", "b:func b:return var:2"),
        ("a.rs", "fn area() {} // c", "b:fn dfn:area i:// c"),
        ("a.c", "int def = 2; /* c */", "b:int var:2 i:/* c */"),
        ("a.nothing-known", "def area(): return 2", ""),
    ],
)
def test_a_files_name_decides_its_colours(path, source, coloured):
    [line] = token_lines(path, source)
    assert " ".join(f"{element}:{text}" for element, text in line if element) == coloured
    assert "".join(text for _, text in line) == source


def test_a_text_is_lexed_once_for_all_its_uses():
    before, after = "once = 1\n", "once = 2\n"
    code._lexed.cache_clear()
    code.highlighted("broken.py", before)
    code.highlighted("fixed.py", after, before)
    code.difference("fixed.py", before, after)
    code.excerpt_lines("src/a.py", before, [1])
    assert code._lexed.cache_info().misses == 2


def test_only_the_changed_tokens_are_marked():
    diff = code.difference("a.py", "if a < b:\n    go(1)\n", "if a <= b:\n    go(1)\n")
    assert list(map(text_of, re.findall(r"<mark>(.*?)</mark>", str(diff)))) == ["<", "<="]


def test_a_very_long_line_is_cut_in_a_diff():
    before, after = (f"x = {[n % size for n in range(9000)]}\n" for size in (5, 6))
    assert side(code.difference("a.py", before, after), "ins") == [f"{after[:1000]}…"]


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
        costs.append((len(code.difference("a.py", solver(size, 0), solver(size, 1))), sum(pairs)))
    assert all(3 < large / small < 7 for small, large in zip(*costs, strict=True))
