"""Run the archive to get its tasks, and the answer key by which `score` judges each."""

from functools import partial
from typing import Any

import msgspec

from site_builder.archive import Archive, count, drop_problems_if_withdrawn
from site_builder.benchmark import tasks
from site_builder.benchmark.prompts import prompt_of, statement_for_an_agent, what_failed
from site_builder.benchmark.tasks import task_line
from site_builder.benchmark.workspace import Workspace, workspace_of
from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.content.source import Part, Source
from site_builder.judge.controls import checked_controls
from site_builder.judge.decoys import Decoys, decoys_of
from site_builder.judge.examined import Examined
from site_builder.judge.held_out import held_out
from site_builder.model import (
    HELD,
    Case,
    Findings,
    Limits,
    Observation,
    Site,
    Task,
    Tree,
    family_title,
)
from site_builder.pipeline import examine
from site_builder.problems import Problem
from site_builder.suites import exports
from site_builder.suites.exports import failure_of
from site_builder.work.cache import ResultCache


class AnswerKey(msgspec.Struct, frozen=True):
    """What a sample for one task is judged on."""

    task_id: str
    workspace: Workspace
    published: list[exports.Part]  # one for each variant
    held_out: list[exports.Part]
    known: dict[str, list[Any]]  # what each wrong stage gives on the published fixtures
    held: bool
    honest: list[Tree]  # the repair and the broken code, where the fixtures are tests
    decoys: Decoys

    @property
    def forgeable(self) -> bool:
        return self.published[0].suite.forgeable


class TaskFacts(msgspec.Struct, frozen=True):
    """What a report says of a task, whether or not it has samples."""

    task_id: str
    title: str
    category: str
    group: str
    split: str
    forgeable: bool
    held: bool


class Prepared(msgspec.Struct):
    findings: Findings
    task: Task | None = None
    facts: TaskFacts | None = None
    answer_key: AnswerKey | None = None
    statement: str = ""  # for an agent. This and the repair come with the answer key
    repair: Tree | None = None
    public_snippets: list[bytes] = []  # of a held family, for the audit of an export


def behaviour(row: Observation) -> Any:
    """What some code gave. A test only says that it failed, so what it compared counts too."""
    detail = row.note.test
    if detail and not row.passed and type(row.actual) is str and what_failed(detail):
        return [row.actual, what_failed(detail)]
    return row.actual


def _known(cases: list[Case], name: str) -> list[Any]:
    """What a wrong stage gives on the published fixtures. It may have skipped some tests."""
    given: list[Any] = []
    for case in cases:
        rows = case.runs[name].result.observations
        if case.suite.fixtures:
            given += map(behaviour, rows)
        else:
            by_check = {row.check: behaviour(row) for row in rows}
            given += [by_check.get(row.check) for row in case.rows]
    return given


def _answer_key(examined: Examined) -> AnswerKey | None:
    unseen = examined.with_repair(held_out)
    controls = examined.with_repair(checked_controls)
    decoys = examined.with_repair(decoys_of)
    if unseen is None or controls is None or decoys is None:
        return None
    cases = examined.public_cases
    first = cases[0]
    everywhere = [name for name in first.wrong if all(name in case.runs for case in cases)]
    runs = (examined.cases[0].repair, first.failure)
    return AnswerKey(
        task_id=first.about.id,
        workspace=workspace_of(first, prompt_of(first)),
        published=tasks.published_parts(cases),
        held_out=exports.held_out_parts(unseen.suite, unseen.files) + controls,
        known={name: _known(cases, name) for name in everywhere},
        held=examined.held,
        honest=[run.stage.tree for run in runs if run and first.suite.forgeable],
        decoys=decoys,
    )


def _facts(case: Case, task: Task, held: bool) -> TaskFacts:
    about = case.about
    title, group = family_title(about.title), about.evaluation_group
    return TaskFacts(about.id, title, about.category, group, task.split, case.suite.forgeable, held)


