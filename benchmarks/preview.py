"""Time `serve` from a save to the fresh page in Chromium: python benchmarks/preview.py

Each save changes a case's abstract or one of its scripts. The clock stops when the reloaded page
shows the change.
"""

import argparse
import hashlib
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright
from synthetic import write_archive
from timing import BUILDER, ENVIRONMENT, machine, require

TYPING_SECONDS = 2  # between saves, as the server uses that time to start its next builder
# Checked as each page loads. Polling from outside would add its interval to the time.
REPORT_TEXT = 'addEventListener("DOMContentLoaded", () => console.log(document.body.textContent))'

Edit = Callable[[dict[str, Any], int], str]  # changes a record, and gives the text to wait for


def edit_prose(record: dict[str, Any], number: int) -> str:
    record["abstract"] = f"The abstract, as of save {number}."
    return str(record["abstract"])


def edit_script(record: dict[str, Any], number: int) -> str:
    source = record["implementations"]["attempt"]["source"] + f"# save {number}\n"
    record["implementations"]["attempt"] = {"source": source}
    return hashlib.sha256(source.encode()).hexdigest()


def save_to_page(page: Page, path: Path, edit: Edit, number: int) -> float:
    record = json.loads(path.read_bytes())
    awaited = edit(record, number)
    page.wait_for_timeout(1000 * TYPING_SECONDS)
    with page.expect_console_message(lambda message: awaited in message.text, timeout=120_000):
        started = time.perf_counter()
        path.write_text(json.dumps(record), encoding="utf-8")
    return time.perf_counter() - started


def measure(address: str, path: Path, rounds: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page()
        page.add_init_script(REPORT_TEXT)
        page.goto(f"{address}cases/{path.stem}/", timeout=120_000)
        print("| Saved | Median | Fastest | Slowest |\n|---|---|---|---|")
        for name, edit in (("The abstract", edit_prose), ("A script", edit_script)):
            times = [save_to_page(page, path, edit, number) for number in range(rounds)]
            figures = (statistics.median(times), min(times), max(times))
            print(f"| {name} | {' | '.join(f'{each:.2f} s' for each in figures)} |", flush=True)
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", type=int, default=200, help="of five cases (default: 200)")
    parser.add_argument("--rounds", type=int, default=7, help="saves of each kind (default: 7)")
    arguments = parser.parse_args()
    cases = 5 * arguments.families
    with tempfile.TemporaryDirectory() as scratch:
        content = Path(scratch, "content")
        write_archive(content, arguments.families)
        with subprocess.Popen(
            [*BUILDER, "serve", "--port", "0"],
            cwd=scratch,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                assert server.stdout
                built = server.stdout.readline()
                require(built.startswith(f"Built {cases:,} cases"), f"serve said {built!r}")
                address = server.stdout.readline().split()[1]
                print(f"{cases:,} cases, {arguments.rounds} saves of each kind, {machine()}\n")
                measure(address, min(content.rglob("*.json")), arguments.rounds)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
