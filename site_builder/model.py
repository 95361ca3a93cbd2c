"""The values that pass between the steps. All case data in them is encoded (see harness.py)."""

import re
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from site_builder import limits
from site_builder.problems import Problem

STAGES = ("broken", "attempt", "fixed")
RECORD_FORMAT = 1

Repair = Literal["public", "members"]
Tolerance = Annotated[float, Meta(ge=0, lt=1)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Annotated[float, Meta(ge=0.01, le=limits.SECONDS)] = 2.0
    memory_mb: Annotated[int, Meta(ge=64, le=limits.MEMORY_MB)] = 512


class Site(Struct, frozen=True, forbid_unknown_fields=True):
    """site.toml"""

    format: int = 1
    name: str = "Case archive"
    description: str = "Software failures that you can run, each with its cause and its fixtures."
    base_url: str = ""
    id_prefix: str = "CASE"
    license: str = "CC0-1.0"
    created_by: str = ""
    method: str = "Every solver was run on every boundary fixture of this variant."
    variant_policy: str = "The variants of a family share its contract and differ in fixtures."
    limitations: str = "The results cover the fixtures shown and no other input."
    repair: Repair = "public"
    layout: Literal["full", "compact"] = "full"
    pyodide: str = ""
    show_strength: bool = False
    featured: tuple[str, ...] = ()
    limits: Limits = Limits()

    @property
    def base_path(self) -> str:
        return re.sub(r"^https?://[^/]+", "", self.base_url) or "/"


class Rules(Struct, frozen=True, omit_defaults=True):
    """How a solver is run and compared. The harness takes these as a dict."""

    seconds: float
    memory_mb: int
    tolerance: float | None = None
    keeps_arguments: bool = False
    json_numbers: bool = False  # records compare as JSON does, where 1 and 1.0 are one number


class File(Struct, frozen=True):
    """Text, the name that messages give it, and the line on which it starts."""

    path: str
    text: str
    line: int = 1


class Fixture(NamedTuple):
    label: str
    arguments: Any
    expected: Any


class About(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a record says of its case, apart from code and results."""

    id: str
    title: str
    category: str
    abstract: str
    root_cause: str
    contract: str
    family: str = ""
    variant: int | None = None
    evaluation_group: str = ""
    contract_signature: str | None = None
    failed_approach: str | None = None
    relevance: str | None = None
    limitations: str | None = None
    method: str | None = None
    variant_policy: str | None = None
    prose: Literal["text", "markdown"] = "text"
    tags: tuple[str, ...] = ()
    date: str | None = None
    source: str | None = None
    tolerance: Tolerance | None = None
    keeps_arguments: bool = False
    withdrawn: str | None = None
    harness: Any = None
    member_only: dict[str, Any] | None = None
    provenance: dict[str, Any] = field(default_factory=dict)


def family_title(title: str) -> str:
    return re.sub(r" · case \d+$", "", title)


def case_title(title: str, variant: int) -> str:
    return f"{family_title(title)} · case {variant:02}"


class Claim(Struct, frozen=True):
    """What a record says that a stage did. It is checked, never believed."""

    observations: list[dict[str, Any]] | None = None
    exit_code: int | None = None
    passed: bool | None = None


class Plan(Struct, frozen=True):
    """One case before it has run. A family's case has solvers; a record's has whole scripts."""

    about: About
    origin: File
    solvers: dict[str, File] = {}
    scripts: dict[str, File] = {}
    fixtures: list[Fixture] | None = None  # known beforehand only from a script that we wrote
    rules: Rules | None = None
    claims: dict[str, Claim] = {}
    repair: str | None = None
    derives: bool = False  # a record that stands for its other variants too


class Family(Struct, frozen=True):
    """What every reader gives: one failure mechanism, not yet run."""

    name: str
    path: str
    plans: list[Plan]
    held: bool
    files: dict[str, File] = {}  # fixtures.py, generate.py and the like, by name


class Observation(Struct, frozen=True, omit_defaults=True):
    check: str
    input: list[Any] | None
    actual: Any
    expected: Any
    outcome: str
    passed: bool
    typed_expected: Any = None  # where printing lost a type, such as a tuple's
    indirect: bool = False  # the script did more than compare what one call of solve gave


class Note(Struct, frozen=True, omit_defaults=True):
    """Help for the author about one observation. It is never published."""

    message: str = ""
    bases: list[str] = []
    lines: list[int] = []
    printed: str = ""
    slow: bool = False


class Result(Struct, frozen=True):
    """What one stage did on one variant."""

    observations: list[Observation]
    exit_code: int
    stdout: str
    stderr: str
    elapsed_ms: float
    observed_at: str
    notes: dict[int, Note] = {}
    listed: int = 0  # how long a record's script left its list `cases`

    @property
    def score(self) -> int:
        return sum(row.passed for row in self.observations)

    @property
    def passed(self) -> bool:
        return all(row.passed for row in self.observations)


class Stage(Struct, frozen=True):
    solver: File
    script: str
    result: Result


class Case(Struct, frozen=True):
    about: About
    rules: Rules
    stages: dict[str, Stage]
    repair: str | None = None

    @property
    def rows(self) -> list[Observation]:
        return self.stages["broken"].result.observations

    @property
    def fixtures(self) -> list[Fixture]:
        """Those that any solver can be tried on."""
        return [
            Fixture(row.check, row.input, row.typed_expected or row.expected)
            for row in self.rows
            if not row.indirect
        ]


class HeldRepair(Struct, frozen=True):
    """All that members alone may see of a family. No public renderer is given one."""

    cases: list[Case]
    held_out: list[Fixture]
    files: dict[str, File]


class Link(Struct, frozen=True):
    id: str
    title: str


class Neighbours(Struct, frozen=True):
    previous: Link | None = None
    next: Link | None = None
    related: tuple[Link, ...] = ()


class Strength(Struct, frozen=True):
    killed: int
    mutants: int


class Showing(Struct, frozen=True):
    """A family as the public may see it."""

    cases: list[Case]
    neighbours: Neighbours
    held: bool = False
    held_was_run: bool = False
    sealed: bool = False
    strength: Strength | None = None


class Summary(Struct, frozen=True):
    """What listings, feeds and search need of a family."""

    ids: list[str]
    title: str
    category: str
    tags: tuple[str, ...]
    abstract: str
    search_text: str
    date: str
    scores: dict[str, int]
    checks: int
    access: str
    withdrawn: bool
    example: tuple[str, str, str] | None  # a short failing call, its expected and its actual value


class Page(Struct, frozen=True):
    """A standing page, such as About."""

    slug: str
    title: str
    markdown: str
    order: int


class Findings(Struct, kw_only=True):
    """What every kind of work on a family reports."""

    ids: list[str] = []
    problems: list[Problem] = []
    runs: int = 0
    reused: int = 0


class Task(Struct, frozen=True):
    """One line of tasks.jsonl, compressed, with what the dataset card says of it."""

    packed: bytes
    split: str
    creator: str
    license: str
