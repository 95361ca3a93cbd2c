"""Messages and progress. Whatever users wrote is shown as text, never as a control sequence."""

import argparse
import contextlib
import dataclasses
import io
import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from site_builder.common.visible import visible
from site_builder.options import Options, Report
from site_builder.problems import Problem, errors


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _inert(text: str) -> str:
    text = visible(text, keep="\n")
    if os.environ.get("GITHUB_ACTIONS"):  # its runner obeys these marks in any output
        text = re.sub(r"^([^\S\n]*)::", r"\1: :", text, flags=re.M).replace("##[", "## [")
    return text


def say(text: str = "") -> None:
    print(_inert(text), flush=True)


def say_json(data: object) -> None:
    """One line of ASCII, in which GitHub's runner finds no command."""
    print(json.dumps(data).replace("##[", "#\\u0023["), flush=True)


def tell(text: str) -> None:
    print(_inert(text), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def _annotation(problem: Problem) -> str:
    def escaped(text: str, marks: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in marks else c for c in visible(text, keep="\n"))

    level = "warning" if problem.warning else "error"
    path = problem.path
    if root := os.environ.get("GITHUB_WORKSPACE"):  # a step may run in a folder below it
        path = os.path.abspath(path).removeprefix(os.path.join(os.path.realpath(root), ""))
    place = escaped(path.replace(os.sep, "/"), "%\n:,")
    message = escaped(problem.message, "%\n")
    return f"::{level} file={place},line={problem.line}::{message}"


def problem_text(problem: Problem) -> str:
    """Only a remedy may take more than one line."""
    remedy = visible(problem.remedy, keep="\n")
    path, cause = visible(problem.path), visible(problem.cause)
    return str(Problem(path, cause, remedy, problem.line, problem.warning))


def problems(reported: Iterable[Problem]) -> None:
    for problem in sorted(reported, key=lambda problem: not problem.warning):
        tell(problem_text(problem))
        if os.environ.get("GITHUB_ACTIONS"):
            print(_annotation(problem), file=sys.stderr)


def complaints(report: Report) -> None:
    for notice in report.notices:
        tell(notice)
    problems(report.problems)
    count = len(errors(report.problems))
    if count:
        tell(f"{counted(count, 'problem')}.")


def totals(report: Report) -> str:
    runs = f"{counted(report.runs, 'run')}, {report.reused:,} reused"
    return f"{counted(report.cases, 'case')}, {runs}, {report.seconds:.1f} s"


@contextlib.contextmanager
def options(arguments: argparse.Namespace) -> Iterator[Options]:
    """The shared options, with a progress bar if stderr is a terminal."""
    bar: Any = None
    drawn = 0.0

    def show(done: int, total: int) -> None:
        nonlocal bar, drawn
        if bar is None and total > 1:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            # No refresh thread: workers are forked from this process.
            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = Progress(
                *columns, console=Console(stderr=True), transient=True, auto_refresh=False
            )
            bar.start()
            bar.add_task("Running")
        if bar:
            redraw = time.monotonic() - drawn > 0.1
            if redraw:
                drawn = time.monotonic()
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=redraw)

    names = {field.name for field in dataclasses.fields(Options)}
    given = {name: value for name, value in vars(arguments).items() if name in names}
    given = {name: value for name, value in given.items() if value is not None}
    try:
        yield Options(**given, announce=tell, progress=show if sys.stderr.isatty() else None)
    finally:
        if bar:
            bar.stop()
