"""What running a family gives: cases, each with a run of every stage."""

from msgspec import Struct

from site_builder.model.about import About
from site_builder.model.loaded import Plan, Stage, Tree
from site_builder.model.observed import Observation, Result
from site_builder.model.roles import STAGE_NAMES, Role
from site_builder.model.suite import Suite
from site_builder.problems import Problem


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
        stages = [run.stage for run in self.runs.values()]
        return {at: each.tree[path] for each in stages for path, at in sorted(each.places.items())}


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
