"""The pipeline: load, run, judge, render, audit, write."""

import os
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec

from site_builder import limits
from site_builder.archive import Archive, count
from site_builder.building.frame import Frame, template_folders
from site_builder.building.neighbours import neighbours
from site_builder.building.page_cache import AUDIT, Entry, PageCache, key_of
from site_builder.load.header import Headers
from site_builder.load.site import clean_base_url
from site_builder.load.source import Source
from site_builder.options import Options, Report
from site_builder.problems import ContentError, UsageError, errors
from site_builder.render import search
from site_builder.render.theme import TEMPLATES
from site_builder.run import protections
from site_builder.version import PACKAGE
from site_builder.work.aside import aside
from site_builder.work.installation import builder_with_templates, libraries
from site_builder.write import Output, Staging, Written

NEARLY_FULL = 0.8

Files = Iterable[tuple[str, bytes]]


def build(out: str | Path, options: Options, base_url: str | None, keep_going: bool) -> Report:
    content = Path(options.content)
    sources = [content, options.cache_folder, PACKAGE, TEMPLATES, *template_folders(content)]
    output = Output(Path(out), [*sources, *([Path(options.private)] if options.private else [])])
    cache = PageCache(options.cache_folder)
    with (
        output.opened(cache.last_site) as staging,
        aside(lambda: cache.outdated(staging), set[str], options.jobs) as outdated,
    ):
        archive = _open_archive(options, base_url, cache.headers())
        try:
            run = Build(archive, staging, cache, outdated)
            families = run.families(keep_going)
            if archive.report.ok or keep_going:
                files = run.complete(families)
                output.publish({file.path for file in files})
                _note_size(archive, sum(file.size for file in files))
                cache.save()
        except ContentError as error:
            archive.report.problems += error.problems
    return archive.finish()


def rehearse(archive: Archive, render: bool) -> None:
    """For `check`: the problems that show only in a build, with nothing kept."""
    report = archive.report
    with tempfile.TemporaryDirectory(prefix="check-") as scratch:
        run = Build(archive, Staging(f"{scratch}/staging", f"{scratch}/out"), PageCache(None))
        may_fail = run.frame.theme.overrides or any(source.held for source in archive.sources)
        if render and may_fail and report.ok:
            archive.report = Report()  # its cases and runs have been counted
            try:
                families = run.families(keep_going=False)
                if archive.report.ok:
                    run.complete(families)
            except ContentError as error:
                archive.report.problems += error.problems
            report.problems += archive.report.problems
            archive.report = report


def _open_archive(options: Options, base_url: str | None, headers: Headers) -> Archive:
    archive = Archive(options, headers=headers)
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


