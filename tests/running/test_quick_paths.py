"""Each shortcut of the builder gives what the plain way would."""

import json
from itertools import product

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from value_strategies import JSON, examples

from site_builder import harness, syntax, values
from site_builder.judge.verdict import contradiction
from site_builder.model import Claim, File, Observation, Result
from site_builder.render.record import canonical, quick_canonical
from site_builder.run import record_text
from site_builder.run.records import printed_rows
from site_builder.work.pool import batches


@examples(200)
@given(JSON)
@example({"é": "\x7f\x1f\u2028/", "z": 0, "\U00010000": 0, "\uffff": 0, "Z": [-0.0, 0.1, 1e15]})
@example([1e16])
@example([1e-5])
@example([1.5e-7, 1e300])
def test_canonical_json(data):
    strict = harness.encode(data)
    assert quick_canonical(strict) == canonical(strict)


def test_canonical_json_of_numbers_that_only_a_records_provenance_may_hold():
    assert quick_canonical([2**64, -(10**30)]) == b"[18446744073709551616,-1" + b"0" * 30 + b"]"


@examples(200)
@given(JSON, st.booleans())
def test_printed_rows(data, ascii_only):
    row = {"check": "c", "actual": data, "expected": [data], "passed": False}
    line = json.dumps({"observations": [row]}, ensure_ascii=ascii_only)
    line = line.encode(errors="backslashreplace").decode()
    wanted = harness.encode(json.loads(line)["observations"])
    found = msgspec.to_builtins(printed_rows(f"noise\n{line}\n"))
    assert values.identity(found) == values.identity(wanted)


ABOVE = ("", "import re\n", "if 1:\n  def solve(z): 0\n", "def solve(z): 0\n", "async \\\n")
HEADERS = ("a", "a, b", "a,b", "", "a, b=1", "a: int", "a, *b", "a, /", "\ufb01", "\n  a,\n")
BELOW = ("", "solve = lambda z: 0\n", "def solve(y): 0\n", "print(solve)\n")


def test_signatures():
    texts = [f"{a}def solve({h}):\n  pass\n{b}" for a, h, b in product(ABOVE, HEADERS, BELOW)]
    texts += [f"x = {quotes}\ndef solve(a):\n{quotes}\n" for quotes in ("'''", '"""')]
    for text in texts:
        file = File("broken.py", text)
        assert syntax.signature(file) == syntax.parsed_signature(file, standalone=False), text


def test_lines_are_those_that_python_counts():
    lines = ["a\r\n", "b\r", "c\x0c\x85\u2028\ud800\n", "\n", "\r", "d"]
    assert record_text.split_lines("".join(lines)) == lines


@pytest.mark.parametrize(
    ("recorded", "agrees"),
    [
        ([{"actual": 1}, {"actual": 1}], True),
        ([{"actual": 1.0, "note": 0}, {"passed": True}], True),
        ([{"actual": 1}, {"actual": True}], False),
        ([{"actual": 1}, {"actual": 1, "expected": 2}], False),
        ([{}, {"check": "other"}], False),
        ([{"actual": 1}], False),
        ([], False),
    ],
)
def test_a_stage_is_compared_as_its_rows_would_be(recorded, agrees):
    rows = [Observation(label, [], 1, 1, "passed", True) for label in "ab"]
    assert (not contradiction(Claim(recorded), Result(rows, 0, "", "", 0, ""))) is agrees


@given(st.integers(0, 3000), st.integers(2, 9))
def test_batches_take_each_item_once_and_end_singly(count, jobs):
    items = list(range(count))
    taken = [items[batch] for batch in batches(count, jobs)]
    assert [item for batch in taken for item in batch] == items
    assert all(len(batch) == 1 for batch in taken[-jobs:])
