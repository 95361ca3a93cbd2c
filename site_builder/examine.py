"""One family through load, run and judge. Every command starts its work on a family here."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec.structs import replace

from site_builder.judge import verdict
from site_builder.load.folder import HELD_FILES
from site_builder.load.source import Part, load_family
from site_builder.model import STAGES, Case, Family, Findings, Site
from site_builder.problems import ContentError, Problem, errors
from site_builder.run.cache import FamilyCache
from site_builder.run.family import FamilyRun

T = TypeVar("T")
SECOND_HASH_SEED = 1
SHOW_HELD = "Run `check --show-held` in private to see it."
MEMBER_ONLY = {
    "stages": ["fixed"],
    "fields": ["implementations.fixed", "verification.fixed", "harness", "repair"],
    "note": "The repair, its observations, its description and the scoring harness are held "
    "for members.",
}


class Examination:
    def __init__(
        self, parts: list[Part], site: Site, store: FamilyCache, show_held: bool = False
    ) -> None:
        self.site, self.store, self.show_held = site, store, show_held
        self.findings = Findings()
        self.family: Family | None = None
        self.ran: verdict.Ran = []
        try:
            self.family = load_family(parts, site)
        except ContentError as error:
            self.findings.problems += [self._unquoted(each, parts) for each in error.problems]
            return
        run = FamilyRun(self.family, site, store)
        self.ran = run.cases()
        for name, problems in run.problems.items():
            self.report(problems, about_repair=name == "fixed")
        for name in STAGES:
            self.report(
                verdict.stage_problems(name, self.ran + run.incomplete),
                about_repair=name == "fixed",
            )
        plans = [plan for plan, _ in self.ran] or self.family.plans
        self.findings.ids = [plan.about.id for plan in plans]
        self.findings.runs, self.findings.reused = len(run.reused), sum(run.reused.values())

    def _unquoted(self, problem: Problem, parts: list[Part]) -> Problem:
        """What is left to fill in is given in the file's own words, which may be held."""
        held = any(part.path == problem.path and part.role in HELD_FILES for part in parts)
        if held and self.store.held and not self.show_held and problem.cause == "not filled in yet":
            return replace(problem, remedy=SHOW_HELD)
        return problem

    @property
    def sound(self) -> bool:
        return not errors(self.findings.problems)

    @property
    def held(self) -> bool:
        return bool(self.family and self.family.held)

    @property
    def cases(self) -> list[Case]:
        """With the repair, held or not."""
        return [
            replace(case, about=replace(case.about, member_only=None))
            if "fixed" in case.stages
            else case
            for _, case in self.ran
        ]

    @property
    def public_cases(self) -> list[Case]:
        """The same whether or not the files of a held repair are at hand."""
        if not self.held:
            return self.cases
        return [
            Case(
                replace(
                    case.about, member_only=case.about.member_only or MEMBER_ONLY, harness=None
                ),
                case.rules,
                {name: stage for name, stage in case.stages.items() if name != "fixed"},
            )
            for _, case in self.ran
        ]

    def report(self, problems: Iterable[Problem], about_repair: bool = False) -> None:
        for problem in problems:
            if about_repair and self.held and not self.show_held:  # a build's log may be public
                cause = f"this held file has a {'warning' if problem.warning else 'problem'}"
                problem = Problem(problem.path, cause, SHOW_HELD, warning=problem.warning)
            if problem not in self.findings.problems:
                self.findings.problems.append(problem)

    def with_repair(self, step: Callable[[Family, list[Case], FamilyCache], T]) -> T | None:
        """Take a further step that runs the repair or the generator, if all is sound so far."""
        if self.family and self.sound:
            try:
                return step(self.family, self.cases, self.store)
            except ContentError as error:
                self.report(error.problems, about_repair=True)
        return None

    def try_second_hash_seed(self) -> None:
        if self.family and self.sound:
            again = FamilyRun(self.family, self.site, self.store, SECOND_HASH_SEED).cases()
            for name in STAGES:
                self.report(
                    verdict.seed_changes(name, self.ran, again), about_repair=name == "fixed"
                )
