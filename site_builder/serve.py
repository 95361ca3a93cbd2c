"""`serve`: a preview on 127.0.0.1 that is rebuilt on each save, and reloaded by livereload."""

import asyncio
import html
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import watchfiles
from livereload.handlers import LiveReloadHandler, LiveReloadJSHandler
from livereload.watcher import Watcher
from tornado import httpserver, netutil, web

from site_builder.load.site import load_site
from site_builder.load.text import is_litter
from site_builder.options import Options
from site_builder.problems import ContentError, MachineError
from site_builder.render.theme import TEMPLATES
from site_builder.version import PACKAGE

HOST = "127.0.0.1"
QUIET_MS = 40  # a save is over when nothing has changed for this long
EMPTY_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>No site yet</title><main></main>'
)
BANNER_STYLE = (
    "#build-problems{position:relative;z-index:9;margin:0;padding:1em;border:0;border-radius:0;"
    "background:#7d1d12;color:#fff;white-space:pre-wrap}"
)
# A page that connects after a rebuild has missed its reload, so it asks which build is current.
CATCH_UP = (
    "const build = document.currentScript.dataset.build;"
    'const check = () => fetch("/_preview/build")'
    ".then((reply) => reply.text()).then((now) => now === build || location.reload());"
    'document.addEventListener("LiveReloadConnect", () => setTimeout(check, 100));'
)


class Preview:
    """The last good site, and the problems of any build since."""

    def __init__(
        self,
        options: Options,
        folder: Path,
        say: Callable[[str], None],
        tell: Callable[[str], None],
    ) -> None:
        self.options, self.folder, self.say, self.tell = options, folder, say, tell
        self.base, self.problems, self.builds = "/", "", 0

    def rebuild(self) -> None:
        """In a process of its own: nothing that happens to a build can end the server."""
        options = self.options
        given = {
            "content": options.content,
            "cache": options.cache_folder,
            "private": options.private,
            "jobs": options.jobs,
            "out": self.folder,
        }
        arguments = [f"--{name}={value}" for name, value in given.items() if value]
        arguments += ["--require-sandbox"] * options.require_sandbox
        start = f"import sys; sys.path.append({str(PACKAGE.parent)!r});"
        start += "from site_builder.cli import main; sys.exit(main())"
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-c", start, "build", *arguments],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        complaints = done.stderr.replace(
            f"Nothing was written to {self.folder}.", "The last good pages stay."
        ).strip()
        self.problems = (complaints or "The build was killed.") if done.returncode else ""
        self.builds += 1
        if complaints:
            self.tell(complaints)
        if not done.returncode:
            self.say(done.stdout.rpartition(" in ")[0])
        try:
            self.base = unquote(load_site(Path(options.content)).base_path)
        except ContentError:
            return  # the build has said so

    def saves(self, stop: threading.Event) -> Iterator[None]:
        """Once at the start, and then once for each burst of changes, even one during a build."""
        content = Path(os.path.abspath(self.options.content))
        trees = [content, content.parent / "templates", TEMPLATES]
        trees += [Path(os.path.abspath(self.options.private))] if self.options.private else []
        cache, first = self.options.cache_folder.absolute(), True

        def matters(_: object, name: str) -> bool:
            path = Path(name)
            inner = next(
                (path.relative_to(tree).parts for tree in trees if path.is_relative_to(tree)),
                (".",),
            )
            return not path.is_relative_to(cache) and not any(map(is_litter, inner))

        while not stop.is_set():  # again when a folder to watch appears
            present = [tree for tree in dict.fromkeys(trees) if tree.is_dir()]
            for changes in watchfiles.watch(
                *present,
                watch_filter=matters,
                step=QUIET_MS,
                stop_event=stop,
                rust_timeout=200,
                yield_on_timeout=True,
            ):
                if changes or first:
                    first = False
                    yield
                if present != [tree for tree in dict.fromkeys(trees) if tree.is_dir()]:
                    first = True
                    break

    def with_reloading(self, page: str, host: str) -> str:
        """The page's policy stays, widened only by what reloading needs."""

        def widened(policy: re.Match[str]) -> str:
            rules = policy[0] if "connect-src" in policy[0] else f"{policy[0]}; connect-src 'self'"
            return rules.replace("connect-src", f"connect-src ws://{html.escape(host)}")

        page = re.sub(r"""(?<=Security-Policy" content=")[^"]*""", widened, page, count=1)
        extra = (
            '<link rel="stylesheet" href="/_preview/style">'
            f'<script src="/_preview/script" data-build="{self.builds}"></script>'
            f'<script src="/livereload.js?port={host.rpartition(":")[2]}"></script>'
        )
        if self.problems:
            extra += f'<pre id="build-problems" role="alert">{html.escape(self.problems)}</pre>'
        place = re.search(r"<(?:header|main)\b|$", page)
        at = place.start() if place else 0
        return page[:at] + extra + page[at:]


