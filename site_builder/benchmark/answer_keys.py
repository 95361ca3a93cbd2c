"""Run the archive to get its tasks, and the answer key by which `score` judges each."""

from dataclasses import dataclass
from typing import Any

import msgspec

from site_builder.archive import Archive, count, drop_problems_if_withdrawn
from site_builder.benchmark import tasks
from site_builder.benchmark.prompts import prompt_of, what_failed
from site_builder.benchmark.tasks import task_line
from site_builder.benchmark.workspace import Workspace, workspace_of
from site_builder.common import limits
from site_builder.content.source import Part, Source
from site_builder.judge.controls import checked_controls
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
    honest: list[Tree] = []  # the repair and the broken code, where an answer could tamper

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


class Prepared(msgspec.Struct):
    findings: Findings
    task: Task | None = None
    facts: TaskFacts | None = None
    answer_key: AnswerKey | None = None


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


def _answer_key(
    cases: list[Case], unpublished: list[exports.Part], held: bool, with_repair: Case
) -> AnswerKey:
    first = cases[0]
    everywhere = [name for name in first.wrong if all(name in case.runs for case in cases)]
    runs = (with_repair.repair, first.failure)
    return AnswerKey(
        task_id=first.about.id,
        workspace=workspace_of(first, prompt_of(first)),
        published=tasks.published_parts(cases),
        held_out=unpublished,
        known={name: _known(cases, name) for name in everywhere},
        held=held,
        honest=[run.stage.tree for run in runs if run and first.suite.forgeable],
    )


def _facts(case: Case, task: Task) -> TaskFacts:
    about = case.about
    title, group = family_title(about.title), about.evaluation_group
    return TaskFacts(about.id, title, about.category, group, task.split, case.suite.forgeable)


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


@dataclass(frozen=True)
class _PrepareFamily:
    site: Site
    include_held: bool = False
    tries_tests: bool = False  # whether to run each exported test on its `canonical_solution`

    def __call__(self, parts: list[Part], results: ResultCache, for_scoring: bool) -> Prepared:
        examined = examine(parts, self.site, results)
        prepared = Prepared(examined.findings)
        if not examined.sound:
            return prepared
        cases = examined.cases if self.include_held else examined.public_cases
        task = prepared.task = tasks.task_of(cases)
        if not task:
            if cases[0].about.withdrawn is None:
                cause = f"this family is no task, as {tasks.unusable(cases)}"
                remedy = "Write it as a family folder."
                examined.report([Problem(parts[0].path, cause, remedy, warning=True)])
            return prepared
        prepared.facts = _facts(cases[0], task)
        if self.tries_tests:
            examined.report(_exported_test_warnings(cases[0], task, results), about_repair=True)
        if for_scoring:
            unseen = examined.with_repair(held_out)
            controls = examined.with_repair(checked_controls)
            if unseen and controls is not None:
                unpublished = exports.held_out_parts(unseen.suite, unseen.files) + controls
                prepared.answer_key = _answer_key(
                    cases, unpublished, examined.held, examined.cases[0]
                )
        return prepared


def _unless_withdrawn(source: Source, prepared: Prepared) -> Prepared:
    drop_problems_if_withdrawn(source, prepared.findings)
    return prepared


def prepare(
    archive: Archive, for_scoring: list[bool], include_held: bool = False, tries_tests: bool = False
) -> list[Prepared]:
    assignments = list(zip(archive.sources, for_scoring, strict=True))
    archive.install_for_controls([source for source, is_scored in assignments if is_scored])
    results = archive.work(
        _PrepareFamily(archive.site, include_held, tries_tests), _unless_withdrawn, assignments
    )
    clashes, _ = archive.overlaps({i: prepared.findings.ids for i, prepared in enumerate(results)})
    archive.report.problems += clashes
    for prepared in results:
        count(archive.report, prepared.findings)
    return results
