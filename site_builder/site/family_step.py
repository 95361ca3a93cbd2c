"""What a worker does with one family of a build."""

from dataclasses import dataclass

from site_builder import pipeline
from site_builder.archive import excuse
from site_builder.content.source import Part, Source
from site_builder.members.sealing import Key
from site_builder.model import Findings, Neighbours, Published
from site_builder.problems import GET_NAMESPACES, ContentError, Denied, Problem
from site_builder.render.family_files import notice_files, notice_summary
from site_builder.render.theme import Theme
from site_builder.site.output import Entry, Staging
from site_builder.work.cache import ResultCache

Made = tuple[Entry, dict[str, bytes]]


@dataclass(frozen=True)
class MakeFiles:
    """Run a family and render its files, unless it has a problem. This may run on a cluster."""

    theme: Theme
    show_held: bool = False
    keep_going: bool = False  # a denial is then this family's problem, and stops no other

    def __call__(
        self, parts: list[Part], results: ResultCache, context: tuple[Neighbours, Key | None]
    ) -> Made:
        try:
            return self._make(parts, results, context)
        except Denied as denied:
            if not self.keep_going:
                raise
            problem = Problem(parts[0].path, denied.cause, GET_NAMESPACES)
            return Entry(findings=Findings(problems=[problem])), {}

    def _make(
        self, parts: list[Part], results: ResultCache, context: tuple[Neighbours, Key | None]
    ) -> Made:
        examined = pipeline.examine(parts, self.theme.site, results, self.show_held)
        if examined.sound:
            try:
                published, files = pipeline.render(examined, self.theme, *context)
                if examined.sound:  # its generator or its mutants may have shown a problem
                    return Entry(findings=examined.findings, published=published), files
            except ContentError as error:
                examined.report(error.problems)
        return Entry(findings=examined.findings), {}


@dataclass(frozen=True)
class StageFiles:
    """Write a family's files to the staging folder. This runs on the builder's machine."""

    staging: Staging
    theme: Theme

    def __call__(self, source: Source, made: Made) -> Entry:
        entry, files = made
        if source.withdrawal and excuse(source, entry.findings):
            summary = notice_summary(entry.findings.ids, source.name, source.title)
            entry.published = Published(summary, None, b"", [])
            files = notice_files(self.theme, summary, source.withdrawal)
        entry.files = self.staging.put(files.items())
        return entry
