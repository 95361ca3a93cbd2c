"""A suite: the fixtures of one case, and the way to run any code on them."""

import time
from collections.abc import Generator, Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from msgspec import Struct

from site_builder.model.loaded import Family, File, Fixture, Plan, Stage, Tree
from site_builder.model.observed import Follow, Note, Observation, Recording, Result
from site_builder.model.roles import HELD, Role
from site_builder.model.settings import Limits, Site
from site_builder.problems import ContentError, Problem

if TYPE_CHECKING:
    from site_builder.model.case import Case
    from site_builder.sandbox.runtime import Runtime


class Unrunnable(Exception):
    """The code does not load, or its tests cannot be collected, so no fixture has run."""

    def __init__(self, doing: str, actual: Any, note: Note, remedy: str) -> None:
        super().__init__(doing, actual, note, remedy)
        self.doing, self.actual, self.note, self.remedy = doing, actual, note, remedy

    def __str__(self) -> str:
        return f"{self.doing}: {self.note.message}".removesuffix(": ")

    def in_stage(self, stage: Stage) -> ContentError:
        """The problem, at the file of the stage in which it arose."""
        path, line = stage.solver.path, stage.solver.line
        for place, number in self.note.places[-1:]:
            origin = stage.origins.get(place)
            if origin and origin.lower().endswith(place.rpartition(".")[2].lower()):
                path, line = origin, number or 1
        return ContentError(Problem(path, str(self), self.remedy, line))


class Cache(Protocol):
    def get(self, slot: str, parts: object, kind: Any, compute: Any) -> tuple[Any, bool]: ...


class Variants(NamedTuple):
    cases: "list[tuple[Plan, Suite]]"
    problems: tuple[Problem, ...] = ()  # of the fixtures. The stages are still loaded


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Suite(Struct, frozen=True, kw_only=True, tag=True):
    """A build, a grade, a mutant and `verify` are each `run` on another tree.

    It is plain data, so it is its own key in the cache. `replace` gives one with other fixtures.
    """

    limits: Limits
    requires: tuple[str, ...] = ()  # pinned packages, with all that they depend on
    fixtures: tuple[Fixture, ...] = ()  # those that are a plain call with an expected value
    hash_seed: int = 0
    repetition: int = 0  # runs with different numbers share no process, and so no address

    language: ClassVar[str] = "python"  # only Python has mutants, traces and the page's editor
    program: ClassVar[str] = ""  # in Python, the module of suites/inside/ that does its jobs
    noun: ClassVar[str] = "fixture"  # what pages and messages call one of its fixtures
    writes_scripts: ClassVar[bool] = True  # or else they come with a record, and stay as they are
    forgeable: ClassVar[bool] = False  # whether the code shares a process with what judges it

    @classmethod
    def variants(cls, plans: list[Plan], family: Family, site: Site, cache: Cache) -> Variants:
        """Each case of the family with its suite, including any that has to be derived."""
        raise NotImplementedError

    def run(self, tree: Tree, only: Sequence[str] = ()) -> Generator[Observation, None, None]:
        """One observation for each fixture, or for `only` these in their order, as they come.

        Raises Unrunnable, and Denied where a fixture fails after the sandbox refused it something.
        """
        raise NotImplementedError

    def script(self, case_id: str, stage: Stage) -> str:
        """A file that plain Python runs to observe the same. It is known before anything runs."""
        raise NotImplementedError

    def check(self, plan: Plan, stage: Stage, rows: list[Observation]) -> None:
        """Raise ContentError if a stage of the family cannot be published with these results."""

    def observe(self, plan: Plan, stage: Stage) -> Result:
        """Run a stage of the family. Raises ContentError if it is unfit for a page."""
        started = time.perf_counter()
        try:
            rows = list(self.run(stage.tree))
            self.check(plan, stage, rows)
        except Unrunnable as error:
            raise error.in_stage(stage) from None
        return Result.of(rows, time.perf_counter() - started, now())

    def result(self, plan: Plan, stage: Stage, cache: Cache) -> tuple[Result, bool]:
        """What `observe` gives, from the cache if nothing has changed, and whether it was there."""
        way = (self.hash_seed, self.repetition, self.in_separate_processes() == self)
        slot = f"{HELD if stage.role is Role.REPAIR else ''}{stage.name}/{plan.about.variant}/{way}"
        inputs = (self, stage.tree, stage.script and stage.script.text)
        return cache.get(slot, inputs, Result, lambda: self.observe(plan, stage))

    def settled(self, case: "Case", cache: Cache) -> "Case":
        """The case with what is known only once its failure has run, such as its tests' names."""
        return case

    def of_tests(
        self, tests: Sequence[str], doctests: bool, required: bool = False
    ) -> "Suite | None":
        """The suite for other tests, such as a held-out folder. None unless its fixtures are tests.

        Tests that are `required` are given by their names, and fail by skipping or vanishing.
        """
        return None

    def generated(self, file: File, sources: list[Any], shared: Tree) -> Iterable[tuple[Any, Any]]:
        """For each seed or list of draws, the arguments that generate.py gives, and its draws."""
        return ()

    def answered(self, tree: Tree, inputs: list[Any], patience: int = 1) -> Iterable[Observation]:
        """What the code gives on each input, as a fixture that it passes.

        An exception is an answer only if one of `fixtures` shows that it can be. The inputs after
        so many hangs or crashes are not tried.
        """
        return ()

    def reached(self, tree: Tree) -> dict[str, set[int]] | None:
        """The lines that the fixtures run, by file, where that can be told."""
        return None

    def keeps_no_state(self, tree: Tree) -> bool:
        """Whether no call of this code can affect the next. Its variants then share a process."""
        return False

    def may_vary(self, tree: Tree) -> bool:
        """Whether the code may draw on the clock or on chance, and so has to be run twice."""
        return True

    def in_separate_processes(self) -> "Suite":
        """The suite with a process for each fixture, where it can have that."""
        return self

    def record(self, tree: Tree, rows: list[Observation], follow: Follow) -> list[Recording | None]:
        """Each of these fixtures line by line, unless it then gives another result."""
        return [None] * len(rows)

    @property
    def runtime(self) -> "Runtime":
        """The Python that runs its script, with all that the script needs."""
        raise NotImplementedError

    def tools(self) -> dict[str, str]:
        """The version of each tool that runs the fixtures, apart from Python."""
        return {}

    @property
    def rules(self) -> dict[str, Any]:
        """What the runner is told of it, as JSON."""
        return {"seconds": self.limits.seconds, "memory_mb": self.limits.memory_mb}
