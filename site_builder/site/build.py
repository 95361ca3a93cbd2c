"""A build, from the content folder to the site. pipeline.py has the way of a single family."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from site_builder.archive import Archive, count
from site_builder.common import limits
from site_builder.common.files import shown, temporary_folder
from site_builder.content.family_files import how_to_include
from site_builder.content.secrets import is_hidden
from site_builder.content.site_files import clean_base_url
from site_builder.content.source import Source
from site_builder.members.commands import keep_record
from site_builder.members.holding import holding_of_site
from site_builder.model import Link, Neighbours, Published, Summary
from site_builder.options import Options, Report
from site_builder.problems import ContentError, Problem, UsageError, errors
from site_builder.render import search
from site_builder.sandbox import confinement
from site_builder.site.frame import Frame, template_folders
from site_builder.site.links import Linker
from site_builder.site.output import AUDIT, Entry, LastBuild, Output, Staging, Written
from site_builder.version import PACKAGE, TEMPLATES
from site_builder.work.keys import builder_fingerprint, key_of, libraries
from site_builder.work.pool import aside

if TYPE_CHECKING:
    from site_builder.render.listings import PlannedFiles


# The families that a page links to: the previous, the next, and those of its evaluation group.


RELATED_ON_EACH_SIDE = 4


def neighbours(sources: list[Source]) -> list[Neighbours]:
    listed = [index for index, source in enumerate(sources) if source.listed]
    links = {index: Link(sources[index].ids[0], sources[index].title) for index in listed}
    groups: dict[str, list[int]] = {}
    for index in listed:
        groups.setdefault(sources[index].group, []).append(index)
    related = {
        index: group[max(at - RELATED_ON_EACH_SIDE, 0) : at]
        + group[at + 1 : at + 1 + RELATED_ON_EACH_SIDE]
        for group in groups.values()
        for at, index in enumerate(group)
    }
    found = [Neighbours()] * len(sources)
    for before, index, after in zip([-1, *listed], listed, [*listed[1:], -1], strict=False):
        found[index] = Neighbours(
            links.get(before), links.get(after), tuple(links[i] for i in related[index])
        )
    return found


# Ask before publishing a hidden file that release 1.1 and those before it left out.


# Every site has this file now, so one without it is the work of an earlier release.
MARK_PATH = "assets/hidden-files.txt"
MARK_TEXT = b"The bundles of this site hold their projects' hidden files too.\n"


def _has_earlier_builder(content: Path) -> bool:
    """Whether the archive's workflow installs a copy of the builder that leaves them out."""
    loader = content.resolve().parent / ".builder/site_builder/load"
    return (loader / "text.py").exists() and not (loader / "secrets.py").exists()


def refuse_unasked(archive: Archive, last_site: Callable[[], set[str]] = set) -> None:
    """`last_site` gives the paths that the previous build wrote.

    This stops even a build that keeps going, whose new site would erase the evidence.
    """
    hidden = [
        (source, name, piece)
        for source in archive.sources + archive.set_aside
        for name, piece in source.pieces
        if is_hidden(name) and name not in source.include
    ]
    if hidden and not _has_earlier_builder(archive.content):
        paths = last_site()
        built = set() if MARK_PATH in paths else paths
        hidden = [each for each in hidden if f"cases/{each[0].first_id}/index.html" in built]
    if hidden:
        cause = "an earlier release left this hidden file out, and now it would be published"
        raise ContentError(
            *(
                Problem(shown(piece.path), cause, f"Move it out. {how_to_include(name)}")
                for _, name, piece in hidden
            )
        )


# Stage a site's files, and skip whatever the output already holds from the same inputs.


Files = Iterable[tuple[str, bytes]]


