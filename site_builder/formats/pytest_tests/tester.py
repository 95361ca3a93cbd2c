"""The builder's side of pytest_jobs.py: run tests on a tree of files, and get validated replies."""

import contextlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from site_builder.common import limits
from site_builder.formats.pytest_tests.settings import SETTINGS_FILES
from site_builder.model import Rules, TestDetail, Tree
from site_builder.sandbox.client import Sandbox
from site_builder.sandbox.replies import Answer, Ended

COLLECT = -1
TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|test.*\.txt")  # as pytest finds them
Outcome = Literal["passed", "wrong", "raised", "skipped", "timeout", "limit", "crashed"]


class CollectionError(msgspec.Struct, frozen=True):
    path: str
    line: int
    message: str
    missing: str = ""  # the module that was not found, if that is the cause


class TestReply(Answer, frozen=True):
    """What collecting the tests gave, or what one of them did."""

    tests: list[tuple[str, TestDetail]] = msgspec.field(default_factory=list)
    errors: list[CollectionError] = msgspec.field(default_factory=list)
    renamed: bool = False  # an id held an address or a temporary path
    outcome: Outcome = "passed"
    error: str = ""
    denied: bool = False
    detail: TestDetail | None = None
    opened: list[str] = msgspec.field(default_factory=list)  # these three come from watching.py
    sought: list[str] = msgspec.field(default_factory=list)
    absent: list[str] = msgspec.field(default_factory=list)

    @property
    def stopped(self) -> bool:
        return self.outcome in ("timeout", "limit", "crashed")


class Tested(NamedTuple):
    name: str
    reply: TestReply
    detail: TestDetail


class Session(NamedTuple):
    collected: TestReply
    results: Iterator[Tested]  # the tests run, in pytest's order, as this is read


def _is_collected(path: str) -> bool:
    return bool(TEST_FILE.fullmatch(posixpath.basename(path)))


def files_of(tree: Tree, selection: Iterable[str]) -> list[str]:
    """The files that pytest has to collect for these node ids, files and folders."""
    files: list[str] = []
    for path in dict.fromkeys(each.partition("::")[0] for each in selection):
        below = (each for each in sorted(tree) if each.startswith(f"{path}/"))
        files += [path] if path in tree else filter(_is_collected, below)
    return list(dict.fromkeys(files))


def options_for(tree: Tree, files: list[str]) -> list[str]:
    """Pytest's options. They make it take its settings from the tree, and from nowhere above."""
    settings = next((name for name in SETTINGS_FILES if name in tree), None)
    has_doctests = any(path.endswith(".py") and b">>> " in tree.get(path, b"") for path in files)
    return [
        *("-c", settings or "/dev/null", "--rootdir=.", "--confcutdir=.", "--basetemp=.tmp"),
        *("-p", "no:cacheprovider", "-p", "no:faulthandler", "--maxfail=0"),
        *(["--doctest-modules"] if has_doctests else []),
    ]


def _tested(name: str, place: TestDetail, reply: TestReply | Ended) -> Tested:
    if isinstance(reply, Ended):
        reply = msgspec.convert({"outcome": reply.reason}, TestReply)
    return Tested(name, reply, reply.detail or place)


def arguments_for(tree: Tree, selection: Iterable[str]) -> list[str]:
    files = files_of(tree, selection)
    quiet = ("-q", "--tb=no", "--no-header", "--continue-on-collection-errors")
    return [*options_for(tree, files), *quiet, *(f"./{file}" for file in files)]


class Tester(Sandbox):
    program = "site_builder.formats.pytest_tests.pytest_jobs"
    libraries = (
        "pytest",
        "_pytest",
        "py",
        "pluggy",
        "iniconfig",
        "packaging",
        "pygments",
        "colorama",
    )
    opens_slowly = True

    @contextlib.contextmanager
    def session(
        self,
        tree: Tree,
        selection: Sequence[str],
        rules: Rules,
        variant: int = 1,
        most: int = limits.FIXTURES,
        first: Sequence[str] = (),
        watch: bool = False,
    ) -> Iterator[Session]:
        """Collect the selected tests, and run each as its result is read.

        The tests named in `first` run before the others. With `watch`, replies say which files
        were used and which modules were absent.
        """
        arguments = arguments_for(tree, selection)
        job = {"arguments": arguments, "selection": list(selection), "variant": variant}
        job |= {"first": list(first), "watch": watch}
        calls = [COLLECT, *range(most)]
        with contextlib.closing(self.ask("tests", job, calls, rules, TestReply, tree)) as replies:
            collected = next(replies)
            if isinstance(collected, Ended):
                cause = f"the process ends before the first test ({collected.reason})"
                collected = TestReply(errors=[CollectionError("", 1, cause)])
            pairs = zip(collected.tests, replies, strict=False)
            yield Session(collected, (_tested(*test, reply) for test, reply in pairs))
