"""Time `score` beside human-eval's scorer, on the same samples and cores."""

import argparse
import ast
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

from timing import BUILDER, CORES, ROOT, machine, require, timed

# Its wrong solvers never end, so with it both scorers would mostly wait for their time limits.
HANGING_FAMILY = "option-of-length-zero-hangs-the-parser"
MIX = {
    "reference": 25,
    "independent": 20,  # written from the contract alone
    "broken": 15,
    "attempt": 15,
    "slip": 15,  # the reference with one returned value lost
    "unknown name": 5,
    "cut off": 5,
}
HUMAN_EVAL = (
    "import sys; from human_eval.evaluation import evaluate_functional_correctness as run;"
    "run('samples.jsonl', [1], int(sys.argv[1]), problem_file='export/tasks.jsonl',"
    "ignore_incomplete=True)"
)
SCORE = [*BUILDER, "score", "samples.jsonl", "--results", "ours.jsonl", "--require-sandbox"]
THEIRS, COLD, WARM = "human-eval", "score, empty cache", "score, archive cached, no grades"


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def with_one_return(source: str, expression: str, rng: random.Random) -> str:
    tree = ast.parse(source)
    returns = [node for node in ast.walk(tree) if isinstance(node, ast.Return)]
    rng.choice(returns).value = ast.parse(expression, mode="eval").body
    return ast.unparse(tree)


def solver(kind: str, folder: Path, independent: str, rng: random.Random) -> str:
    if kind in ("broken", "attempt"):
        return (folder / f"{kind}.py").read_text(encoding="utf-8")
    fixed = (folder / "fixed.py").read_text(encoding="utf-8")
    if kind == "slip":
        return with_one_return(fixed, "None", rng)
    if kind == "unknown name":
        return with_one_return(fixed, "final_answer", rng)
    if kind == "cut off":
        return fixed[: fixed.rindex("return")] + "return ("
    return independent if kind == "independent" else fixed


def write_samples(work: Path, count: int) -> None:
    """The same number for each task. A numbered statement makes each a program of its own."""
    heads = {path.parent: path.read_text(encoding="utf-8") for path in work.rglob("case.md")}
    blind = read_lines(ROOT / "tests/data/blind_solvers.jsonl")
    independent = {each["task_id"]: each["solution"] for each in blind}
    tasks = [task["task_id"] for task in read_lines(work / "export/tasks.jsonl")]
    folders = {
        task: next(folder for folder, head in heads.items() if f'id = "{task}"' in head)
        for task in tasks
    }
    rng, lines = random.Random(0), []
    for number in range(count):
        task = tasks[number * len(tasks) // count]
        [kind] = rng.choices(list(MIX), list(MIX.values()))
        source = solver(kind, folders[task], independent[task], rng)
        completion = f"\n\nSAMPLE_NUMBER = {number}\n{source}"
        lines.append(json.dumps({"task_id": task, "completion": completion}) + "\n")
    (work / "samples.jsonl").write_text("".join(lines))


def compare(work: Path, count: int) -> Counter[str]:
    """Our results, once both scorers are known to agree on the published fixtures."""
    ours, theirs = read_lines(work / "ours.jsonl"), read_lines(work / "samples.jsonl_results.jsonl")
    require(len(ours) == len(theirs) == count, "a scorer lost samples")
    differing = [
        f"line {line}: {our['result']} and {their['result']}"
        for line, (our, their) in enumerate(zip(ours, theirs, strict=True), 1)
        if (our["result"] in ("passed", "overfit")) != their["passed"]
    ]
    require(not differing, f"the scorers differ on {len(differing)} samples: {differing[:5]}")
    return Counter(each["result"] for each in ours)


def left_out(folder: str, names: list[str]) -> list[str]:
    """human-eval cannot run a project."""
    return [
        name for name in names if name == HANGING_FAMILY or Path(folder, name, "broken").is_dir()
    ]


def run(work: Path, count: int) -> dict[str, Any]:
    shutil.copytree(ROOT / "content", work / "content", ignore=left_out)
    (work / "content/site.toml").write_text("format = 2\n")
    timed([*BUILDER, "export", "--out", "export"], work)
    write_samples(work, count)
    times = {THEIRS: timed([sys.executable, "-c", HUMAN_EVAL, str(CORES)], work)[0]}
    for name, stale in ((COLD, ".cache"), (WARM, ".cache/site-builder/scores")):
        shutil.rmtree(work / stale)
        times[name] = timed(SCORE, work)[0]
        results = compare(work, count)
    return {"seconds": times, "results": dict(results.most_common())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", metavar="N", type=int, default=10_000)
    parser.add_argument("--json", metavar="FILE", type=Path, help="write the figures here too")
    arguments = parser.parse_args()
    require(arguments.samples > 0, "there are no samples")
    with tempfile.TemporaryDirectory() as folder:
        figures = run(Path(folder), arguments.samples)
    times = figures["seconds"]
    print(f"{arguments.samples:,} distinct samples on {machine()}")
    print(f"human-eval {version('human-eval')} with {CORES} workers; it runs no held-out fixtures.")
    print(f"Left out: the projects, and {HANGING_FAMILY}, whose wrong solvers hang.")
    print("Both agree on every sample:", json.dumps(figures["results"]))
    print("\n| Scorer | Seconds | Times as fast |\n|---|---:|---:|")
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.1f} | {times[THEIRS] / seconds:.1f} |")
    if arguments.json:
        heading = {"machine": machine(), "samples": arguments.samples, "left_out": HANGING_FAMILY}
        arguments.json.write_text(json.dumps(heading | figures, indent=2) + "\n")


if __name__ == "__main__":
    main()
