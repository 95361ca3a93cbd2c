"""What a case's record says of it in words and keys."""

import re
from typing import Any, Literal

from msgspec import Struct, field

from site_builder.model.settings import (
    DEFAULT_ENTRY,
    Limits,
    Tolerance,
)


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
    limits: Limits | None = None  # where they are not the default ones
    requires: tuple[str, ...] = ()
    draft: bool = False
    harness: Any = None
    member_only: dict[str, Any] | None = None
    provenance: dict[str, Any] = field(default_factory=dict)
    extra: dict[str, Any] = {}  # the author's own keys, for templates

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source,) if isinstance(self.source, str) else self.source or ()


def family_title(title: str) -> str:
    return re.sub(r" · case \d+$", "", title)


def case_title(title: str, variant: int) -> str:
    return f"{family_title(title)} · case {variant:02}"