class SiteHandler(web.StaticFileHandler):
    def initialize(self, preview: Preview) -> None:  # type: ignore[override]
        super().initialize(str(preview.folder))
        self.preview = preview

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-store")

    def compute_etag(self) -> None:
        return None

    def should_return_304(self) -> bool:
        return False

    def _send_page(self, file: Path) -> None:
        page = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else EMPTY_PAGE
        self.set_extra_headers("")
        self.write(self.preview.with_reloading(page, self.request.host))

    async def get(self, path: str, include_body: bool = True) -> None:
        preview, address = self.preview, f"/{path}"
        own = {
            "build": ("text/plain", str(preview.builds)),
            "style": ("text/css", BANNER_STYLE),
            "script": ("text/javascript", CATCH_UP),
        }
        if answer := own.get(address.removeprefix("/_preview/")):
            self.set_header("Content-Type", answer[0])
            self.set_extra_headers("")
            return self.write(answer[1])
        inner = address.removeprefix(preview.base) + "index.html" * address.endswith("/")
        file = Path(os.path.normpath(preview.folder / inner.replace("\0", "?")))
        served = address.startswith(preview.base) and file.is_relative_to(preview.folder)
        if address != preview.base and address in ("/", preview.base.rstrip("/")):
            self.redirect(quote(preview.base))
        elif served and file.is_dir():
            self.redirect(f"{quote(address)}/")
        elif not served or not file.is_file():
            self.set_status(404)
            self._send_page(preview.folder / "404.html")
        elif file.suffix == ".html":
            self._send_page(file)
        else:
            await super().get(inner, include_body)
        return None


async def _serve(preview: Preview, port: int) -> None:
    try:
        sockets = netutil.bind_sockets(port, HOST)
    except OSError as error:
        raise MachineError(f"Port {port} cannot be used: {error.strerror}. Try --port.") from None
    routes: list[Any] = [
        ("/livereload", LiveReloadHandler),
        ("/livereload.js", LiveReloadJSHandler),
        ("/(.*)", SiteHandler, {"preview": preview}),
    ]
    # Only livereload's protocol is used. Its own watcher polls, and drops quick saves.
    LiveReloadHandler.watcher, LiveReloadHandler.live_css = Watcher(), False
    loop, stop = asyncio.get_running_loop(), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    application = web.Application(log_function=lambda _: None)
    application.add_handlers(r"(127\.0\.0\.1|localhost)$", routes)

    def announce() -> None:
        httpserver.HTTPServer(application).add_sockets(sockets)
        preview.say(f"Serving http://{HOST}:{sockets[0].getsockname()[1]}{quote(preview.base)}")

    def follow_saves() -> None:
        for count, _ in enumerate(preview.saves(stop)):
            preview.rebuild()
            loop.call_soon_threadsafe(LiveReloadHandler.reload_waiters if count else announce)

    try:
        await asyncio.to_thread(follow_saves)
    finally:
        stop.set()


def serve(
    options: Options, port: int, say: Callable[[str], None], tell: Callable[[str], None]
) -> None:
    if not Path(options.content).is_dir():
        load_site(Path(options.content))  # this says what to do
    with tempfile.TemporaryDirectory(prefix="preview-") as scratch:
        try:
            asyncio.run(_serve(Preview(options, Path(scratch, "site"), say, tell), port))
        except KeyboardInterrupt:
            return
