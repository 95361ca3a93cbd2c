"""What our builds are set beside: a new interpreter for each script, plain pytest, and Hugo."""

import json
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from timing import CORES, require, timed, tool

from site_builder.suites.scripts import FIXTURES_MARK
from site_builder.values.showing import show, show_arguments

FOREIGN_SOLVER = re.compile(r"^def solve.*?(?=^def check)", re.M | re.S)
HUGO_SETTINGS = """\
publishDir = "site"
disableKinds = ["home", "section", "taxonomy", "term", "rss"]
[markup.highlight]
noClasses = false
"""


def write_tree(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _side_by_side(commands: list[tuple[list[str], Path]]) -> tuple[float, list[str]]:
    """Seconds for all of them, with one on each core, and the last line that each printed."""

    def run(command: tuple[list[str], Path]) -> str:
        done = subprocess.run(command[0], cwd=command[1], stdout=subprocess.PIPE, text=True)
        return done.stdout.splitlines()[-1]

    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        printed = list(pool.map(run, commands))
    return time.perf_counter() - started, printed


def new_interpreters(work: Path, records: list[dict[str, Any]]) -> float:
    """--here keeps a script of ours from starting a second interpreter."""
    scripts = {
        f"scripts/{record['id']}-{stage}.py": script["source"]
        for record in records
        for stage, script in record["implementations"].items()
    }
    write_tree(work, scripts)
    python = getattr(sys, "_base_executable", sys.executable)  # quicker than a venv's
    commands = [([python, "-I", "-S", name, "--here"], work) for name in scripts]
    seconds, printed = _side_by_side(commands)
    require(all(json.loads(line)["observations"] for line in printed), "a script printed nothing")
    return seconds


def plain_pytest(work: Path) -> float:
    """One session for each stage of each family, without plugins."""
    shutil.rmtree(work / "stages", ignore_errors=True)
    folders = []
    for tests in work.glob("content/**/test_*.py"):
        for stage in set(tests.parent.glob("*.py")) - {tests}:
            folders.append(work / "stages" / tests.parent.name / stage.stem)
            write_tree(folders[-1], {"solver.py": stage.read_text(), tests.name: tests.read_text()})
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "--disable-plugin-autoload"]
    seconds, printed = _side_by_side([(command, folder) for folder in folders])
    require(all(" passed" in line for line in printed), "pytest ran no test")
    return seconds


def _solver_in(script: str) -> str:
    """A script of ours has it between its heading and its fixtures."""
    if FIXTURES_MARK in script:
        return script.partition("\n")[2].rpartition(FIXTURES_MARK)[0]
    return str(FOREIGN_SOLVER.findall(script)[0])


def _markdown(record: dict[str, Any]) -> str:
    """The prose, and a highlighted solver and a table of fixtures for each stage."""
    parts = [json.dumps({"title": record["title"]}), f"# {record['title']}"]
    parts += [record["abstract"], record["root_cause"], record["contract"]]
    for stage, script in record["implementations"].items():
        solver = _solver_in(script["source"])
        rows = [
            f"| {row['check']} | `{show_arguments(row['input'])}` | `{show(row['actual'])}` "
            f"| `{show(row['expected'])}` | {row['passed']} |"
            for row in record["verification"][stage]["observations"]
        ]
        head = ["| Fixture | Input | Actual | Expected | Passed |", "|---|---|---|---|---|"]
        parts += [
            f"## {stage}",
            f"```python\n{solver}```",
            "\n".join(head + rows),
            script["sha256"],
        ]
    return "\n\n".join(parts) + "\n"


def hugo(work: Path, records: list[dict[str, Any]]) -> float:
    """With a one-line theme, and no feeds, listings, taxonomies or search."""
    folder = work / "hugo"
    shutil.rmtree(folder, ignore_errors=True)
    pages = {f"content/cases/{record['id']}.md": _markdown(record) for record in records}
    layout = "<!doctype html><title>{{ .Title }}</title>{{ .Content }}"
    write_tree(
        folder, {**pages, "hugo.toml": HUGO_SETTINGS, "layouts/_default/single.html": layout}
    )
    seconds, _ = timed([tool("hugo")], folder)
    stages = len(records[0]["implementations"])
    made = [path.read_text(encoding="utf-8") for path in folder.glob("site/cases/*/index.html")]
    whole = sum(page.count("<table") == page.count('class="k">def<') == stages for page in made)
    require(whole == len(records), f"Hugo made {whole} whole pages")
    return seconds
