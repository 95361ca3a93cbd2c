"""Time our builds beside new interpreters, Hugo and MkDocs, on the same cases and cores."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import peers
from synthetic import write_archive
from timing import BUILDER, CORES, ROOT, edit_one_record, machine, require, timed, tool

BUILD = [*BUILDER, "build", "--require-sandbox"]
INTERPRETERS, RUN_STEP = "New interpreter per script", "Our run step"
COLD, EDITED, UNCHANGED = "Our cold build", "Our rebuild, one edit", "Our rebuild, unchanged"
HUGO, DEFAULT_HUGO = "Hugo, feeds off", "Hugo, default settings"
PEERS = (
    (HUGO, "hugo", []),
    (DEFAULT_HUGO, "hugo", ["--config", "defaults.toml"]),
    ("MkDocs", "mkdocs", ["build", "-q"]),
)
UNCHANGED_REPEATS = 5  # it is short, and so the most disturbed by the machine
RATIOS = (
    (RUN_STEP, INTERPRETERS),
    (COLD, INTERPRETERS),
    (COLD, HUGO),
    (COLD, DEFAULT_HUGO),
    (COLD, "MkDocs"),
    (UNCHANGED, HUGO),
    (UNCHANGED, DEFAULT_HUGO),
)


def new_interpreters(scripts: list[Path]) -> float:
    python = getattr(sys, "_base_executable", sys.executable)  # quicker than a venv's

    def run(script: Path) -> bytes:
        return subprocess.run([python, "-I", "-S", script], stdout=subprocess.PIPE).stdout

    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        printed = list(pool.map(run, scripts))
    seconds = time.perf_counter() - started
    require(all(json.loads(line)["observations"] for line in printed), "a script printed nothing")
    return seconds


def one_round(work: Path, scripts: list[Path], cases: int) -> Iterator[tuple[str, float]]:
    for made in ("public", ".cache"):
        shutil.rmtree(work / made, ignore_errors=True)
    yield INTERPRETERS, new_interpreters(scripts)
    _, printed = timed([sys.executable, str(ROOT / "benchmarks/run_step.py")], work)
    seconds, runs = json.loads(printed)
    require(runs == len(scripts), f"the run step made {runs} runs")
    yield RUN_STEP, seconds
    for name, runs in ((COLD, len(scripts)), *[(UNCHANGED, 0)] * UNCHANGED_REPEATS, (EDITED, 1)):
        if name == EDITED:
            edit_one_record(work / "content")
        seconds, printed = timed(BUILD, work)
        require(f", {runs:,} run" in printed, f"{name}: {printed}")
        peers.check_pages(work / "public", cases)
        yield name, seconds
    for name, program, options in PEERS:
        shutil.rmtree(work / program / "site", ignore_errors=True)
        seconds, _ = timed([tool(program), *options], work / program)
        peers.check_pages(work / program / "site", cases)
        yield name, seconds


def plot(medians: dict[str, float], path: Path) -> None:
    import matplotlib.pyplot as plt

    names = sorted(medians, key=medians.__getitem__, reverse=True)
    figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
    colours = ["#a8291b" if name.startswith("Our") else "#9a9488" for name in names]
    axes.bar_label(
        axes.barh(names, [medians[name] for name in names], color=colours), fmt=" %.1f s"
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(xlabel="Seconds (shorter is better)", xlim=(0, max(medians.values()) * 1.15))
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", type=int, default=200)
    parser.add_argument("--content", type=Path, help="a folder of records to use instead")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plot", type=Path, help="write a chart to this PNG file")
    arguments = parser.parse_args()
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if arguments.content:
            shutil.copytree(arguments.content, work / "content")
        else:
            write_archive(work / "content", arguments.families)
        records: list[dict[str, Any]] = [
            json.loads(path.read_bytes()) for path in work.rglob("*.json")
        ]
        sources = {
            f"scripts/{record['id']}-{stage}.py": script["source"]
            for record in records
            for stage, script in record["implementations"].items()
        }
        peers.write_tree(work, sources)
        peers.write_hugo(work / "hugo", records)
        peers.write_mkdocs(work / "mkdocs", records)
        for _ in range(arguments.rounds):
            for name, seconds in one_round(work, [work / name for name in sources], len(records)):
                times.setdefault(name, []).append(seconds)
    medians = {name: statistics.median(each) for name, each in times.items()}
    print(
        f"{len(records):,} cases; {machine()}; Hugo {version('hugo')}, MkDocs {version('mkdocs')}"
    )
    for name, each in times.items():
        print(f"{name:28} {medians[name]:6.2f} s  ({min(each):.2f} to {max(each):.2f})")
    for ours, theirs in RATIOS:
        print(f"{ours} against {theirs}: {medians[theirs] / medians[ours]:.1f} times as fast")
    if arguments.plot:
        plot(medians, arguments.plot)


if __name__ == "__main__":
    main()
