"""What the load step gives: the site's settings, and each family with its plans and stages."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from site_builder.common import limits
from site_builder.problems import Problem

# What a public record says in place of a held repair. It is part of the digest.
MEMBER_ONLY = {
    "stages": ["fixed"],
    "fields": ["implementations.fixed", "verification.fixed", "harness", "repair"],
    "note": "The repair, its observations, its description and the scoring harness are held "
    "for members.",
}

HELD = "held/"  # starts the name of each slot in the cache that tells something of the repair


Repair = Literal["public", "members"]
Tolerance = Annotated[float, Meta(ge=0, lt=1)]
Seconds = Annotated[float, Meta(ge=0.01, le=limits.SECONDS)]
Megabytes = Annotated[int, Meta(ge=64, le=limits.MEMORY_MB)]
DEFAULT_ENTRY = "solve"


Tree = dict[str, bytes]  # files, by their paths from the top of a folder
SOLVER_FILE = "solver.py"  # what a stage of one file is called when it runs


class Role(StrEnum):
    """What a stage has to show. Code asks for a stage's role, and never for its name."""

    FAILURE = "failure"  # the fault: it fails a fixture
    ATTEMPT = "attempt"  # a plausible fix that still fails one
    REPAIR = "repair"  # it passes them all


# Each role's stage, as files, records and pages name it, in the order in which they are shown.
STAGE_NAMES = {Role.FAILURE: "broken", Role.ATTEMPT: "attempt", Role.REPAIR: "fixed"}
ROLES = {name: role for role, name in STAGE_NAMES.items()}


def role_of(stage_name: str) -> Role | None:
    """A stage's role is the first word of its name."""
    return ROLES.get(re.split("[-_]", stage_name)[0])


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Seconds = 2.0
    memory_mb: Megabytes = 512


COMMAND_LIMITS = Limits(seconds=60.0, memory_mb=2048)  # for a whole command, with its compiler
REPORTS = ("junit", "tap", "go")
# Where tests and their data lie, by the customs of many languages.
TEST_PATH = re.compile(
    r"(^|/)(tests?|specs?|testdata|held-out|__tests__|__mocks__|(tap-|__)snapshots(__)?)/"
    r"|(^|[/._-])(test|spec)(-d)?\.\w+$"
)


class Environment(Struct, frozen=True):
    """The Python that runs a family, and the packages that it has there."""

    python: str = ""  # such as "3.9". Without it, the builder's
    requires: tuple[str, ...] = ()  # pins, each with any marker of the systems that need it
    hashes: dict[str, tuple[str, ...]] = {}  # of the files that each pin allows
    release: str = ""  # of that Python on this machine, such as "3.9.18", once it is known

    def __hash__(self) -> int:
        return hash((self.python, self.requires))

    @property
    def is_bare(self) -> bool:
        return not (self.python or self.requires)

    @property
    def names(self) -> set[str]:
        """The packages' names, each in the one spelling of PEP 503."""
        names = (re.split(r"[^\w.-]", pin)[0] for pin in self.requires)
        return {re.sub(r"[-_.]+", "-", name).lower() for name in names}