class Build:
    """Each step skips what the output already holds from the same inputs."""

    def __init__(
        self,
        archive: Archive,
        staging: Staging,
        cache: PageCache,
        outdated: Callable[[], set[str]] = set,
    ) -> None:
        self.archive, self.staging, self.cache, self.outdated = archive, staging, cache, outdated
        self.frame = Frame(archive)
        self.context = key_of(
            builder_with_templates(),
            libraries(),
            self.frame.theme,
            sorted(protections.available()),
            os.getcwd(),
        )

    def families(self, keep_going: bool) -> list[tuple[Source, Entry]]:
        """The sound families, each with its files staged."""
        archive, sources = self.archive, self.archive.sources
        entries = self._stage_families(sources)
        clashes, clashing = archive.overlaps(
            {i: entry.findings.ids for i, entry in enumerate(entries)}
        )
        archive.report.problems += clashes
        for entry in entries:
            count(archive.report, entry.findings)
        sound = [i for i, entry in enumerate(entries) if entry.summary and i not in clashing]
        if keep_going and len(sound) < len(sources):
            for index in set(range(len(sources))).difference(sound):
                self._discard(sources[index], entries[index])
            sources = [sources[index] for index in sound]
            entries = self._stage_families(sources)  # some pages link to those that are gone
            if problems := [
                problem for entry in entries for problem in errors(entry.findings.problems)
            ]:
                raise ContentError(*problems)
            archive.report.cases = sum(len(entry.findings.ids) for entry in entries)
        return list(zip(sources, entries, strict=True))

    def _reusable(self, name: str, key: bytes) -> Entry | None:
        entry = self.cache.find(name, key)
        return entry if entry and name not in self.outdated() else None

    def _discard(self, source: Source, entry: Entry) -> None:
        self.staging.discard(entry.files)
        self.cache.new.pop(source.cache_name, None)

    def _stage_families(self, sources: list[Source]) -> list[Entry]:
        access = self.frame.access
        keys, errands, entries = [], {}, {}
        for index, (source, near) in enumerate(zip(sources, neighbours(sources), strict=True)):
            key = access.key if access and source.held else None
            places = [(role, piece.path, piece.line) for role, piece in source.pieces]
            keys.append(key_of(self.context, places, source.digests, near, key and key.name))
            if entry := self.cache.new.get(source.cache_name):  # from this build's first round
                if entry.key == keys[-1]:
                    entries[index] = entry
                    continue
                self._discard(source, entry)
            if entry := self._reusable(source.cache_name, keys[-1]):
                entry.findings.reused = entry.findings.runs
                entries[index] = entry
            else:
                errands[index] = source, (near, key)
        if errands:
            from site_builder.building.family import PublishTask, StageFiles

            task, keep = PublishTask(self.frame.theme), StageFiles(self.staging)
            entries.update(
                zip(errands, self.archive.work(task, keep, list(errands.values())), strict=True)
            )
        for index, entry in entries.items():
            entry.key = keys[index]
            if entry.summary:
                self.cache.new[sources[index].cache_name] = entry
        return [entries[index] for index in range(len(sources))]

    def _group(self, name: str, key: bytes, render: Callable[[], Files]) -> Entry:
        return self._reusable(name, key) or Entry(key=key, files=self.staging.put(render()))

    def complete(self, families: list[tuple[Source, Entry]]) -> list[Written]:
        """Stage the rest of the site, audit it all, and list every file."""
        files = [file for _, entry in families for file in entry.files]
        files += self._site_files([entry for _, entry in families])
        self._audit(families, files)
        return files

    def _site_files(self, entries: list[Entry]) -> list[Written]:
        theme, pages = self.frame.theme, self.frame.pages
        summaries = [entry.summary for entry in entries if entry.summary]
        listed = [summary for summary in summaries if not summary.withdrawn]
        exported = [entry.task for entry in entries if entry.task]

        def site_pages() -> Files:
            from site_builder.render.listings import site_pages

            return site_pages(theme, pages, summaries)

        def export() -> Files:
            from site_builder.render import tasks

            gzipped = tasks.is_gzipped_on_site(theme, len(listed))
            files = tasks.export_files(theme, exported, gzipped)
            return ((f"export/{name}", data) for name, data in files)

        search_key = key_of(self.context, list(map(search.indexed_text, listed)))
        index = partial(self._group, "search", search_key, lambda: search.search_index(listed))
        jobs = 1 if self._reusable("search", search_key) else self.archive.options.jobs
        with aside(index, Entry, jobs) as indexed:
            groups = {
                "frame": Entry(files=self.staging.put(self.frame.files())),
                "listings": self._group(
                    "listings", key_of(self.context, pages, summaries), site_pages
                ),
                "export": self._group(
                    "export", key_of(self.context, exported, len(listed)), export
                ),
                "search": indexed(),
            }
        self.cache.new |= groups
        return [file for entry in groups.values() for file in entry.files]

    def _audit(self, families: list[tuple[Source, Entry]], files: list[Written]) -> None:
        if not any(source.held for source in self.archive.sources):
            return
        from site_builder.building.audit import audit, held_traces

        access = self.frame.access
        kept = {id(source) for source, _ in families}
        left_out = [source for source in self.archive.sources if id(source) not in kept]
        traces = held_traces(families, self.archive.site, access.key if access else None, left_out)
        key = key_of(self.context, sorted(traces))
        cleared = set(entry.files) if (entry := self.cache.find(AUDIT, key)) else set()
        staged = self.staging.staged()
        unseen = [
            (
                file.path,
                Path(self.staging.folder if file.path in staged else self.staging.out, file.path),
            )
            for file in files
            if file not in cleared
        ]
        if leaks := audit(traces, unseen, self.archive.options.jobs):
            raise ContentError(*leaks)
        self.cache.new[AUDIT] = Entry(key=key, files=files)
