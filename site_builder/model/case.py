"""What a run observes, the `Suite` that does the running, and the cases that come of it."""

import json
import time
from collections.abc import Generator, Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Protocol

from msgspec import Meta, Struct

from site_builder.model.family import (
    HELD,
    STAGE_NAMES,
    About,
    Environment,
    Family,
    File,
    Fixture,
    Limits,
    Plan,
    Role,
    Site,
    Stage,
    Tree,
)
from site_builder.problems import ContentError, Problem

if TYPE_CHECKING:
    from site_builder.sandbox.runtime import Runtime


Follow = dict[str, list[tuple[int, int]]]  # for each file, the spans of lines to record
Text = Annotated[str, Meta(max_length=2000)]
# Why a recording stops early. After "skipped" comes one last step: the end of a long run.
End = Literal["", "long", "skipped", "stuck", "died", "unsteady"]


class TestDetail(Struct, frozen=True, omit_defaults=True):
    """Where a test is, and why it failed. It is published, and enters no digest."""

    path: str  # in the working folder
    first_line: int
    last_line: int
    failed_line: int = 0
    left: str = ""  # the two sides of the comparison that failed, as Python prints them
    operator: str = ""
    right: str = ""
    message: str = ""
    parameters: str = ""  # of a failed test that has any, as keyword arguments
    expected: Literal["", "left", "right"] = ""  # the side that the test states, if it is clear

    @property
    def sides(self) -> tuple[str, str]:
        """Actual and expected, where they can be told apart. Otherwise left and right."""
        if self.expected == "left":
            return self.right, self.left
        return self.left, self.right


class Note(Struct, frozen=True, omit_defaults=True):
    """What is known of an observation beyond its record."""

    error: str = ""  # the class of the exception that a call raised
    message: str = ""
    places: list[tuple[str, int]] = []  # the files and lines that it passed through, innermost last
    printed: str = ""
    cpu: float = 0.0
    test: TestDetail | None = None


class Observation(Struct, frozen=True, omit_defaults=True):
    check: str
    input: list[Any] | dict[str, Any] | None  # None for a test, and where no one call was made
    actual: Any
    expected: Any
    outcome: str
    passed: bool
    typed_expected: Any = None  # where printing lost a type, such as a tuple's
    indirect: bool = False  # the script did more than compare what one call of solve gave
    note: Note = Note()

    @property
    def recorded(self) -> dict[str, Any]:
        """The observation as a record has it."""
        row = {"check": self.check, "input": self.input, "actual": self.actual}
        row |= {"expected": self.expected, "outcome": self.outcome, "passed": self.passed}
        if self.typed_expected is not None:
            row["typed_expected"] = self.typed_expected
        if self.indirect:
            row["indirect"] = True
        return row


class Result(Struct, frozen=True):
    """What one stage did on one variant."""

    observations: list[Observation]
    exit_code: int
    stdout: str
    stderr: str
    elapsed_ms: float
    observed_at: str
    variants: int = 0  # how many variants a stored script lists, if that is known

    @classmethod
    def of(cls, rows: list[Observation], seconds: float, observed_at: str) -> "Result":
        """These observations, with what a script of ours prints for them."""
        passed = all(row.passed for row in rows)
        printed = [
            {"check": row.check, "outcome": row.outcome, "passed": row.passed} for row in rows
        ]
        stdout = json.dumps({"observations": printed, "passed": passed})
        stderr = "".join(
            f"{row.check}: {row.note.error}: {row.note.message}\n"
            for row in rows
            if row.outcome == "raised" and row.note.error
        )
        return cls(
            rows, int(not passed), f"{stdout}\n", stderr, round(seconds * 1000, 3), observed_at
        )

    @property
    def score(self) -> int:
        return sum(row.passed for row in self.observations)

    @property
    def passed(self) -> bool:
        return all(row.passed for row in self.observations)

    @property
    def tests(self) -> dict[str, TestDetail]:
        """By name, where the fixtures are tests."""
        return {row.check: row.note.test for row in self.observations if row.note.test}


class Step(NamedTuple):
    """A line that ran, and what came of it."""

    path: Text
    line: Annotated[int, Meta(ge=0, lt=2**31)]
    depth: Annotated[int, Meta(ge=0, le=2000)]
    changes: Annotated[dict[Text, Text], Meta(max_length=200)]
    event: Literal["", "call", "return", "raise", "yield", "wait"]
    detail: Text  # the function that is called, or the value that leaves it


