"""A build, from the content folder to the site. family.py has the way of a single family."""

import contextlib
import os
from collections.abc import Callable, Container, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from site_builder.archive import MARK_PATH, MARK_TEXT, Archive, count, refuse_unasked
from site_builder.common import limits
from site_builder.common.files import temporary_folder
from site_builder.content.source import Source
from site_builder.members.commands import keep_record
from site_builder.members.holding import holding_of_site
from site_builder.model import Link, Neighbours, Published, Summary
from site_builder.options import Options, Report
from site_builder.problems import ContentError, Problem, errors
from site_builder.render import search
from site_builder.render.page_libraries import PACKAGES_FOLDER
from site_builder.sandbox import confinement
from site_builder.site.frame import Frame, template_folders
from site_builder.site.links import Linker
from site_builder.site.output import AUDIT, Entry, LastBuild, Output, Staging, Written
from site_builder.suites import toolchains
from site_builder.version import PACKAGE, TEMPLATES
from site_builder.work.keys import builder_fingerprint, key_of, libraries

if TYPE_CHECKING:
    from site_builder.render.listings import PlannedFiles


NEARLY_FULL = 0.8  # of what GitHub Pages allows
RELATED_ON_EACH_SIDE = 4

Files = Iterable[tuple[str, bytes]]


def build(out: str | Path, options: Options, base_url: str | None, keep_going: bool) -> Report:
    output, last = output_of(Path(out), options), LastBuild(options.cache_folder)
    with output.opened(last.last_site) as staging:
        archive = Archive(options, base_url=base_url)
        report = archive.report
        try:
            archive.held.refuse_exposure(holding_of_site(output.out, archive.held), output.out)
            refuse_unasked(archive, lambda: output.before or _last_paths(last))

            site = StagedSite(archive, report, staging, last, last.outdated(staging))
            site.add_families(keep_going)
            if report.ok or keep_going:
                site.add_shared_files()
                site.audit()

            if archive.passes() or keep_going:
                output.publish({file.path for file in site.files})
                _note_size(archive, sum(file.size for file in site.files))
                last.save()
                notice = keep_record(archive.content, archive.held)
                if notice:
                    report.notices.append(notice)
        except ContentError as error:
            report.problems += error.problems
    return archive.finish()


def dry_build(archive: Archive, render: bool) -> list[Problem]:
    """For `check`: the problems that show only in a build. None of its files are kept."""
    report = Report()
    try:
        refuse_unasked(archive, lambda: _last_paths(LastBuild(archive.options.cache_folder)))
    except ContentError as error:
        report.problems += error.problems
    with temporary_folder() as scratch:
        staging = Staging(f"{scratch}/staging", f"{scratch}/out")
        site = StagedSite(archive, report, staging, LastBuild(None))
        may_fail = site.frame.theme.overrides or any(source.held for source in archive.sources)
        if render and may_fail and archive.report.ok and report.ok:
            try:
                site.add_families(keep_going=False)
                if report.ok:
                    site.add_shared_files()
                    site.audit()
            except ContentError as error:
                report.problems += error.problems
    archive.report.notices += report.notices
    return report.problems


def link_problems(
    archive: Archive, ids: dict[int, list[str]], among: set[int] | None, show_held: bool
) -> list[Problem]:
    """For `check`, which may be asked about the families at some positions alone.

    It stages only the families that have a link to one of their headings or downloads.
    """
    with temporary_folder() as scratch:
        staging = Staging(f"{scratch}/staging", f"{scratch}/out")
        # The problems of the frame and of those families are not asked for.
        site = StagedSite(archive, Report(), staging, LastBuild(None))
        positions, entries = site.linker.families_to_stage(ids, among), {}
        sources = [archive.sources[position] for position in positions]
        everyone = neighbours(archive.sources)
        around = [everyone[position] for position in positions]
        with contextlib.suppress(ContentError):
            staged = site.stage_families(sources, around, keep_going=True)
            entries = dict(zip(positions, staged, strict=True))
        return list(site.linker.problems(ids, staging, entries, among, show_held))


