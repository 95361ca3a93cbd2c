"""Firefox and WebKit, as a system has them. Playwright drives only builds of its own."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import time

from driver import need

PATIENCE_SECONDS = 600  # on a busy machine, WebKit takes minutes to start Python


def eventually(observe, holds):
    """What `observe` gives, once that is as wanted."""
    end = time.monotonic() + PATIENCE_SECONDS
    while not holds(seen := observe()):
        assert time.monotonic() < end, f"still {seen!r}"
        time.sleep(0.1)
    return seen


class Window:
    """A WebDriver session. Its methods do what those of a Playwright page do."""

    def __init__(self, port, capabilities):
        self.port, self.session = port, "/session"
        wanted = {"acceptInsecureCerts": True, "proxy": {"proxyType": "direct"}, **capabilities}
        self.session += "/" + self.ask("", capabilities={"alwaysMatch": wanted})["sessionId"]
        self.ask("/timeouts", implicit=1000 * PATIENCE_SECONDS)

    def ask(self, path, method="POST", **given):
        line = http.client.HTTPConnection("127.0.0.1", self.port, timeout=2 * PATIENCE_SECONDS)
        with contextlib.closing(line):
            line.request(
                method, self.session + path, json.dumps(given) if method == "POST" else None
            )
            response = line.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def _element(self, selector):
        [name] = self.ask("/element", using="css selector", value=selector).values()
        return f"/element/{name}"

    def goto(self, url):
        self.ask("/url", url=url)

    def click(self, selector):
        self.ask(f"{self._element(selector)}/click")

    def type(self, selector, text):
        self.ask(f"{self._element(selector)}/value", text=text)

    def evaluate(self, function, argument=None):
        return self.ask(
            "/execute/sync", script=f"return ({function})(...arguments)", args=[argument]
        )


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def _driven(command, capabilities, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    variables = os.environ | {"HOME": str(home)}
    with subprocess.Popen([*command, f"--port={port}"], env=variables, process_group=0) as driver:
        try:
            eventually(lambda: driver.poll() is not None or _listens(port), bool)
            assert driver.poll() is None, f"{command} has ended"
            window = Window(port, capabilities)
            yield window
            window.ask("", "DELETE")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(driver.pid, signal.SIGTERM)


def firefox(home):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    need(program, "Firefox (firefox-esr in Debian)")
    need(shutil.which("geckodriver"), "geckodriver (in conda-forge)")
    # No name resolves, so nothing that Firefox does by itself can leave the machine.
    options = {"binary": program, "args": ["-headless"], "prefs": {"network.dns.disabled": True}}
    return _driven(["geckodriver", "--websocket-port=0"], {"moz:firefoxOptions": options}, home)


def webkit(home):
    need(shutil.which("WebKitWebDriver"), "WebKit (webkit2gtk-driver in Debian)")
    need(shutil.which("xvfb-run"), "xvfb-run (xvfb and xauth in Debian)")
    return _driven(["xvfb-run", "--auto-servernum", "WebKitWebDriver"], {}, home)
