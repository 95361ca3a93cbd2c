"""Fixtures that are pytest tests."""

import contextlib
import sys
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from site_builder.common import limits
from site_builder.model import (
    Cache,
    Case,
    Family,
    Follow,
    Limits,
    Note,
    Observation,
    Plan,
    Recording,
    Site,
    Stage,
    TestDetail,
    Tree,
    Unrunnable,
    Variants,
)
from site_builder.problems import Denied, refuse
from site_builder.suites import environments, scripts
from site_builder.suites.python import PythonSuite, Reply, never_ends
from site_builder.values import matching
from site_builder.values.showing import show

PASSED = "passed"  # what every test is expected to give
SKIPPED = "skipped"
OLDEST_PYTEST = "6.2"
DOCTESTS = ("--doctest-modules",)


class CollectionError(msgspec.Struct, frozen=True):
    path: str
    line: int
    message: str
    missing: str = ""  # the module that was not found, if that is the cause


class TestReply(Reply, frozen=True, kw_only=True):
    """What collecting the tests gave, or what one of them did."""

    names: list[str] = []
    tests: list[TestDetail | None] = []  # where each of those is
    errors: list[CollectionError] = []
    skipped: str = ""  # the latest reason for skipping a file or a test
    opened: list[str] = []  # these three come from watching.py
    sought: list[str] = []
    imported: list[str] = []
    signs: list[str] = []  # from tampering.py


class Session(NamedTuple):
    collected: TestReply
    results: Iterator[tuple[str, TestReply]]  # the tests run as this is read


@cache
def _version_of_pytest(folders: tuple[str, ...]) -> str:
    from importlib import metadata

    for distribution in metadata.distributions(name="pytest", path=list(folders)):
        return distribution.version
    return ""


def _check_names(collected: TestReply, tree: Tree) -> None:
    """Refuse a name with a path of this machine, which a script elsewhere would not find again.

    A path that the family's own files spell out is only data.
    """
    paths = [path for path, alias in collected.aliases.items() if alias != path]
    for path in [*paths, sys.base_prefix]:
        escaped = path.encode("unicode_escape").decode()  # as pytest writes a parameter
        for name in collected.names:
            test, _, parameters = name.partition("[")
            if escaped in parameters and not any(path.encode() in data for data in tree.values()):
                cause = f"the id of `{test}` holds a path of this machine"
                note = Note(places=[(test.partition("::")[0], 1)])
                raise Unrunnable(cause, "failed", note, "Name its parameters with `ids=[...]`.")


