"""Whether each stage does what its role demands."""

from collections.abc import Iterator

from site_builder.judge.claims import claim_problems
from site_builder.model import Case, Ran, Role, Run
from site_builder.problems import Problem
from site_builder.values.encoding import identity
from site_builder.values.showing import brief


def stage_names(ran: Ran) -> list[str]:
    """Every stage that the family has, or that one of its records makes a claim about."""
    return list(dict.fromkeys(n for plan, _ in ran.cases for n in (*plan.stages, *plan.claims)))


def stage_problems(name: str, ran: Ran) -> list[Problem]:
    cases = [case for _, case in ran.cases if name in case.runs]
    return [
        *ran.problems.get(name, ()),
        *_beside_the_failure(name, [case for case in cases if case.with_role(Role.FAILURE)]),
        *_against_its_role(name, cases),
        *(problem for plan, case in ran.cases for problem in claim_problems(name, plan, case)),
        *_cautions(name, cases),
    ]


def same_variants(ran: Ran) -> Iterator[Problem]:
    """Warn of a family folder whose variants add pages and nothing else."""
    cases = ran.complete
    if len(cases) < 2 or not cases[0].suite.fixtures or cases[0].failure.stage.script:
        return
    first, *others = ([(row.input, row.expected) for row in case.rows] for case in cases)
    if all(identity(rows) == identity(first) for rows in others):
        cause = f"all {len(cases)} variants have the same fixtures"
        remedy = "Set `variants = 1`, or let the fixtures depend on the variant."
        yield Problem(ran.cases[0][0].origin.path, cause, remedy, warning=True)


def _at(run: Run, cause: str, remedy: str, warning: bool = False) -> Problem:
    return Problem(run.stage.solver.path, cause, remedy, run.stage.solver.line, warning)


def _listed(cases: list[Case]) -> str:
    return ", ".join(f"variant {case.about.variant or 1} ({case.about.id})" for case in cases)


def _beside_the_failure(name: str, cases: list[Case]) -> Iterator[Problem]:
    """An attempt must differ from the failure, and every stage must have its fixtures."""

    def code(run: Run) -> object:
        return {path: data.strip() for path, data in run.stage.tree.items()}

    def fixtures(run: Run) -> list[object]:
        return [(row.check, row.expected) for row in run.result.observations]

    for case in cases:
        run = case.runs[name]
        if run.stage.role is Role.ATTEMPT and code(run) == code(case.failure):
            cause = f"the attempt is the same as {case.failure.stage.name}"
            yield _at(run, cause, "Write the fix that someone would try first, or remove it.")
            break
    if odd := [case for case in cases if fixtures(case.runs[name]) != fixtures(case.failure)]:
        cause = f"{name} has other fixtures than {odd[0].failure.stage.name} on {_listed(odd)}"
        yield _at(odd[0].runs[name], cause, "Give every stage the same ones.")


def is_as_its_role_says(run: Run) -> bool:
    """A repair passes every fixture, and any other stage fails one."""
    return run.result.passed == (run.stage.role is Role.REPAIR)


def _against_its_role(name: str, cases: list[Case]) -> Iterator[Problem]:
    wrong = [case for case in cases if not is_as_its_role_says(case.runs[name])]
    if not wrong:
        return
    run = wrong[0].runs[name]
    if row := next((row for row in run.result.observations if not row.passed), None):
        cause = (
            f"{name} fails on {_listed(wrong)}; first on `{row.check}`: "
            f"expected {brief(row.expected)}, got {brief(row.actual)}"
        )
        yield _at(run, cause, f"Mend it or the fixture; `check {wrong[0].about.id}` shows more.")
    else:
        cause = f"{name} passes every fixture of {_listed(wrong)}"
        yield _at(run, cause, "Add a fixture that it fails.")


def _cautions(name: str, cases: list[Case]) -> Iterator[Problem]:
    """A warning if the stage may run out of time on a slower machine."""
    for case in cases:
        run = case.runs[name]
        for row in run.result.observations:
            if row.note.cpu > case.suite.limits.seconds / 4:
                where = f"`{row.check}` of {case.about.id}"
                cause = f"{name} uses over a quarter of its time limit on {where}"
                yield _at(run, cause, "Shrink the input, or raise [limits] seconds.", True)
                return


def _first_change(name: str, first: Ran, second: Ran) -> tuple[Run, str] | None:
    """The first fixture on which a stage differs between two runs of its family."""
    again = {case.about.id: case.runs.get(name) for case in second.complete}
    for case in first.complete:
        if run := case.runs.get(name):
            other = again.get(case.about.id)
            rows = other.result.observations if other else []
            for index, row in enumerate(run.result.observations):
                if index >= len(rows) or identity(rows[index].recorded) != identity(row.recorded):
                    return run, f"`{row.check}` of {case.about.id}"
    return None


def repeat_changes(name: str, first: Ran, second: Ran) -> list[Problem]:
    """A problem if a stage gives something else when it is run again in the same way."""
    if not (found := _first_change(name, first, second)):
        return []
    cause = f"{name} gives another result each time, on {found[1]}, so nobody could check it"
    return [_at(found[0], cause, "Pass the time in, and seed every source of chance.")]


def seed_changes(name: str, first: Ran, second: Ran) -> list[Problem]:
    """A warning if a stage's results depend on the hash seed."""
    if not (found := _first_change(name, first, second)):
        return []
    cause = f"{name} changes with the hash seed, on {found[1]}"
    return [_at(found[0], cause, "Do not depend on set order, time or chance.", True)]


def order_changes(name: str, in_order: Ran, alone: Ran) -> list[Problem]:
    """A warning if a fixture gives something else in a process of its own."""
    if not (found := _first_change(name, in_order, alone)):
        return []
    cause = f"what {name} gives on {found[1]} depends on the fixtures before it"
    remedy = "Leave no state outside the case's own code, as in a logger or a file."
    return [_at(found[0], cause, remedy, True)]
