"""The runner for other people's code: the test of an exported task, and a member's score.py."""

import pprint
import textwrap
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from site_builder.model import Environment, Fixture, Limits, Stage, Suite, Tree
from site_builder.suites import scripts, syntax
from site_builder.suites.calls import Calls
from site_builder.suites.command import Command
from site_builder.suites.pytest_tests import PytestTests
from site_builder.values.matching import tolerance_of
from site_builder.values.showing import show

# The runner gets a namespace of its own, since the sample's code shares that of this text.
CHECK = """

def check(candidate, own_check=globals().get("check")):
    if own_check is not None:
        globals()["check"] = own_check
    runner, data = {}, {}
    exec(_CASE_RUNNER, runner)
    exec(_CASE_FIXTURES, data)
    runner["check"](candidate, globals(), data["RULES"], data["FIXTURES"])
"""
USAGE = """\
Judge a repair of {case_id} on the published and the held-out fixtures.

    python score.py my_solver.py
    python score.py my_folder        # for a project: the files to lay over the broken stage

It needs Python 3.11 or later, and exits 0 if every fixture passes. It has limits on time and
memory, but no sandbox.
"""


class Part(Struct, frozen=True):
    """Fixtures that a build would run in one process: one variant's, or the held-out ones."""

    suite: Suite
    labels: dict[str, str]  # by each fixture's `check`, in order: what a grade calls it
    files: Tree = {}  # they are laid over the code

    @classmethod
    def of_calls(cls, suite: Suite, fixtures: Sequence[Fixture]) -> "Part":
        """No two of the fixtures may have the same label."""
        labels = {fixture.label: fixture.label for fixture in fixtures}
        return cls(replace(suite, fixtures=tuple(fixtures)), labels)


def checks_of(suite: Suite) -> list[str]:
    """The names of the fixtures that judge other people's code."""
    return [fixture.label for fixture in suite.fixtures] or suite.rules.get("required", [])


def held_out_parts(suite: Suite | None, files: Tree) -> list[Part]:
    """A test's name may tell too much, so they go by number."""
    if not suite:
        return []
    numbered = enumerate(checks_of(suite), 1)
    return [Part(suite, {check: f"held-out {number}" for number, check in numbered}, files)]


def _live_rules(rules: dict[str, Any]) -> dict[str, Any]:
    """The runner knows a stored script's way of comparing only as a tolerance."""
    if rules.get("json_numbers"):
        return {**rules, "tolerance": tolerance_of(rules)}
    return rules


def test_opening() -> str:
    """The text with which every exported test starts."""
    runner = scripts.runner_source("check = check_candidate\n")
    return f"_CASE_RUNNER = {syntax.literal(runner)}\n"


def exported_test(fixtures: Sequence[Fixture], rules: dict[str, Any]) -> str:
    """The rest of an exported test, which defines `check(candidate)`."""
    data = f"{scripts.fixtures_source(fixtures)}\nRULES = {_live_rules(rules)!a}\n"
    return f"\n_CASE_FIXTURES = {syntax.literal(data)}\n{CHECK}"


def failure_of(program: str, limits: Limits, environment: Environment) -> str:
    """How a program fails when it is run as human-eval runs one, or nothing."""
    fixtures = (Fixture("program", [program, {}], None),)
    suite = Calls(limits=limits, environment=environment, entry="builtins:exec", fixtures=fixtures)
    [row] = suite.run({})
    if row.passed:
        return ""
    return f"{show(row.actual)} {row.note.message}".strip()


def _part_source(name: str, group: str, part: Part) -> str:
    """A function, so that the classes of one part's fixtures meet no other part's."""
    body = f"{scripts.fixtures_source(part.suite.fixtures)}\n"
    body += f"rules = {_live_rules(part.suite.rules)!a}\n"
    body += f"files = {part.files!a}\n"
    body += f"return dict(group={group!r}, rules=rules, files=files, fixtures=FIXTURES)\n"
    return f"def {name}():\n{textwrap.indent(body, '    ')}\n\n"


def score_script(
    case_id: str,
    broken: Stage,
    editable: Sequence[str],
    published: Sequence[Part],
    held_out: Sequence[Part],
) -> str:
    """A member's score.py. `editable` are the paths that a repair may have."""
    suite = published[0].suite
    child = "run_fixtures"
    environment = [*published, *held_out][-1].suite.environment  # controls may pin more
    if isinstance(suite, PytestTests):
        child, environment = "run_tests", scripts.with_pytest(environment)
    stage = {"places": broken.places, "own": broken.own_paths, "editable": list(editable)}
    text = f'"""{USAGE.format(case_id=case_id)}"""\n\n'
    text += f"STAGE = {pprint.pformat(stage, width=scripts.WIDTH)}\n\n\n"
    calls: list[str] = []
    for group, parts in (("published", published), ("held-out", held_out)):
        for part in parts:
            if part.labels:
                name = f"part_{len(calls) + 1}"
                text += _part_source(name, group, part)
                calls.append(f"{name}()")
    text += f"PARTS = [{', '.join(calls)}]\n"
    ending = (
        'if __name__ == "__main__":\n'
        '    if "--child" in sys.argv:\n'
        "        chosen = PARTS[int(sys.argv[3])]\n"
        '        job = dict(chosen["rules"], fixtures=chosen["fixtures"], accepting=accepting)\n'
        f"        be_the_child({child}, job)\n"
        "    score(STAGE, PARTS, observations)\n"
    )
    if isinstance(suite, Command):
        ending = 'if __name__ == "__main__":\n    score(STAGE, PARTS, command_observations)\n'
    return (
        text + scripts.RUNNER_MARK + scripts.runner_source(ending) + scripts.metadata(environment)
    )
