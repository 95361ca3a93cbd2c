"""A script: a stage's code or the list of its files, the fixtures, and the runner's own source."""

import ast
import hashlib
import pprint
import re
import symtable
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec

from site_builder.common import limits
from site_builder.model import Environment, Fixture, Stage
from site_builder.suites import syntax
from site_builder.values.showing import fixture_parts, show
from site_builder.values.validity import definitions
from site_builder.version import OLDEST_BUILDER, PACKAGE

ADVICE = "Run it with Python {python}; it exits 0 only if every fixture passes."
# runner/script.py finds the solver by these two lines.
FIXTURES_MARK = "\n\n# Fixtures and runner\n"
SKIP_THE_SOLVER = (
    'if __name__ == "__main__": exec(open(__file__, encoding="utf-8").read()'
    '.split("\\n# Fixtures and runner\\n")[-1])  # the code below runs only in a child process'
)
RUNNER_MARK = "\n\n# The runner. The builder observed the published results with this same code.\n"
WIDTH = 100
MODULES = ("comparing", "calling", "pytest_plugin", "child", "script", "reports", "score")


class Definition(NamedTuple):
    """A statement of runner/."""

    heading: str  # of its module
    statement: ast.stmt
    source: str
    names: set[str]  # those that it sets or changes
    needs: set[str]


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    symbols = scope.get_symbols()
    names = {each.get_name() for each in symbols if each.is_global() and each.is_referenced()}
    return names.union(*map(_globals_read, scope.get_children()))


@cache
def _definitions() -> list[Definition]:
    found = []
    for name in MODULES:
        text = (PACKAGE / "runner" / f"{name}.py").read_text("utf-8")
        lines, (docstring, *body) = text.split("\n"), ast.parse(text).body
        start = docstring.end_lineno
        for statement in body:
            source = "\n".join(lines[start : statement.end_lineno]).strip("\n")
            start = statement.end_lineno
            if not getattr(statement, "module", "").startswith("site_builder"):
                scope = symtable.symtable(source, name, "exec")
                names = {each.get_name() for each in scope.get_symbols() if each.is_local()}
                needs = _globals_read(scope)
                found.append(
                    Definition(lines[0].strip('"'), statement, source, names or needs, needs)
                )
    return found


@cache
def runner_source(ending: str) -> str:
    """The definitions of runner/ that `ending` uses, as they are written, and then `ending`."""
    needed: set[str] = set()
    wanted = _globals_read(symtable.symtable(ending, "ending", "exec"))
    while wanted != needed:
        needed = wanted
        wanted = needed.union(*(each.needs for each in _definitions() if each.names & needed))

    modules, parts = set(), []
    for heading, statement, source, names, _ in _definitions():
        if names.isdisjoint(needed):
            continue
        if isinstance(statement, ast.Import):
            modules.add(statement.names[0].name)
        elif source not in parts:
            if f"# {heading}" not in parts and not isinstance(statement, ast.ImportFrom):
                parts.append(f"# {heading}")
            parts.append(source)
    # The remarks that are meant for the builder's own linters would only puzzle a reader.
    source = re.sub(r"  # (noqa|type): .*", "", "\n\n".join([*parts, ending]))
    return f"{_import_lines(sorted(modules))}\n{source}"


def _import_lines(modules: list[str]) -> str:
    lines: list[str] = []
    for module in modules:
        if lines and len(lines[-1]) + len(module) + 2 <= WIDTH:
            lines[-1] += f", {module}"
        else:
            lines.append(f"import {module}")
    return "\n".join(lines)


def fixtures_source(fixtures: Sequence[Fixture]) -> str:
    """The fixtures as Python that one would type, which sets FIXTURES."""
    return _fixtures_source(msgspec.json.encode(fixtures))


@lru_cache(maxsize=limits.VARIANTS)  # every stage asks
def _fixtures_source(encoded: bytes) -> str:
    fixtures = msgspec.json.decode(encoded)
    rows = []
    for parts in map(fixture_parts, fixtures):
        line = f"    ({', '.join(parts)}),\n"
        if len(line) > WIDTH + 1:
            line = "    (" + ",\n     ".join(parts) + "),\n"
        rows.append(line)
    listed = f"FIXTURES = [  # label, arguments, expected\n{''.join(rows)}]"
    return "\n".join([*definitions(fixtures), listed])


