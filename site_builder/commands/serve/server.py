"""Listen, rebuild on each save, and tell the open pages to reload."""

import asyncio
import contextlib
import secrets
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from livereload.handlers import LiveReloadHandler, LiveReloadJSHandler
from livereload.watcher import Watcher
from tornado import httpserver, netutil, web

from site_builder.commands.serve.handlers import Banner, OwnHandler, Preview, SiteHandler
from site_builder.commands.serve.rebuilding import Rebuilder
from site_builder.commands.serve.saves import saves
from site_builder.common.temporary import temporary_folder
from site_builder.load.site_files import load_site
from site_builder.options import Options, Report
from site_builder.problems import ContentError, MachineError
from site_builder.sandbox.confinement import shortfall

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