class StagedSite:
    """Stages a site's files, and skips whatever the output already holds from the same inputs."""

    def __init__(
        self,
        archive: Archive,
        report: Report,
        staging: Staging,
        last: LastBuild,
        outdated: Container[str] = (),
        frame: Frame | None = None,
    ) -> None:
        self.archive, self.staging, self.last, self.outdated = archive, staging, last, outdated
        self.report = report
        self.frame = frame or Frame(archive, report)
        self.linker = Linker(self.frame, archive.sources)
        self.families: list[tuple[Source, Published]] = []
        self.files: list[Written] = []
        self.context = key_of(
            builder_fingerprint(),
            libraries(),
            self.frame.theme,
            sorted(confinement.protections()),
            os.getcwd(),
            archive.options.show_held,  # a family's warnings are kept with its files
        )

    def add_families(self, keep_going: bool) -> None:
        """Run every family and stage its files. With `keep_going`, leave out the unsound ones."""
        archive, report, sources = self.archive, self.report, self.archive.sources
        entries = self.stage_families(sources, neighbours(sources), keep_going)
        clashes, clashing = archive.overlaps(_ids_of(entries))
        report.problems += clashes
        for entry in entries:
            count(report, entry.findings)
        if report.ok:
            report.problems += archive.dangling_ids(_ids_of(entries))

        if keep_going:
            sound = []
            for index, (source, entry) in enumerate(zip(sources, entries, strict=True)):
                if entry.published and index not in clashing:
                    sound.append(source)
                else:
                    self._discard(source, entry)
            if len(sound) < len(sources):
                sources, entries = sound, self._stage_again(sound)

        report.problems += self.linker.problems(
            _ids_of(entries),
            self.staging,
            dict(enumerate(entries)),
            show_held=archive.options.show_held,
        )
        for source, entry in zip(sources, entries, strict=True):
            if entry.published:
                self.families.append((source, entry.published))
                self.files += entry.files
        self.files = list(dict.fromkeys(self.files))  # families share their packages

    def _stage_again(self, sources: list[Source]) -> list[Entry]:
        """Stage only these families. Some of their pages link to those that are left out."""
        self.linker = Linker(self.frame, sources)
        entries = self.stage_families(sources, neighbours(sources), keep_going=True)
        problems = [problem for entry in entries for problem in errors(entry.findings.problems)]
        if problems:
            raise ContentError(*problems)
        self.report.cases = sum(len(entry.findings.ids) for entry in entries)
        return entries

    def _reusable(self, name: str, key: bytes) -> Entry | None:
        entry = self.last.find(name, key)
        return entry if entry and name not in self.outdated else None

    def _discard(self, source: Source, entry: Entry) -> None:
        self.last.new.pop(source.cache_name, None)
        others = self.last.new.values()
        packages = (file for file in entry.files if file.path.startswith(PACKAGES_FOLDER))
        shared = {file for file in packages if any(file in other.files for other in others)}
        self.staging.discard([file for file in entry.files if file not in shared])

    def stage_families(
        self, sources: list[Source], around: list[Neighbours], keep_going: bool
    ) -> list[Entry]:
        access = self.frame.access
        keys, assignments, entries = [], {}, {}
        for index, (source, near) in enumerate(zip(sources, around, strict=True)):
            linked = self.linker.family(source)
            near = replace(near, links=linked.links, held_links=linked.held_links)
            key = access.key if access and source.held else None
            places = [(name, piece.path, piece.line) for name, piece in source.pieces]
            tools = list(map(toolchains.version, source.tools or ())) if source.listed else []
            keys.append(key_of(self.context, places, source.digests, tools, near, key and key.name))
            staged = self.last.new.get(source.cache_name)  # by this build's first round
            if staged and staged.key == keys[-1]:
                entries[index] = staged
                continue
            if staged:
                self._discard(source, staged)
            reusable = self._reusable(source.cache_name, keys[-1])
            if reusable:
                reusable.findings.reused = reusable.findings.runs
                entries[index] = reusable
            else:
                assignments[index] = source, (near, key)

        if assignments:
            from site_builder.site.family import make_files, stage_files

            theme = self.frame.theme
            theme.compile_shared_templates()
            step = partial(make_files, theme, self.archive.options.show_held, keep_going)
            keep = partial(stage_files, self.staging, theme)
            made = self.archive.work(step, keep, list(assignments.values()))
            entries.update(zip(assignments, made, strict=True))
        for index, entry in entries.items():
            entry.key = keys[index]
            if entry.published:
                self.last.new[sources[index].cache_name] = entry
        return [entries[index] for index in range(len(sources))]

    def _group(self, name: str, key: bytes, render: Callable[[], Files]) -> Entry:
        return self._reusable(name, key) or Entry(key=key, files=self.staging.put(render()))

    def _listed(self) -> list[Summary]:
        return [each.summary for _, each in self.families if not each.summary.withdrawn]

    def planned_listings(self) -> "PlannedFiles":
        from site_builder.benchmark.formats import is_gzipped_on_site
        from site_builder.render.listings import planned_pages

        summaries = [published.summary for _, published in self.families]
        is_gzipped = is_gzipped_on_site(self.frame.theme, len(self._listed()))
        pages = planned_pages(self.frame.theme, self.linker.linked_pages(), summaries, is_gzipped)
        return pages | {MARK_PATH: lambda: MARK_TEXT}

    def export_files(self) -> Files:
        from site_builder.benchmark import formats

        if not self.archive.site.export:
            return ()
        exported = [published.task for _, published in self.families if published.task]
        gzipped = formats.is_gzipped_on_site(self.frame.theme, len(self._listed()))
        files = formats.export_files(self.frame.theme, exported, gzipped)
        return ((f"export/{name}", data) for name, data in files)

    def search_files(self) -> Files:
        return search.search_index(self._listed(), self.archive.site.language)

    def add_shared_files(self) -> None:
        """Stage what belongs to no single family: assets, listings, the export and the index."""
        summaries = [published.summary for _, published in self.families]
        exported = [published.task for _, published in self.families if published.task]
        listed = self._listed()

        def listings() -> Files:
            return ((path, render()) for path, render in self.planned_listings().items())

        listings_key = key_of(self.context, self.linker.linked_pages(), summaries)
        export_key = key_of(self.context, exported, len(listed))
        search_key = key_of(self.context, list(map(search.indexed_text, listed)))
        images = self.linker.images(source for source, _ in self.families)
        self.add_groups(
            frame=Entry(files=self.staging.put(chain(self.frame.files(), images))),
            listings=self._group("listings", listings_key, listings),
            export=self._group("export", export_key, self.export_files),
            search=self._group("search", search_key, self.search_files),
        )

    def add_groups(self, **groups: Entry) -> None:
        self.last.new |= groups
        self.files += [file for entry in groups.values() for file in entry.files]

    def audit(self) -> None:
        """Search the files that have not passed before for held material."""
        families, files = self.families, self.files
        every = self.archive.sources + self.archive.set_aside
        if not any(source.held for source in every):
            return
        from site_builder.members.audit import audit, held_snippets

        access = self.frame.access
        kept = {id(source) for source, _ in families}
        left_out = [source for source in every if id(source) not in kept]
        snippets = held_snippets(
            families, self.archive.site, access.key if access else None, left_out
        )
        key = key_of(self.context, sorted(snippets))
        passed = self.last.find(AUDIT, key)
        cleared, staged = set(passed.files if passed else ()), self.staging.staged()
        unseen = []
        for file in files:
            if file not in cleared:
                folder = self.staging.folder if file.path in staged else self.staging.out
                unseen.append((file.path, Path(folder, file.path)))
        leaks = audit(snippets, unseen, self.archive.options.jobs)
        if leaks:
            raise ContentError(*leaks)
        self.last.new[AUDIT] = Entry(key=key, files=files)


