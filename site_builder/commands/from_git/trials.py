"""Run a project's tests in the sandbox, on one version of it."""

from collections.abc import Sequence
from typing import NamedTuple

from site_builder.formats.pytest_tests.tester import CollectionError, Tested, Tester
from site_builder.model import Rules, Tree
from site_builder.sandbox.python_jobs import sandbox

MOST_TESTS = 50_000  # in the files that are searched for one commit


class Trial(NamedTuple):
    tests: dict[str, Tested]  # in pytest's order
    errors: list[CollectionError]
    opened: set[str]
    sought: set[str]  # the paths of which a test asked whether they exist, or what they are
    absent: set[str]  # the modules that were looked for in vain

    def verdict(self, name: str) -> tuple[str, str]:
        """All of a test's result that enters a digest."""
        found = self.tests.get(name)
        return (found.reply.outcome, found.reply.error) if found else ("skipped", "")

    def having(self, *outcomes: str) -> list[str]:
        """The sandbox's own refusals show nothing about the code, so those tests are left out."""
        replies = ((name, each.reply) for name, each in self.tests.items())
        return [name for name, reply in replies if reply.outcome in outcomes and not reply.denied]

    @property
    def passing(self) -> list[str]:
        return self.having("passed")

    @property
    def failing(self) -> list[str]:
        return self.having("wrong", "raised", "timeout", "limit", "crashed")


def run(tree: Tree, selection: Sequence[str], rules: Rules, hash_seed: int = 0) -> Trial:
    box = sandbox(Tester, hash_seed)
    with box.session(tree, selection, rules, most=MOST_TESTS, watch=True) as (collected, results):
        tests = {each.name: each for each in results}
    replies = [collected, *(each.reply for each in tests.values())]
    return Trial(
        tests,
        collected.errors,
        {path for reply in replies for path in reply.opened},
        {path for reply in replies for path in reply.sought},
        {module for reply in replies for module in reply.absent},
    )
