"""A site that is kept up to date while it is edited, with work that follows the edit.

It remembers the first pass and each family's files. A save reads, runs and renders only what it
changed. The files that tell of every family are then stale on disk, and `fresh` makes each when a
browser asks for it.
"""

import copy
import dataclasses
from functools import cached_property
from pathlib import Path

from site_builder.cache.last_build import Entry, LastBuild
from site_builder.commands.archive import Archive
from site_builder.commands.build.building import output_of
from site_builder.commands.build.frame import Frame
from site_builder.commands.build.staged_site import StagedSite
from site_builder.commands.serve.rebuilding import Fresh
from site_builder.load.rescan import Rescan
from site_builder.options import Options, Report
from site_builder.problems import ContentError, MachineError, UsageError
from site_builder.render.listings import PlannedFiles

ON_DEMAND = ("listings", "export", "search")


class PreviewFrame(Frame):
    def _assets_version(self) -> str:
        """A preview is never cached, so a saved style sheet need not change every page."""
        return "preview"


class SharedFiles:
    """The listings, the export and the search index of one build, made on demand."""

    def __init__(self, site: StagedSite) -> None:
        self.site = site

    @cached_property
    def _listings(self) -> PlannedFiles:
        return self.site.planned_listings()

    @cached_property
    def _export(self) -> dict[str, bytes]:
        return dict(self.site.export_files())

    @cached_property
    def _search(self) -> dict[str, bytes]:
        return dict(self.site.search_files())

    def get(self, path: str) -> Fresh | None:
        if path in self._listings:
            return Fresh(self._listings[path]())
        if f"{path}/index.html" in self._listings:
            return Fresh(None, is_folder=True)
        if path.startswith("export/"):
            return Fresh(self._export.get(path))
        if path.startswith("pagefind/"):
            return Fresh(self._search.get(path))
        on_disk = (file.path for file in self.site.last.old["listings"].files)
        return Fresh(None) if path in on_disk else None


class LiveSite:
    def __init__(self, options: Options, out: Path) -> None:
        # A preview is the maintainer's own screen, so a held file's problems are told in full.
        self.options, self.out = dataclasses.replace(options, show_held=True), out
        self.scan = Rescan(Path(options.content), options.private_folder)
        self.last = LastBuild(None)
        self.context = b""  # of the last good build
        self.copied: dict[str, Path] = {}  # where its assets, static files and images came from
        self.unbuilt: set[Path] = set()  # what has changed since
        self.shared: SharedFiles | None = None  # None while those on disk are current

    def build(self, changed: set[Path] | None) -> Report:
        self.scan.note(changed)
        self.unbuilt |= changed or set()
        if changed is None:
            self.context = b""
        try:
            return self._build()
        except ContentError as error:
            return Report(problems=list(error.problems))
        except (MachineError, UsageError, OSError) as error:
            self.scan.note(None)
            return Report(notices=[f"error: {error}"])

    def _build(self) -> Report:
        output, last = output_of(self.out, self.options), self.last
        last.new = {}
        with output.opened() as staging:
            archive = Archive(self.options, scanner=self.scan)
            try:
                site = StagedSite(archive, staging, last, frame=PreviewFrame(archive))
                site.add_families(keep_going=False)
                if archive.report.ok:
                    # New settings or templates touch every page, and may fail on any.
                    copied = site.frame.copied | site.linker.image_paths(archive.sources)
                    whole = site.context != self.context
                    if whole:
                        site.add_shared_files()
                        site.audit()
                    else:
                        stale = {name: last.old[name] for name in ON_DEMAND}
                        site.add_groups(frame=self._changed_frame(site, copied), **stale)
                    output.publish({file.path for file in site.files})
                    archive.report.site_bytes = sum(file.size for file in site.files)
                    last.old, self.context = last.new, site.context
                    self.copied, self.unbuilt = copied, set()
                    self.shared = None if whole else SharedFiles(site)
            except ContentError as error:
                archive.report.problems += error.problems
        return archive.finish()

    def _changed_frame(self, site: StagedSite, copied: dict[str, Path]) -> Entry:
        """Copy only the files that are new or have changed."""

        def is_current(name: str) -> bool:
            if name not in copied or copied[name] != self.copied.get(name):
                return False
            real = copied[name].resolve()
            return self.unbuilt.isdisjoint([real, *real.parents])

        kept = [file for file in self.last.old["frame"].files if is_current(file.path)]
        frame, names = copy.copy(site.frame), {file.path for file in kept}
        frame.copied = {name: path for name, path in copied.items() if name not in names}
        return Entry(files=kept + site.staging.put(frame.files()))

    def fresh(self, path: str) -> Fresh | None:
        """None if the file on disk is the one to show."""
        try:
            return self.shared.get(path) if self.shared else None
        except (ContentError, MachineError, OSError) as error:
            return Fresh(None, error=str(error))
