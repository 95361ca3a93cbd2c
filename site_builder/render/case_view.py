"""What the templates are given for a case. docs/templates.md describes these names."""

import html
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup

from site_builder.common.visible import visible
from site_builder.judge.stages import (
    change,
    common_path,
    edits,
    shared_start,
    shows_whole,
    smallest_failure,
)
from site_builder.model import SOLVER_FILE, Case, Observation, Role, Run, TestDetail
from site_builder.render import code
from site_builder.render.excerpts import Listing, Listings
from site_builder.render.records import Record
from site_builder.values.showing import (
    call_text,
    first_difference,
    function_name,
    named_arguments,
    show,
    show_arguments,
)

# Raise this when a page shows other text for the same record, such as by new Markdown rules, and
# add the new version to those that `verify` knows. A change of wording needs neither.
PAGE_VERSION = 2
VERDICTS = {"passed": "Passed", "wrong": "Failed"}
FOLD_ABOVE, FOLDED_LENGTH = 220, 72
LONGEST = 2000
PAGE_BUDGET = 60_000  # characters for all the values of a page, unless that folds none of them
WORD = re.compile(r"\w{1,40}(?:\.\d+)?|.", re.S)


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _marked(words: list[str], spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, stop in spans:
        if start < stop:
            parts += [_escaped("".join(words[done:start])), "<mark>"]
            parts += [_escaped("".join(words[start:stop])), "</mark>"]
            done = stop
    return "".join([*parts, _escaped("".join(words[done:]))])


@lru_cache(maxsize=256)
def _marked_pair(left: str, right: str) -> tuple[str, str]:
    """Both texts, with the words marked that differ. Two that share little are marked whole."""
    if left == right:
        return _escaped(left), _escaped(right)
    ours, theirs = WORD.findall(left), WORD.findall(right)
    changes = []
    if len(ours) > 1 and len(theirs) > 1:
        changes = list(edits(ours, theirs))
    changed = sum(len(word) for start, stop, _, _ in changes for word in ours[start:stop])
    if not changes or len(left) - changed < min(len(left), len(right)) / 4:
        changes = [(0, len(ours), 0, len(theirs))]
    return (
        _marked(ours, [(a, b) for a, b, _, _ in changes]),
        _marked(theirs, [(c, d) for _, _, c, d in changes]),
    )


@dataclass(frozen=True)
class Values:
    """Shows the values of one page: folded if long, cut if very long, marked where two differ."""

    whole_link: str  # where a reader finds what was cut
    longest: int = LONGEST

    @classmethod
    def sharing_a_page(cls, whole_link: str, values: int) -> "Values":
        return cls(whole_link, max(min(PAGE_BUDGET // max(values, 1), LONGEST), FOLD_ABOVE))

    def _cut(self, text: str, focus: int = 0) -> str:
        """The start of a long text, and the part around the focus."""
        if len(text) <= self.longest:
            return text
        if focus < self.longest - FOLDED_LENGTH:
            return f"{text[: self.longest]}…"
        start = focus - FOLDED_LENGTH
        stop = start + self.longest - FOLDED_LENGTH
        shown = f"{text[:FOLDED_LENGTH]}…{text[start:stop]}"
        if stop < len(text):
            shown += "…"
        return shown

    def _framed(self, text: str, body: str) -> Markup:
        if len(text) <= FOLD_ABOVE:
            return Markup(f"<code>{body}</code>")
        link = ""
        if len(text) > self.longest:
            link = f'<a class="whole" href="{html.escape(self.whole_link)}">whole value</a>'
        return Markup(
            f"<details><summary><code>{_escaped(text[:FOLDED_LENGTH])}…</code></summary>"
            f"<code>{body}</code>{link}</details>"
        )

    def one(self, text: str) -> Markup:
        return self._framed(text, _escaped(self._cut(text)))

    def pair(self, left: str, right: str) -> tuple[Markup, Markup]:
        focus = 0
        if max(len(left), len(right)) > self.longest:
            focus = shared_start(left, right)
        ours, theirs = _marked_pair(self._cut(left, focus), self._cut(right, focus))
        return self._framed(left, ours), self._framed(right, theirs)


class Row(NamedTuple):
    label: Markup
    input: Markup
    actual: Markup
    expected: Markup
    outcome: str
    change: str
    verdict: str  # the outcome, in the words of the table
    arguments: Markup  # the input, with the names of its parameters


@lru_cache(maxsize=256)
def _label(text: str) -> Markup:
    return Markup(html.escape(visible(text), quote=False))


class CaseParts:
    """What the stages of one page share."""

    def __init__(self, case: Case, record_link: str, folder: str | None, version: str) -> None:
        self.case, self.listings = case, Listings(case, folder, version)
        self.values = Values.sharing_a_page(record_link, 3 * len(case.rows) * len(case.runs))
        self.tests = self.listings.of_tests()
        self.anchors = {place: f"test-{number}" for number, place in enumerate(self.tests, 1)}
        self.inputs = [self._input(row) for row in case.rows]
        self.common_path = common_path(case)
        self._texts: dict[str, str] = {}

    def _show(self, value: Any) -> str:
        """The stages of a page mostly give the same values, so each is worded once."""
        key = repr(value)  # `==` would take 1 for 1.0 and for True
        if key not in self._texts:
            self._texts[key] = show(value)
        return self._texts[key]

    def _input(self, row: Observation) -> tuple[Markup, Markup]:
        """A fixture's arguments, without and with their names. For a test, its place, twice."""
        if test := row.note.test:
            if not test.path:  # a report need not tell where it is
                return Markup(), Markup()
            anchor = self.anchors.get((test.path, test.first_line))
            link = self.listings.link(self.case.failure.stage, test.path)
            if anchor:
                link = f"#{anchor}"
            place = Markup("<code>{}:{}</code>").format(visible(test.path), test.first_line)
            if link:
                place = Markup('<a href="{}">{}</a>').format(link, place)
            return place, place
        named = named_arguments(row.input, self.case.signature)
        return self.values.one(show_arguments(row.input)), self.values.one(named)

    def results(self, row: Observation, values: Values) -> tuple[Markup, Markup]:
        """Actual and expected. With `accept`, expected is only an example, so nothing is marked."""
        actual, expected = self._show(row.actual), self._show(row.expected)
        if row.passed or self.case.about.accept:
            return values.one(actual), values.one(expected)
        return values.pair(actual, expected)

    def sides(self, test: TestDetail, values: Values) -> tuple[Markup, Markup]:
        """What a failed test compared, or else its message."""
        if not test.operator:
            if not test.message:
                return Markup(), Markup()
            return values.one(visible(test.message, keep="\n")), Markup()
        left, right = (visible(side, keep="\n") for side in test.sides)
        if test.operator == "==":
            return values.pair(left, right)
        return values.one(left), values.one(right)

    def rows(self, run: Run) -> list[Row]:
        rows = []
        for row, failure, (plain, named) in zip(
            run.result.observations, self.case.rows, self.inputs, strict=True
        ):
            if test := row.note.test:
                actual, expected = self.sides(test, self.values)
                if expected:
                    expected = Markup("{} {}").format(test.operator, expected)
            else:
                actual, expected = self.results(row, self.values)
            verdict = VERDICTS.get(row.outcome) or f"Failed: {row.outcome}"
            shown = (_label(row.check.removeprefix(self.common_path)), plain, actual, expected)
            rows.append(Row(*shown, row.outcome, change(failure, row), verdict, named))
        return rows


@dataclass
class StageView:
    """A stage for the templates. Its code is highlighted only on demand, as it may be long."""

    name: str
    role: Role
    rows: list[Row]
    score: int
    exit_code: int
    stderr: str
    sha256: str
    is_whole: bool  # whether it is one file, and short enough for the page
    is_project: bool
    has_tests: bool
    knows_expected: bool  # whether each comparison that failed has an actual and an expected side
    has_accept: bool
    _run: Run
    _parts: CaseParts

    @property
    def _before(self) -> str | None:
        if self.role is Role.FAILURE:
            return None
        return self._parts.case.failure.stage.solver.text

    @property
    def _path(self) -> str:
        """Decides the colours. The solver of an imported script has its record's path."""
        stage = self._run.stage
        return SOLVER_FILE if stage.script else stage.solver.path

    @cached_property
    def code(self) -> Markup:
        return code.highlighted(self._path, self._run.stage.solver.text, self._before)

    @cached_property
    def diff(self) -> Markup:
        if not self._before:
            return Markup()
        return code.difference(self._path, self._before, self._run.stage.solver.text)

    @cached_property
    def listings(self) -> list[Listing]:
        """Excerpts of the failure, or what a later stage changes, for each file."""
        listings = self._parts.listings
        if self.role is Role.FAILURE:
            return listings.of_failure()
        return listings.changes_of(self._run.stage)


def _stage_view(parts: CaseParts, record: Record, run: Run) -> StageView:
    stage, result, case = run.stage, run.result, parts.case
    return StageView(
        stage.name,
        stage.role,
        parts.rows(run),
        result.score,
        result.exit_code,
        result.stderr,
        record["implementations"][stage.name]["sha256"],
        shows_whole(stage) and shows_whole(case.failure.stage),
        stage.is_project,
        bool(result.tests),
        all(test.expected for test in result.tests.values() if test.operator),
        bool(case.about.accept),
        run,
        parts,
    )


def _failure(parts: CaseParts) -> dict[str, Any]:
    case, values = parts.case, Values(parts.values.whole_link)
    row, about = smallest_failure(case), case.about
    if test := row.note.test:
        left, right = parts.sides(test, values)
        return {
            "label": visible(row.check.removeprefix(parts.common_path)),
            "test": parts.listings.of_test(test, flag_failure=True),
            "parameters": test.parameters and values.one(visible(test.parameters, keep="\n")),
            "left": left or values.one(row.outcome),
            "operator": test.operator,
            "right": right,
            "knows_expected": bool(test.expected),
        }
    actual, expected = parts.results(row, values)
    rules = case.suite.rules
    place, wanted, got = first_difference(row.actual, row.expected, rules, into_text=False)
    return {
        "label": visible(row.check),
        "test": None,
        "input": values.one(call_text(row.input, about.entry, case.signature)),
        "expected": expected,
        "actual": actual,
        "place": "" if place == "result" or case.about.accept else place,
        "expected_there": values.one(wanted),
        "actual_there": values.one(got),
    }


def _matrix(stages: list[StageView]) -> list[tuple[Markup, list[str]]]:
    """Each fixture's label, and what every stage did to it."""
    matrix = []
    for first, *later in zip(*(stage.rows for stage in stages), strict=True):
        of_failure = "passed" if first.change == "passed" else "failed"
        matrix.append((first.label, [of_failure, *(row.change for row in later)]))
    return matrix


def case_view(
    case: Case,
    record: Record,
    record_link: str = "#verification",
    folder: str | None = None,
    version: str = "",
) -> dict[str, Any]:
    """`record_link` leads to the whole values, and `folder` to the family's first page."""
    about, parts = case.about, CaseParts(case, record_link, folder, version)
    stages = {name: _stage_view(parts, record, run) for name, run in case.runs.items()}
    return {
        "page_version": PAGE_VERSION,
        "case": about,
        "record": record,
        "stages": stages,
        "matrix": _matrix(list(stages.values())),
        "failure": _failure(parts),
        "signature": case.signature,
        "function": function_name(about.entry),
        "licences": parts.listings.licences(),
        "requires": about.requires,
        "command": visible(about.command, keep="\n"),
        "tests": list(zip(parts.anchors.values(), parts.tests.values(), strict=True)),
        "rules": case.suite.rules,
        "can_try": case.suite.language == "python" and not all(row.indirect for row in case.rows),
    }
