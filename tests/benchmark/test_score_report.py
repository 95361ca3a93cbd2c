"""The statistics, and the report in its three forms."""

import hashlib
import math
import platform
from itertools import combinations
from statistics import fmean, stdev

import pytest
from browsing import browser  # noqa: F401
from driver import ATTEMPT, BROKEN, FIXED, Archive
from scoring_tools import exported, scored

from site_builder.benchmark.report import clustered_error, errors_in_interval, pass_at_k

CATEGORY = "<b>Lists</b> & co"


@pytest.mark.parametrize(
    ("samples", "correct", "k", "chance"),
    [(5, 2, 2, 0.7), (10, 3, 5, 0.916667), (4, 0, 4, 0), (4, 1, 4, 1), (5000, 1, 2500, 0.5)],
)
def test_pass_at_k_has_the_known_values(samples, correct, k, chance):
    assert pass_at_k(samples, correct, k) == pytest.approx(chance, abs=1e-6)


def test_pass_at_k_is_the_share_of_draws_that_hold_a_correct_sample():
    for correct in range(7):
        for k in range(1, 7):
            share = fmean(min(draw) < correct for draw in combinations(range(6), k))
            assert pass_at_k(6, correct, k) == pytest.approx(share)


def test_the_standard_error_is_clustered():
    values = [1, 1, 0, 0]
    assert clustered_error(values, "abcd") == pytest.approx(stdev(values) / math.sqrt(4))
    assert clustered_error(values, "aabb") == pytest.approx(0.5)
    assert clustered_error(values, "abab") == 0
    assert clustered_error(values, "aaaa") is None


@pytest.mark.parametrize(
    ("groups", "reach"), [(2, 12.706), (3, 4.303), (6, 2.571), (11, 2.228), (2000, 1.961)]
)
def test_an_interval_has_the_width_in_students_table(groups, reach):
    assert errors_in_interval(groups) == pytest.approx(reach, abs=1e-3)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("report"))
    archive.family("one", "T-001", 'evaluation_group = "shared"')
    archive.family("two", "T-011", 'evaluation_group = "shared"')
    archive.family("three", "T-021", category=CATEGORY, generate=None)
    archive.family("untried", "T-031")
    solutions = {
        "T-001": [FIXED, FIXED, BROKEN, ATTEMPT, ATTEMPT],
        "T-011": [FIXED, FIXED],
        "T-021": [BROKEN, "", ATTEMPT],
    }
    samples = [{"task_id": k, "solution": text} for k, own in solutions.items() for text in own]
    archive.report, _ = scored(archive, samples, "-k", "2,3", "--html", "report.html")
    return archive


def test_the_report_as_json(run):
    report = run.report
    assert report["pass@1"] == pytest.approx((0.4 + 1 + 0) / 3)
    assert report["pass@2"] == pytest.approx((0.7 + 1 + 0) / 3)
    assert "pass@3" not in report and report["k_left_out"] == [3]
    # Each of the two groups is one mean away from nothing: sqrt(2 * 2 * mean**2) / 3.
    errors = {name: 2 * report[name] / 3 for name in ("pass@1", "pass@2")}
    assert report["standard_error"] == pytest.approx(errors)
    shares = {name: share for name, share in report["shares"].items() if share}
    assert shares == {"passed": 0.4, "repeats_broken": 0.2, "repeats_attempt": 0.3, "invalid": 0.1}
    categories = {name: (row["tasks"], row["pass@1"]) for name, row in report["categories"].items()}
    assert categories == {CATEGORY: (1, 0), "Paging": (2, pytest.approx(0.7))}
    assert (report["tasks"], report["tasks_scored"], report["samples"]) == (4, 3, 10)
    assert report["tasks_without_samples"] == report["tasks_without_held_out"] == 1
    assert report["python"] == platform.python_version()


def test_the_digest_is_that_of_the_export(run):
    exported(run)
    tasks = (run.folder / "export/tasks.jsonl").read_bytes()
    assert run.report["task_digest"] == hashlib.sha256(tasks).hexdigest()


def test_the_report_in_the_terminal(run):
    printed = run.run("score", "samples.jsonl", "-k", "2,3").stdout
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert {
        "pass@1 46.7% (standard error 31.1%, by evaluation group)",
        "No pass@3: a task has only 2 samples.",
        "repeats_attempt 3 30.0%",
        "Paging 2 70.0%",
        "3 tasks scored, 1 of them with no held-out fixtures; 1 had no sample.",
        f"Python {platform.python_version()}, task digest {run.report['task_digest']}",
    } <= set(lines)


def test_the_report_as_a_page(run, browser):  # noqa: F811
    page = browser.new_page(viewport={"width": 360, "height": 700})
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((run.folder / "report.html").as_uri())
    text = " ".join(page.inner_text("main").split())
    for part in (
        "46.7%",
        "± 31.1",
        CATEGORY,
        "no sample: 1",
        "out: pass@3",
        run.report["task_digest"],
    ):
        assert part in text
    whole, share = page.get_by_role("img", name="repeats_attempt: 30.0%").locator("rect").all()
    assert whole.bounding_box()["width"] > 40
    assert share.bounding_box()["width"] == pytest.approx(0.3 * whole.bounding_box()["width"], 0.02)
    tasks = page.locator("details.task")
    assert [" ".join(each.split()) for each in tasks.locator("summary").all_inner_texts()] == [
        "T-001 Miscounted one 2 of 5",
        "T-011 Miscounted two 2 of 2",
        "T-021 Miscounted three 0 of 3",
        "T-031 Miscounted untried no sample",
    ]
    tasks.first.locator("summary").click()
    for part in ("T-001/1: one over", "solve(11, 10): expected 2, got 1", ATTEMPT.strip()):
        assert part in tasks.first.inner_text()
    assert tasks.first.get_by_role("link").get_attribute("href") == "public/cases/T-001/index.html"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert complaints == []
