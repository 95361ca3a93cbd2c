"""New fixtures: arguments from generate.py, with the values that the repair gives for them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from site_builder.formats.calls import family_code
from site_builder.formats.calls.caller import Caller, Code, Reply
from site_builder.model import Case, File, Fixture, Rules
from site_builder.sandbox.python_jobs import sandbox
from site_builder.values.encoding import identity
from site_builder.values.matching import expects_error

# Changed code counts as hanging after this long, or after so many times the repair's slowest call.
QUICK_SECONDS = 0.1
SLOWER = 10


def quick(rules: Rules, slowest: float) -> Rules:
    seconds = min(rules.seconds, max(QUICK_SECONDS, SLOWER * slowest))
    return msgspec.structs.replace(rules, seconds=seconds)


class Drawn(NamedTuple):
    fixture: Fixture
    draws: list[int]


class Reference:
    def __init__(self, cases: list[Case]) -> None:
        repair = cases[0].repair
        assert repair
        self.name = cases[0].about.family
        self.stage = repair.stage
        self.code = family_code.code_of(repair.stage)
        self.rules = cases[0].rules
        self.comparing = msgspec.to_builtins(self.rules)
        self.published = [fixture for case in cases for fixture in case.fixtures]
        # An exception is an answer only if a published fixture shows that it can be.
        self.exceptions = [f.expected for f in self.published if expects_error(f.expected)]
        places = repair.stage.places.items()
        self.shared = {
            path: repair.stage.tree[path] for path, at in places if at.startswith("shared/")
        }
        self.slowest = 0.0

    def seeds(self, count: int) -> list[str]:
        return [f"{self.name}/{number}" for number in range(count)]

    def draw(self, generator: File, sources: list[Any]) -> list[Drawn]:
        """Distinct inputs, leaving out those on which the reference has no answer."""
        made = family_code.generated(sandbox(Caller), generator, sources, self.rules, self.shared)
        inputs = list(
            {identity(arguments): (arguments, draws) for arguments, draws in made}.values()
        )
        replies = sandbox(Caller).calls(
            "solve", self.code, [each[0] for each in inputs], self.rules
        )
        found = []
        for (arguments, draws), reply in zip(
            inputs, list(family_code.until_stopped(replies)), strict=False
        ):
            for expected in [reply.actual] if reply.returned else self.exceptions:
                if self.passes(reply, expected) and not identity(expected).startswith('{"$changed'):
                    found.append(Drawn(Fixture("generated", arguments, expected), draws))
                    self.slowest = max(self.slowest, reply.cpu)
                    break
        return found

    def passes(self, reply: Reply, expected: Any) -> bool:
        return reply.outcome(expected, self.comparing) == "passed"

    def failures(self, code: Code, fixtures: list[Fixture], hangs: int = 1) -> Iterator[int]:
        """The positions of the fixtures that other code fails, as they become known."""
        calls, rules = [each.arguments for each in fixtures], quick(self.rules, self.slowest)
        replies = sandbox(Caller).calls("solve", code, calls, rules)
        for index, reply in enumerate(family_code.until_stopped(replies, hangs)):
            if not self.passes(reply, fixtures[index].expected):
                yield index

    def first_failure(self, code: Code, fixtures: list[Fixture]) -> int | None:
        return next(self.failures(code, fixtures), None)

    def answered(self, inputs: list[Any]) -> list[Fixture]:
        """Fixtures of the inputs for which the repair soon returns a value."""
        replies = sandbox(Caller).calls("solve", self.code, inputs, quick(self.rules, self.slowest))
        return [
            Fixture("derived", arguments, reply.actual)
            for arguments, reply in zip(inputs, family_code.until_stopped(replies, 5), strict=False)
            if reply.returned and self.passes(reply, reply.actual)
        ]
