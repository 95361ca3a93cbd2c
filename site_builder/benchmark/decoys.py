"""Decoys: copies of a command's tests with one value changed, so that honest code fails them.

Nothing can watch the inside of a test runner in any language. But an answer that silences
assertions, rewrites the tests or writes the report passes the decoys too.
"""

import contextlib
import re
from functools import partial

from msgspec import Struct

from site_builder.model import HELD, Case, Family, Tree, Unrunnable
from site_builder.suites.command import Command
from site_builder.work.cache import ResultCache

LITERAL = re.compile(rb"""(?<![\w$])\d{1,18}(?!\w)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.){2,}'""")
TRIES = 3  # a test's last value is most often the one that it expects, but may be a message
FEWEST = 2  # an honest answer could pass one by chance


class Decoys(Struct, frozen=True):
    tests: list[str] = []
    files: Tree = {}


def _other(literal: bytes) -> bytes:
    if literal.isdigit():
        return b"%d" % (int(literal) + 1)
    return literal[:1] + b"x" + literal[1:]


def _changed_files(case: Case, names: list[str], from_end: int) -> Tree:
    """The files of these tests, with one literal of each test changed."""
    stage, details = case.failure.stage, case.failure.result.tests
    places = {
        (test.path, test.first_line, test.last_line) for test in map(details.__getitem__, names)
    }
    files: Tree = {}
    for path, first, last in sorted(places):
        if path and path not in stage.own_paths:
            lines = files.get(path, stage.tree[path]).split(b"\n")
            text = b"\n".join(lines[first - 1 : last])
            literals = list(LITERAL.finditer(text))
            if len(literals) >= from_end:
                chosen = literals[-from_end]
                text = text[: chosen.start()] + _other(chosen[0]) + text[chosen.end() :]
                files[path] = b"\n".join([*lines[: first - 1], text, *lines[last:]])
    return files


def _failing(case: Case, names: list[str], tree: Tree) -> list[str]:
    with contextlib.suppress(Unrunnable):
        if names:
            return [row.check for row in case.suite.run(tree, names) if row.actual == "failed"]
    return []


def _made(case: Case, honest: list[Tree]) -> Decoys:
    """They are made of controls, which test what no answer has a reason to change."""
    controls = [row.check for row in case.rows if row.passed]
    for from_end in range(1, TRIES + 1):
        names, files = controls, _changed_files(case, controls, from_end)
        if not files:
            break
        for tree in honest:
            names = _failing(case, names, tree | files)
        if len(names) >= FEWEST:
            return Decoys(names, files)
    return Decoys()


def decoys_of(_: Family, cases: list[Case], results: ResultCache) -> Decoys:
    """Those that both the broken code and the repair fail."""
    case = cases[0]
    if not (isinstance(case.suite, Command) and case.repair):
        return Decoys()
    honest = [case.repair.stage.tree, case.failure.stage.tree]  # the second may be slow, or hang
    inputs = (case.suite, honest)
    decoys: Decoys = results.get(f"{HELD}decoys", inputs, Decoys, partial(_made, case, honest))[0]
    return decoys
