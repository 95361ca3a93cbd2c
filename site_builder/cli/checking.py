"""What `check` prints: each fixture's outcome, the strength of a family, and what changed."""

import argparse
import bisect
import json
import os
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, zip_longest
from typing import Any

import msgspec

from site_builder.authoring.against import Change, span
from site_builder.authoring.check import Checked, check_families
from site_builder.benchmark.prompts import fenced
from site_builder.cli import terminal
from site_builder.cli.terminal import counted, problem_text, say
from site_builder.common import ids
from site_builder.common.visible import visible
from site_builder.content.file_names import SOLVER_FILES
from site_builder.judge.mutants import cut
from site_builder.judge.stages import change
from site_builder.judge.strength import Measurement, Survivor, Weakness, WeaknessKind
from site_builder.judge.verdict import is_as_its_role_says
from site_builder.model import Case, Fixture, Observation, Role, Stage, TestDetail
from site_builder.options import Report
from site_builder.problems import ContentError, Problem, errors
from site_builder.values.showing import fixture_source, show, show_arguments

REPAIR_FILE = SOLVER_FILES[Role.REPAIR]
MOST_LINES = 36
LONGEST_FIXTURE = 1000
# What each kind of weakness is called, and what to do about it with fixtures and with tests.
WORDING = {
    WeaknessKind.UNREACHED: ("no fixture reaches", "", ""),
    WeaknessKind.NEAR_MISS: (
        "near miss that passes every fixture",
        "It differs from the repair on this fixture:",
        "Publish a test like this held-out one:",
    ),
    WeaknessKind.HELD_OUT: (
        "passes all that is held out",
        "Make generate.py give new inputs like this one, and often:",
        "Hold out a test like this one:",
    ),
    WeaknessKind.GENERATOR: ("tamer than the fixtures", "", ""),
}

LONGEST_SUMMARY = 200_000  # characters; GitHub drops a summary of over 1 MiB

WIDEST_VALUE = 400
PROBLEM_KEYS = ("path", "cause", "remedy", "line", "warning")


def check(arguments: argparse.Namespace) -> int:
    try:
        with terminal.options(arguments) as options:
            report, families, changes = check_families(
                options,
                arguments.targets,
                strength=arguments.strength,
                shard=arguments.shard,
                detail=bool(arguments.targets) or arguments.show_held,
                against=arguments.against,
            )
    except ContentError as error:  # a tool gets its JSON even if the archive cannot be opened
        report, families, changes = Report(problems=list(error.problems)), [], None
    if changes is not None:
        _write_job_summary(arguments.against, changes, errors(report.problems))
    if arguments.json:
        totals = {name: getattr(report, name) for name in ("ok", "cases", "runs", "reused")}
        problems = [
            {key: getattr(problem, key) for key in PROBLEM_KEYS} for problem in report.problems
        ]
        compared = {} if changes is None else {"changes": msgspec.to_builtins(changes)}
        terminal.say_json(
            {**totals, "problems": problems, "families": list(map(_as_data, families)), **compared}
        )
    else:
        asked = set(filter(None, map(ids.key_if_id, arguments.targets)))
        for checked in families:
            if arguments.targets or (arguments.show_held and checked.findings.problems):
                _print_family(checked, asked, only_surprises=arguments.strength)
        if arguments.strength:
            for checked in families:
                _print_strength(checked)
        if changes is not None:
            _print_changes(arguments.against, changes)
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
    measured = checked.strength
    if measured:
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
    if not any(map(_is_surprising, named)):
        named += surprising[:1]
    for case in named or cases[:1]:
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
            if run is case.failure:
                cells.append(row.outcome)
            elif row.passed:
                cells.append(change(before, row))
            else:
                cells.append(f"{row.outcome} ({change(before, row)})")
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


def _print_strength(checked: Checked) -> None:
    title, measured = visible(checked.title), checked.strength
    if not measured:
        reason = "it needs a repair in Python, and a family without problems"
        if checked.withheld:
            reason = "its repair is held; add --show-held"
        say(f"{title}: strength is not shown, as {reason}.")
        return
    alive, weaknesses = measured.still_open(checked.equivalent)
    listed = len(measured.survivors) - len(alive)
    killed = measured.mutants - len(measured.survivors)
    tally = f"{counted(measured.mutants, 'mutant')}: {killed} killed, {len(alive)} alive"
    if listed:
        tally += f", {listed} listed as equivalent"
    parts = [tally if measured.mutants else "nothing in the repair could be mutated"]
    if weaknesses:
        parts.append(counted(len(weaknesses), "other finding"))
    if not measured.has_tests:
        distinct, total = measured.distinct
        parts.append(f"{distinct} of {total} fixtures are distinct ({distinct / total:.0%})")
    say(f"{title}: {'; '.join(parts)}.")
    _print_findings(checked, measured)


