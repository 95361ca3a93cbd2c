"""Run the archive to get its tasks, and write them out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from site_builder.archive import Archive, count
from site_builder.examine import Examination
from site_builder.files import replace_file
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


class Exam(msgspec.Struct, frozen=True):
    """What a sample for one task is judged on."""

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
    about, prompt = first.about, tasks.prompt_of(first)
    published = tasks.named_fixtures(cases)
    return Exam(
        about.id,
        about.category,
        about.evaluation_group,
        prompt,
        first.rules,
        published,
        unseen,
        known,
        held,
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
    archive.report.problems += archive.overlaps({i: r.findings.ids for i, r in enumerate(results)})[
        0
    ]
    for prepared in results:
        count(archive.report, prepared.findings)
    return results


def export(out: Path, options: Options, include_held: bool) -> Report:
    folder = out.resolve()
    if folder.is_relative_to(Path(options.content).resolve()) or folder.is_file():
        raise UsageError(f"{shown(folder)} is a file, or is in the content. Choose another --out.")
    if include_held and any(
        (each / MANIFEST).exists() or (each / ".nojekyll").exists()
        for each in (folder, *folder.parents)
    ):
        raise UsageError(f"{shown(folder)} is in a site, where held repairs must not go.")
    card = folder / "README.md"
    if card.exists() and b"Task digest, the SHA-256 of tasks.jsonl" not in card.read_bytes():
        raise UsageError(f"{shown(card)} would be overwritten. Choose another folder with --out.")
    archive = Archive(options)
    prepared = prepare(archive, [False] * len(archive.sources), include_held)
    if archive.report.ok:
        found = [each.task for each in prepared if each.task]
        held = include_held and any(source.held for source in archive.sources)
        for name, data in tasks.export_files(Theme(archive.site), found, held=held):
            replace_file(folder / name, data)
        archive.report.tasks = len(found)
    return archive.finish()
