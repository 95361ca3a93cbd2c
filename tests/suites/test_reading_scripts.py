"""What the builder reads from a script's text and output."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from value_strategies import JSON, examples

from site_builder.browser import shipping
from site_builder.model import File
from site_builder.suites import anatomy, syntax
from site_builder.suites.stored import printed_rows
from site_builder.values.encoding import encode, identity


@examples(200)
@given(JSON, st.booleans())
def test_printed_rows(data, ascii_only):
    row = {"check": "c", "actual": data, "expected": [data], "passed": False}
    line = json.dumps({"observations": [row]}, ensure_ascii=ascii_only)
    line = line.encode(errors="backslashreplace").decode()
    wanted = encode(json.loads(line)["observations"])
    found = msgspec.to_builtins(printed_rows(line))
    assert identity(found) == identity(wanted)


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        ("def solve(a,b): 0", "a, b"),
        ("def solve(): 0", ""),
        ("def solve(\n  a: int, /, b=1, *c,\n): 0", "a, /, b=1, *c"),
        ("def solve(\ufb01): 0", "fi"),
        ("def solve(z): 0\ndef solve(a): 0\nprint(solve)", "a"),
        ("def solve(a): 0\nsolve = lambda z: 0", "z"),
        ("if 1:\n  def solve(z): 0\ndef solve(a): 0", "a"),
        ("x = '''\ndef solve(a):\n'''", "*arguments"),
    ],
)
def test_signatures(text, signature):
    assert syntax.signature(File("broken.py", text)) == signature


def test_lines_are_those_that_python_counts():
    lines = ["a\r\n", "b\r", "c\x0c\x85\u2028\ud800\n", "\n", "\r", "d"]
    assert anatomy.split_lines("".join(lines)) == lines


def test_a_site_carries_the_script_jobs_without_the_sandbox():
    assert "suites/inside/script_jobs.py" in shipping.sources()
    assert not [name for name in shipping.sources() if name.startswith("sandbox/")]
