"""How a page of version 2 shows code and results."""

from site_builder.commands.verify import listing_checks
from site_builder.commands.verify.marked_parts import MarkedPart
from site_builder.commands.verify.part_checks import (
    Check,
    IfShown,
    among_words,
    any_of,
    as_shown,
    exactly,
    has_only,
    words_around,
)
from site_builder.commands.verify.records import Verified
from site_builder.common.visible import visible
from site_builder.judge.comparison import smallest_failure
from site_builder.judge.stage_files import changed_paths, lines_of
from site_builder.model import SOLVER_FILE, Case, Observation, Run, Stage, TestDetail
from site_builder.values.call_text import call_text, function_name, named_arguments
from site_builder.values.showing import first_difference, show, show_arguments

FOLD_ABOVE, FOLDED_LENGTH = 220, 72
WHOLE_LINK = "whole value"


def _is_cut_from(shown: str, value: str) -> bool:
    """Whether it is the value, or a long value's start and some more with `…` for the rest."""
    if shown == value or len(value) <= FOLD_ABOVE:
        return shown == value
    first, *later = shown.split("…")
    if not later or len(shown) < 2 * FOLDED_LENGTH or not value.startswith(first):
        return False
    place = len(first)
    for piece in later[:-1]:
        if (place := value.find(piece, place)) < 0:
            return False
        place += len(piece)
    return value[place:].endswith(later[-1])


def _summary(value: str) -> list[str]:
    return [f"{value[:FOLDED_LENGTH]}…"] if len(value) > FOLD_ABOVE else []


def _cell_shows(cell: str, value: str, opening: str = "") -> bool:
    opening += "".join(_summary(value))
    if len(value) <= FOLD_ABOVE:
        return cell == as_shown(opening + value)
    rest = cell.removeprefix(opening.lstrip())
    return rest != cell and (
        rest == value.rstrip() or _is_cut_from(rest.removesuffix(WHOLE_LINK), value)
    )


def _sides(test: TestDetail) -> tuple[str, str]:
    left, right = (test.left, test.right) if test.operator else (test.message, "")
    return visible(left, keep="\n"), visible(right, keep="\n")


def _row_shows(cells: list[str], case: Case, run: Run, row: Observation) -> bool:
    if len(cells) != 5:
        return False
    label, given, actual, expected, verdict = cells
    if test := case.failure.result.tests.get(row.check):
        inputs = given == as_shown(f"{visible(test.path)}:{test.first_line}")
    else:  # an archive's own templates may show them unnamed
        named = named_arguments(row.input, case.signature)
        inputs = _cell_shows(given, named) or _cell_shows(given, show_arguments(row.input))
    test = run.result.tests.get(row.check)
    left, right = _sides(test) if test else (show(row.actual), show(row.expected))
    return (
        label == as_shown(visible(row.check))
        and inputs
        and _cell_shows(actual, left)
        and _cell_shows(expected, right, f"{test.operator} " if test and test.operator else "")
        and verdict
        == {"passed": "Passed", "wrong": "Failed"}.get(row.outcome, f"Failed: {row.outcome}")
    )


def _table(case: Case, run: Run) -> Check:
    rows = run.result.observations
    return lambda part: (
        len(part.rows) == len(rows)
        and all(
            _row_shows(cells, case, run, row)
            for cells, row in zip(part.cell_texts, rows, strict=True)
        )
    )


def _smallest(case: Case, row: Observation) -> Check:
    about = case.about
    if test := case.failure.result.tests.get(row.check):
        left, right = _sides(test)
        values = [visible(test.parameters, keep="\n")] if test.parameters else []
        values += [left or row.outcome, *([test.operator, right] if test.operator else [])]
    else:
        given = call_text(row.input, about.entry, case.signature)
        values = [given, show(row.expected), show(row.actual)]
        rules = case.suite.rules
        difference = first_difference(row.actual, row.expected, rules, into_text=False)
        if difference.place != "result" and not about.accept:
            values += difference
    codes = [text for value in values for text in (*_summary(value), value)]

    def check(part: MarkedPart) -> bool:
        return (
            len(part.codes) == len(codes)
            and all(map(_is_cut_from, part.code_texts, codes))
            and has_only(words_around(part), [visible(row.check)])
        )

    return check


def _test_source(case: Case, *tests: TestDetail) -> Check:
    def is_of_a_test(path: str, numbers: list[int]) -> bool:
        return any(
            test.path == path and all(test.first_line <= each <= test.last_line for each in numbers)
            for test in tests
        )

    return listing_checks.excerpt(case.failure.stage, is_of_a_test)


def failure_values(case: Case) -> dict[str, Check]:
    about, row, tests = case.about, smallest_failure(case), case.failure.result.tests
    signature = f"{function_name(about.entry)}({case.signature})"
    checks = {"smallest failure": _smallest(case, row)}
    count = len(case.rows)
    checks["count"] = any_of(among_words(count), among_words(about.variant or 1, count))
    checks["category"] = exactly(about.category)
    checks["signature"] = IfShown(exactly(signature))
    if row.check in tests:
        checks["failing test"] = _test_source(case, tests[row.check])
    if tests:
        checks["test source"] = _test_source(case, *tests.values())
    if about.accept:
        checks["rule on answers"] = among_words()
    if about.requires:
        checks["requirements"] = among_words(*about.requires)
    return checks


def _is_whole(stage: Stage) -> bool:
    return (
        not stage.places
        and len(stage.solver.text) <= 12_000
        and stage.solver.text.count("\n") <= 120
    )


def stage_values(verified: Verified, run: Run) -> dict[str, Check]:
    record, case = verified
    stage, failure, result, name = run.stage, case.failure.stage, run.result, run.stage.name
    is_whole, changed = _is_whole(stage) and _is_whole(failure), changed_paths(failure, stage)
    code = exactly(visible("\n".join(lines_of(stage.solver.text)), keep="\t\n"))
    checks = {
        f"{name} result": among_words(result.exit_code, result.score, len(case.rows)),
        f"{name} code": code if is_whole else IfShown(code),
        f"{name} table": _table(case, run),
        f"{name} digest": exactly(record["implementations"][name]["sha256"]),
    }
    if not stage.places and lines_of(stage.solver.text) != lines_of(failure.solver.text):
        diff = listing_checks.change(failure, stage, SOLVER_FILE, captioned=False)
        checks[f"{name} diff"] = diff if is_whole else IfShown(diff)
        checks[f"{name} code"] = IfShown(code)
    if not is_whole and run is case.failure:
        checks[f"{name} excerpt"] = listing_checks.excerpt(stage)
    for path in () if is_whole else changed:
        checks[f"{name} change of {visible(path)}"] = listing_checks.change(failure, stage, path)
    if stderr := record["verification"][name].get("stderr"):  # no fresh run is held to it
        checks[f"{name} stderr"] = exactly(str(stderr)[:4000])
    return checks
