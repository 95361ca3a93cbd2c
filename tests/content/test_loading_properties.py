"""Seeded properties of the readers, and what fuzzing them has found."""

import contextlib
import json

import pytest
from driver import BODY, BROKEN, FIXTURES, foreign_record
from hypothesis import example, given, settings
from hypothesis import strategies as st
from loading_samples import PAGE_TEXT, SCRIPTS, documented_digest, records_of

from site_builder.authoring.page_text import read_page_text
from site_builder.content import structured
from site_builder.content.source import RECORD, Part, load_family
from site_builder.model import File, Site
from site_builder.problems import ContentError
from site_builder.render.records import record_bytes
from site_builder.suites import anatomy

HASHABLE = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(st.characters(), max_size=5),
    st.binary(max_size=4),
    st.decimals(allow_nan=False),
    st.fractions(),
    st.dates(),
    st.datetimes(),
    st.timedeltas(),
)
VALUES = st.recursive(
    HASHABLE,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.frozensets(HASHABLE, max_size=3)
        | st.dictionaries(HASHABLE | st.just("$raises"), inner, max_size=3)
    ),
    max_leaves=6,
)
TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=20)
FREE_JSON = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
NAMES = """\
import datetime
from decimal import Decimal
from fractions import Fraction
from math import inf, nan
"""
CASE = '+++\nid = "T-1"\ntitle = "Pages"\ncategory = "Paging"\nvariants = 1\n{}\n+++\n'
BITS = [*"\n\r\0\x0c\u2028\xa0\ufeff\"'\\=[#0", "+++\n", "---\n", "\n## ", "```", "N = 2\n", ""]


def family(case, broken=BROKEN, fixtures=FIXTURES):
    files = {"case.md": case, "broken.py": broken, "fixtures.py": fixtures}
    return [Part(name, f"pages/{name}", 1, text.encode()) for name, text in files.items()]


def assert_reloads(parts):
    [record] = records_of(parts, Site())
    [again] = records_of([Part(RECORD, "case.json", 1, record_bytes(record))], Site(name="Other"))
    assert again["sha256"] == record["sha256"] == documented_digest(json.loads(record_bytes(again)))


@settings(max_examples=30)
@given(VALUES, VALUES, TEXT, st.sampled_from(["", "tolerance = 1e-9", "keeps_arguments = true"]))
def test_a_built_family_reloads_to_the_same_digest(argument, expected, text, keys):
    rows = f"[({text!a}, ({argument!a},), {expected!a}), ('raises', (0,), KeyError)]"
    fixtures = f"{NAMES}def fixtures(variant):\n    return {rows}\n"
    broken = f"def solve(value):\n    {text!r}\n    return value\n"
    assert_reloads(family(f"{CASE.format(keys)}{BODY}*{text!r}*", broken, fixtures))


@settings(max_examples=40)
@given(TEXT, FREE_JSON)
def test_a_built_record_reloads_to_the_same_digest(text, free):
    record = foreign_record(variants=1, abstract=text, provenance={"x": free}, sha256="ab" * 32)
    assert_reloads([Part(RECORD, "in.json", 1, json.dumps(record).encode())])


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at, gap = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 1, 30]))
        text = text[:at] + draw(st.sampled_from(BITS)) + text[at + gap :]
    return text


@given(damaged(PAGE_TEXT))
def test_damaged_page_text_never_gives_another_script(text):
    with contextlib.suppress(ContentError):
        found = read_page_text(File("page", text))["implementations"]
        assert {stage: given["source"] for stage, given in found.items()} == SCRIPTS


@given(damaged(CASE.format('tags = ["a"]') + "Text.\n## Root cause\nA.\n## Contract\nB.\n"))
def test_damaged_front_matter_loads_or_names_its_file(text):
    try:
        assert load_family(family(text), Site()).plans
    except ContentError as error:
        assert {problem.path for problem in error.problems} == {"pages/case.md"}


@pytest.mark.parametrize(
    ("line", "variant"),
    [
        ("N=2", 2),
        ("N: int = 2  # pick\r", 2),
        ("N = 02", None),
        ("N = 2 + 1", None),
        (" N = 2", None),
    ],
)
def test_the_n_line(line, variant):
    script = f"import json\n{line}\nM = 2\n"
    assert anatomy.variant_of(script) == variant
    changed = line.replace("2", "7") if variant else line
    assert anatomy.with_variant(script, 7) == f"import json\n{changed}\nM = 2\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("N = 1", "N = 01"),
        ("\ncases", "\nglobal N\ncases"),
        ("\ndef check", "\ncases = []\nfrom __future__ import annotations\ndef check"),
    ],
)
def test_a_script_that_python_rejects_is_not_compiled_in_parts(old, new):
    assert len(anatomy.compiled_script(File("a.json", SCRIPTS["broken"]))) > 2
    with pytest.raises(ContentError, match="syntax error"):
        anatomy.compiled_script(File("a.json", SCRIPTS["broken"].replace(old, new)))


def test_a_script_of_very_many_statements_is_compiled_whole():
    script = SCRIPTS["broken"] + "filler = 0\n" * 1000
    assert len(anatomy.compiled_script(File("a.json", script))) == 1


JSON_SCALARS = st.sampled_from(
    [
        *("1", "-0", "-0.0", "1.0", "1e400", "1E-7", "1" + "0" * 30, "NaN", "null", "01", '"\t"'),
        *('":"', r'"\u003a"', r'"\u003A"', r'"\\u003a"', r'"\ud800"', r'"\ud83d\ude00"', '"é"'),
    ]
)
JSON_KEYS = st.sampled_from(['"a"', r'"\u0061"', '"b"', '":"', r'"\u003a"'])
JSON_TEXTS = st.recursive(
    JSON_SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.lists(st.tuples(JSON_KEYS, inner).map(" : ".join), max_size=3).map(
            lambda pairs: f"{{{','.join(pairs)}}}"
        )
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(JSON_TEXTS)
@example(r'{"a": 1, "a": "\u003a"}')
def test_json_is_read_as_python_reads_it_or_refused_with_a_cause(text):
    try:
        data = structured.parse_json(File("record.json", text))
    except ContentError as error:
        [problem] = error.problems
        assert problem.path == "record.json" and problem.remedy
    else:
        assert repr(data) == repr(json.loads(text))
        assert text != r'{"a": 1, "a": "\u003a"}'
