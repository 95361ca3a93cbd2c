"""How a page of version 1 shows prose, code and results. It is released, and so never edited."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt

from site_builder.common.visible import escape_controls, visible
from site_builder.judge.stages import smallest_failure
from site_builder.model import Case, Run
from site_builder.values.showing import first_difference, show, show_arguments
from site_builder.verifier.marks import (
    Check,
    MarkedPart,
    as_html,
    exactly,
    has_only,
    words_around,
)
from site_builder.verifier.records import Verified

DIFF_GAP = "..."  # stands for the lines between two changes


def _value(text: str) -> list[str]:
    """The texts of a value's <code> elements."""
    return [text] if len(text) <= 220 else [f"{text[:72]}…", text]


def _lines(run: Run) -> list[str]:
    source = re.sub(r"\r\n?", "\n", run.stage.solver.text).removesuffix("\n")
    return visible(source, keep="\t\n").split("\n")


def _difference(old: list[str], new: list[str]) -> Check:
    """Any diff will do whose two sides are excerpts of the code, and that misses no change."""

    def is_excerpt(lines: list[str], whole: list[str]) -> bool:
        rest = iter(whole)
        return all(line in rest for line in lines)

    def check(part: MarkedPart) -> bool:
        shown = [(line[:2], line[2:]) for line in part.text.split("\n") if line]
        shown = [each for each in shown if each != ("  ", DIFF_GAP)]
        before = [text for sign, text in shown if sign != "+ "]
        after = [text for sign, text in shown if sign != "- "]
        return (
            all(sign in ("+ ", "- ", "  ") for sign, _ in shown)
            and is_excerpt(before, old)
            and is_excerpt(after, new)
            and Counter(old) - Counter(before) == Counter(new) - Counter(after)
        )

    return check


def failure_values(case: Case) -> dict[str, Check]:
    row = smallest_failure(case)
    given = show_arguments(row.input)
    values = [
        given if row.input is None else f"solve({given})",
        show(row.expected),
        show(row.actual),
    ]
    codes = [text for value in values for text in _value(value)]
    place, wanted, got = first_difference(row.actual, row.expected, case.suite.rules)
    if place != "result":
        codes += [place, *_value(wanted), *_value(got)]

    def check(part: MarkedPart) -> bool:
        words = words_around(part)
        return part.codes == list(map(escape_controls, codes)) and has_only(
            words, [visible(row.check)]
        )

    return {"smallest failure": check}


def stage_values(verified: Verified, run: Run) -> dict[str, Check]:
    case, name = verified.case, run.stage.name
    checks = {f"{name} code": exactly("\n".join(_lines(run)))}
    if _lines(run) != _lines(case.failure):
        checks[f"{name} diff"] = _difference(_lines(case.failure), _lines(run))
    return checks


@cache
def _parser(kind: str) -> MarkdownIt:
    if kind == "text":
        return MarkdownIt("zero").enable("backticks")
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def prose(texts: Sequence[str], kind: str) -> list[str]:
    parser = _parser(kind)
    return [as_html(parser, parser.parse(text)) for text in texts]
