"""Build ever larger archives in the compact layout: time, memory, size, and search in Chromium."""

import argparse
import functools
import os
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright
from synthetic import write_archive
from timing import BUILDER, ENVIRONMENT, ROOT, edit_one_stage, folder_bytes, machine, require, timed

BUILD = [*BUILDER, "build", "--require-sandbox"]
MIB = 1 << 20


def memory(builder: psutil.Process) -> tuple[int, int]:
    """Of the builder with its workers, and of the indexer. Shared pages count once (PSS)."""
    totals = [0, 0]
    for process in (builder, *builder.children(recursive=True)):
        try:
            totals["pagefind" in process.name()] += process.memory_full_info().pss
        except psutil.Error:
            continue  # it has just ended
    return totals[0], totals[1]


def watched_build(work: Path, checkout: Path) -> tuple[float, int, int, str]:
    os.sync()
    started, peaks = time.perf_counter(), (0, 0)
    settings = ENVIRONMENT | {"PYTHONPATH": str(checkout)}
    build = psutil.Popen(BUILD, cwd=work, env=settings, stdout=subprocess.PIPE, text=True)
    while build.poll() is None:
        try:
            ours, indexer = memory(build)
        except psutil.Error:
            continue
        peaks = max(peaks[0], ours), max(peaks[1], indexer)
        time.sleep(0.25)
    require(build.returncode == 0, "the build failed")
    return time.perf_counter() - started, *peaks, build.stdout.read()


def forget_contents(folder: Path) -> None:
    """Have Linux drop these files from memory, as it does when they do not fit there."""
    os.sync()
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(f"{parent}/{name}", "rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def browse(site: Path, last_id: str) -> dict[str, float]:
    """Seconds from asking for a page to seeing the answer, with nothing in the browser's cache."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    visits = {
        "index": ("archive/", ".families li"),
        "search for two words": ("search/?q=quarry+gasket", "#results li"),
        "search for a word on every page": ("search/?q=reserve", "#results li"),
        "exact id": (f"search/?q={last_id.lower()}", "#glance"),
    }
    seconds = {}
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for name, (address, answer) in visits.items():
            page = browser.new_page()
            started = time.perf_counter()
            page.goto(f"http://127.0.0.1:{server.server_port}/{address}", wait_until="commit")
            page.wait_for_selector(answer)
            seconds[name] = time.perf_counter() - started
    server.shutdown()
    return seconds


def measure(cases: int, kind: str, checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_archive(work / "content", cases // 5, kind)
        (work / "content/site.toml").write_text('layout = "compact"\n')
        seconds, ours, indexer, printed = watched_build(work, checkout)
        require(f"{cases:,} cases, " in printed, printed)
        size = folder_bytes(work / "public")
        print(f"{cases:,} {kind}: cold {seconds:.1f} s ({1000 * seconds / cases:.2f} ms a case)")
        print(f"  peak memory {ours / MIB:.0f} MiB, indexer {indexer / MIB:.0f} MiB")
        print(f"  site {size / MIB:.0f} MiB ({size / cases:,.0f} bytes a case)", flush=True)
        unchanged = [timed(BUILD, work, checkout)[0] for _ in range(3)]
        print(f"  unchanged rebuild {statistics.median(unchanged):.1f} s")
        edited = []
        for _ in range(3):
            edit_one_stage(work / "content")
            seconds, printed = timed(BUILD, work, checkout)
            require(", 0 runs" not in printed, printed)
            edited.append(seconds)
        edit_one_stage(work / "content")
        _, ours, _, _ = watched_build(work, checkout)
        print(f"  rebuild after one edit {statistics.median(edited):.1f} s, {ours / MIB:.0f} MiB")
        edit_one_stage(work / "content")
        forget_contents(work)
        print(f"  the same with no file in memory {timed(BUILD, work, checkout)[0]:.1f} s")
        seconds, _ = timed([*BUILDER, "check", f"WH-{cases // 2}"], work, checkout)
        print(f"  check ID {seconds:.1f} s")
        for name, seconds in browse(work / "public", f"WH-{cases}").items():
            print(f"  {name} {seconds:.2f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["folders", "records"])
    parser.add_argument("cases", type=int, nargs="+")
    parser.add_argument("--other", type=Path, help="another checkout, to time after this one")
    given = parser.parse_args()
    print(machine())
    for count in given.cases:
        for checkout in filter(None, (ROOT, given.other)):
            print(checkout.resolve())
            measure(count, given.kind, checkout.resolve())
