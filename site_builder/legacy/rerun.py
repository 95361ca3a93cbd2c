"""Run the code of a record of format 1 or 2 with today's suites, for `verify`."""

from typing import Any

import msgspec
from msgspec.structs import replace

from site_builder.judge import verdict
from site_builder.legacy.records import cannot_be_repeated
from site_builder.model import Case, Family, Observation, Ran, Result, Run, Site, Unrunnable
from site_builder.problems import ContentError, Problem, errors, refuse
from site_builder.suites.stored import printed_rows
from site_builder.suites.table import SUITES
from site_builder.work.cache import ResultCache


def _fill_gaps(
    fresh: list[Observation], recorded: list[dict[str, Any]], are_tests: bool
) -> tuple[list[Observation], list[str]]:
    """The fresh rows, with the recorded one wherever there can be none, and the labels of those."""
    pairs: list[tuple[dict[str, Any], Observation | None]]
    if are_tests:  # earlier releases also ran tests that pytest skips
        by_name = {row.check: row for row in fresh}
        pairs = [(old, by_name.get(str(old.get("check")))) for old in recorded]
    elif len(fresh) == len(recorded):
        pairs = list(zip(recorded, fresh, strict=True))
    else:
        return fresh, []
    rows, gaps = [], []
    for old, row in pairs:
        if row is None:
            row = msgspec.convert(old, Observation)
            gaps.append(row.check)
        elif cannot_be_repeated(old) and old["actual"] != row.actual:
            row = replace(row, actual=old["actual"], outcome="wrong", passed=False)
            gaps.append(row.check)
        rows.append(row)
    return rows, gaps


def rerun(family: Family, record: dict[str, Any]) -> tuple[Case, list[str]]:
    """The case as its release saw it, and what could not be run again. Raises ContentError."""
    cache, kind = ResultCache(), family.plans[0].about.kind
    [(plan, suite)] = SUITES[kind].variants(family.plans, family, Site(), cache).cases
    if record.get("format") == 1:
        suite = suite.in_separate_processes()
    runs, gaps = {}, []
    for name, stage in plan.stages.items():
        stored = record["verification"].get(name, {})
        try:
            fresh = list(suite.run(stage.tree))
            rows, labels = _fill_gaps(fresh, stored.get("observations") or [], kind == "tests")
        except Unrunnable as error:
            raise error.in_stage(stage) from None
        except msgspec.ValidationError:
            raise refuse(plan.origin.path, f"an observation of {name} is damaged") from None
        gaps += [f"`{label}` of {plan.about.id} ({name})" for label in labels]
        stdout = str(stored.get("stdout"))
        exit_code = int(not all(row.passed for row in rows))
        script = record["implementations"][name]["source"]
        runs[name] = Run(stage, script, Result(rows, exit_code, stdout, "", 0.0, ""))
    case = suite.settled(Case(plan.about, suite, runs, plan.repair_note), cache)

    ran = Ran([(plan, case)])
    problems: list[Problem] = []
    for name in verdict.stage_names(ran):
        problems += verdict.stage_problems(name, ran)
    if errors(problems):
        raise ContentError(*errors(problems))
    for name, run in runs.items():
        printed = printed_rows(run.result.stdout.strip().rpartition("\n")[2])
        observed = [(row.check, row.passed) for row in run.result.observations]
        if [(row.check, row.passed) for row in printed] != observed:
            cause = f"the {name} script prints something other than is recorded"
            raise refuse(plan.origin.path, cause, "", plan.origin.line)
    return case, gaps
