"""All that drafting asks of a language and its test runner. python.py is one such toolchain."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from site_builder.authoring.from_git.repository import Commit
from site_builder.model import STAGE_NAMES, Limits, Role, Tree
from site_builder.options import Options

FAILURE, ATTEMPT, REPAIR = (STAGE_NAMES[role] for role in Role)
BUDGET = 5.0  # seconds of CPU time for the held-out controls, where a runner tells each test's
SKIPPED = "skipped"
DENIED = "denied"  # it failed after the sandbox had refused it something, which is no verdict
TEST_FOLDER = re.compile(r"(?:^|/)(?:(?:\w+[_-])?tests?|unittests?|test_?data)(?=/)|^testing(?=/)")


class Request(NamedTuple):
    """The options of `new --from-git`. Paths are those in the repository."""

    attempts: Sequence[str] = ()
    category: str = ""
    included: Sequence[str] = ()
    tests: Sequence[str] = ()
    added_test: str = ""  # a file on this machine
    requirements: Sequence[str] = ()
    python: str = ""
    command: str = ""
    report: str = ""
    tools: Sequence[str] = ()


class Versions(NamedTuple):
    """Each stage's code, with the tests of the fix. Paths start in the project's folder."""

    commits: dict[str, Commit]  # these two by the name of the stage
    trees: dict[str, Tree]
    folder: str  # the project's in the repository, with a slash at its end unless it is the top
    changes: list[str]
    sources: list[str]  # the changed files that are part of the program
    tests: list[str]  # the files, folders or tests in which to look for those that it made pass
    link_targets: dict[str, set[str]]  # for a file that stands for a link, what that leads to
    left_out: set[str]  # files of the commits that no family can hold
    tag: str  # of the last release before the fix, if any
    earlier_tests: Tree  # the files of the tests that the fix changes, as they were before it

    def names_of(self, path: str) -> set[str]:
        """What the repository calls a file."""
        return {self.folder + path, *self.link_targets.get(self.folder + path, ())}


class Tested(NamedTuple):
    outcome: str  # an observation's, or SKIPPED or DENIED
    actual: object = SKIPPED
    cpu: float = 0.0
    message: str = ""
    was_denied: bool = False  # even if it got over that
    has_run: bool = True  # or else the run ended before it


@dataclass
class Trial:
    """What some tests gave on one tree."""

    tests: dict[str, Tested] = field(default_factory=dict)  # in the runner's order
    errors: list[str] = field(default_factory=list)  # such as "pytest cannot collect a.py: ..."
    skipped: str = ""  # the reason for skipping one of them
    loading_cpu: float = 0.0  # before the first test
    is_cut_short: bool = False  # a limit was reached before the first test
    is_over_budget: bool = False  # so the last tests did not run
    denied: str = ""  # what was refused before a test failed or could not be loaded
    opened: set[str] = field(default_factory=set)
    sought: set[str] = field(default_factory=set)  # a test asked whether they exist, or what as
    imported: set[str] = field(default_factory=set)  # modules, where the toolchain can tell

    def verdict(self, name: str) -> tuple[str, object]:
        """All of a test's result that enters a digest."""
        test = self.tests.get(name, Tested(SKIPPED))
        return test.outcome, test.actual

    def having(self, *outcomes: str) -> list[str]:
        return [name for name, test in self.tests.items() if test.outcome in outcomes]

    @property
    def passing(self) -> list[str]:
        return self.having("passed")

    @property
    def failing(self) -> list[str]:
        return self.having("wrong", "raised", "timeout", "limit", "crashed")


class Toolchain:
    """One project at one fix, as the tools of its language see it.

    Drafting calls the methods in the order in which they stand here. `survey` is for the held-out
    controls, which a copy chooses that was made before `narrow`.
    """

    endings: ClassVar[tuple[str, ...]]  # of the files that are code
    manifests: ClassVar[tuple[str, ...]]  # a folder with one of these files is a project's

    def __init__(self, tree: Tree, request: Request, options: Options, limits: Limits) -> None:
        """`tree` is the project's folder at the fix."""
        self.tree, self.request, self.options = tree, request, options
        self.limits = limits  # the site's. Drafting raises them for a test that needs more
        self.name = ""  # this and the next two are what the project says of itself
        self.licences: list[str] = []
        self.links: list[str] = []
        self.notices: list[str] = []  # for the user, if there is a draft

    @classmethod
    def suits(cls, changes: list[str], paths: Collection[str], request: Request) -> bool:
        """Whether it takes a commit that has these paths, and changes some."""
        return any(path.endswith(cls.endings) for path in changes)

    def is_test_file(self, path: str) -> bool:
        """Whether the runner looks for tests in it."""
        raise NotImplementedError

    def belongs_to_tests(self, path: str) -> bool:
        """Whether every stage gets the fix's version of it."""
        return self.is_test_file(path) or bool(TEST_FOLDER.search(path))

    def is_source(self, path: str) -> bool:
        return path.endswith(self.endings) and not self.belongs_to_tests(path)

    def setups(self, versions: Versions) -> Iterator[Versions]:
        """Get ready to run tests, and give the trees with whatever stands in for a build.

        If no test goes from failing to passing, the next setup is tried.
        """
        raise NotImplementedError

    def survey(self, tree: Tree, tests: list[str], limits: Limits) -> tuple[Trial, Tree]:
        """Go over to these tests, and run as many as BUDGET allows, or all if the runner cannot
        be stopped. Also gives the files that had to change for that.
        """
        raise NotImplementedError

    def trial(self, tree: Tree, tests: Sequence[str], limits: Limits, seed: int = 0) -> Trial:
        """Run these files, folders or tests. A build has the seed 0."""
        raise NotImplementedError

    def advice(self) -> str:
        """What to try where tests do not load, do not run, or still fail. Whole sentences."""
        return ""

    def narrow(self, versions: Versions, trials: list[Trial], works: Callable[[], bool]) -> None:
        """Go over to only the packages that these trials need. `works` runs their tests again."""

    def idle_files(self, tree: Tree, tests: list[str]) -> list[str]:
        """Files that the runner reads, although these tests are unlikely to need them."""
        return []

    def keys(self, tests: list[str]) -> dict[str, object]:
        """For case.md, beside `tests` and `limits`."""
        return {}

    def files(self) -> Tree:
        """Further files of the family, such as a lock, by their paths in it."""
        return {}
