"""Code may share a process only if no call of it can affect a later one."""

import decimal
import enum
import importlib
import re
import struct
import types

import pytest

from site_builder.suites import syntax

UNCHANGING = (str, bytes, int, float, tuple, frozenset, type(None), re.Pattern, enum.Enum)
UNCHANGING += (struct.Struct,)


def keeps_no_state(code):
    return syntax.keeps_no_state({"solver.py": code.encode()})


def changeable_names():
    """The public names that lead from those modules to a table, a setting or another module."""
    waiting = [importlib.import_module(name) for name in syntax.STATELESS]
    seen, names = set(), set()
    while waiting:
        owner = waiting.pop()
        for name, value in vars(owner).items():
            if name.startswith("_") or name in syntax.SHARED or isinstance(value, UNCHANGING):
                continue
            is_module = isinstance(value, types.ModuleType)
            is_other = is_module and value.__name__.partition(".")[0] not in syntax.STATELESS
            if is_other or isinstance(value, dict | list | set | decimal.Context):
                names.add(name)
            elif (is_module or isinstance(value, type)) and value not in seen:
                seen.add(value)
                waiting.append(value)
    return names


def test_every_table_of_the_allowed_modules_is_known():
    assert sorted(changeable_names()) == []


@pytest.mark.parametrize(
    "code",
    [
        "import html.entities\nhtml.entities.name2codepoint.pop('amp')",
        "from html.entities import *",
        "from json.encoder import ESCAPE_DCT as table",
        "import decimal\ndecimal.BasicContext.traps[decimal.Inexact] = True",
        "from collections.abc import Sequence\nSequence.register(int)",
        "import re\nre._cache.clear()",
        "from re import _cache",
        "import statistics\nstatistics.random.seed(1)",
        "import json\njson.dumps = repr",
        "import logging",
        "open('left', 'w')",
        "def f(:",
    ],
)
def test_code_that_may_leave_state(code):
    assert not keeps_no_state(code)


def test_code_that_changes_only_its_own():
    code = "import collections\nseen = []\nclass Tally:\n    def add(self):\n"
    assert keeps_no_state(f"{code}        self._count = seen.append(collections.Counter())\n")
