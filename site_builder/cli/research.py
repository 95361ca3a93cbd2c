"""`export` and `score`."""

import argparse
import json
from pathlib import Path
from typing import Any

from site_builder import api
from site_builder.benchmark.destinations import (
    every_row,
    real,
    refuse_foreign,
    refuse_site,
    refuse_sources,
)
from site_builder.benchmark.report import is_report_page, report_page
from site_builder.cli import terminal
from site_builder.cli.terminal import counted, say
from site_builder.common.files import replace_file
from site_builder.common.visible import visible
from site_builder.options import Options
from site_builder.problems import UsageError

LISTED_TASKS = 8


def export(arguments: argparse.Namespace) -> int:
    with terminal.options(arguments) as options:
        report = api.export(
            arguments.out,
            options,
            include_held=arguments.include_held,
            format=arguments.format,
            image=arguments.image,
        )
    terminal.complaints(report)
    if report.ok:
        say(
            f"Exported {counted(report.tasks, 'task')} to {arguments.out}: "
            f"{terminal.totals(report)}"
        )
    return 0 if report.ok else 1


def _is_results(data: bytes) -> bool:
    return every_row(data, lambda keys: keys >= {"passed", "result", "first_failure"})


def _check_outputs(arguments: argparse.Namespace, options: Options) -> None:
    taken = set(map(real, arguments.samples))
    for name, is_ours in ((arguments.results, _is_results), (arguments.html, is_report_page)):
        if not name:
            continue
        path = real(name)
        if path in taken or (path.exists() and any(map(path.samefile, filter(Path.exists, taken)))):
            raise UsageError(f"{name} is named twice, and would be overwritten. Name another file.")
        taken.add(path)
        refuse_sources(path, options)
        refuse_site(path, options)
        refuse_foreign(path, is_ours)


def score(arguments: argparse.Namespace) -> int:
    with terminal.options(arguments) as options:
        _check_outputs(arguments, options)
        scores = api.score(
            arguments.samples,
            options,
            k=arguments.k,
            split=arguments.split,
            all_tasks=arguments.all_tasks,
        )
    report = scores.report
    terminal.complaints(report)
    if not report.ok:
        return 1
    if arguments.results:
        lines = "".join(json.dumps(sample) + "\n" for sample in scores.samples)
        replace_file(Path(arguments.results).resolve(), lines.encode())
    if arguments.html:
        path = Path(arguments.html).resolve()
        replace_file(path, report_page(Path(arguments.content), scores, path))
    if arguments.json:
        terminal.say_json(scores.summary)
    else:
        _print_report(scores.summary)
    terminal.tell(
        f"Scored {counted(len(scores.samples), 'sample')}, {counted(report.runs, 'run')}, "
        f"{report.reused:,} reused, {report.seconds:.1f} s"
    )
    return 0


def _some(task_ids: list[str]) -> str:
    listed = ", ".join(task_ids[:LISTED_TASKS])
    if len(task_ids) > LISTED_TASKS:
        listed += f" and {len(task_ids) - LISTED_TASKS:,} more"
    return listed


def _print_systems(summary: dict[str, Any]) -> None:
    width = max(len(visible(name)) for name in ("System", *summary["systems"]))
    say(f"{'System':{width}} {'Tasks':>6} {'Samples':>8} {'pass@1':>7}")
    for name, figures in summary["systems"].items():
        say(
            f"{visible(name):{width}} {figures['tasks_scored']:6,} "
            f"{figures['samples']:8,} {figures['pass@1']:7.1%}"
        )
    for pair in summary["comparisons"]:
        first, second = map(visible, pair["systems"])
        if not pair["tasks"]:
            say(f"\n{first} and {second} have no task in common.")
            continue
        interval = "no interval from one evaluation group"
        if pair["interval"]:
            low, high = (100 * end for end in pair["interval"])
            interval = f"95% interval {low:+.1f} to {high:+.1f}"
        say(
            f"\n{first} minus {second}: {100 * pair['difference']:+.1f} points of pass@1 "
            f"on {counted(pair['tasks'], 'task')} ({interval})"
        )
        for name, task_ids in pair["better_on"].items():
            if task_ids:
                say(f"  {visible(name)} is better on {_some(task_ids)}")
    say("\nAll systems pooled:")


def _print_tables(figures: dict[str, Any]) -> None:
    say(f"\n{'Result':16} {'Samples':>8} {'Share':>7}")
    for name, count in figures["results"].items():
        say(f"{name:16} {count:8,} {figures['shares'][name]:7.1%}")
    width = max(len(visible(name)) for name in ("Category", *figures["categories"]))
    say(f"\n{'Category':{width}} {'Tasks':>6} {'pass@1':>7}")
    for name, row in figures["categories"].items():
        say(f"{visible(name):{width}} {row['tasks']:6,} {row['pass@1']:7.1%}")


def _print_report(summary: dict[str, Any]) -> None:
    if "systems" in summary:
        _print_systems(summary)
    for name, error in summary["standard_error"].items():
        spread = "" if error is None else f"  (standard error {error:.1%}, by evaluation group)"
        say(f"{name:9} {summary[name]:6.1%}{spread}")
    if summary["k_left_out"]:
        left_out = ", ".join(f"pass@{k}" for k in summary["k_left_out"])
        say(f"No {left_out}: a task has only {counted(summary['fewest_samples'], 'sample')}.")
    for name, figures in summary.get("systems", {"": summary}).items():
        if name:
            say(f"\n{visible(name)}:")
        _print_tables(figures)
    ending = ", and count as failed." if summary["all_tasks"] else "."
    say(
        f"\n{counted(summary['tasks_scored'], 'task')} scored, "
        f"{summary['tasks_without_held_out']:,} of them with no held-out fixtures; "
        f"{summary['tasks_without_samples']:,} had no sample{ending}"
    )
    if summary["split"]:
        say(f"Only the {summary['split']} split counts.")
    forgeable = summary["tasks_forgeable"]
    if forgeable:
        say(f"A sample could forge its pass on {counted(forgeable, 'task')} judged by tests.")
    say(f"Python {summary['python']}, task digest {summary['task_digest']}")
