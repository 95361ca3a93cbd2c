"""What the templates are given for a case. docs/templates.md describes these names."""

import html
import re
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import msgspec
from markupsafe import Markup

from site_builder.judge.comparison import change, smallest_failure
from site_builder.model import Case, Observation
from site_builder.render import code, prose
from site_builder.render.record import Record
from site_builder.values import first_difference, show, show_arguments
from site_builder.visible import visible

ROOT = "../../"
FOLD_ABOVE, FOLDED_LENGTH = 220, 72
PROSE = ("abstract", "root_cause", "failed_approach", "contract", "relevance", "limitations")


class Row(NamedTuple):
    label: Markup
    input: Markup
    actual: Markup
    expected: Markup
    outcome: str
    change: str


class StageView(NamedTuple):
    name: str
    code: Markup
    diff: Markup
    rows: list[Row]
    score: int
    exit_code: int
    stderr: str
    sha256: str


@lru_cache(maxsize=256)
def _value(text: str, marked: str = "") -> Markup:
    whole = f"<code>{marked or html.escape(text, quote=False)}</code>"
    if len(text) <= FOLD_ABOVE:
        return Markup(whole)
    start = html.escape(text[:FOLDED_LENGTH], quote=False)
    return Markup(f"<details><summary><code>{start}…</code></summary>{whole}</details>")


def _row(row: Observation, broken: Observation, shown: Row | None) -> Row:
    """`shown` is broken's row, whose cells serve again where they are the same."""
    if shown and row.input == broken.input and row.expected == broken.expected:
        label, given, expected = shown.label, shown.input, shown.expected
    else:
        label = Markup(html.escape(visible(row.check), quote=False))
        given, expected = _value(show_arguments(row.input)), _value(show(row.expected))
    return Row(label, given, _value(show(row.actual)), expected, row.outcome, change(broken, row))


def stage_view(case: Case, record: Record, name: str, first: StageView | None = None) -> StageView:
    """`first` is broken's view."""
    stage, broken = case.stages[name], case.stages["broken"].solver.text
    shown = first.rows if first else repeat(None)
    rows = list(map(_row, stage.result.observations, case.rows, shown))
    later = name != "broken"
    return StageView(
        name,
        code.highlighted(stage.solver.text, broken if later else None),
        code.difference(broken, stage.solver.text) if later else Markup(),
        rows,
        stage.result.score,
        stage.result.exit_code,
        stage.result.stderr,
        record["implementations"][name]["sha256"],
    )


def _marked_from(text: str, start: int) -> Markup:
    """A value with the word or character marked at which it first differs from the other."""
    near = re.compile(r"\w{1,40}|.").finditer(text, max(start - 40, 0))
    start, stop = next((word.span() for word in near if word.end() > start), (0, 0))
    parts = (text[:start], text[start:stop], text[stop:])
    before, middle, after = (html.escape(part, quote=False) for part in parts)
    return _value(text, f"{before}<mark>{middle}</mark>{after}" if before else "")


def _failure(case: Case) -> dict[str, Any]:
    row = smallest_failure(case)
    given, expected, actual = show_arguments(row.input), show(row.expected), show(row.actual)
    common = next(
        (n for n, (a, b) in enumerate(zip(expected, actual, strict=False)) if a != b), None
    )
    start = min(len(expected), len(actual)) if common is None else common
    place, wanted, got = first_difference(row.actual, row.expected, msgspec.to_builtins(case.rules))
    return {
        "label": visible(row.check),
        "input": _value(given if row.input is None else f"solve({given})"),
        "expected": _marked_from(expected, start),
        "actual": _marked_from(actual, start),
        "place": place if place != "result" else "",
        "expected_there": _value(wanted),
        "actual_there": _value(got),
    }


def _matrix(stages: list[StageView]) -> list[tuple[Markup, list[str]]]:
    """Each fixture's label, and what every stage did to it."""
    return [
        (
            first.label,
            ["passed" if first.change == "passed" else "failed", *(row.change for row in later)],
        )
        for first, *later in zip(*(stage.rows for stage in stages), strict=True)
    ]


def case_view(case: Case, record: Record) -> dict[str, Any]:
    about = case.about
    broken = stage_view(case, record, "broken")
    later = {
        name: stage_view(case, record, name, broken) for name in case.stages if name != "broken"
    }
    texts = {name: prose.to_html(getattr(about, name), about.prose, ROOT) for name in PROSE}
    return {
        "case": about,
        "record": record,
        "text": {**texts, "repair": prose.to_html(case.repair, about.prose, ROOT)},
        "stages": {"broken": broken, **later},
        "matrix": _matrix([broken, *later.values()]),
        "failure": _failure(case),
        "rules": msgspec.to_builtins(case.rules),
        "can_try": not all(row.indirect for row in case.rows),
    }
