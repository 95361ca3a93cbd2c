"""Compare the values on a published page with those of a fresh run, whatever its other words.

A site must verify with every later release. So the rules by which each version of a page shows a
record are copies, not the renderer's own, and a released version never refuses what it once
took. Those of version 2 are here, and those that only old sites need are in legacy/.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from site_builder.common.files import shown
from site_builder.common.visible import escape_controls, visible
from site_builder.content import markdown
from site_builder.content.markdown import parse_parts
from site_builder.judge.stages import change, changed_paths, common_path, lines_of, smallest_failure
from site_builder.legacy import page_1
from site_builder.model import (
    SOLVER_FILE,
    About,
    Case,
    Observation,
    Role,
    Run,
    Stage,
    TestDetail,
    family_title,
)
from site_builder.problems import ContentError, Kind, Problem
from site_builder.render.prose import write_up_parts
from site_builder.values.showing import (
    call_text,
    first_difference,
    function_name,
    named_arguments,
    show,
    show_arguments,
)
from site_builder.verifier import marks
from site_builder.verifier.marks import (
    Check,
    IfShown,
    MarkedPage,
    MarkedPart,
    among_words,
    any_of,
    as_html,
    as_shown,
    exactly,
    has_only,
    table,
    words_around,
)
from site_builder.verifier.records import Verification, Verified, python_note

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
    left, right = test.sides if test.operator else (test.message, "")
    return visible(left, keep="\n"), visible(right, keep="\n")


def _labels(row: Observation, path: str) -> list[str]:
    """A page may leave out the path that all its tests have in common."""
    return [as_shown(visible(label)) for label in (row.check, row.check.removeprefix(path))]


def _row_shows(cells: list[str], case: Case, run: Run, row: Observation, path: str) -> bool:
    if len(cells) != 5:
        return False
    label, given, actual, expected, verdict = cells
    test = case.failure.result.tests.get(row.check)
    if test:
        inputs = given == as_shown(f"{visible(test.path)}:{test.first_line}" if test.path else "")
    else:  # an archive's own templates may show them unnamed
        named = named_arguments(row.input, case.signature)
        inputs = _cell_shows(given, named) or _cell_shows(given, show_arguments(row.input))
    test = run.result.tests.get(row.check)
    left, right = _sides(test) if test else (show(row.actual), show(row.expected))
    return (
        label in _labels(row, path)
        and inputs
        and _cell_shows(actual, left)
        and _cell_shows(expected, right, f"{test.operator} " if test and test.operator else "")
        and verdict
        == {"passed": "Passed", "wrong": "Failed"}.get(row.outcome, f"Failed: {row.outcome}")
    )


def _table(case: Case, run: Run) -> Check:
    rows, path = run.result.observations, common_path(case)

    def check(part: MarkedPart) -> bool:
        if len(part.rows) != len(rows):
            return False
        pairs = zip(part.cell_texts, rows, strict=True)
        return all(_row_shows(cells, case, run, row, path) for cells, row in pairs)

    return check


def _shows_values(values: Sequence[str], labels: list[str]) -> Check:
    codes = [text for value in values for text in (*_summary(value), value)]

    def check(part: MarkedPart) -> bool:
        return (
            len(part.codes) == len(codes)
            and all(map(_is_cut_from, part.codes, codes))
            and any(has_only(words_around(part), [label]) for label in labels)
        )

    return check


def _smallest(case: Case, row: Observation) -> Check:
    about, labels = case.about, _labels(row, common_path(case))
    test = case.failure.result.tests.get(row.check)
    if not test:
        given = call_text(row.input, about.entry, case.signature)
        values = [given, show(row.expected), show(row.actual)]
        rules = case.suite.rules
        difference = first_difference(row.actual, row.expected, rules, into_text=False)
        if difference.place != "result" and not about.accept:
            values += difference
        return _shows_values(values, labels)

    left, right = _sides(test)
    parameters = [visible(test.parameters, keep="\n")] if test.parameters else []
    actual = left or row.outcome
    if not test.operator:
        return _shows_values([*parameters, actual], labels)
    as_compared = _shows_values([*parameters, actual, test.operator, right], labels)
    if not test.expected:
        return as_compared
    expected = [right] if test.operator == "==" else [test.operator, right]
    return any_of(as_compared, _shows_values([*parameters, *expected, actual], labels))


def _test_source(case: Case, *tests: TestDetail) -> Check:
    def is_of_a_test(path: str, numbers: list[int]) -> bool:
        return any(
            test.path == path
            and all(test.first_line <= number <= test.last_line for number in numbers)
            for test in tests
        )

    return marks.excerpt(case.failure.stage, is_of_a_test)


def _failure_values_2(case: Case) -> dict[str, Check]:
    about, row, tests = case.about, smallest_failure(case), case.failure.result.tests
    signature = f"{function_name(about.entry)}({case.signature})"
    checks = {"smallest failure": _smallest(case, row)}
    count = len(case.rows)
    checks["count"] = any_of(among_words(count), among_words(about.variant or 1, count))
    checks["category"] = exactly(about.category)
    checks["signature"] = IfShown(exactly(signature))
    if row.check in tests and tests[row.check].path:
        checks["failing test"] = _test_source(case, tests[row.check])
    if any(test.path for test in tests.values()):
        checks["test source"] = _test_source(case, *tests.values())
    if about.accept:
        checks["rule on answers"] = among_words()
    if about.command:
        checks["command"] = exactly(visible(about.command, keep="\n"))
    if about.requires:
        checks["requirements"] = among_words(*about.requires)
    return checks


def _is_whole(stage: Stage) -> bool:
    return (
        not stage.is_project
        and len(stage.solver.text) <= 12_000
        and stage.solver.text.count("\n") <= 120
    )


def _stage_values_2(verified: Verified, run: Run) -> dict[str, Check]:
    record, case = verified.record, verified.case
    stage, failure, name = run.stage, case.failure.stage, run.stage.name
    is_whole = _is_whole(stage) and _is_whole(failure)
    code = exactly(visible("\n".join(lines_of(stage.solver.text)), keep="\t\n"))
    checks = {f"{name} code": code if is_whole else IfShown(code)}
    if not stage.is_project and lines_of(stage.solver.text) != lines_of(failure.solver.text):
        diff = marks.change(failure, stage, SOLVER_FILE, captioned=False)
        checks[f"{name} diff"] = diff if is_whole else IfShown(diff)
        checks[f"{name} code"] = IfShown(code)
    if not is_whole and run is case.failure:
        checks[f"{name} excerpt"] = marks.excerpt(stage)
    if not is_whole:
        for path in changed_paths(failure, stage):
            checks[f"{name} change of {visible(path)}"] = marks.change(failure, stage, path)
    if case.about.tools:
        versions = dict(record["provenance"].get("tools", {}))
        checks["tools"] = among_words(*(f"{tool} {number}" for tool, number in versions.items()))
    stderr = record["verification"][name].get("stderr")
    if stderr:  # no fresh run is held to it
        checks[f"{name} stderr"] = exactly(str(stderr)[:4000])
    return checks


class PageRules(NamedTuple):
    # The parts of a document and its kind, to HTML that has the page's words.
    prose: Callable[[Sequence[str], str], list[str]]
    failure: Callable[[Case], dict[str, Check]]  # what the page says of the case as a whole
    stage: Callable[[Verified, Run], dict[str, Check]]  # beside its result, table and digest


def _prose_2(texts: Sequence[str], kind: str) -> list[str]:
    """Today's rules. Copy them to legacy/ before markdown.py words the same text otherwise."""
    return [as_html(markdown.parser(), tokens) for tokens in parse_parts(texts, kind)]


