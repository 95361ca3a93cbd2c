"""A family that has been run and judged, and how much of it the public may see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import asdict, replace

from site_builder.model import MEMBER_ONLY, Case, Family, Findings, Ran, Role, role_of
from site_builder.problems import ContentError, Problem, errors
from site_builder.sandbox.python_jobs import one_process
from site_builder.work.cache import ResultCache

T = TypeVar("T")

SHOW_HELD = "Run `check --show-held` in private to see it."


class HeldDetail(Problem, frozen=True):
    """A problem of a held file, told in full because the maintainer asked for that."""


def concealed(problem: Problem, family: str) -> Problem:
    """All that a log, which may be public, says of a problem in a held file of this family."""
    cause = f"a held file has a {'warning' if problem.warning else 'problem'}"
    return Problem(family, cause, SHOW_HELD, warning=problem.warning)


@dataclass
class Examined:
    family: Family  # one that could not be loaded has no cases, and is not sound
    ran: Ran
    results: ResultCache
    show_held: bool
    place: str  # the family's folder, or its first record's file
    held_files: dict[str, str]  # the path of each, by its name in the family
    findings: Findings = field(default_factory=Findings)

    @property
    def sound(self) -> bool:
        return not errors(self.findings.problems)

    @property
    def held(self) -> bool:
        return self.family.held

    @property
    def cases(self) -> list[Case]:
        """The cases, including a repair that is held for members."""
        cases = []
        for case in self.ran.complete:
            if case.repair:
                case = replace(case, about=replace(case.about, member_only=None))
            cases.append(case)
        return cases

    @property
    def public_cases(self) -> list[Case]:
        """The cases without a held repair. They are the same whether or not its files are here."""
        if not self.held:
            return self.cases
        cases = []
        for case in self.ran.complete:
            member_only = case.about.member_only or MEMBER_ONLY
            about = replace(case.about, member_only=member_only, harness=None)
            cases.append(replace(case, about=about, runs=case.wrong, repair_note=None))
        return cases

    def _names_held_file(self, problem: Problem) -> bool:
        return any(
            problem.path == path or ("/" in name and name in problem.message)
            for name, path in self.held_files.items()
        )

    def report(self, problems: Iterable[Problem], about_repair: bool = False) -> None:
        """Add problems. Those of a held file lose its path and their details."""
        for problem in problems:
            if (about_repair and self.held) or self._names_held_file(problem):
                if self.show_held:
                    problem = HeldDetail(**asdict(problem))
                else:
                    problem = concealed(problem, self.place)
            if problem not in self.findings.problems:
                self.findings.problems.append(problem)

    def report_stage(self, name: str, problems: Iterable[Problem]) -> None:
        self.report(problems, about_repair=role_of(name) is Role.REPAIR)

    def with_repair(self, step: Callable[[Family, list[Case], ResultCache], T]) -> T | None:
        """Do a step that runs the repair or the generator. None if the family has a problem."""
        if self.sound:
            try:
                with one_process(not self.family.held):
                    return step(self.family, self.cases, self.results)
            except ContentError as error:
                self.report(error.problems, about_repair=True)
        return None
