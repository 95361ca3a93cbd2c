"""What the load step gives: a family, with its plans and their stages."""

from typing import Any, NamedTuple

from msgspec import Struct

from site_builder.model.about import About
from site_builder.model.roles import Role
from site_builder.problems import Problem

Tree = dict[str, bytes]  # files, by their paths from the top of a folder
SOLVER_FILE = "solver.py"  # what a stage of one file is called when it runs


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
    def solver(self) -> File:
        """Its first file of code, which messages about the stage point to."""
        return self.files[0]

    @property
    def own_paths(self) -> list[str]:
        """The paths in the working folder of the files that are this stage's own."""
        own = (f"{self.name}/", f"{self.name}.py")
        return [path for path, at in self.places.items() if at.startswith(own)] or [SOLVER_FILE]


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