VERSIONS = {
    "1": PageRules(page_1.prose, page_1.failure_values, page_1.stage_values),
    "2": PageRules(_prose_2, _failure_values_2, _stage_values_2),
}


def _same_words(html: str) -> Check:
    def check(part: MarkedPart) -> bool:
        page = MarkedPage(f'<div data-check="prose">{escape_controls(html)}</div>')
        return part.text.split() == page.parts["prose"][0].text.split()

    return check


def _prose(text: str | None, kind: str, rules: PageRules) -> Check:
    return _same_words(rules.prose([text or ""], kind)[0])


def _write_up_values(about: About, rules: PageRules) -> dict[str, Check]:
    parts = write_up_parts(about)
    html = dict(zip(parts, rules.prose(list(parts.values()), about.prose), strict=True))
    html["root cause"], html["approach"] = html.pop("root_cause"), html.pop("failed_approach")
    if not html["approach"].strip():
        del html["approach"]
    if not html["relevance"].strip() and not about.source:
        del html["relevance"]
    checks = {name: _same_words(text) for name, text in html.items()}
    for number, source in enumerate(filter(None, about.sources), 1):
        checks[f"source {number}" if number > 1 else "source"] = exactly(source)
    return checks


def _matrix(case: Case, path: str = "") -> Check:
    later = [run.result.observations for run in case.runs.values() if run is not case.failure]
    return table(
        [
            [visible(row.check.removeprefix(path)), "passed" if row.passed else "failed"]
            + [change(row, other) for other in others]
            for row, *others in zip(case.rows, *later, strict=True)
        ]
    )