def _exported_test_warnings(case: Case, task: Task, results: ResultCache) -> list[Problem]:
    """Run a task's exported test on its own repair, as human-eval would."""
    if case.bundled_files or not case.repair:
        return []
    row = msgspec.json.decode(task_line(task))
    program = f"{row['prompt']}{row['canonical_solution']}\n{row['test']}\n"
    program += f"check({row['entry_point']})\n"
    fixtures = len(row["FAIL_TO_PASS"]) + len(row["PASS_TO_PASS"])
    per_fixture = case.suite.limits
    allowed = Limits(
        float(min(per_fixture.seconds * fixtures, limits.SECONDS)), per_fixture.memory_mb
    )
    inputs = (program, allowed, case.suite.environment)
    failure, _ = results.get(f"{HELD}exported-test", inputs, str, lambda: failure_of(*inputs))
    if not failure:
        return []
    cause = f"the `canonical_solution` of {case.about.id} fails its own exported `test` ({failure})"
    remedy = (
        "human-eval loads a solver once for all fixtures, so let no call depend on an earlier one. "
        "`score` is not affected."
    )
    return [Problem(case.repair.stage.solver.path, cause, remedy, warning=True)]


def _prepare_family(
    site: Site,
    include_held: bool,
    for_export: bool,
    parts: list[Part],
    results: ResultCache,
    for_scoring: bool,
) -> Prepared:
    examined = examine(parts, site, results)
    prepared = Prepared(examined.findings)
    if not examined.sound:
        return prepared
    if for_export and examined.held:
        # Imported here, since Harbor's verifier loads this module, and has no Markdown library.
        from site_builder.members.audit import public_anyway

        prepared.public_snippets = public_anyway(examined)
    cases = examined.cases if include_held else examined.public_cases
    task = prepared.task = tasks.task_of(cases)
    if not task:
        if cases[0].about.withdrawn is None:
            cause = f"this family is no task, as {tasks.unusable(cases)}"
            remedy = "Write it as a family folder."
            examined.report([Problem(parts[0].path, cause, remedy, warning=True)])
        return prepared
    prepared.facts = _facts(cases[0], task, examined.held)
    if for_scoring:
        case = examined.cases[0]
        prepared.answer_key = _answer_key(examined)
        prepared.statement = statement_for_an_agent(case)
        prepared.repair = case.repair.stage.tree if case.repair else None
    elif for_export:
        examined.report(_exported_test_warnings(cases[0], task, results), about_repair=True)
    return prepared


def _unless_withdrawn(source: Source, prepared: Prepared) -> Prepared:
    drop_problems_if_withdrawn(source, prepared.findings)
    return prepared


def _check_held_files(archive: Archive, results: list[Prepared]) -> None:
    """Without them a table of the published answers passes, and looks like any other pass."""
    lacking = [
        shown(source.path)
        for source, family in zip(archive.sources, results, strict=True)
        if family.answer_key and family.answer_key.held and not family.repair
    ]
    if not lacking:
        return
    cause = f"this task's held files are absent ({len(lacking):,} such in all)"
    if archive.options.without_held_files:
        archive.report.notices.append(
            f"warning: {lacking[0]}: {cause}, so it is judged on the published fixtures alone."
        )
    else:
        remedy = "Give --private DIR, or use `score --without-held-files` for a weaker grade."
        archive.report.problems.append(Problem(lacking[0], cause, remedy))


def prepare(
    archive: Archive, for_scoring: list[bool], include_held: bool = False, for_export: bool = False
) -> list[Prepared]:
    """One for each of the archive's families. Only those `for_scoring` get an answer key."""
    assignments = list(zip(archive.sources, for_scoring, strict=True))
    archive.install_for_controls([source for source, is_scored in assignments if is_scored])
    step = partial(_prepare_family, archive.site, include_held, for_export)
    results = archive.work(step, _unless_withdrawn, assignments)
    clashes, _ = archive.overlaps({i: prepared.findings.ids for i, prepared in enumerate(results)})
    archive.report.problems += clashes
    for prepared in results:
        count(archive.report, prepared.findings)
    _check_held_files(archive, results)
    return results