class Recording(Struct, frozen=True):
    steps: Annotated[list[Step], Meta(max_length=10_000)]
    end: End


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
    environment: Environment = Environment()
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

    def run(self, tree: Tree) -> Generator[Observation, None, None]:
        """One observation for each fixture, as they come.

        Raises Unrunnable, and Denied where a fixture fails after the sandbox refused it something.
        """
        raise NotImplementedError

    def run_guarded(self, tree: Tree, signs: set[str]) -> Generator[Observation, None, None]:
        """As `run`, while it adds to `signs` each way in which the code meddles with its judge."""
        return self.run(tree)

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
        slot = f"{stage.name}/{plan.about.variant}/{way}"
        if stage.role is Role.REPAIR:
            slot = HELD + slot
        inputs = (self, stage.tree, stage.script and stage.script.text)
        return cache.get(slot, inputs, Result, lambda: self.observe(plan, stage))

    def settled(self, case: "Case", cache: Cache) -> "Case":
        """The case with what is known only once its failure has run, such as its tests' names."""
        return case

    def of_tests(
        self, tests: Sequence[str], doctests: bool, required: Sequence[str] = ()
    ) -> "Suite | None":
        """The suite for other tests, such as a held-out folder. None unless its fixtures are tests.

        All `tests` run. Those named in `required` count, and fail by skipping or vanishing.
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

    @property
    def needs_this_machine(self) -> bool:
        """Whether it runs with something that a cluster's workers do not have."""
        return not self.environment.is_bare

    def is_code(self, path: str) -> bool:
        """Whether a file is in the language of the case."""
        return path.endswith(".py")

    def files_of_tests(self, tree: Tree) -> set[str]:
        """Those that an answer may not change, beyond the ones that Python's customs show."""
        return set()

    def tools(self) -> dict[str, str]:
        """The version of each tool that runs the fixtures, apart from Python."""
        return {}

    @property
    def rules(self) -> dict[str, Any]:
        """What the runner is told of it, as JSON."""
        return {"seconds": self.limits.seconds, "memory_mb": self.limits.memory_mb}


class Run(Struct, frozen=True):
    """One stage on one variant: the script that shows it, and what was observed."""

    stage: Stage
    script: str
    result: Result


class Case(Struct, frozen=True):
    """One variant of a family, with a run of each stage."""

    about: About
    suite: Suite
    runs: dict[str, Run]  # by the name of the stage
    repair_note: str | None = None
    signature: str = ""  # the parameters of the function under test, as a caller meets them

    def with_role(self, *roles: Role) -> dict[str, Run]:
        return {name: run for name, run in self.runs.items() if run.stage.role in roles}

    @property
    def failure(self) -> Run:
        return self.runs[STAGE_NAMES[Role.FAILURE]]

    @property
    def repair(self) -> Run | None:
        return next(iter(self.with_role(Role.REPAIR).values()), None)

    @property
    def wrong(self) -> dict[str, Run]:
        """The failure and the attempts."""
        return self.with_role(Role.FAILURE, Role.ATTEMPT)

    @property
    def rows(self) -> list[Observation]:
        return self.failure.result.observations

    @property
    def bundled_files(self) -> Tree:
        """Every file of the stages that no script holds, once, by its place in a bundle."""
        files = {}
        for run in self.runs.values():
            for path, place in sorted(run.stage.places.items()):
                files[place] = run.stage.tree[path]
        return files


class Ran(Struct, frozen=True):
    """What running a family gave. A stage that has a problem is missing from the cases."""

    cases: list[tuple[Plan, Case]] = []
    problems: dict[str | None, tuple[Problem, ...]] = {}  # by stage; the family's own under None
    runs: int = 0
    reused: int = 0

    @property
    def complete(self) -> list[Case]:
        """The cases whose failure ran. The others can be judged, but not shown."""
        return [case for _, case in self.cases if case.with_role(Role.FAILURE)]


class Findings(Struct, kw_only=True):
    """What every kind of work on a family reports."""

    ids: list[str] = []
    problems: list[Problem] = []
    runs: int = 0
    reused: int = 0
