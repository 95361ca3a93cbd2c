"""The preview's server. It answers as GitHub Pages would, and rebuilds the site on each save.

Each page gets the latest problems, and a script that reloads it after a build.
"""

import asyncio
import contextlib
import html
import mimetypes
import os
import re
import secrets
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import watchfiles
from livereload.handlers import LiveReloadHandler, LiveReloadJSHandler
from livereload.watcher import Watcher
from tornado import httpserver, netutil, web

from site_builder.common.files import read_if_present, temporary_folder
from site_builder.content.secrets import is_litter
from site_builder.content.site_files import load_site
from site_builder.options import Options, Report
from site_builder.problems import ContentError, MachineError
from site_builder.sandbox.confinement import shortfall
from site_builder.site.live_site import Fresh, Rebuilder
from site_builder.version import TEMPLATES

HOST = "127.0.0.1"
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
QUIET_MS = 40  # a save is over when nothing has changed for this long
LOOK_AGAIN_MS = 200  # how soon a new or replaced source folder is noticed
# Python's own table. The machine's may call a script plain text, as Windows' registry often does.
MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".gz": "application/gzip",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xz": "application/x-xz",
}
EMPTY_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>No site yet</title><main></main>'
)
NEVER_STALE = ("cases/", "assets/", "pyodide/")  # so these need not wait for a running build
PREVIEW_FILES = {"style": ("text/css", "preview.css"), "script": ("text/javascript", "preview.js")}


class Banner(NamedTuple):
    """What the latest build has to say on every page."""

    failed: bool
    heading: str
    text: str


@dataclass
class Preview:
    """The last good site, and what any build since has said."""

    folder: Path
    rebuilder: Rebuilder
    base: str = "/"
    banner: Banner | None = None
    build: str = ""  # differs after each build, also from those of an earlier server


def _banner_html(banner: Banner) -> str:
    name, role = ("problems", "alert") if banner.failed else ("warnings", "status")
    return (
        f'<details class="build-report" id="build-{name}" open>'
        f"<summary>{html.escape(banner.heading)}</summary>"
        f'<pre role="{role}">{html.escape(banner.text)}</pre></details>'
    )


def _with_reloading(page: str, preview: Preview, host: str, port: int) -> str:
    """The page's policy stays, widened only by what reloading needs."""

    def widened(policy: re.Match[str]) -> str:
        rules = policy[0]
        if "connect-src" not in rules:
            rules += "; connect-src 'self'"
        return rules.replace("connect-src", f"connect-src ws://{host}:{port}")

    page = re.sub(r"""(?<=Security-Policy" content=")[^"]*""", widened, page, count=1)
    extra = (
        '<link rel="stylesheet" href="/_preview/style">'
        f"{_banner_html(preview.banner) if preview.banner else ''}"
        f'<script src="/_preview/script" data-build="{preview.build}"></script>'
        f'<script src="/livereload.js?port={port}"></script>'
    )
    body = re.search(r"<body\b[^>]*>", page, re.IGNORECASE)
    at = body.end() if body else len(page)
    return page[:at] + extra + page[at:]


class PreviewFileHandler(web.RequestHandler):
    """What the preview adds. These are files because the policy forbids inline code."""

    def initialize(self, preview: Preview) -> None:
        self.preview = preview

    def get(self, name: str) -> None:
        media_type, text = "text/plain", self.preview.build
        if name in PREVIEW_FILES:
            media_type, file = PREVIEW_FILES[name]
            text = Path(__file__).with_name(file).read_text(encoding="utf-8")
        self.set_header("Content-Type", media_type)
        self.set_header("Cache-Control", "no-store")
        self.write(text)


class SiteHandler(web.StaticFileHandler):
    def initialize(self, preview: Preview) -> None:  # type: ignore[override]
        super().initialize(str(preview.folder))
        self.preview = preview

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")

    def get_content_type(self) -> str:
        return MEDIA_TYPES.get(Path(self.path).suffix.lower(), "application/octet-stream")

    def compute_etag(self) -> None:
        return None

    def should_return_304(self) -> bool:
        return False

    def _send_page(self, page: bytes) -> None:
        # The browser's own port, which differs from ours behind a forwarded one.
        port = re.search(r":(\d{1,5})$", self.request.host)
        host, text = self.request.host_name, page.decode(errors="replace") or EMPTY_PAGE
        self.write(_with_reloading(text, self.preview, host, int(port[1]) if port else 80))

    def _send_missing(self) -> None:
        self.set_status(404)
        self._send_page(read_if_present(self.preview.folder / "404.html"))

    def _send_to_folder(self, address: str) -> None:
        location = f"{quote(address)}/"
        if self.request.query:
            location += f"?{self.request.query}"
        self.redirect(location)

    def _send_fresh(self, address: str, name: str, fresh: Fresh) -> None:
        if fresh.is_folder:
            self._send_to_folder(address)
        elif fresh.error:
            self.set_status(500)
            self._send_page(f"{EMPTY_PAGE}<pre>{html.escape(fresh.error)}</pre>".encode())
        elif fresh.data is None:
            self._send_missing()
        elif name.endswith(".html"):
            self._send_page(fresh.data)
        else:
            self.path = name
            self.set_header("Content-Type", self.get_content_type())
            self.write(fresh.data)

    async def get(self, path: str, include_body: bool = True) -> None:
        base, address = self.preview.base, f"/{path}"
        inner = address.removeprefix(base)
        if address.endswith("/"):
            inner += "index.html"
        file = Path(os.path.normpath(self.preview.folder / inner))
        ours = address.startswith(base) and "//" not in address
        if address != base and address in ("/", base.rstrip("/")):
            self.redirect(quote(base))
            return
        if not (ours and file.is_relative_to(self.preview.folder)):
            self._send_missing()
            return
        fresh = None
        if not inner.startswith(NEVER_STALE):
            fresh = await asyncio.to_thread(self.preview.rebuilder.fresh, inner)
        if fresh:
            self._send_fresh(address, inner, fresh)
        elif os.path.isdir(file):
            self._send_to_folder(address)
        elif not os.path.isfile(file):
            self._send_missing()
        elif file.suffix == ".html":
            self._send_page(read_if_present(file))
        else:
            await super().get(inner, include_body)


