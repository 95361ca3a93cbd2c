"""A site that is kept up to date while it is edited, with work that follows the edit.

It keeps in memory what a build keeps in the cache. A save reads, runs and renders only what it
changed. The files that tell of every family are then stale on disk, and `fresh` makes each when a
browser asks for it.

Builds run in a process of their own, so that nothing that happens to one can end the server.
"""

import contextlib
import dataclasses
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

from site_builder.archive import Archive
from site_builder.common.index import Index
from site_builder.options import Options, Report
from site_builder.problems import ContentError, MachineError, UsageError, collecting
from site_builder.render.listings import PlannedFiles
from site_builder.site.build import StagedSite, output_of
from site_builder.site.frame import Frame
from site_builder.site.output import LastBuild
from site_builder.version import PACKAGE, TEMPLATES

ON_DEMAND = ("listings", "export", "search")  # the groups of files that a save leaves stale
START = (
    f"import sys; sys.path.append({str(PACKAGE.parent)!r}); "
    f"from {__name__} import answer_requests; answer_requests()"
)


class Fresh(NamedTuple):
    """What stands at a path whose file on disk is stale."""

    data: bytes | None
    is_folder: bool = False
    error: str = ""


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
        return dict(self.site.export_files({}))

    @cached_property
    def _search(self) -> dict[str, bytes]:
        return dict(file for _, render in self.site.search_parts() for file in render())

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
        if path in on_disk:  # a listing that the site no longer has
            return Fresh(None)
        return None


class LiveSite:
    """The site in the preview's folder, with what its last good build knew."""

    def __init__(self, options: Options, out: Path) -> None:
        # A preview is the maintainer's own screen, so a held file's problems are told in full.
        self.options, self.out = dataclasses.replace(options, show_held=True), out
        self.last = LastBuild(None)
        self.context = b""  # of the last good build
        self.shared: SharedFiles | None = None  # None while those on disk are current

    def build(self) -> Report:
        try:
            return self._build()
        except ContentError as error:
            return Report(problems=list(error.problems))
        except (MachineError, UsageError, OSError) as error:
            return Report(notices=[f"error: {error}"])

    def _build(self) -> Report:
        output, last = output_of(self.out, self.options), self.last
        last.new, last.index = {}, Index(last.index.new)
        with output.opened() as staging:
            archive = Archive(self.options, index=last.index, is_preview=True)
            with collecting(archive.report.problems):
                frame = PreviewFrame(archive, archive.report)
                site = StagedSite(archive, archive.report, staging, last, frame=frame)
                site.add_families(keep_going=False)
                if archive.report.ok:
                    # New settings or templates touch every page, and may fail on any.
                    whole = site.context != self.context
                    if whole:
                        site.add_shared_files()
                        site.audit()
                    else:
                        stale = {name: last.old[name] for name in ON_DEMAND}
                        site.add_groups(frame=site.stage_frame(), **stale)
                    output.publish({file.path for file in site.files})
                    archive.report.site_bytes = sum(file.size for file in site.files)
                    last.old, self.context = last.new, site.context
                    self.shared = None if whole else SharedFiles(site)
        return archive.finish()

    def fresh(self, path: str) -> Fresh | None:
        """None if the file on disk is the one to show."""
        try:
            return self.shared.get(path) if self.shared else None
        except (ContentError, MachineError, OSError) as error:
            return Fresh(None, error=str(error))


def answer_requests() -> None:
    """The child's whole life. A request names a method of LiveSite, and gives its arguments."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it ends its workers
    # Not sys.stdin, which a forked worker closes.
    with contextlib.suppress(KeyboardInterrupt, EOFError), open(os.dup(0), "rb") as requests:
        site = LiveSite(*pickle.load(requests))
        while True:
            method, arguments = pickle.load(requests)
            sys.stdout.buffer.write(pickle.dumps(getattr(site, method)(*arguments)))
            sys.stdout.buffer.flush()


class Child:
    """The process that holds the LiveSite."""

    def __init__(self, options: Options, out: Path) -> None:
        self.stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.stderr,
            env=os.environ | {"TMPDIR": str(out.parent)},  # so that a killed one leaves nothing
            start_new_session=True,  # Ctrl-C is for the server, which then ends the child
        )
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self.process.stdout], daemon=True).start()
        self._send((options, out))

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.answers.put(pickle.load(pipe))

    def _send(self, message: object) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # `ask` says why it ended
            self.process.stdin.write(pickle.dumps(message))
            self.process.stdin.flush()

    def ask(self, method: str, arguments: tuple[str, ...], stop: threading.Event) -> Any:
        """None if the server was stopped first."""
        self._send((method, arguments))
        while not stop.is_set():
            with contextlib.suppress(queue.Empty):
                return self.answers.get(timeout=0.2)
            if self.process.poll() is not None:
                self.stderr.seek(0)
                said = self.stderr.read().decode(errors="replace")
                raise MachineError(said.strip().rpartition("\n")[2] or "it was killed")
        return None

    def close(self) -> None:
        assert self.process.stdin
        self.process.terminate()
        with self.stderr, contextlib.suppress(OSError):
            self.process.wait()
            self.process.stdin.close()


class Rebuilder:
    """The server's side. Any thread may call it, and the child takes one request at a time."""

    def __init__(self, options: Options, out: Path, stop: threading.Event) -> None:
        self.options = dataclasses.replace(options, progress=None, drafts=True)
        self.out, self.stop, self.turn = out, stop, threading.Lock()
        self.child: Child | None = None

    def build(self, changed: set[Path] | None) -> Report | None:
        """None if the server was stopped first."""
        # A process loads the builder's own templates only once.
        templates = TEMPLATES.resolve()
        restart = changed is None or any(path.is_relative_to(templates) for path in changed)
        with self.turn:
            if self.child and (restart or self.child.process.poll() is not None):
                self.child.close()
                self.child = None
            self.child = self.child or Child(self.options, self.out)
            try:
                report: Report | None = self.child.ask("build", (), self.stop)
            except MachineError as error:
                return Report(notices=[f"error: the builder failed: {error}"])
            return report

    def fresh(self, path: str) -> Fresh | None:
        with self.turn, contextlib.suppress(MachineError):
            if self.child:
                fresh: Fresh | None = self.child.ask("fresh", (path,), self.stop)
                return fresh
        return None

    def close(self) -> None:
        self.stop.set()
        with self.turn:
            if self.child:
                self.child.close()