class PytestTests(PythonSuite, frozen=True, kw_only=True):
    tests: tuple[str, ...]  # the node ids, files and folders that select them
    options: tuple[str, ...] = ()  # further ones for pytest
    variant: int = 1  # a test may ask for it
    required: tuple[str, ...] = ()  # the published tests, which no other code may skip or lose

    noun = "test"
    forgeable = True
    program = "pytest_jobs"
    libraries = (
        *("pytest", "_pytest", "py", "pluggy"),
        *("iniconfig", "packaging", "pygments", "colorama"),
    )

    @property
    def rules(self) -> dict[str, Any]:
        chosen = {"tests": list(self.tests), "options": list(self.options)}
        has_plugins = bool(self.environment.requires)
        rules = {**chosen, "variant": self.variant, "plugins": has_plugins, **super().rules}
        rules["opening_seconds"] = max(5 * self.limits.seconds, 10)  # for collecting the tests
        if self.required:
            rules["required"] = list(self.required)
        return rules

    @contextlib.contextmanager
    def session(self, tree: Tree, **job: Any) -> Iterator[Session]:
        """Collect the tests, and run those that could be collected, skipped ones included.

        With `watch=True`, the replies tell which files were used and which modules were imported.
        """
        job["aliases"] = self.runtime.aliases
        with contextlib.closing(self.replies(job, tree, TestReply)) as replies:
            collected = next(replies)
            if collected.stopped or len({collected.count, len(collected.names)}) > 1:
                cause = f"the process ends before the first test: {show(collected.actual)}"
                collected = replace(collected, names=[], errors=[CollectionError("", 1, cause)])
            places = dict(zip(collected.names, collected.tests, strict=False))
            results = (
                (name, replace(reply, test=reply.test or places.get(name)))
                for name, reply in zip(collected.names, replies, strict=False)
            )
            yield Session(collected, results)

    def judged(self, name: str, reply: TestReply) -> Observation:
        """A test's message stays out of the observation, so that no digest depends on pytest."""
        return reply.observation(
            matching.observe((name, None, PASSED), {"actual": reply.actual}, {})
        )

    def run(self, tree: Tree) -> Generator[Observation, None, None]:
        return self._run(tree, {}, set())

    def run_guarded(self, tree: Tree, signs: set[str]) -> Generator[Observation, None, None]:
        return self._run(tree, {"task": "guard"}, signs)

    def _run(
        self, tree: Tree, job: dict[str, Any], signs: set[str]
    ) -> Generator[Observation, None, None]:
        with self.session(tree, **job) as (collected, results):
            if collected.errors and collected.denied:
                raise Denied(collected.denied)
            for error in collected.errors:
                remedy = "Mend the file."
                if error.missing:
                    remedy = "Add it to shared/, or pin it in `requires`."
                note = Note("", collected.public(error.message), [(error.path, error.line)])
                actual = collected.actual or {"$raises": "CollectionError"}
                raise Unrunnable("pytest cannot collect the tests", actual, note, remedy)
            if collected.count > limits.FIXTURES and not self.required:
                cause = f"it has {collected.count:,} tests, over the limit of {limits.FIXTURES:,}"
                raise Unrunnable(cause, "failed", Note(), "Choose some with `tests = [...]`.")
            if not self.required:
                self._check_selection(collected.names)
                _check_names(collected, tree)
            for name, reply in results:
                signs.update(reply.signs)
                if reply.actual != SKIPPED:
                    yield self.judged(name, reply)

    def _check_selection(self, names: list[str]) -> None:
        for selector in sorted(set(self.tests) - set(names)):
            starts = (f"{selector}::", f"{selector}[", f"{selector}/")
            if not any(name.startswith(starts) for name in names):
                remedy = "Name tests in case.md as `pytest --co -q` does."
                raise Unrunnable(f"`{selector}` has no test", "failed", Note(), remedy)

    def check(self, plan: Plan, stage: Stage, rows: list[Observation]) -> None:
        if not rows:
            raise refuse(plan.origin.path, "every test is skipped", "Add one that runs.")

    def script(self, case_id: str, stage: Stage) -> str:
        rules = replace(self, required=()).rules
        return scripts.for_tests(case_id, stage, rules, self.environment)

    def settled(self, case: Case, cache: Cache) -> Case:
        return replace(case, suite=replace(self, required=tuple(row.check for row in case.rows)))

    def of_tests(
        self, tests: Sequence[str], doctests: bool, required: Sequence[str] = ()
    ) -> "PytestTests":
        options = DOCTESTS if doctests else ()
        return replace(self, tests=tuple(tests), options=options, required=tuple(required))

    def record(self, tree: Tree, rows: list[Observation], follow: Follow) -> list[Recording | None]:
        return [self._record_test(tree, row, follow) for row in rows]

    def _record_test(self, tree: Tree, row: Observation, follow: Follow) -> Recording | None:
        """The test's own lines are recorded too. None if it calls nothing that is followed."""
        test = row.note.test
        if not test:
            return None
        own = (test.first_line, test.last_line)
        follow = {**follow, test.path: [*follow.get(test.path, ()), own]}
        job = {"tests": [row.check], "required": [], "never_ends": never_ends(row)}
        [recording] = self.recorded(job, tree, [row], follow)
        for step in recording.steps if recording else ():
            if step.path != test.path or not test.first_line <= step.line <= test.last_line:
                return recording
        return None

    def tools(self) -> dict[str, str]:
        return {"pytest": _version_of_pytest(self.runtime.listable)}

    def _check_pytest(self, plan: Plan) -> None:
        """The builder's own would do, but cannot be lent to another Python."""
        if "pytest" in self.environment.names or self.environment.python:
            from packaging.version import Version

            version = _version_of_pytest(self.runtime.listable[:1])
            if not version or Version(version) < Version(OLDEST_PYTEST):
                has = f"pytest {version}" if version else "no pytest"
                cause = f"its packages have {has}, and tests need {OLDEST_PYTEST} or later"
                raise refuse(plan.origin.path, cause, "Pin a later one in `requires`.")

    @classmethod
    def variants(cls, plans: list[Plan], family: Family, site: Site, cache: Cache) -> Variants:
        found = Variants([])
        for plan in plans:
            about = plan.about
            suite = cls(
                limits=about.limits or Limits(),
                environment=environments.installed(plan),
                tests=about.tests,
                options=DOCTESTS if about.doctests else (),
                variant=about.variant or 1,
            )
            suite._check_pytest(plan)
            found.cases.append((plan, suite))
        return found
