"""A family's scripts: solver, fixtures, rules and the harness in one file, and the way back."""

import ast
import hashlib
import json
import re
from functools import cache, lru_cache

import msgspec

from site_builder.model import Fixture, Limits, Rules
from site_builder.values import well_formed
from site_builder.version import PACKAGE

OPENING = '"""Case script, format '
HEADER = f'{OPENING}1. Run it with Python 3.11 or later; it exits 0 only if all pass."""\n'
NOT_LITERAL = re.compile("[\0\r\x1a]")  # Python would not read these back from a file
ENCODER = json.JSONEncoder(check_circular=False)
RUNNING = "\n# Running a solver from its source.\n"


@lru_cache(maxsize=16)  # a script's digest is checked, used as a key and published
def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def harness_source() -> str:
    return (PACKAGE / "harness.py").read_text(encoding="utf-8")


def comparing_source() -> str:
    """The part of the harness that calls a function and judges its answer."""
    return harness_source().partition(RUNNING)[0]


def footer() -> str:
    ending = 'if __name__ == "__main__":\n    raise SystemExit(main(SOLVER, FIXTURES, RULES))\n'
    return f"\n{harness_source()}\n\n{ending}"


def literal(text: str) -> str:
    """A string literal for the text, which reads like the text itself where it can."""
    if text.endswith("\n") and not NOT_LITERAL.search(text):
        for quotes in ("'''", '"""'):
            if quotes not in text:
                return f"r{quotes}{text}{quotes}"
    lines = (f"    {line!a}\n" for line in text.splitlines(keepends=True) or [""])
    return f"(\n{''.join(lines)})"


def fixtures_literal(fixtures: list[Fixture]) -> str:
    rows = ",\n".join(map(ENCODER.encode, fixtures))
    return literal(f"[\n{rows}\n]\n")


def rules_json(rules: Rules) -> str:
    return json.dumps(msgspec.to_builtins(rules))


def compose(solver: str, fixtures: list[Fixture], rules: Rules) -> str:
    # As a string, the solver is loaded afresh for each fixture and cannot shadow the harness.
    source = literal("\n" + solver)
    return (
        f"{HEADER}\nSOLVER = {source}[1:]\n\n"
        f"# label, arguments, expected value\nFIXTURES = {fixtures_literal(fixtures)}\n\n"
        f"RULES = '{rules_json(rules)}'\n{footer()}"
    )


def is_ours(script: str) -> bool:
    return script.startswith(OPENING)


def take_apart(script: str) -> tuple[str, list[Fixture], Rules]:
    """The parts of a script that compose() wrote, without running it."""
    if not script.startswith(HEADER):
        raise ValueError("it has a script format that this release does not know")
    try:
        match ast.parse(script.removesuffix(footer())).body:
            case [
                _,
                ast.Assign(value=ast.Subscript(value=ast.Constant(str(solver)))),
                ast.Assign(value=ast.Constant(str(rows))),
                ast.Assign(value=ast.Constant(str(settings))),
            ]:
                fixtures = msgspec.convert(json.loads(rows), list[Fixture])
                rules = msgspec.json.decode(settings, type=Rules)
                msgspec.convert({"seconds": rules.seconds, "memory_mb": rules.memory_mb}, Limits)
                sound = fixtures and all(
                    type(arguments) is list and well_formed(arguments) and well_formed(expected)
                    for _, arguments, expected in fixtures
                )
                if sound and compose(solver[1:], fixtures, rules) == script:
                    return solver[1:], fixtures, rules
    except (SyntaxError, ValueError, RecursionError, MemoryError, msgspec.DecodeError):
        pass
    raise ValueError("it starts like a script of format 1, but its layout or harness was changed")
