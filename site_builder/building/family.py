"""One family of a build, from its bytes to its files. This part can run on any machine."""

from dataclasses import dataclass

import msgspec

from site_builder import scripts
from site_builder.building.page_cache import Entry
from site_builder.examine import Examination
from site_builder.load.folder import HELD_FILES
from site_builder.load.source import Part, Source
from site_builder.members.sealing import Key
from site_builder.model import HeldRepair, Neighbours, Showing, Strength
from site_builder.problems import ContentError
from site_builder.render.family import family_files, summary
from site_builder.render.tasks import task_of
from site_builder.render.theme import Theme
from site_builder.run.cache import FamilyCache
from site_builder.write import Staging

Made = tuple[Entry, dict[str, bytes]]


def _strength(exam: Examination) -> Strength | None:
    from site_builder.strength.measure import measure

    found = exam.with_repair(measure)
    return Strength(found.mutants - len(found.survivors), found.mutants) if found else None


def _seal(exam: Examination, theme: Theme, key: Key, entry: Entry) -> dict[str, bytes]:
    from site_builder.members.sealed_files import sealed_files
    from site_builder.members.traces import result_traces
    from site_builder.strength.held_out import held_out

    found = exam.with_repair(held_out)
    if not found or not exam.family:
        return {}
    sources = {name: file for name, file in exam.family.files.items() if name in HELD_FILES}
    repair = HeldRepair(exam.cases, found.fixtures, sources)
    entry.sealed_traces = key.child("audit").seal(
        "traces", msgspec.msgpack.encode(result_traces(repair))
    )
    return sealed_files(theme, repair, key)


def _public_traces(exam: Examination) -> list[bytes]:
    """Text of the held files that the public stages give anyway, as a value or as output."""
    from site_builder.members.finder import Finder
    from site_builder.members.traces import source_traces
    from site_builder.values import show

    assert exam.family
    stages = [stage for case in exam.public_cases for stage in case.stages.values()]
    values = [
        show([row.input, row.actual, row.expected])
        for stage in stages
        for row in stage.result.observations
    ]
    text = "\n".join(
        [*values, *(stage.script + stage.result.stdout + stage.result.stderr for stage in stages)]
    )
    return sorted(Finder(source_traces(exam.family)).found_in(text.encode()))


def _repair_digests(exam: Examination) -> list[bytes]:
    """A held family may have the very same repair and fixtures as this open one."""
    stages = (case.stages.get("fixed") for case in exam.cases)
    return [scripts.sha256(stage.script).encode() for stage in stages if stage]


@dataclass(frozen=True)
class PublishTask:
    theme: Theme

    def __call__(
        self, parts: list[Part], store: FamilyCache, extra: tuple[Neighbours, Key | None]
    ) -> Made:
        exam = Examination(parts, self.theme.site, store)
        entry = Entry(findings=exam.findings)
        try:
            files = self._files(exam, entry, *extra) if exam.sound else {}
        except ContentError as error:
            exam.report(error.problems)
        return (entry, files) if exam.sound else (Entry(findings=exam.findings), {})

    def _files(
        self, exam: Examination, entry: Entry, neighbours: Neighbours, key: Key | None
    ) -> dict[str, bytes]:
        theme = self.theme
        was_run = exam.held and all("fixed" in case.stages for case in exam.cases)
        sealed = _seal(exam, theme, key, entry) if was_run and key else {}
        strength = _strength(exam) if theme.site.show_strength and not exam.held else None
        showing = Showing(exam.public_cases, neighbours, exam.held, was_run, bool(sealed), strength)
        entry.summary, entry.task = summary(theme, showing), task_of(showing.cases)
        entry.public_traces = _public_traces(exam) if exam.held else _repair_digests(exam)
        return family_files(theme, showing) | sealed


@dataclass(frozen=True)
class StageFiles:
    staging: Staging

    def __call__(self, _: Source, made: Made) -> Entry:
        entry, files = made
        entry.files = self.staging.put(files.items())
        return entry
