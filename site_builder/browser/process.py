"""The browser's stand-in for a sandboxed process: it does one job, and tells the page each reply.

The page restores Python's memory before each job, which is as good as a fork. Pyodide is first
changed to behave more like the builder's Python.
"""

import asyncio
import contextlib
import importlib
import io
import json
import marshal
import os
import shutil
import signal
import site
import ssl
import sys
import time
import zipfile
import zipimport
from collections.abc import Iterator
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from site_builder.browser import gaps
from site_builder.browser.published import FOLDER, Code, Published, Reply, stopped

COMPILED = Path("/compiled")
WORK = Path("/work")
SLOWER = 2  # than the builder's Python
OPENING_SECONDS = 60  # for what no fixture is to blame for: compiling, and collecting tests
FORWARDED_BYTES = 2000

page: Any = importlib.import_module("page") if sys.platform == "emscripten" else None


class Sleeper:
    """A selector with nothing to watch, since a browser has no sockets."""

    def select(self, timeout: float | None) -> list[Any]:
        time.sleep(0.01 if timeout is None else timeout)
        return []


class Loop(asyncio.BaseEventLoop):
    """Pyodide's own loop is always running, and cannot be waited for."""

    _selector = Sleeper()

    def _process_events(self, _: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def _sleep(seconds: float) -> None:
    """Pyodide's own sleep does not hear the signal that ends a fixture."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def _compiled_once(path: str, source: bytes) -> Any:
    """Pyodide's library and the packages are sources, which every process would compile again."""
    kept = COMPILED / path.replace("/", " ")
    if not kept.exists():
        with alarm.paused():
            kept.write_bytes(marshal.dumps(compile(source, path, "exec", dont_inherit=True)))
    return marshal.loads(kept.read_bytes())


class PackageLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> Any:
        return _compiled_once(self.path, self.get_data(self.path))


def _find_in_packages(folder: str) -> FileFinder:
    if not f"{folder}/".startswith(gaps.PACKAGES):
        raise ImportError  # so the next hook is asked
    return FileFinder(folder, (PackageLoader, [".py"]))


def _patch_pyodide() -> None:
    COMPILED.mkdir(exist_ok=True)
    vars(zipimport).update(_compile_source=_compiled_once)
    vars(ssl).update(HAS_NEVER_CHECK_COMMON_NAME=True)  # or `import requests` may fail
    asyncio._set_running_loop(None)
    vars(time).update(sleep=_sleep)
    vars(asyncio.events).update(new_event_loop=Loop)
    vars(asyncio).update(run=asyncio.runners.run, sleep=asyncio.tasks.sleep, new_event_loop=Loop)


class Forwarded(io.RawIOBase):
    """Gives the page the start of what is printed at once, in case the call never ends."""

    room = FORWARDED_BYTES  # for all streams, until the next reply

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if Forwarded.room > 0:
            page.printed(bytes(data[: Forwarded.room]).decode(errors="replace"))
            Forwarded.room -= len(data)
        return len(data)


def _catch_output() -> None:
    Forwarded.room = FORWARDED_BYTES
    stream: Any = Forwarded()
    sys.stdout = sys.stderr = io.TextIOWrapper(
        stream, "utf-8", "backslashreplace", write_through=True
    )


def prepare(_: str) -> None:
    """Done once, before the memory is saved."""
    _patch_pyodide()
    importlib.import_module("site_builder.suites.inside.call_jobs")


def add_packages(_: str) -> None:
    """Done before the memory is saved anew, since importing pytest takes seconds."""
    for archive in FOLDER.glob("package-*"):
        with zipfile.ZipFile(archive) as package:
            package.extractall(gaps.PACKAGES)
    sys.path_hooks.insert(0, _find_in_packages)
    site.addsitedir(gaps.PACKAGES)
    importlib.import_module(Published().program)
    # A test's output has to reach the page even if the test never ends.
    os.environ["PYTEST_ADDOPTS"] = "--capture=tee-sys -p site_builder.browser.quiet_pytest"


def _lay_out(code: Code) -> None:
    """Files outlive memory, so what the last process left is removed first."""
    os.closerange(3, 256)
    os.chdir("/")
    for folder in ("/tmp", WORK):
        shutil.rmtree(folder, ignore_errors=True)
        os.makedirs(folder, exist_ok=True)
    os.chdir(WORK)
    for path, data in code.read(*code.places, *code.texts).items():
        (WORK / path).parent.mkdir(parents=True, exist_ok=True)
        (WORK / path).write_bytes(data)


class Alarm:
    """The worker sends SIGINT when the time is up. Catching it does not save a solver."""

    rang = False
    seconds = 0.0  # while it is set

    def set(self, seconds: float) -> None:
        self.seconds = seconds
        signal.signal(signal.SIGINT, self._ring)
        page.allow(seconds)

    def clear(self) -> None:
        self.seconds = 0
        signal.signal(signal.SIGINT, lambda *_: None)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """The time starts anew afterwards."""
        if self.seconds:
            page.allow(OPENING_SECONDS)
        try:
            yield
        finally:
            if self.seconds:
                page.allow(self.seconds)

    def _ring(self, *_: object) -> None:
        self.rang = True
        raise KeyboardInterrupt


alarm = Alarm()


def perform(text: str) -> None:
    """Run a job's program, up to the first reply that is a hang, a crash or over a limit."""
    job = json.loads(text)
    _lay_out(Code(*job["code"]))
    program = importlib.import_module(job["program"])
    gap = gaps.watch(job["left_out"])
    dumps = json.JSONEncoder().encode  # now, since case code may replace it
    has_ended = False

    def report(reply: Reply) -> None:
        nonlocal has_ended
        alarm.clear()
        if alarm.rang:
            reply = {"actual": {"$stopped": "timeout"}, "places": reply.get("places", [])}
        if not has_ended:
            has_ended = stopped(reply) or bool(reply.get("is_last") or reply.get("errors"))
            page.reply(dumps({"gap": "", **reply, **gap}), stopped(reply))
        if has_ended:
            raise KeyboardInterrupt  # pytest, too, ends its session on this
        gap.clear()
        _catch_output()
        alarm.set(SLOWER * job["seconds"])

    sys.argv[:] = ["solver.py"]
    _catch_output()
    with contextlib.suppress(KeyboardInterrupt):
        if "opening_seconds" in job:
            alarm.set(max(SLOWER * job["opening_seconds"], OPENING_SECONDS))
        else:
            alarm.set(SLOWER * job["seconds"])
        program.run(job, report)
    alarm.clear()
    if alarm.rang:  # between two calls, where the runner does not catch it
        with contextlib.suppress(KeyboardInterrupt):
            report({})
