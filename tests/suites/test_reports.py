"""Reading JUnit, TAP and Go's JSON, and judging what a report leaves out."""

import json

import pytest

from site_builder.runner import reports


def outcomes(kind, text):
    return {name: test["outcome"] for name, test in reports.tests_in(kind, text).items()}


def test_junit_tells_failures_from_errors_and_keeps_repeated_names_apart():
    text = """<testsuites><testsuite>
    <testcase classname="a" name="works"/>
    <testcase classname="b" name="works"><failure message="no"/></testcase>
    <testcase classname="b" name="works"><error>boom</error></testcase>
    <testcase classname="b" name="later"><skipped/></testcase>
    </testsuite></testsuites>"""
    assert outcomes("junit", text) == {
        "works": "passed",
        "b > works": "wrong",
        "b > works (2)": "raised",
        "later": "skipped",
    }


def test_control_characters_do_not_spoil_a_report():
    text = '<a><testcase name="x\x00y&#1;z"><failure>\x1b[31mred&#x1b;\x07</failure></testcase></a>'
    [(name, test)] = reports.tests_in("junit", text).items()
    assert (name, test["outcome"], test["message"]) == ("x\ufffdy z", "wrong", "red \ufffd")


def test_a_file_that_node_calls_passed_is_no_test():
    assert outcomes("junit", '<a><testcase classname="test" name="/case/a.test.js"/></a>') == {}


def test_tap_is_read_with_its_headings_directives_and_explanations():
    text = (
        "TAP version 13\n# first\nok 1 equal\n# second\nnot ok 2 equal\n"
        "  ---\n  actual: |\n    ok 9 quoted\n  ...\n"
        "ok 3 - later # SKIP not here\n# Subtest: outer\n    ok 1 - inner \\# 1\n    1..1\n"
        "ok 4 - outer # time=3ms\nokay then\n1..4\n"
    )
    assert outcomes("tap", text) == {
        "equal": "passed",
        "second > equal": "wrong",
        "later": "skipped",
        "inner # 1": "passed",
        "outer": "passed",
    }
    assert "ok 9 quoted" in reports.tests_in("tap", text)["second > equal"]["message"]
    assert not reports.odd_ending("tap", text, 0)
    assert "plan" in reports.odd_ending("tap", "1..2\nok 1\n", 0)


def test_a_go_test_that_never_ends_is_not_reported():
    events = [("A", "run"), ("A", "fail"), ("B", "run"), ("B", "pass"), ("C", "run")]
    lines = [json.dumps({"Package": "p", "Test": t, "Action": action}) for t, action in events]
    text = "\n".join(["# not JSON", "[]", *lines, '{"Package": "p", "Action": "pass"}'])
    assert outcomes("go", text) == {"A": "wrong", "B": "passed"}


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [("", "wrong"), ("exits with status 1", "wrong"), (reports.LATE, "timeout")],
)
def test_a_missing_test_never_passes(ending, outcome):
    rows = reports.verdicts(["a", "b"], reports.tests_in("tap", "ok 1 a\n"), ending)
    assert [(row["outcome"], row["passed"]) for row in rows] == [("passed", True), (outcome, False)]


@pytest.mark.parametrize("ending", ["exits with status 139", reports.LATE])
def test_passing_tests_do_not_excuse_a_crash_or_a_hang(ending):
    with pytest.raises(reports.NoVerdict, match="although its tests pass"):
        reports.verdicts(["a"], reports.tests_in("tap", "ok 1 a\n"), ending)