class Site(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings in site.toml."""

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
    export: bool = True
    pyodide: str = ""
    show_strength: bool | Literal["functions"] = False
    featured: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    feed_id: str = ""
    editor: str = ""
    language: str = "en"
    repository: str = ""
    logo: str = ""
    variants: Annotated[int, Meta(ge=1, le=limits.VARIANTS)] | None = None
    extra: dict[str, Any] = {}
    limits: Limits = Limits()

    @property
    def base_path(self) -> str:
        return re.sub(r"^https?://[^/]+", "", self.base_url) or "/"


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A part of a write-up under a heading that its author chose. Both are Markdown."""

    heading: str
    text: str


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
    sections: tuple[Section, ...] = ()
    language: str = ""  # where it is not the site's
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()  # search finds them, and no page shows them
    date: str | None = None
    source: str | tuple[str, ...] | None = None
    tolerance: Tolerance | None = None
    keeps_arguments: bool = False
    withdrawn: str | None = None
    replaced_by: str | None = None
    kind: str = ""  # which suite runs it: see suites/table.py
    entry: str = DEFAULT_ENTRY
    accept: str = ""  # the code that decides where several answers are right
    tests: tuple[str, ...] = ()  # the node ids, files and folders that select its tests
    doctests: bool = False
    command: str = ""  # these three run its tests, in any language
    report: str = ""
    tools: tuple[str, ...] = ()
    limits: Limits | None = None  # where they are not the default ones
    python: str = ""  # these three are its Environment
    requires: tuple[str, ...] = ()
    hashes: dict[str, tuple[str, ...]] = {}
    draft: bool = False
    harness: Any = None
    member_only: dict[str, Any] | None = None
    provenance: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, Any] = {}  # the author's own keys, for templates

    @property
    def environment(self) -> Environment:
        return Environment(self.python, self.requires, self.hashes)

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source,) if isinstance(self.source, str) else self.source or ()


def family_title(title: str) -> str:
    return re.sub(r" · case \d+$", "", title)


def case_title(title: str, variant: int) -> str:
    return f"{family_title(title)} · case {variant:02}"


class File(Struct, frozen=True):
    """Text, the name that messages give it, and the line on which it starts."""

    path: str
    text: str
    line: int = 1


class Fixture(NamedTuple):
    label: str
    arguments: Any  # a list, or a dict of keyword arguments
    expected: Any


class Claim(Struct, frozen=True):
    """What a record says that a stage did. It is checked, never believed."""

    observations: list[dict[str, Any]] | None = None
    exit_code: int | None = None
    passed: bool | None = None


class Stage(Struct, frozen=True):
    """One version of a case's code. A lone solver is a tree of one file."""

    name: str
    role: Role
    tree: Tree  # its whole working folder: shared files, tests, and its own on top
    files: tuple[File, ...]  # its own code, as its author wrote it
    origins: dict[str, str]  # where each file of the tree was read from, for messages
    places: dict[str, str] = {}  # where each lies in the bundle. A lone solver is in its script
    script: File | None = None  # what its record has, if it comes from one
    note: str | None = None  # Markdown. The first repair's is the case's `repair_note` instead

    @classmethod
    def of_solver(cls, name: str, role: Role, solver: File) -> "Stage":
        return cls(
            name, role, {SOLVER_FILE: solver.text.encode()}, (solver,), {SOLVER_FILE: solver.path}
        )

    @property
    def is_project(self) -> bool:
        """Whether its files lie in the bundle, and not in its script."""
        return bool(self.places)

    @property
    def solver(self) -> File:
        """Its first file of code, which messages about the stage point to."""
        return self.files[0]

    @property
    def own_paths(self) -> list[str]:
        """The paths in the working folder of the files that are this stage's own."""
        starts = (f"{self.name}/", f"{self.name}.py")
        paths = [path for path, place in self.places.items() if place.startswith(starts)]
        return paths or [SOLVER_FILE]


class Plan(Struct, frozen=True):
    """One case before it has run."""

    about: About
    origin: File  # where messages about the case as a whole point
    stages: dict[str, Stage]
    claims: dict[str, Claim] = {}
    repair_note: str | None = None
    derives: bool = False  # whether the family's other variants are to be derived from it


class Family(Struct, frozen=True):
    """One failure mechanism, loaded and not yet run."""

    name: str
    path: str
    plans: list[Plan]
    held: bool
    files: dict[str, File] = {}  # fixtures.py, generate.py and the like, by name
    warnings: tuple[Problem, ...] = ()  # from reading it
    shared: Tree = {}  # what fixtures.py and generate.py may import or read
    held_out_tests: Tree = {}  # by their paths in a working folder, which start with held-out/
    controls: Tree = {}  # the files of held-out/ that judge/controls.py reads, by their names
