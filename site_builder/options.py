"""What a command is given, and what it gives back."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from site_builder.problems import Problem, errors

Progress = Callable[[int, int], None]  # done and total
EXPORT_FORMATS = ("jsonl", "harbor")


def _is_sandbox_required() -> bool:
    return os.environ.get("SITE_BUILDER_REQUIRE_SANDBOX") != "0"


def _say_nothing(message: str) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class Options:
    """Where an archive is and how to run it. Each field is the command-line option of that name."""

    content: str | Path = "content"
    cache: str | Path | None = None
    private: str | Path | None = None
    jobs: int | None = None
    require_sandbox: bool = field(default_factory=_is_sandbox_required)
    merge_cache: Sequence[str | Path] = ()
    scheduler: str = ""
    send_held: bool = False
    progress: Progress | None = None
    strict: bool = False
    drafts: bool = False
    without_held_files: bool = False  # grade a task although its held files are absent
    install: bool = False
    show_held: bool = False  # tell all of a held file's problems, as no public log may
    announce: Callable[[str], None] = _say_nothing  # told of each slow step, such as installing

    @property
    def private_folder(self) -> Path | None:
        return Path(self.private) if self.private else None

    @property
    def cache_folder(self) -> Path:
        return Path(self.cache or Path(os.path.abspath(self.content)).parent / ".cache")


@dataclass(kw_only=True)
class Report:
    """How a command went."""

    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    cases: int = 0
    runs: int = 0
    reused: int = 0
    seconds: float = 0.0
    tasks: int = 0  # exported
    site_bytes: int | None = None  # None if no site was written

    @property
    def ok(self) -> bool:
        return not errors(self.problems)


@dataclass
class Scores:
    """If `report` has a problem, nothing was scored and the rest is empty."""

    report: Report
    summary: dict[str, Any] = field(default_factory=dict)
    samples: list[dict[str, Any]] = field(default_factory=list)
    tasks: list[dict[str, Any]] = field(default_factory=list)  # each with its results, by system
