"""`check`: a build without the writing, and with the further probes that an author wants."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from site_builder import ids
from site_builder.archive import Archive, count, near
from site_builder.examine import Examination
from site_builder.load import structured
from site_builder.load.source import Part, Source
from site_builder.load.text import shown
from site_builder.model import Case, Family, Findings, Site
from site_builder.options import Options, Report
from site_builder.problems import Problem, UsageError
from site_builder.run.cache import FamilyCache
from site_builder.strength.held_out import generator_warnings, held_out
from site_builder.strength.measure import Measurement, measure


class Checked(msgspec.Struct):
    """One family. Nothing of a held repair is in it unless that was asked for."""

    findings: Findings
    title: str = ""
    cases: list[Case] = []
    strength: Measurement | None = None
    solver_path: str = ""
    equivalent: dict[str, str] = {}
    withheld: bool = False


def _equivalents(family: Family) -> dict[str, str]:
    file = family.files.get("equivalent.toml")
    return {key: str(reason) for key, reason in structured.parse_toml(file).items()} if file else {}


@dataclass(frozen=True)
class CheckTask:
    site: Site
    strength: bool
    show_held: bool
    detail: bool

    def __call__(self, parts: list[Part], store: FamilyCache, _: None) -> Checked:
        exam = Examination(parts, self.site, store, self.show_held)
        exam.try_second_hash_seed()
        checked = Checked(exam.findings, withheld=exam.held and not self.show_held)
        if (found := exam.with_repair(held_out)) and exam.family:
            exam.report(generator_warnings(exam.family, found))
        if self.detail:
            checked.cases = exam.public_cases if checked.withheld else exam.cases
        if self.strength or (self.site.show_strength and not exam.held):
            measured = exam.with_repair(measure)
            if measured and self.strength and not checked.withheld:
                checked.strength = measured
                checked.solver_path = exam.cases[0].stages["fixed"].solver.path
                checked.equivalent = exam.with_repair(lambda family, *_: _equivalents(family)) or {}
                exam.report(_stale_equivalents(exam, checked))
        return checked


def _stale_equivalents(exam: Examination, checked: Checked) -> list[Problem]:
    assert exam.family and checked.strength
    unexposed = {each.key for each in checked.strength.survivors if not each.witness}
    return [
        Problem(
            exam.family.files["equivalent.toml"].path,
            f"`{key}` is no mutant, or an input tells it apart",
            "Remove the entry.",
            warning=True,
        )
        for key in checked.equivalent
        if key not in unexposed
    ]


def _titled(source: Source, checked: Checked) -> Checked:
    checked.title = source.title
    return checked


def _within(path: str, target: str) -> bool:
    return path == target or path.startswith(target.rstrip(os.sep) + os.sep)


def _matching(archive: Archive, target: str) -> list[int]:
    sources = archive.sources
    if os.path.exists(target):
        inside = os.path.relpath(os.path.realpath(target), os.path.realpath(archive.content))
        paths = {os.path.abspath(target), os.path.abspath(archive.content / inside)}
        return [
            index
            for index, source in enumerate(sources)
            if any(_within(piece.path, path) for _, piece in source.pieces for path in paths)
        ]
    key = ids.id_key(target)
    exact = [i for i, source in enumerate(sources) if key in map(ids.id_key, source.ids)]
    # Which ids a record derives is known only once it has run.
    close = near([target])
    records = [
        i for i, source in enumerate(sources) if not source.is_folder and close(source.ids[0])
    ]
    before = [index for index in records if ids.id_key(sources[index].ids[0]) < key]
    return exact or before[-1:] + records[len(before) :][:1]


def _concerns(problem: Problem, paths: list[str]) -> bool:
    path = os.path.abspath(problem.path)
    return any(_within(path, target) or _within(target, path) for target in paths)


def _select(options: Options, targets: Sequence[str]) -> tuple[Archive, list[int]]:
    paths = [os.path.abspath(target) for target in targets if os.path.exists(target)]
    named = [target for target in targets if not os.path.exists(target)]
    for target in named:
        if not ids.PATTERN.fullmatch(target):
            raise UsageError(f"{target} is neither a case id nor a path that exists.")
    archive = Archive(options, None if paths else near(named))
    if not paths and not all(_matching(archive, target) for target in targets):
        archive = Archive(options)
    matches = [_matching(archive, target) for target in targets]
    chosen = sorted({index for found in matches for index in found})
    if all(found or os.path.exists(target) for target, found in zip(targets, matches, strict=True)):
        own = [archive.sources[index].path for index in chosen]
        archive.report.problems = [p for p in archive.report.problems if _concerns(p, paths + own)]
    for target, found in zip(targets, matches, strict=True):
        if not found and archive.report.ok:
            raise UsageError(f"{shown(archive.content)} has no case at {target}.")
    return archive, chosen


def check_families(
    options: Options,
    targets: Sequence[str | Path] = (),
    *,
    strength: bool = False,
    show_held: bool = False,
    shard: tuple[int, int] = (1, 1),
    detail: bool = False,
) -> tuple[Report, list[Checked]]:
    names = [str(target) for target in targets]
    if names:
        archive, chosen = _select(options, names)
    else:
        archive = Archive(options)
        chosen = list(range(len(archive.sources)))
    chosen = chosen[shard[0] - 1 :: shard[1]]
    task = CheckTask(archive.site, strength, show_held, detail)
    results = archive.work(task, _titled, [(archive.sources[index], None) for index in chosen])
    found = {index: checked.findings.ids for index, checked in zip(chosen, results, strict=True)}
    clashes, _ = archive.overlaps(found, among=set(chosen) if names else None)
    archive.report.problems += clashes
    for checked in results:
        count(archive.report, checked.findings)
    if not names:
        from site_builder.building.pipeline import rehearse

        rehearse(archive, render=shard[1] == 1)
    known = {ids.id_key(case_id) for found_ids in found.values() for case_id in found_ids}
    for name in names:
        if archive.report.ok and not os.path.exists(name) and ids.id_key(name) not in known:
            raise UsageError(f"{shown(archive.content)} has no case at {name}.")
    return archive.finish(), results
