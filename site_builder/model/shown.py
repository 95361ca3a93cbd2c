"""What the render step is given beside the cases, and what it gives to the rest of a build."""

from typing import Any

from msgspec import Struct

from site_builder.model.case import Case
from site_builder.model.family import File, Fixture

Links = dict[str, str]  # a local address as Markdown gives it, and where it leads in the site


class HeldRepair(Struct, frozen=True):
    """All that members alone may see of a family. No public renderer is given one."""

    cases: list[Case]
    held_out: list[Fixture]
    files: dict[str, File]
    traces: dict[str, dict[str, Any]] = {}  # by case id, with the step where the bug takes effect


class Link(Struct, frozen=True):
    id: str
    title: str


class Neighbours(Struct, frozen=True):
    previous: Link | None = None
    next: Link | None = None
    related: tuple[Link, ...] = ()
    links: Links = {}
    held_links: Links = {}  # those of a held repair's notes


class Strength(Struct, frozen=True):
    killed: int
    mutants: int


class PublicFamily(Struct, frozen=True):
    """A family as the public may see it."""

    cases: list[Case]
    neighbours: Neighbours
    held: bool = False
    held_was_run: bool = False
    sealed: bool = False
    strength: Strength | None = None
    traces: dict[str, dict[str, Any]] = {}  # by case id


class Summary(Struct, frozen=True):
    """What listings, feeds and search need of a family."""

    ids: list[str]
    title: str
    category: str
    tags: tuple[str, ...]
    abstract: str
    search_text: str
    date: str  # empty if it has none
    scores: dict[str, int]
    checks: int
    access: str
    withdrawn: bool
    example: tuple[str, str, str] | None  # a short failing call, its expected and its actual value
    kind: str = "function"  # or "project", "tests" or "command"
    programming_language: str = "Python"
    lines: int = 0  # of the broken code
    name: str = ""  # the family's, which outlasts a change of title
    draft: bool = False


class Withdrawal(Struct, frozen=True):
    reason: str
    replaced_by: str | None


class Page(Struct, frozen=True):
    """A standing page, such as About."""

    slug: str
    title: str
    markdown: str
    order: int
    path: str = ""  # of its file
    line: int = 1  # on which `markdown` starts there
    former_slug: str = ""  # where an earlier release put it
    links: Links = {}


class Task(Struct, frozen=True):
    """One line of tasks.jsonl, compressed, with what the dataset card says of it."""

    packed: bytes
    size: int  # before it was compressed
    format: str
    split: str
    creator: str
    license: str


class Published(Struct, frozen=True):
    """What the rest of a build needs of a family, once its own files are made."""

    summary: Summary
    task: Task | None
    sealed_snippets: bytes  # for the leak audit: what came of running a held repair, sealed
    public_snippets: list[bytes]  # for the leak audit: text that the family shows in any case