def _rules_source(rules: dict[str, Any]) -> str:
    plain = {name: value for name, value in rules.items() if name != "accept"}
    source = f"RULES = {plain!a}"
    if len(source) > WIDTH:
        source = f"RULES = {pprint.pformat(plain, width=WIDTH, sort_dicts=False)}"
    if "accept" in rules:
        code = syntax.literal(rules["accept"])
        if FIXTURES_MARK.strip() in code:
            code = ascii(rules["accept"])
        source += (
            "\n\n# Several answers are right, so this decides. An expected value is an example."
        )
        source += f'\nRULES["accept"] = {code}'
    return source


def _solver_source(stage: Stage) -> str:
    """The solver as its author wrote it, after the line that skips it."""
    text, first = stage.solver.text, 0
    if "__future__" in text:  # nothing but a docstring may come before such an import
        for statement in syntax.parse(stage.solver).body:
            if getattr(statement, "module", "") == "__future__":
                first = statement.end_lineno or 0
    lines = text.split("\n")
    return "\n".join([*lines[:first], SKIP_THE_SOLVER, *lines[first:]])


def _files_source(stage: Stage) -> str:
    rows = "".join(
        f"    {show(path)}: ({show(stage.places[path])},\n"
        f"        {hashlib.sha256(data).hexdigest()!r}),\n"
        for path, data in sorted(stage.tree.items())
    )
    return f"FILES = {{  # path in the working folder: (path in the bundle, SHA-256)\n{rows}}}\n"


def with_pytest(environment: Environment) -> Environment:
    """What a reader needs in order to run tests, where the builder has lent its own pytest."""
    if "pytest" in environment.names:
        return environment
    return Environment(environment.python, (*environment.requires, "pytest"))


def metadata(environment: Environment) -> str:
    """What has to be installed, in the form that `uv run` and `pipx run` read (PEP 723)."""
    if environment.is_bare:
        return ""
    python = f"=={environment.python}.*" if environment.python else f">={OLDEST_BUILDER}"
    rows = "".join(f'#     "{package}",\n' for package in environment.requires)
    return f'\n# /// script\n# requires-python = "{python}"\n# dependencies = [\n{rows}# ]\n# ///\n'


def _script(case_id: str, stage: Stage, data: str, child: str, environment: Environment) -> str:
    """`child` has the arguments of `be_the_child`."""
    if stage.is_project:
        top, steps = _files_source(stage), ["conclude(observations(RULES, bundled(FILES)))"]
    else:
        top, steps = _solver_source(stage), ["call_in_a_debugger(RULES, FIXTURES)"]
        steps.append("conclude(observations(RULES, solver_above()))")
    lines = ['if "--child" in sys.argv:', f"    be_the_child({child})", *steps]
    ending = 'if __name__ == "__main__":\n' + "".join(f"    {line}\n" for line in lines)
    return _assembled(case_id, stage, top, data, ending, environment)


def _assembled(
    case_id: str, stage: Stage, top: str, data: str, ending: str, environment: Environment
) -> str:
    python = environment.python or f"{OLDEST_BUILDER} or later"
    heading = f"# {case_id}, {stage.name}. {ADVICE.format(python=python)}"
    if re.match(r"\s*#.*coding[:=]", top):  # or the solver's own would apply to the whole script
        heading += " coding: utf-8"
    return (
        f"{heading}\n{top}{FIXTURES_MARK}{data}\n"
        f"{RUNNER_MARK}{runner_source(ending)}{metadata(environment)}"
    )


def for_calls(
    case_id: str,
    stage: Stage,
    fixtures: Sequence[Fixture],
    rules: dict[str, Any],
    environment: Environment,
) -> str:
    child = "run_fixtures, dict(RULES, fixtures=FIXTURES)"
    if "accept" in rules:
        child = "run_fixtures, dict(RULES, fixtures=FIXTURES, accepting=accepting)"
    data = f"{fixtures_source(fixtures)}\n{_rules_source(rules)}"
    return _script(case_id, stage, data, child, environment)


def for_command(case_id: str, stage: Stage, rules: dict[str, Any]) -> str:
    ending = 'if __name__ == "__main__":\n'
    ending += "    conclude(command_observations(RULES, bundled(FILES)))\n"
    top, data = _files_source(stage), _rules_source(rules)
    return _assembled(case_id, stage, top, data, ending, Environment())


def for_tests(case_id: str, stage: Stage, rules: dict[str, Any], environment: Environment) -> str:
    data = _rules_source(rules)
    return _script(case_id, stage, data, "run_tests, RULES", with_pytest(environment))
