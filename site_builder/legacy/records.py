"""Restate a record of format 1 or 2, whose code and rules are in its scripts, as one of format 3.

No script is run here. The texts that mark a script's parts are released, and never change.
"""

import ast
import json
import re
from typing import Any

import msgspec

from site_builder.common.files import sha256
from site_builder.model import SOLVER_FILE, Fixture, Limits, Tolerance
from site_builder.values.encoding import identity
from site_builder.values.showing import fixture_source, show
from site_builder.values.validity import tagged, well_formed

Data = dict[str, Any]
ADDED_KEYS = ("format", "kind", "accept", "tests", "doctests", "limits")

OPENING_1 = '"""Case script, format 1.'
HARNESS_1 = "ceb6059b3bd336781db72517467bfd4a52e61c671b42c85302295982ec19bc2d"  # its SHA-256
HARNESS_1_LENGTH = 15950

HEADER_2 = re.compile(
    r'(?:"""|# )[^\n]*\.\s(?:# )?'
    r'Run it with Python 3\.11 or later; it exits 0 only if every fixture passes\.(?:""")?\n\n'
)
FIXTURES_MARK_2 = "\n\n# The fixtures, and a runner that "
ACCEPT_MARK_2 = (
    "\n\n# Several answers are right, so `accept` decides. An expected value is one example.\n"
)
NOT_MAIN_2 = (
    '__import__("sys").modules.setdefault("solver", __import__("sys").modules[__name__])\n'
    'STARTED_AS, __name__ = __name__, "solver"  # so that its __main__ block does not run\n'
)


class Rules1(msgspec.Struct):
    seconds: float
    memory_mb: int
    tolerance: Tolerance | None = None
    keeps_arguments: bool = False


def script_format(script: str) -> int | None:
    """1 or 2 for a script that an earlier release wrote."""
    if script.startswith(OPENING_1):
        return 1
    if HEADER_2.match(script) and FIXTURES_MARK_2 in script:
        return 2
    return None


def has_old_scripts(record: Data) -> bool:
    if record.get("format") not in (None, 1, 2):
        return False
    return any(script_format(stage["source"]) for stage in record["implementations"].values())


def cannot_be_repeated(row: Data) -> bool:
    """Format 1 took any result of an unknown class as wrong. Today it is compared, or refused."""
    return "$object" in dict(tagged(row.get("actual"))) and row.get("outcome") == "wrong"


def _lone(solver: str) -> Data:
    return {SOLVER_FILE: {"sha256": sha256(solver), "text": solver}}


def _parts_1(script: str, fixtures: list[Fixture]) -> tuple[Data, Data]:
    """A stage's files, and the keys that all stages share."""
    if sha256(script[-HARNESS_1_LENGTH:]) != HARNESS_1:
        raise ValueError("its harness was changed")
    match ast.parse(script[:-HARNESS_1_LENGTH]).body:
        case [
            ast.Expr(ast.Constant()),
            ast.Assign([ast.Name("SOLVER")], ast.Subscript(ast.Constant(str(solver)), cut)),
            ast.Assign([ast.Name("FIXTURES")], ast.Constant(str(listed))),
            ast.Assign([ast.Name("RULES")], ast.Constant(str(settings))),
        ] if ast.unparse(cut) == "1:":
            if identity(json.loads(listed)) != identity(list(map(list, fixtures))):
                raise ValueError("its fixtures are not those of the observations")
            rules = msgspec.json.decode(settings, type=Rules1)
        case _:
            raise ValueError("its layout was changed")
    limits = {"seconds": rules.seconds, "memory_mb": rules.memory_mb}
    keys = {
        "tolerance": msgspec.to_builtins(rules.tolerance),
        "keeps_arguments": rules.keeps_arguments,
        "kind": "function",
        "limits": limits,
    }
    if msgspec.convert(limits, Limits) == Limits():
        keys["limits"] = None
    return _lone(solver[1:]), keys


def _check_listed(runner: str, wanted: list[str]) -> None:
    """A script of format 2 lists its fixtures, or the names of its tests, as Python."""
    listed = [
        ast.dump(statement.value)
        for statement in ast.parse(runner).body
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "FIXTURES"
    ]
    if listed != [ast.dump(ast.parse(f"[{', '.join(wanted)}]", mode="eval").body)]:
        raise ValueError("its fixtures are not those of the observations")


def _parts_2(script: str, fixtures: list[Fixture]) -> tuple[Data, Data]:
    code, _, rest = HEADER_2.sub("", script, 1).rpartition(FIXTURES_MARK_2)
    purpose, _, runner = rest.partition("\n")
    keys: Data = {"kind": "function", "accept": ""}
    if ACCEPT_MARK_2 in code:
        code, _, keys["accept"] = code.rpartition(ACCEPT_MARK_2)
    if purpose.startswith("lays the files out"):
        table = ast.literal_eval(code.partition("= ")[2])
        listed = msgspec.convert(table, dict[str, tuple[str, str]])
        files = {path: {"place": at, "sha256": digest} for path, (at, digest) in listed.items()}
        keys["kind"] = "project"
    else:
        files = _lone(code.replace(NOT_MAIN_2, "", 1))

    if keys["kind"] == "project" and fixtures[0].arguments is None:
        names = [fixture.label for fixture in fixtures]
        keys |= {"kind": "tests", "tests": names, "doctests": "'--doctest-modules'" in runner}
        _check_listed(runner, list(map(show, names)))
    else:
        _check_listed(runner, list(map(fixture_source, fixtures)))
    return files, keys


def _fixtures(record: Data) -> list[Fixture]:
    """Those of the failure. A run holds the observations of the other stages to them."""
    rows = record.get("verification", {}).get("broken", {}).get("observations")
    if not rows:
        raise ValueError("the record has no observations")
    fixtures = [Fixture(row.get("check"), row.get("input"), row.get("expected")) for row in rows]
    if not all(type(fixture.label) is str and well_formed(list(fixture)) for fixture in fixtures):
        raise ValueError("one of its observations is damaged")
    return fixtures


def _repeatable(claim: Data) -> Data:
    """What a stage of format 1 claims, without what today's runner has to find anew."""
    rows = claim.get("observations") or []
    if not any(map(cannot_be_repeated, rows)):
        return claim
    kept = []
    for row in rows:
        if cannot_be_repeated(row):
            row = {key: row.get(key) for key in ("check", "input", "expected")}
        kept.append(row)
    return {"observations": kept}


def restated(record: Data) -> Data:
    """Raises ValueError if a script is not as it was written. Scripts and digests are kept."""
    if not has_old_scripts(record):  # another archive's scripts, which were published as they came
        return {**record, "format": 3, "kind": "script"}
    stages = record["implementations"]
    formats = {script_format(stage["source"]) for stage in stages.values()}
    if len(formats) > 1:
        raise ValueError("its stages have different formats")
    take_apart = _parts_1 if formats == {1} else _parts_2
    fixtures, implementations, shared = _fixtures(record), {}, []
    for name, stage in stages.items():
        try:
            files, keys = take_apart(stage["source"], fixtures)
        except (SyntaxError, TypeError, RecursionError, MemoryError, msgspec.DecodeError):
            raise ValueError(f"the {name} script is damaged") from None
        implementations[name] = {**stage, "files": files}
        shared.append(keys)
    if any(keys != shared[0] for keys in shared):
        raise ValueError("its stages differ in their rules")
    claims = {name: _repeatable(claim) for name, claim in record["verification"].items()}
    stated = {"format": 3, "implementations": implementations, "verification": claims}
    return {**record, **shared[0], **stated}
