"""Stage a site's files, and skip whatever the output already holds from the same inputs."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from site_builder.cache.keys import builder_fingerprint, key_of, libraries
from site_builder.cache.last_build import AUDIT, Entry, LastBuild
from site_builder.commands.archive import Archive, count
from site_builder.commands.build.frame import Frame
from site_builder.commands.build.hidden_files import MARK_PATH, MARK_TEXT
from site_builder.commands.build.links import Linker
from site_builder.commands.build.neighbours import neighbours
from site_builder.load.source import Source
from site_builder.model import Published, Summary
from site_builder.output.staging import Staging, Written
from site_builder.problems import ContentError, errors
from site_builder.render import search
from site_builder.sandbox import confinement
from site_builder.workers.aside import aside

if TYPE_CHECKING:
    from site_builder.render.listings import PlannedFiles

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
            from site_builder.commands.build.family_step import MakeFiles, StageFiles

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
        from site_builder.render import tasks

        exported = [published.task for _, published in self.families if published.task]
        gzipped = tasks.is_gzipped_on_site(self.frame.theme, len(self._listed()))
        files = tasks.export_files(self.frame.theme, exported, gzipped)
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
