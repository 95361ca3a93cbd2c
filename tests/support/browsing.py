"""A real Chromium, and a folder served the way GitHub Pages serves it."""

import contextlib
import shutil
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from driver import need

TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "application/javascript; charset=utf-8",
    ".json": "application/json; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
    ".xml": "application/xml",
    ".zip": "application/zip",
}
# The first has the same engine without the windows, and takes half the time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--no-proxy-server",
    # No name resolves, so a request that a test forgot to route cannot leave the machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Chromium would draw through an emulated GPU, and load pages of its own for each window's toolbar.
THRIFTY = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,RenderDocument,PaintHolding,"
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
]


@contextlib.contextmanager
def chromium(*options):
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    need(program, "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        arguments = [*OFFLINE, *THRIFTY, *options]
        with playwright.chromium.launch(executable_path=program, args=arguments) as launched:
            yield launched


@pytest.fixture(scope="module")
def browser():
    """Import this into a test module: `from browsing import browser  # noqa: F401`."""
    with chromium() as launched:
        yield launched


class PagesHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        folder, base = self.server.folder.resolve(), self.server.base
        address = urlsplit(self.path)
        wanted = unquote(address.path)
        path = (folder / wanted[len(base) :]).resolve()
        if not f"{wanted}/".startswith(base) or not path.is_relative_to(folder):
            return self.answer(404)
        if path.is_dir():
            if not wanted.endswith("/"):
                moved = address._replace(path=f"{address.path}/").geturl()
                return self.answer(301, Location=moved)
            path /= "index.html"
        return self.answer(200, path) if path.is_file() else self.answer(404, folder / "404.html")

    def answer(self, status, path=None, **headers):
        body = b""
        if path and path.is_file():
            body = path.read_bytes()
            headers["Content-Type"] = TYPES.get(path.suffix, "application/octet-stream")
            if status == 200 and path.suffix != ".html":  # a new page may meet any old file
                headers["Cache-Control"] = "max-age=600"
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class CachingHandler(PagesHandler):
    """Pages lets a browser keep every file for ten minutes, and then ask whether it has changed."""

    def answer(self, status, path=None, **headers):
        if status == 200:
            tag = f'"{zlib.crc32(path.read_bytes()):x}"'
            headers |= {"Cache-Control": "max-age=600", "ETag": tag}
            if self.headers["If-None-Match"] == tag:
                status, path = 304, None
        super().answer(status, path, **headers)


@contextlib.contextmanager
def served(folder, base="/sub/", tls=None):
    """Yield the site's URL, which ends in a slash. The folder may be rebuilt meanwhile.

    With `tls`, an SSL context, it speaks HTTPS and lets pages be cached too.
    """
    scheme, handler = ("https", CachingHandler) if tls else ("http", PagesHandler)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        server.folder, server.base = Path(folder), base
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        try:
            yield f"{scheme}://127.0.0.1:{server.server_port}{base}"
        finally:
            server.shutdown()
            thread.join()