class StagedSite:
    def __init__(
        self,
        archive: Archive,
        staging: Staging,
        last: LastBuild,
        outdated: Callable[[], set[str]] = set,
        frame: Frame | None = None,
    ) -> None:
        self.archive, self.staging, self.last, self.outdated = archive, staging, last, outdated
        self.frame = frame or Frame(archive)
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
        archive, sources = self.archive, self.archive.sources
        entries = self._stage_families(sources, keep_going)
        found = {index: entry.findings.ids for index, entry in enumerate(entries)}
        clashes, clashing = archive.overlaps(found)
        archive.report.problems += clashes
        for entry in entries:
            count(archive.report, entry.findings)
        archive.check_references(found)
        sound = [i for i, entry in enumerate(entries) if entry.published and i not in clashing]
        if keep_going and len(sound) < len(sources):
            for index in set(range(len(sources))).difference(sound):
                self._discard(sources[index], entries[index])
            sources = [sources[index] for index in sound]
            self.linker = Linker(self.frame, sources)
            # Some pages link to those that are gone.
            entries = self._stage_families(sources, keep_going)
            if problems := [
                problem for entry in entries for problem in errors(entry.findings.problems)
            ]:
                raise ContentError(*problems)
            archive.report.cases = sum(len(entry.findings.ids) for entry in entries)
        found = {index: entry.findings.ids for index, entry in enumerate(entries)}
        archive.report.problems += self.linker.problems(found, show_held=archive.options.show_held)
        for source, entry in zip(sources, entries, strict=True):
            if entry.published:
                self.families.append((source, entry.published))
                self.files += entry.files
                self.frame.needs_pytest |= entry.published.summary.kind == "tests"

    def _reusable(self, name: str, key: bytes) -> Entry | None:
        entry = self.last.find(name, key)
        return entry if entry and name not in self.outdated() else None

    def _discard(self, source: Source, entry: Entry) -> None:
        self.staging.discard(entry.files)
        self.last.new.pop(source.cache_name, None)

    def _stage_families(self, sources: list[Source], keep_going: bool) -> list[Entry]:
        access = self.frame.access
        keys, assignments, entries = [], {}, {}
        for index, (source, near) in enumerate(zip(sources, neighbours(sources), strict=True)):
            linked = self.linker.family(source)
            near = replace(near, links=linked.links, held_links=linked.held_links)
            key = access.key if access and source.held else None
            places = [(name, piece.path, piece.line) for name, piece in source.pieces]
            keys.append(key_of(self.context, places, source.digests, near, key and key.name))
            if entry := self.last.new.get(source.cache_name):  # from this build's first round
                if entry.key == keys[-1]:
                    entries[index] = entry
                    continue
                self._discard(source, entry)
            if entry := self._reusable(source.cache_name, keys[-1]):
                entry.findings.reused = entry.findings.runs
                entries[index] = entry
            else:
                assignments[index] = source, (near, key)
        if assignments:
            from site_builder.site.family_step import MakeFiles, StageFiles

            self.frame.theme.compile_shared_templates()
            step = MakeFiles(
                self.frame.theme, self.archive.options.show_held, keep_going=keep_going
            )
            keep = StageFiles(self.staging, self.frame.theme)
            entries.update(
                zip(
                    assignments,
                    self.archive.work(step, keep, list(assignments.values())),
                    strict=True,
                )
            )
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
        from site_builder.render.listings import planned_pages

        summaries = [published.summary for _, published in self.families]
        pages = planned_pages(self.frame.theme, self.linker.linked_pages(), summaries)
        return pages | {MARK_PATH: lambda: MARK_TEXT}

    def export_files(self) -> Files:
        from site_builder.benchmark import formats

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
        index = partial(self._group, "search", search_key, self.search_files)
        jobs = 1 if self._reusable("search", search_key) else self.archive.options.jobs
        images = self.linker.images(source for source, _ in self.families)
        with aside(index, Entry, jobs) as indexed:
            self.add_groups(
                frame=Entry(files=self.staging.put(chain(self.frame.files(), images))),
                listings=self._group("listings", listings_key, listings),
                export=self._group("export", export_key, self.export_files),
                search=indexed(),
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
        cleared = set(entry.files) if (entry := self.last.find(AUDIT, key)) else set()
        staged = self.staging.staged()
        unseen = [
            (
                file.path,
                Path(self.staging.folder if file.path in staged else self.staging.out, file.path),
            )
            for file in files
            if file not in cleared
        ]
        if leaks := audit(snippets, unseen, self.archive.options.jobs):
            raise ContentError(*leaks)
        self.last.new[AUDIT] = Entry(key=key, files=files)


# A build, from the content folder to the site. pipeline.py has the way of a single family.


NEARLY_FULL = 0.8


def build(out: str | Path, options: Options, base_url: str | None, keep_going: bool) -> Report:
    output, last = output_of(Path(out), options), LastBuild(options.cache_folder)
    with (
        output.opened(last.last_site) as staging,
        aside(lambda: last.outdated(staging), set[str], options.jobs) as outdated,
    ):
        archive = _open_archive(options, base_url)
        try:
            archive.held.refuse_exposure(holding_of_site(output.out, archive.held), output.out)
            refuse_unasked(archive, lambda: output.before or _last_paths(last))
            site = StagedSite(archive, staging, last, outdated)
            site.add_families(keep_going)
            if archive.report.ok or keep_going:
                site.add_shared_files()
                site.audit()
            if archive.passes() or keep_going:
                output.publish({file.path for file in site.files})
                _note_size(archive, sum(file.size for file in site.files))
                last.save()
                if notice := keep_record(archive.content, archive.held):
                    archive.report.notices.append(notice)
        except ContentError as error:
            archive.report.problems += error.problems
    return archive.finish()


def dry_build(archive: Archive, render: bool) -> None:
    """For `check`: report the problems that show only in a build, and keep none of its files."""
    report = archive.report
    try:
        refuse_unasked(archive, lambda: _last_paths(LastBuild(archive.options.cache_folder)))
    except ContentError as error:
        report.problems += error.problems
    with temporary_folder() as scratch:
        site = StagedSite(archive, Staging(f"{scratch}/staging", f"{scratch}/out"), LastBuild(None))
        may_fail = site.frame.theme.overrides or any(source.held for source in archive.sources)
        if render and may_fail and report.ok:
            archive.report = Report()  # its cases and runs have been counted
            try:
                site.add_families(keep_going=False)
                if archive.report.ok:
                    site.add_shared_files()
                    site.audit()
            except ContentError as error:
                archive.report.problems += error.problems
            report.problems += archive.report.problems
            archive.report = report


def _last_paths(last: LastBuild) -> set[str]:
    return {file.path for file in last.last_site()}


def output_of(out: Path, options: Options) -> Output:
    """The output folder. It is refused if it overlaps any folder that the build reads."""
    content = Path(options.content)
    private = [Path(options.private)] if options.private else []
    own = [content, options.cache_folder, *template_folders(content), *private]
    return Output(out, [*own, PACKAGE, TEMPLATES])


def _open_archive(options: Options, base_url: str | None) -> Archive:
    archive = Archive(options)
    if base_url is not None:
        try:
            archive.site = msgspec.structs.replace(archive.site, base_url=clean_base_url(base_url))
        except ValueError as error:
            raise UsageError(f"--base-url: {error}.") from None
    archive.drop_old_results()
    return archive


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