def _source_folders(options: Options) -> dict[Path, int]:
    """Those that exist, each with its inode: a watch does not pass to a folder's replacement."""
    content = Path(os.path.abspath(options.content))
    found = {}
    for folder in filter(None, (content, content.parent / "templates", TEMPLATES, options.private)):
        with contextlib.suppress(OSError):
            found[Path(os.path.realpath(folder))] = os.stat(folder).st_ino
    return found


def _is_source(path: Path, folders: dict[Path, int], cache: Path) -> bool:
    inner = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
    return not path.is_relative_to(cache) and any(not is_litter(name.as_posix()) for name in inner)


def saves(options: Options, stop: threading.Event) -> Iterator[set[Path] | None]:
    """The paths of each burst of changes, even one during a build. None if any may have changed.

    livereload's own watcher is not used: it polls, and drops quick saves.
    """
    cache = options.cache_folder.resolve()
    while not stop.is_set():
        folders, unseen = _source_folders(options), True
        bursts = watchfiles.watch(
            *folders,
            watch_filter=None,
            step=QUIET_MS,
            stop_event=stop,
            rust_timeout=LOOK_AGAIN_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,  # the build names what it cannot read
        )
        with contextlib.closing(bursts), contextlib.suppress(FileNotFoundError):
            for changes in bursts:
                paths = {Path(name) for _, name in changes}
                # A folder that is removed and made again may get its old inode back.
                if folders != _source_folders(options) or not paths.isdisjoint(folders):
                    break
                paths = {path for path in paths if _is_source(path, folders, cache)}
                if unseen:  # anything may have changed before the watch began
                    yield None
                    unseen = False
                elif paths:
                    yield paths


def _application(preview: Preview) -> web.Application:
    LiveReloadHandler.watcher, LiveReloadHandler.live_css = Watcher(), False
    routes: list[Any] = [
        ("/livereload", LiveReloadHandler),
        ("/livereload.js", LiveReloadJSHandler),
        ("/_preview/(build|style|script)", PreviewFileHandler, {"preview": preview}),
        ("/(.*)", SiteHandler, {"preview": preview}),
    ]
    application = web.Application(log_function=lambda _: None)
    # Under no other name, or a web page could read the preview by pointing its own name here.
    application.add_handlers(r"(127\.0\.0\.1|localhost)$", routes)
    return application


class Server:
    """Requests are answered on the loop's thread. Builds are led from the caller's."""

    def __init__(
        self, options: Options, preview: Preview, port: int, loop: asyncio.AbstractEventLoop
    ) -> None:
        self.options, self.preview, self.loop = options, preview, loop
        try:
            self.sockets = netutil.bind_sockets(port, HOST)
        except OSError as error:
            cause = f"Port {port} cannot be used: {error.strerror}. Try --port."
            raise MachineError(cause) from None
        self.http = httpserver.HTTPServer(_application(preview))

    @property
    def address(self) -> str:
        """The site's address. A build may change it."""
        return f"http://{HOST}:{self.sockets[0].getsockname()[1]}{quote(self.preview.base)}"

    def builds(self) -> Iterator[Report]:
        """Build now and after each save, until Ctrl-C. Call `show` after each."""
        preview = self.preview
        for changed in saves(self.options, preview.rebuilder.stop):
            report = preview.rebuilder.build(changed)
            if not report:
                return
            if report.site_bytes is not None or not preview.build:
                with contextlib.suppress(ContentError):  # the build has said so
                    preview.base = unquote(load_site(Path(self.options.content)).base_path)
            yield report

    def show(self, banner: Banner | None) -> None:
        """Reload the open pages, with this banner on them."""
        is_first = not self.preview.build
        self.preview.banner, self.preview.build = banner, secrets.token_hex(8)
        self.loop.call_soon_threadsafe(LiveReloadHandler.reload_waiters)
        if is_first:  # early requests have waited for the first build
            self.loop.call_soon_threadsafe(self.http.add_sockets, self.sockets)


def _stop_on_signals(stop: threading.Event) -> None:
    for name in STOP_SIGNALS:
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop.set())


@contextlib.contextmanager
def serving(options: Options, port: int) -> Iterator[Server]:
    """A server for a site in a temporary folder. Both are gone afterwards."""
    if not Path(options.content).is_dir():
        load_site(Path(options.content))  # this says what to do
    shortfall(options.require_sandbox)  # no save can mend this, so the preview does not start
    with temporary_folder() as scratch, asyncio.Runner() as runner:
        folder, loop = Path(scratch, "site"), runner.get_loop()
        rebuilder = Rebuilder(options, folder, threading.Event())
        server = Server(options, Preview(folder, rebuilder), port, loop)
        _stop_on_signals(rebuilder.stop)
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield server
        finally:
            loop.call_soon_threadsafe(loop.stop)
            rebuilder.close()
            thread.join()
