"""Listen, rebuild on each save, and tell the open pages to reload."""

import asyncio
import contextlib
import html
import mimetypes
import os
import re
import secrets
import signal
import threading
from collections.abc import Callable, Iterator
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

# Answer as GitHub Pages would, and add reloading and the latest problems to each page.


# Python's own table. The machine's may call a script plain text, as Windows' registry often does.
MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".gz": "application/gzip",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}
EMPTY_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>No site yet</title><main></main>'
)
NEVER_STALE = ("cases/", "assets/", "pyodide/")  # so these need not wait for a running build
OWN_FILES = {"style": ("text/css", "preview.css"), "script": ("text/javascript", "preview.js")}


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


def with_reloading(page: str, preview: Preview, host: str, port: int) -> str:
    """The page's policy stays, widened only by what reloading needs."""

    def widened(policy: re.Match[str]) -> str:
        rules = policy[0] if "connect-src" in policy[0] else f"{policy[0]}; connect-src 'self'"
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


class OwnHandler(web.RequestHandler):
    """What the preview adds. These are files because the policy forbids inline code."""

    def initialize(self, preview: Preview) -> None:
        self.preview = preview

    def get(self, name: str) -> None:
        media_type, text = "text/plain", self.preview.build
        if name in OWN_FILES:
            media_type, file = OWN_FILES[name]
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
        self.write(with_reloading(text, self.preview, host, int(port[1]) if port else 80))

    def _send_missing(self) -> None:
        self.set_status(404)
        self._send_page(read_if_present(self.preview.folder / "404.html"))

    def _send_to_folder(self, address: str) -> None:
        self.redirect(f"{quote(address)}/{'?' * bool(self.request.query)}{self.request.query}")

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
        inner = address.removeprefix(base) + "index.html" * address.endswith("/")
        file = Path(os.path.normpath(self.preview.folder / inner))
        ours = address.startswith(base) and "//" not in address
        if address != base and address in ("/", base.rstrip("/")):
            self.redirect(quote(base))
        elif not (ours and file.is_relative_to(self.preview.folder)):
            self._send_missing()
        elif not inner.startswith(NEVER_STALE) and (
            fresh := await asyncio.to_thread(self.preview.rebuilder.fresh, inner)
        ):
            self._send_fresh(address, inner, fresh)
        elif os.path.isdir(file):
            self._send_to_folder(address)
        elif not os.path.isfile(file):
            self._send_missing()
        elif file.suffix == ".html":
            self._send_page(read_if_present(file))
        else:
            await super().get(inner, include_body)


# Notice saves. livereload's own watcher is not used: it polls, and drops quick saves.


QUIET_MS = 40  # a save is over when nothing has changed for this long
LOOK_AGAIN_MS = 200  # how soon a new or replaced source folder is noticed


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
    return not path.is_relative_to(cache) and any(not is_litter(each.as_posix()) for each in inner)


def saves(options: Options, stop: threading.Event) -> Iterator[set[Path] | None]:
    """The paths of each burst of changes, even one during a build. None if any may have changed."""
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
                if unseen or paths:
                    yield None if unseen else paths
                    unseen = False


# Listen, rebuild on each save, and tell the open pages to reload.


HOST = "127.0.0.1"
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")

OnBuild = Callable[[Report], Banner | None]  # shows a build's report in the terminal


def _application(preview: Preview) -> web.Application:
    LiveReloadHandler.watcher, LiveReloadHandler.live_css = Watcher(), False
    routes: list[Any] = [
        ("/livereload", LiveReloadHandler),
        ("/livereload.js", LiveReloadJSHandler),
        ("/_preview/(build|style|script)", OwnHandler, {"preview": preview}),
        ("/(.*)", SiteHandler, {"preview": preview}),
    ]
    application = web.Application(log_function=lambda _: None)
    # Under no other name, or a web page could read the preview by pointing its own name here.
    application.add_handlers(r"(127\.0\.0\.1|localhost)$", routes)
    return application


def _follow_saves(
    options: Options,
    preview: Preview,
    on_build: OnBuild,
    on_fresh: Callable[[], object],
) -> None:
    with contextlib.closing(preview.rebuilder) as rebuilder:
        for changed in saves(options, rebuilder.stop):
            if not (report := rebuilder.build(changed)):
                return
            if report.site_bytes is not None or not preview.build:
                with contextlib.suppress(ContentError):  # the build has said so
                    preview.base = unquote(load_site(Path(options.content)).base_path)
            preview.banner = on_build(report)
            preview.build = secrets.token_hex(8)
            on_fresh()


async def _serve(
    options: Options,
    preview: Preview,
    port: int,
    on_build: OnBuild,
    on_ready: Callable[[str], None],
) -> None:
    try:
        sockets = netutil.bind_sockets(port, HOST)
    except OSError as error:
        raise MachineError(f"Port {port} cannot be used: {error.strerror}. Try --port.") from None
    server = httpserver.HTTPServer(_application(preview))
    loop, stop, announced = asyncio.get_running_loop(), preview.rebuilder.stop, ""
    for name in STOP_SIGNALS:
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: stop.set())

    def on_fresh() -> None:
        nonlocal announced
        loop.call_soon_threadsafe(LiveReloadHandler.reload_waiters)
        if not announced:  # early requests have waited for the first build
            loop.call_soon_threadsafe(server.add_sockets, sockets)
        if announced != preview.base:
            announced = preview.base
            on_ready(f"http://{HOST}:{sockets[0].getsockname()[1]}{quote(preview.base)}")

    await asyncio.to_thread(_follow_saves, options, preview, on_build, on_fresh)


def serve(options: Options, port: int, on_build: OnBuild, on_ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `on_ready` is given the site's address, and again if that changes."""
    if not Path(options.content).is_dir():
        load_site(Path(options.content))  # this says what to do
    shortfall(options.require_sandbox)  # no save can mend this, so the preview does not start
    with temporary_folder() as scratch:
        folder = Path(scratch, "site")
        preview = Preview(folder, Rebuilder(options, folder, threading.Event()))
        asyncio.run(_serve(options, preview, port, on_build, on_ready))
