"""What `check` prints: the matrix of fixtures against stages, and surprises."""

import argparse
from typing import Any

import msgspec

from site_builder.cli import terminal
from site_builder.cli.changes import print_changes, write_job_summary
from site_builder.cli.strength_report import print_strength
from site_builder.cli.terminal import say
from site_builder.commands.check.checking import Checked, check_families
from site_builder.common import ids
from site_builder.common.visible import visible
from site_builder.judge.comparison import change
from site_builder.judge.verdict import is_as_its_role_says
from site_builder.model import Case, Observation, Stage, TestDetail
from site_builder.options import Report
from site_builder.problems import ContentError, errors
from site_builder.values.showing import show, show_arguments

WIDEST_VALUE = 400
PROBLEM_KEYS = ("path", "cause", "remedy", "line", "warning")


def check(arguments: argparse.Namespace) -> int:
    try:
        with terminal.options(arguments) as options:
            report, families, changes = check_families(
                options,
                arguments.targets,
                strength=arguments.strength,
                show_held=arguments.show_held,
                shard=arguments.shard,
                detail=bool(arguments.targets) or arguments.show_held,
                against=arguments.against,
            )
    except ContentError as error:  # a tool gets its JSON even if the archive cannot be opened
        report, families, changes = Report(problems=list(error.problems)), [], None
    if changes is not None:
        write_job_summary(arguments.against, changes, errors(report.problems))
    if arguments.json:
        totals = {name: getattr(report, name) for name in ("ok", "cases", "runs", "reused")}
        problems = [{key: getattr(each, key) for key in PROBLEM_KEYS} for each in report.problems]
        compared = {} if changes is None else {"changes": msgspec.to_builtins(changes)}
        terminal.say_json(
            {**totals, "problems": problems, "families": list(map(_as_data, families)), **compared}
        )
    else:
        asked = set(filter(None, map(ids.key_if_id, arguments.targets)))
        for checked in families:
            if arguments.targets or (arguments.show_held and checked.findings.problems):
                _print_family(checked, asked, only_surprises=arguments.strength)
        for checked in families if arguments.strength else ():
            print_strength(checked)
        if changes is not None:
            print_changes(arguments.against, changes)
    terminal.complaints(report)
    if not arguments.json:
        say(f"Checked {terminal.totals(report)}")
    return 0 if report.ok else 1


def _as_data(checked: Checked) -> dict[str, Any]:
    cases = [
        {
            "id": case.about.id,
            "stages": {
                name: [row.recorded for row in run.result.observations]
                for name, run in case.runs.items()
            },
        }
        for case in checked.cases
    ]
    data: dict[str, Any] = {"title": checked.title, "ids": checked.findings.ids, "cases": cases}
    if measured := checked.strength:
        data |= {"strength": measured, "equivalent": checked.equivalent}
        alive, weaknesses = measured.still_open(checked.equivalent)
        data["open_findings"] = len(alive) + len(weaknesses)
    builtins: dict[str, Any] = msgspec.to_builtins(data)
    return builtins


def _is_surprising(case: Case) -> bool:
    return not all(map(is_as_its_role_says, case.runs.values()))


def _print_family(checked: Checked, asked: set[tuple[str, int]], only_surprises: bool) -> None:
    """Every variant's scores; the matrix of those asked for, or else of one worth seeing."""
    cases = checked.cases
    if checked.only_a_notice:
        say(f"{visible(checked.title)}: withdrawn. Its code is gone or fails, so it gets a notice.")
    if not cases:
        return
    say(visible(checked.title))
    for case in cases:
        scores = (f"{name} {run.result.score}/{len(case.rows)}" for name, run in case.runs.items())
        say(f"  {case.about.id}  {', '.join(scores)}")
    named = [case for case in cases if ids.id_key(case.about.id) in asked]
    surprising = list(filter(_is_surprising, cases))
    for case in named + surprising[: not any(map(_is_surprising, named))] or cases[:1]:
        _print_matrix(case)
        if _is_surprising(case) or not only_surprises:
            _print_failures(case)
        say()
    if checked.withheld:
        say("The repair is held: --show-held adds it.\n")


def _print_matrix(case: Case) -> None:
    labels = [visible(row.check) for row in case.rows]
    width = min(max(map(len, [*labels, case.about.id])), 72)
    widths = [max(23, len(name)) for name in case.runs]

    def line(label: str, cells: list[str]) -> str:
        return f"  {label:{width}}  {'  '.join(map(str.ljust, cells, widths))}".rstrip()

    say("\n" + line(case.about.id, list(case.runs)))
    for index, (label, before) in enumerate(zip(labels, case.rows, strict=True)):
        cells = []
        for run in case.runs.values():
            row = run.result.observations[min(index, len(run.result.observations) - 1)]
            effect = row.outcome if run is case.failure else change(before, row)
            cells.append(
                effect if row.passed or run is case.failure else f"{row.outcome} ({effect})"
            )
        say(line(label, cells))


def _print_failures(case: Case) -> None:
    for name, run in case.runs.items():
        for row in run.result.observations:
            if row.passed:
                continue
            say(f"\n  {name}: {visible(row.check)}")
            if row.note.test:
                _print_failed_test(row, row.note.test)
            else:
                _print_failure(row, run.stage)


def _print_values(values: dict[str, str]) -> None:
    for name, text in values.items():
        if len(text) > WIDEST_VALUE:
            text = f"{text[:WIDEST_VALUE]}..."
        say(f"    {name:9} {visible(text)}")


def _print_failed_test(row: Observation, test: TestDetail) -> None:
    values = {"at": f"{test.path}:{test.failed_line or test.first_line}"}
    if test.operator:
        values |= {"left": test.left, "asserted": test.operator, "right": test.right}
    else:
        values[row.outcome] = test.message
    _print_values(values)


def _print_failure(row: Observation, stage: Stage) -> None:
    note, actual = row.note, show(row.actual)
    if note.message:
        actual += f": {note.message}"
    given, expected = show_arguments(row.input), show(row.expected)
    _print_values({"input": given, "expected": expected, "actual": actual})
    for path, number in dict.fromkeys(note.places):
        lines = stage.tree.get(path, b"").splitlines()
        if 0 < number <= len(lines):
            source = lines[number - 1].decode(errors="replace").strip()
            say(f"    {stage.origins.get(path, path)}:{number}: {source}")
    for line in note.printed.splitlines()[-5:]:
        say(f"    printed   {line[:WIDEST_VALUE]}")
