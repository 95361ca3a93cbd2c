"""A build, from the content folder to the site. family.py has the way of a single family."""

import contextlib
import os
from collections.abc import Callable, Container, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from site_builder.archive import MARK_PATH, MARK_TEXT, Archive, count, refuse_new_hidden_files
from site_builder.common import limits
from site_builder.common.files import temporary_folder
from site_builder.common.ids import key_if_id
from site_builder.common.index import stamp
from site_builder.content.source import Source
from site_builder.content.text import read_bytes
from site_builder.members.holding import holding_of_site
from site_builder.members.roster import keep_record
from site_builder.model import Link, Neighbours, Published, Summary, Task
from site_builder.options import Options, Report
from site_builder.problems import ContentError, Problem, collecting, errors
from site_builder.render import search
from site_builder.render.page_libraries import PACKAGES_FOLDER
from site_builder.sandbox import confinement
from site_builder.site.frame import STATIC_BYTES, Frame, template_folders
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
# Each part of a group: the key of its inputs, or an empty one if they are unknown, and its maker.
Parts = Iterable[tuple[bytes, Callable[[], Files]]]


def build(out: str | Path, options: Options, base_url: str | None, keep_going: bool) -> Report:
    output, last = output_of(Path(out), options), LastBuild(options.cache_folder)
    with output.opened(last.last_site) as staging:
        archive = Archive(options, index=last.index, base_url=base_url)
        report = archive.report
        with collecting(report.problems):
            archive.held.refuse_exposure(holding_of_site(output.out, archive.held), output.out)
            refuse_new_hidden_files(archive, lambda: output.before or _last_paths(last))

            site = StagedSite(archive, report, staging, last, last.outdated(staging.out))
            site.add_families(keep_going)
            if report.ok or keep_going:
                site.add_shared_files()
                site.audit()

            if archive.passes() or keep_going:
                output.publish({file.path for file in site.files})
                _note_size(archive, sum(file.size for file in site.files))
                last.save(staging.out)
                notice = keep_record(archive.content, archive.held)
                if notice:
                    report.notices.append(notice)
    return archive.finish()


def dry_build(archive: Archive, render: bool) -> list[Problem]:
    """For `check`: the problems that show only in a build. None of its files are kept."""
    report = Report()
    with collecting(report.problems):
        refuse_new_hidden_files(
            archive, lambda: _last_paths(LastBuild(archive.options.cache_folder))
        )
    with temporary_folder() as scratch:
        staging = Staging(f"{scratch}/staging", f"{scratch}/out")
        site = StagedSite(archive, report, staging, LastBuild(None))
        may_fail = site.frame.theme.overrides or any(source.held for source in archive.sources)
        if render and may_fail and archive.report.ok and report.ok:
            with collecting(report.problems):
                site.add_families(keep_going=False)
                if report.ok:
                    site.add_shared_files()
                    site.audit()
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
        everyone = neighbours(archive.sources, archive.site.path)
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
        entries = self.stage_families(sources, neighbours(sources, archive.site.path), keep_going)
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
        around = neighbours(sources, self.archive.site.path)
        entries = self.stage_families(sources, around, keep_going=True)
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

    def _group(self, name: str, key: bytes, parts: Parts) -> Entry:
        """Make only those parts of a group of files that the output does not have."""
        old = self.last.old.get(name, Entry()).parts if name not in self.outdated else {}
        entry = Entry(key=key)
        for part, render in parts:
            files = old.get(part) or self.staging.put(render())
            entry.files += files
            if part:
                entry.parts[part] = files
        return entry

    def _listed(self) -> list[Summary]:
        return [each.summary for _, each in self.families if not each.summary.withdrawn]

    def planned_listings(self) -> "PlannedFiles":
        from site_builder.benchmark.formats import file_on_site
        from site_builder.render.listings import planned_pages

        summaries = [published.summary for _, published in self.families]
        export_file = file_on_site(self.frame.theme, len(self._listed()), self._tasks())
        pages = planned_pages(self.frame.theme, self.linker.linked_pages(), summaries, export_file)
        return pages | {MARK_PATH: partial(bytes, MARK_TEXT)}

    def _listing_parts(self) -> Parts:
        """A page is made of the arguments of its call. Many share some, which are hashed once."""
        digests: dict[int, bytes] = {}
        for path, render in self.planned_listings().items():
            arguments = [*render.args, *render.keywords.values()]
            for argument in arguments:
                if id(argument) not in digests:
                    digests[id(argument)] = key_of(argument)
            key = key_of(self.context, path, [digests[id(argument)] for argument in arguments])
            yield key, partial(_file, path, render)

    def _tasks(self) -> list[Task]:
        return [published.task for _, published in self.families if published.task]

    def export_files(self, stretches: dict[bytes, bytes]) -> Files:
        """`stretches` gets each stretch of a compressed export, for the next build."""
        from site_builder.benchmark import formats

        old = self.last.old.get("export", Entry()).stretches

        def compress(file: str, tasks: list[Task]) -> bytes:
            key = key_of(self.context, file, tasks)
            stretches[key] = old.get(key) or formats.compress(file, tasks)
            return stretches[key]

        if self.archive.site.export:
            theme, tasks = self.frame.theme, self._tasks()
            file = formats.file_on_site(theme, len(self._listed()), tasks)
            for name, data in formats.export_files(theme, tasks, file, compress=compress):
                yield f"export/{name}", data

    def search_parts(self) -> Parts:
        for shown, render in search.planned_index(self._listed(), self.archive.site.language):
            yield key_of(self.context, shown), render

    def stage_frame(self) -> Entry:
        images = self.linker.image_paths(source for source, _ in self.families)
        made = dict(self.frame.files())
        parts: list[tuple[bytes, Callable[[], Files]]] = [(b"", made.items)]
        for name, path in (self.frame.copied | images).items():
            if name not in made:
                read = partial(read_bytes, path, STATIC_BYTES)
                parts.append((stamp([str(path)], name), partial(_file, name, read)))
        return self._group("frame", b"", parts)

    def add_shared_files(self) -> None:
        """Stage what belongs to no single family: assets, listings, the export and the index."""
        summaries = [published.summary for _, published in self.families]
        export_key = key_of(self.context, list(map(key_of, self._tasks())), len(self._listed()))
        export = self._reusable("export", export_key)
        if not export:
            export = Entry(key=export_key)
            export.files = self.staging.put(self.export_files(export.stretches))
        # The export's page names its file.
        names = [file.path for file in export.files]
        key = key_of(self.context, self.linker.linked_pages(), summaries, names)
        listings = self._reusable("listings", key)
        self.add_groups(
            frame=self.stage_frame(),
            listings=listings or self._group("listings", key, self._listing_parts()),
            export=export,
            search=self._group("search", b"", self.search_parts()),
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


def _file(path: str, render: Callable[[], bytes]) -> Files:
    return [(path, render())]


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


def neighbours(sources: list[Source], path: tuple[str, ...]) -> list[Neighbours]:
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
    # The newcomer's path comes first, so that a reader who turns the pages follows it.
    steps = list(filter(None, map(key_if_id, path)))
    if steps:
        owners = {key_if_id(each): index for index in listed for each in sources[index].ids}
        on_path = [owners[step] for step in steps if step in owners]
        listed = list(dict.fromkeys(on_path + listed))
    found = [Neighbours()] * len(sources)
    for before, index, after in zip([-1, *listed], listed, [*listed[1:], -1], strict=False):
        found[index] = Neighbours(links.get(before), links.get(after), related[index])
    return found
