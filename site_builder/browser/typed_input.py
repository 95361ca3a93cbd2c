"""A program for what a reader typed. That is code, so it runs where a solver does."""

import ast
import collections
import datetime
import decimal
import fractions
import math
import pathlib
import uuid
import zoneinfo
from typing import Any

from site_builder.runner.calling import MAX_DEPTH, enter_project, forget, load
from site_builder.suites.inside.call_jobs import Encoded, reply_for
from site_builder.values.encoding import encode
from site_builder.values.showing import parameter_names

# The names with which a page shows values, so that what it shows can be typed back.
NAMES = {
    **{name: getattr(datetime, name) for name in datetime.__all__},
    **{name: getattr(pathlib, name) for name in pathlib.__all__},
    "deque": collections.deque,
    "Decimal": decimal.Decimal,
    "Fraction": fractions.Fraction,
    "UUID": uuid.UUID,
    "ZoneInfo": zoneinfo.ZoneInfo,
    "math": math,
}


def _arguments(
    text: str, signature: str | None, names: dict[str, Any]
) -> list[Any] | dict[str, Any]:
    """What stands between the brackets of a call, in the form of a fixture's arguments."""
    call = compile(f"(lambda *given, **named: (given, named))({text}\n)", "input", "eval")
    classes = {name: kind for name, kind in names.items() if isinstance(kind, type)}
    given, named = eval(call, classes | NAMES)
    given, parameters = list(given), parameter_names(signature or "")
    while len(given) < len(parameters) and parameters[len(given)] in named:
        given.append(named.pop(parameters[len(given)]))
    if not named:
        return list(given)
    if len(given) > len(parameters) or not named.keys().isdisjoint(parameters[: len(given)]):
        raise TypeError("these arguments do not fit the parameters")
    return {**dict(zip(parameters, given, strict=False)), **named}


def _value(text: str) -> str:
    """Run statements in the project, and give the value of a last expression as Python shows it."""
    forget(enter_project())
    module, names = ast.parse(text, "input"), {"__name__": "input"}
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if module.body and isinstance(statement := module.body[-1], ast.Expr):
        last = statement.value
        module.body.pop()
    exec(compile(module, "input", "exec"), names)
    return repr(eval(compile(ast.Expression(last), "input", "eval"), names))


def _encoded_arguments(job: dict[str, Any], text: str) -> Encoded:
    _, names = load(job["entry"], enter_project())  # for the case's own classes
    return Encoded(encode(_arguments(text, job["signature"], names), MAX_DEPTH + 1))


def run(job: dict[str, Any], report: Any) -> None:
    [text] = job["calls"]
    report({"count": 1})
    if job["task"] == "arguments":
        report(reply_for(_encoded_arguments, job, text))
    else:
        report(reply_for(_value, text))