def _print_findings(checked: Checked, measured: Measurement) -> None:
    """The kinds take turns at the screen, so that many of one do not hide another."""
    alive, weaknesses = measured.still_open(checked.equivalent)
    groups = [[list(_survivor_lines(survivor, measured, checked)) for survivor in alive]]
    for kind in WeaknessKind:
        of_kind = [weakness for weakness in weaknesses if weakness.kind is kind]
        groups.append([list(_weakness_lines(w, measured.has_tests)) for w in of_kind])
    in_turns = [lines for turn in zip_longest(*groups) for lines in turn if lines]
    shown = in_turns[: bisect.bisect(list(accumulate(map(len, in_turns))), MOST_LINES)]
    for lines in chain.from_iterable(groups):
        if lines in shown:
            say("\n".join(lines))
    if len(shown) < len(in_turns):
        say(f"  And {len(in_turns) - len(shown):,} more: --json lists them all.")
    if weaknesses or (alive and measured.has_tests):
        say('  To accept one instead, copy its "why" line to equivalent.toml and give the reason.')


def _survivor_lines(survivor: Survivor, measured: Measurement, checked: Checked) -> Iterator[str]:
    yield f"  {visible(survivor.path)}:{survivor.line}: alive: {visible(survivor.change)}"
    if survivor.witness:
        yield f"    This {'held-out test' if measured.has_tests else 'fixture'} kills it:"
        yield _example(survivor.witness, f"boundary of line {survivor.line}")
    elif measured.has_tests or not survivor.searched:
        yield f"    {_equivalent_entry(survivor.key)}"
    elif measured.inputs_tried:
        yield (
            f"    No input told it apart, of {measured.inputs_tried:,} tried. "
            "If none can, give the reason in equivalent.toml:"
        )
        yield f"      {_equivalent_entry(survivor.key)}"
    elif checked.has_generator:
        yield f"    No input was tried: {REPAIR_FILE} has no answer for those from generate.py."
    else:
        yield "    With a generate.py, an input that kills it would be looked for."
        yield f"      {_equivalent_entry(survivor.key)}"


def _weakness_lines(weakness: Weakness, has_tests: bool) -> Iterator[str]:
    name, for_fixtures, for_tests = WORDING[weakness.kind]
    yield f"  {visible(weakness.path)}:{weakness.line}: {name}: {visible(cut(weakness.text, 300))}"
    if weakness.witness:
        label = (
            f"near miss of line {weakness.line}"
            if weakness.kind is WeaknessKind.NEAR_MISS
            else None
        )
        yield f"    {for_tests if has_tests else for_fixtures}"
        yield _example(weakness.witness, label)
    yield f"    {_equivalent_entry(weakness.key)}"


def _example(witness: Fixture, label: str | None) -> str:
    if witness.arguments is None:
        return f"      {visible(cut(witness.label))}"
    text = fixture_source(witness._replace(label=label or witness.label))
    return f"      {cut(text, LONGEST_FIXTURE)},"


def _equivalent_entry(key: str) -> str:
    """A line for equivalent.toml."""
    quoted = json.dumps(key, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in quoted) + ' = "why"'


def _print_changes(reference: str, changes: list[Change]) -> None:
    say("\n".join(map(visible, _change_lines(reference, changes))))


def _write_job_summary(reference: str, changes: list[Change], problems: list[Problem]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        text = "\n".join(
            [*map(problem_text, problems), *map(visible, _change_lines(reference, changes))]
        )
        if len(text) > LONGEST_SUMMARY:
            text = f"{text[:LONGEST_SUMMARY]}\nThe log has the rest."
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"## What this changes in the archive\n\n{fenced(text, 'text')}")


def _change_lines(reference: str, changes: list[Change]) -> Iterator[str]:
    kinds = Counter(changed.kind for changed in changes)
    tally = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    yield f"Families since {reference}: {tally or 'no change'}."
    for changed in changes:
        yield f"  {changed.kind:9}  {span(changed.ids)}  {changed.title}"
        for text, case_ids in changed.details.items():
            if case_ids == changed.ids:
                yield f"      {text}"
            else:
                yield f"      {text} ({span(case_ids)})"
