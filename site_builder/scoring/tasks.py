"""Run the archive to get its tasks, and write them out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from site_builder.archive import Archive, count
from site_builder.examine import Examination
from site_builder.files import read_if_present, replace_file
from site_builder.load.source import Part, Source
from site_builder.load.text import shown
from site_builder.model import Case, Findings, Fixture, Rules, Site, Task
from site_builder.options import Options, Report
from site_builder.problems import Problem, UsageError
from site_builder.render import tasks
from site_builder.render.theme import Theme
from site_builder.run.cache import FamilyCache
from site_builder.strength.held_out import held_out
from site_builder.write import MANIFEST

# What only an export's own files say, and so which of them may be replaced.
OUR_FILES = {"README.md": b"Task digest, the SHA-256 of", "tasks.jsonl": b'"repair_prompt":"'}


class Exam(msgspec.Struct, frozen=True):
    """What a sample for one task is judged on. No fixture's label is empty."""

    task_id: str
    category: str
    group: str
    prompt: str
    rules: Rules
    published: list[Fixture]
    held_out: list[Fixture]
    known: dict[str, list[Any]]  # what each wrong stage gives on the published fixtures
    held: bool


class Prepared(msgspec.Struct):
    findings: Findings
    task: Task | None = None
    exam: Exam | None = None


def _exam(cases: list[Case], unseen: list[Fixture], held: bool) -> Exam:
    first = cases[0]
    known = {
        name: [row.actual for case in cases for row in case.stages[name].result.observations]
        for name in ("broken", "attempt")
        if all(name in case.stages for case in cases)
    }
    return Exam(
        task_id=first.about.id,
        category=first.about.category,
        group=first.about.evaluation_group,
        prompt=tasks.prompt_of(first),
        rules=first.rules,
        published=tasks.named_fixtures(cases),
        held_out=unseen,
        known=known,
        held=held,
    )


@dataclass(frozen=True)
class PrepareTask:
    site: Site
    include_held: bool = False

    def __call__(self, parts: list[Part], store: FamilyCache, for_scoring: bool) -> Prepared:
        run = Examination(parts, self.site, store)
        prepared = Prepared(run.findings)
        if not run.sound:
            return prepared
        cases = run.cases if self.include_held else run.public_cases
        prepared.task = tasks.task_of(cases)
        if not prepared.task and cases[0].about.withdrawn is None:
            cause = f"this family is no task, as {tasks.unusable(cases)}"
            run.report(
                [Problem(parts[0].path, cause, "Write it as a family folder.", warning=True)]
            )
        if prepared.task and for_scoring and (found := run.with_repair(held_out)):
            prepared.exam = _exam(cases, found.fixtures, run.held)
        return prepared


def _as_it_is(_: Source, prepared: Prepared) -> Prepared:
    return prepared


def prepare(
    archive: Archive, for_scoring: list[bool], include_held: bool = False
) -> list[Prepared]:
    errands = list(zip(archive.sources, for_scoring, strict=True))
    results = archive.work(PrepareTask(archive.site, include_held), _as_it_is, errands)
    clashes, _ = archive.overlaps({i: each.findings.ids for i, each in enumerate(results)})
    archive.report.problems += clashes
    for prepared in results:
        count(archive.report, prepared.findings)
    return results


def _check_destination(folder: Path, content: Path, include_held: bool) -> None:
    if folder.is_relative_to(content) or folder.is_file():
        raise UsageError(f"{shown(folder)} is a file, or is in the content. Choose another --out.")
    if include_held and any(
        each == content.with_name("public")
        or (each / MANIFEST).exists()
        or (each / ".nojekyll").exists()
        for each in (folder, *folder.parents)
    ):
        raise UsageError(f"{shown(folder)} is in a site, where held repairs must not go.")
    for name, mark in OUR_FILES.items():
        path = folder / name
        if path.is_dir() or ((data := read_if_present(path)) and mark not in data):
            raise UsageError(f"{shown(path)} would be overwritten. Choose another --out.")


def export(out: Path, options: Options, include_held: bool) -> Report:
    folder = out.resolve()
    _check_destination(folder, Path(options.content).resolve(), include_held)
    archive = Archive(options)
    prepared = prepare(archive, [False] * len(archive.sources), include_held)
    if archive.report.ok:
        found = [each.task for each in prepared if each.task]
        held = include_held and any(source.held for source in archive.sources)
        for name, data in tasks.export_files(Theme(archive.site), found, held=held):
            replace_file(folder / name, data)
        archive.report.tasks = len(found)
    return archive.finish()