def _stage_values(verified: Verified, run: Run, rules: PageRules) -> dict[str, Check]:
    record, case, name = verified.record, verified.case, run.stage.name
    checks = {
        f"{name} result": among_words(run.result.exit_code, run.result.score, len(case.rows)),
        **rules.stage(verified, run),
        f"{name} table": _table(case, run),
        f"{name} digest": exactly(record["implementations"][name]["sha256"]),
    }
    if (run.stage.note or "").strip():
        checks[f"{name} note"] = _prose(run.stage.note, case.about.prose, rules)
    return checks


def outline_values(verified: Verified, _: PageRules) -> dict[str, Check]:
    """What even the short page of a later variant shows, in the compact layout."""
    record, case = verified.record, verified.case
    scores = {}
    for name, run in case.runs.items():
        score = run.result.score, len(case.rows)
        in_name = re.findall(r"\d+", name)  # as in attempt-2
        scores[f"{name} score"] = any_of(among_words(*score), among_words(*in_name, *score))
    title = any_of(exactly(case.about.title), exactly(family_title(case.about.title)))
    return {"title": title, **scores, "digest": exactly(record["sha256"])}


def repair_values(verified: Verified, rules: PageRules) -> dict[str, Check]:
    """The repair's section, which is sealed if the repair is held."""
    case, checks = verified.case, {}
    for run in case.with_role(Role.REPAIR).values():
        checks["repair"] = _prose(case.repair_note, case.about.prose, rules)
        checks |= _stage_values(verified, run, rules)
    return checks


def case_values(verified: Verified, rules: PageRules) -> dict[str, Check]:
    """A whole case page."""
    record, case = verified.record, verified.case
    about, provenance = case.about, record["provenance"]
    recorded = provenance.get("python"), provenance.get("generated_at")
    creator, licence = provenance.get("created_by") or "", provenance.get("license") or ""
    credit = among_words(*recorded, creator, licence)
    if not creator:  # the page may then leave out the licence too
        credit = any_of(credit, among_words(*recorded))
    checks = {
        **outline_values(verified, rules),
        **repair_values(verified, rules),
        **_write_up_values(about, rules),
        **rules.failure(case),
        "matrix": any_of(_matrix(case), _matrix(case, common_path(case))),
        "provenance": credit,
    }
    for run in case.wrong.values():
        checks |= _stage_values(verified, run, rules)

    method = f"{about.method or ''} {about.variant_policy or ''}"
    for name, is_shown, check in (
        ("withdrawal", about.withdrawn, among_words(about.withdrawn)),
        ("tolerance", about.tolerance, among_words(about.tolerance)),
        ("rule on arguments", about.keeps_arguments, among_words()),
        ("replacement", about.replaced_by, IfShown(exactly(about.replaced_by or ""))),
        ("method", about.method or about.variant_policy, exactly(method)),
    ):
        if is_shown:
            checks[name] = check
    return checks


def check_page(
    verification: Verification,
    path: Path,
    verified: Verified,
    html: str,
    values: Callable[[Verified, PageRules], dict[str, Check]],
) -> None:
    """An archive's own templates may leave parts out, but no fixture table or digest."""
    page, case_id = MarkedPage(html), verified.id
    version = page.version or str(verification.site.page_version)
    if version not in VERSIONS:
        cause = f"the page has version {version[:20]}, which this release does not know"
        raise ContentError(Problem(shown(path), cause, kind=Kind.NEWER_FORMAT))
    checks = values(verified, VERSIONS[version])
    for name in dict.fromkeys([*checks, *page.parts]):
        if name not in page.parts:
            is_due = not verification.site.own_templates and not isinstance(checks[name], IfShown)
            if is_due or name.endswith((" table", "digest")):
                verification.mismatch(shown(path), case_id, f"the page has no {name}")
        elif not all(map(checks.get(name, exactly("")), page.parts[name])):
            cause = f"the {name} on the page is not what the record and a fresh run give"
            verification.mismatch(shown(path), case_id, cause + python_note(verified.record))
