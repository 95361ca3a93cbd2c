"""Time our builds beside their peers, on the same cases and cores."""

import argparse
import json
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import peers
from synthetic import KINDS, write_archive
from timing import BUILDER, edit_one_stage, folder_bytes, machine, require, timed

BUILD = [*BUILDER, "build", "--require-sandbox"]
COLD, EDITED, UNCHANGED = "cold build", "rebuild, one edit", "rebuild, unchanged"
INTERPRETERS, HUGO, PYTEST = "New interpreter per script", "Hugo, pages only", "Plain pytest"
FAMILIES = {"folders": 200, "records": 200, "tests": 40}
UNCHANGED_REPEATS = 5  # it is short, and so the most disturbed by the machine
RATIOS = [(f"Our {COLD}", peer) for peer in (INTERPRETERS, HUGO, PYTEST)]
RATIOS += [(f"Our {work}", f"Other {work}") for work in (COLD, UNCHANGED, EDITED)]


def builds(work: Path, whose: str, checkout: Path | None) -> Iterator[tuple[str, float]]:
    for made in (work / "public", *work.glob(".cache/*")):
        if made.name != "environments":  # installed packages stay
            shutil.rmtree(made, ignore_errors=True)
    seconds, printed = timed(BUILD, work, checkout)
    require(", 0 reused" in printed, printed)
    yield f"{whose} {COLD}", seconds
    for _ in range(UNCHANGED_REPEATS):
        seconds, printed = timed(BUILD, work, checkout)
        require(", 0 runs" in printed, printed)
        yield f"{whose} {UNCHANGED}", seconds
    edit_one_stage(work / "content")
    seconds, printed = timed(BUILD, work, checkout)
    require(", 0 runs" not in printed, printed)
    yield f"{whose} {EDITED}", seconds


def one_round(work: Path, kind: str, other: Path | None) -> Iterator[tuple[str, float]]:
    if other and kind != "tests":  # an earlier release may not honour their pin of pytest
        yield from builds(work, "Other", other)
    yield from builds(work, "Our", None)
    records = [json.loads(path.read_bytes()) for path in work.glob("public/cases/*/case.json")]
    if kind == "tests":
        yield PYTEST, peers.plain_pytest(work)
    else:
        yield INTERPRETERS, peers.new_interpreters(work, records)
        yield HUGO, peers.hugo(work, records)


def pin_pytest(work: Path) -> None:
    """Give each family an environment of its own, with the same pytest that the peer runs."""
    for path in work.glob("content/**/case.md"):
        pin = f'+++\nrequires = ["pytest=={version("pytest")}"]\n'
        path.write_text(path.read_text().replace("+++\n", pin, 1))
    timed(BUILD, work)  # this installs it


def measure(kind: str, families: int, rounds: int, other: Path | None) -> dict[str, float]:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        write_archive(work / "content", families, kind)
        if kind == "tests":
            pin_pytest(work)
        for _ in range(rounds):
            for name, seconds in one_round(work, kind, other):
                times.setdefault(name, []).append(seconds)
        cases = len(list(work.glob("public/cases/*")))
        print(f"\n{kind}: {cases:,} cases, {folder_bytes(work / 'public') / cases:,.0f} bytes each")
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, each in times.items():
        print(f"{name:32} {medians[name]:6.2f} s  ({min(each):.2f} to {max(each):.2f})")
    for ours, theirs in (pair for pair in RATIOS if pair[1] in medians):
        print(f"{ours} against {theirs}: {medians[theirs] / medians[ours]:.2f} times as fast")
    return medians


def plot(medians: dict[str, float], path: Path) -> None:
    import matplotlib.pyplot as plt

    names = sorted(medians, key=medians.__getitem__, reverse=True)
    figure, axes = plt.subplots(figsize=(7, 2.4), layout="constrained")
    colours = ["#a8291b" if name.startswith("Our") else "#9a9488" for name in names]
    bars = axes.barh(names, [medians[name] for name in names], color=colours)
    axes.bar_label(bars, fmt=" %.1f s")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(xlabel="Seconds (shorter is better)", xlim=(0, max(medians.values()) * 1.15))
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--families", type=int, help=f"default: {FAMILIES}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--other", type=Path, help="another checkout, to time beside this one")
    parser.add_argument(
        "--plot", type=Path, help="write a chart of the first kind to this PNG file"
    )
    given = parser.parse_args()
    print(f"{machine()}; Hugo {version('hugo')}")
    found = [
        measure(kind, given.families or FAMILIES[kind], given.rounds, given.other)
        for kind in given.kinds
    ]
    if given.plot:
        plot(found[0], given.plot)


if __name__ == "__main__":
    main()
