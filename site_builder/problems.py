"""The three ways to fail: a problem in the content, wrong usage, a fault of the machine."""

import contextlib
import difflib
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from typing import Any

import msgspec

ALIKE = 0.75  # two swapped letters in a word of four; `draft` and `date` are less alike
RUN_A_COMMAND = "run a command"  # which is denied before any code runs
GET_NAMESPACES = (
    "Install bubblewrap 0.7 or later (`apt install bubblewrap`), and allow user namespaces. On "
    "Ubuntu 24.04 that takes `sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
)


class Kind(StrEnum):
    """Marks the problems that some code treats in a way of its own."""

    OTHER = ""
    PLACEHOLDER = "placeholder"  # its remedy quotes the file
    NEWER_FORMAT = "newer format"  # a later release may have written the file
    NOT_INSTALLED = "not installed"  # the packages that a case needs
    OTHER_PYTHON = "other python"  # the record was made with another Python version


class Problem(msgspec.Struct, frozen=True):
    """Something in the content that its author has to mend, or, as a warning, may want to."""

    path: str
    cause: str
    remedy: str = ""
    line: int = 1
    warning: bool = False
    kind: Kind = Kind.OTHER

    def __str__(self) -> str:
        if self.warning:
            return f"{self.path}:{self.line}: warning: {self.message}"
        return f"{self.path}:{self.line}: {self.message}"

    @property
    def message(self) -> str:
        return f"{self.cause.rstrip('.')}. {self.remedy}".rstrip()


class ContentError(Exception):
    """Stops the work on one file or family. Whoever catches it collects its problems."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class UsageError(Exception):
    """The command cannot do what was asked, whatever the content is."""


class MachineError(Exception):
    """The builder or its machine failed. This is never cached or shown as a verdict."""


class Denied(MachineError):
    """A fixture failed after the sandbox had refused its code something, so that is no verdict."""

    def __init__(self, tried: str, observation: Any = None, family: str = "") -> None:
        super().__init__(tried, observation, family)
        self.tried, self.observation, self.family = tried, observation, family

    @property
    def cause(self) -> str:
        if self.tried == RUN_A_COMMAND:
            return "a family with a `command` needs namespaces"
        return f"its code tried to {self.tried}, which needs namespaces, and then failed"

    def __str__(self) -> str:
        return f"{self.family or 'a family'}: {self.cause}. {GET_NAMESPACES}"


def refuse(path: str, cause: str, remedy: str = "", line: int = 1) -> ContentError:
    return ContentError(Problem(path, cause, remedy, line))


@contextlib.contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """A ContentError ends the block, and its problems are added to these."""
    try:
        yield
    except ContentError as error:
        problems += error.problems


def errors(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if not problem.warning]


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word of which this one may be a misspelling."""
    return next(iter(difflib.get_close_matches(word.lower(), sorted(known), 1, ALIKE)), None)


def suggest(word: str, known: Collection[str]) -> str:
    if near := nearest(word, known):
        return f"Did you mean `{near}`?"
    return f"Use one of: {', '.join(sorted(known))}."