def _ids_of(entries: list[Entry]) -> dict[int, list[str]]:
    return {index: entry.findings.ids for index, entry in enumerate(entries)}


def _last_paths(last: LastBuild) -> set[str]:
    return {file.path for file in last.last_site()}


def output_of(out: Path, options: Options) -> Output:
    """The output folder. It is refused if it overlaps any folder that the build reads."""
    content = Path(options.content)
    private = [Path(options.private)] if options.private else []
    own = [content, options.cache_folder, *template_folders(content), *private]
    return Output(out, [*own, PACKAGE, TEMPLATES])


def _note_size(archive: Archive, size: int) -> None:
    archive.report.site_bytes = size
    if size > NEARLY_FULL * limits.PAGES_SITE_BYTES:
        remedy = 'Set layout = "compact" in site.toml.'
        if archive.site.layout == "compact":
            remedy = "Split the archive over two sites."
        share = size / limits.PAGES_SITE_BYTES
        archive.report.notices.append(
            f"warning: the site takes {share:.0%} of the 1 GiB that GitHub Pages allows. {remedy}"
        )


def neighbours(sources: list[Source]) -> list[Neighbours]:
    """What each family's pages link to: the previous, the next, and those of its group."""
    listed = [index for index, source in enumerate(sources) if source.listed]
    links = {index: Link(sources[index].ids[0], sources[index].title) for index in listed}
    groups: dict[str, list[int]] = {}
    for index in listed:
        groups.setdefault(sources[index].group, []).append(index)
    related = {}
    for group in groups.values():
        for at, index in enumerate(group):
            nearby = group[max(at - RELATED_ON_EACH_SIDE, 0) : at + 1 + RELATED_ON_EACH_SIDE]
            related[index] = tuple(links[other] for other in nearby if other != index)
    found = [Neighbours()] * len(sources)
    for before, index, after in zip([-1, *listed], listed, [*listed[1:], -1], strict=False):
        found[index] = Neighbours(links.get(before), links.get(after), related[index])
    return found
