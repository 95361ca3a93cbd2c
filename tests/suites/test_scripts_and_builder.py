"""A property: whatever the values and the solver, a script ends as the builder saw."""

import collections
import dataclasses
import enum
import pathlib
import uuid

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from running_tools import SUITE, assert_script_agrees, fixture, run_stage
from value_strategies import VALUES

Colour = enum.Enum("Colour", "RED GREEN")
Mode = enum.Flag("Mode", "READ WRITE")
Box = dataclasses.make_dataclass("Box", ["content"])

RICH = st.one_of(
    st.sampled_from([*Colour, Mode(0), Mode(3), pathlib.Path("a/é"), pathlib.PurePosixPath("/")]),
    st.builds(Box, VALUES),
    st.builds(range, st.integers(-3, 3), st.integers(-3, 3)),
    st.builds(uuid.UUID, int=st.integers(0, 2**128 - 1)),
    st.complex_numbers(),
    st.binary(max_size=3).map(bytearray),
)
ANY = VALUES | RICH | st.lists(RICH, max_size=2) | st.sampled_from([0, 1, 1.0, True, 1 + 1e-12])
# An argument, and either itself or something else as the expected value.
PAIRS = ANY.map(lambda value: (value, value)) | st.tuples(ANY, ANY)
ODD = [frozenset({frozenset({1}), frozenset()}), float("nan"), "\ud800", 10**5000, {8, 0, 16, 24}]
ODD += [{1: 1, 2.0: 2}, collections.deque([1], 1), -0.0]

OPENINGS = [
    "",
    '"""A docstring."""\n',
    '"""A docstring."""\nfrom __future__ import annotations\n',
    "# coding: latin-1\n",
    "from math import *\n",
    "def map(*_): raise OSError\nall = isinstance = repr = float = None\n",
    "json = main = check = FIXTURES = observe = None\nprint('loading', end='')\n",
    "TEXT = '''\n\n# The fixtures, and a runner that is none\n'''\n",
]
BODIES = [
    "def solve(x): return x",
    "def solve(x): return next(iter(x))",
    "async def solve(x): return x",
    "def solve(x): yield from x",
    "def solve(x): return type('Own', (type(x),), {})(x) if type(x) in (list, dict, str) else x",
    "def solve(x):\n    if type(x) in (list, dict, set): x.clear()\n    return x",
    "solve = lambda x: x + 0",
]
ENDINGS = ["", "if __name__ == '__main__':\n    raise SystemExit(7)\n"]
SOLVERS = st.builds(
    "{}{}\n{}".format, *(st.sampled_from(each) for each in (OPENINGS, BODIES, ENDINGS))
)


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(SOLVERS, st.lists(PAIRS, min_size=6, max_size=12), st.none() | st.just(1e-9), st.booleans())
@example(OPENINGS[2] + BODIES[0] + "\n" + ENDINGS[1], [(each, each) for each in ODD], None, True)
@example(OPENINGS[5] + BODIES[1] + "\n", [(each, 0) for each in ODD], 1e-9, False)
def test_script_and_builder_agree(tmp_path_factory, solver, pairs, tolerance, keeps_arguments):
    suite = replace(SUITE, tolerance=tolerance, keeps_arguments=keeps_arguments)
    fixtures = [fixture(str(n), [given], expected) for n, (given, expected) in enumerate(pairs)]
    rows = run_stage(solver, fixtures, suite)
    assert_script_agrees(tmp_path_factory.getbasetemp(), solver, fixtures, suite, rows)
