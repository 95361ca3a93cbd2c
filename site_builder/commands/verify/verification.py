"""What the checks of one family or bundle share: their settings, and what they have found."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from site_builder.model import Findings, Limits
from site_builder.options import Options
from site_builder.problems import ContentError, Denied, Kind, Problem

DISTRUST = "Do not rely on this copy."
ON_THIS_MACHINE = (Kind.OTHER_PYTHON, Kind.NOT_INSTALLED)  # no fault of the copy


class Found(Findings, kw_only=True):
    unchecked: dict[str, list[str]] = {}  # for each thing that was left, the cases that have it


@dataclass(frozen=True)
class Verification:
    limits: Limits = field(default_factory=Limits)
    own_templates: bool = False
    page_version: int = 1  # for a page that does not state its own
    findings: Found = field(default_factory=Found)
    options: Options = field(default_factory=Options)
    started: set[tuple[str, str]] = field(default_factory=set)  # scripts, by family and stage

    def leave(self, what: str, where: str) -> None:
        """Note something that could not be checked, and is no fault of the copy."""
        self.findings.unchecked.setdefault(what, []).append(where)

    def mismatch(self, path: str, case_id: str, cause: str) -> None:
        self.adopt(case_id, [Problem(path, cause)])

    def adopt(self, case_id: str, problems: Iterable[Problem]) -> None:
        """Name the case in each, and drop advice that is meant for its author."""
        for problem in problems:
            cause = problem.cause if case_id in problem.cause else f"{case_id}: {problem.cause}"
            remedy = problem.remedy if problem.kind in ON_THIS_MACHINE else DISTRUST
            if problem.kind is Kind.NEWER_FORMAT:
                remedy = "A newer builder may have written it: upgrade, and verify it again."
            self.findings.problems.append(Problem(problem.path, cause, remedy, problem.line))

    @contextmanager
    def step(self, case_id: str) -> Iterator[None]:
        """A file that cannot be read ends this step, and no other."""
        try:
            yield
        except ContentError as error:
            self.adopt(case_id, error.problems)
        except Denied as denied:
            raise Denied(denied.tried, family=case_id) from None
