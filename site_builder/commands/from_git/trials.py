"""Run a project's tests in the sandbox, on one version of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from site_builder.load.running_keys import has_doctests
from site_builder.model import Tree
from site_builder.suites.pytest_tests import SKIPPED, CollectionError, PytestTests, TestReply

MOST_TESTS = 50_000  # in the files that are searched for one commit
DENIED = "denied"  # it failed after the sandbox had refused it something, which is no verdict


class Tested(NamedTuple):
    outcome: str
    reply: TestReply


@dataclass
class Trial:
    tests: dict[str, Tested] = field(default_factory=dict)  # in pytest's order
    errors: list[CollectionError] = field(default_factory=list)
    denied: str = ""  # what was refused before a test failed or could not be collected
    opened: set[str] = field(default_factory=set)
    sought: set[str] = field(default_factory=set)  # a test asked whether they exist, or what as
    absent: set[str] = field(default_factory=set)  # the modules that were looked for in vain

    def verdict(self, name: str) -> tuple[str, object]:
        """All of a test's result that enters a digest."""
        found = self.tests.get(name)
        return (found.outcome, found.reply.actual) if found else (SKIPPED, SKIPPED)

    def having(self, *outcomes: str) -> list[str]:
        return [name for name, test in self.tests.items() if test.outcome in outcomes]

    @property
    def passing(self) -> list[str]:
        return self.having("passed")

    @property
    def failing(self) -> list[str]:
        return self.having("wrong", "raised", "timeout", "limit", "crashed")

    def note_files(self, reply: TestReply) -> None:
        self.opened.update(reply.opened)
        self.sought.update(reply.sought)
        self.absent.update(reply.absent)


def _session(trial: Trial, suite: PytestTests, tree: Tree) -> list[str]:
    """Add results up to the first test that is denied something, and give the tests after it.

    A denial casts doubt on every later failure in its process, so those need another.
    """
    with suite.session(tree, watch=True) as (collected, results):
        trial.note_files(collected)
        trial.errors += [error for error in collected.errors if error not in trial.errors]
        if collected.errors:
            trial.denied = trial.denied or collected.denied
        for done, (name, reply) in enumerate(islice(results, MOST_TESTS), 1):
            trial.note_files(reply)
            outcome = SKIPPED
            if reply.actual != SKIPPED:
                outcome = suite.judged(name, replace(reply, denied="")).outcome
            if reply.denied and outcome not in ("passed", SKIPPED):
                outcome, trial.denied = DENIED, trial.denied or reply.denied
            trial.tests[name] = Tested(outcome, reply)
            if reply.denied and not collected.denied:
                return collected.names[done:MOST_TESTS]
    return []


def run(tree: Tree, selection: Sequence[str], suite: PytestTests) -> Trial:
    """`suite` gives the limits, the packages and the hash seed."""
    doctests = has_doctests(tuple(selection), tree)
    trial = Trial()
    while selection:
        selection = _session(trial, suite.of_tests(selection, doctests), tree)
    return trial
