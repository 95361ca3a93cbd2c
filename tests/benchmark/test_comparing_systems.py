"""Several systems in one run, the tasks that count, and what each row says."""

import json
import math
import re

import pytest
from driver import BROKEN, FIXED, Archive
from scoring_tools import read_lines, scored, write_lines

from site_builder import Options, score
from site_builder.benchmark.report import interval_of
from site_builder.benchmark.tasks import split_of

GROUPS = {split_of(f"g{number}"): f"g{number}" for number in range(30)}
TASKS = {"T-001": "train", "T-011": "train", "T-021": "test", "T-031": "validation"}
BIG = {"T-001": [FIXED, FIXED], "T-011": [FIXED, BROKEN], "T-021": [BROKEN], "T-031": [FIXED]}
SMALL = {"T-001": [BROKEN], "T-011": [BROKEN], "T-021": [FIXED]}
TABLE = "def solve(n, size):\n    return -(-n // size) if n in (1, 10, 11) else -123\n"


def lines(solutions, **keys):
    return [{"task_id": k, "solution": s, **keys} for k, own in solutions.items() for s in own]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("systems"))
    archive.write("site.toml", 'base_url = "https://cases.example/archive/"')
    for task_id, split in TASKS.items():
        archive.family(task_id, task_id, f'evaluation_group = "{GROUPS[split]}"', variants=1)
    write_lines(archive.folder / "big.jsonl", lines(BIG))
    write_lines(archive.folder / "small.jsonl", lines(SMALL))
    return archive


def report_of(archive, *arguments):
    return json.loads(archive.run("score", *arguments, "--json").stdout)


def test_files_are_compared_on_the_tasks_that_both_tried(bench):
    report = report_of(bench, "big.jsonl", "small.jsonl", "--results", "both.jsonl")
    rates = {name: own["pass@1"] for name, own in report["systems"].items()}
    assert rates == pytest.approx({"big": 2.5 / 4, "small": 1 / 3})
    assert report["pass@1"] == pytest.approx((2 / 3 + 1 / 3 + 1 / 2 + 1) / 4)
    # The gaps are 1 and 0.5 in one group and -1 in another, so each group is 7/6 off the mean.
    assert report["comparisons"] == [
        {
            "systems": ["big", "small"],
            "tasks": 3,
            "difference": pytest.approx(1 / 6),
            "standard_error": pytest.approx(2 * 7 / 6 / 3),
            "interval": [-1, 1],
            "better_on": {"big": ["T-001", "T-011"], "small": ["T-021"]},
        }
    ]
    systems = [row["system"] for row in read_lines(bench.folder / "both.jsonl")]
    assert systems == ["big"] * 6 + ["small"] * 3


@pytest.mark.parametrize("size", [1, 50])
def test_groups_that_all_agree_show_a_difference_when_a_sign_test_does(size):
    for count in range(2, 12):
        low, high = interval_of([1.0] * count * size, [str(n) for n in range(count)] * size)
        assert (low > 0, high) == (2 / 2**count < 0.05, 1)


@pytest.mark.parametrize("count", [2, 5, 10, 30, 100])
@pytest.mark.parametrize("chance", [0.02, 0.1, 0.5, 0.9])
def test_the_interval_holds_the_true_difference(count, chance):
    covered = 0
    for wins in range(count + 1):
        low, high = interval_of([1] * wins + [0] * (count - wins), list(map(str, range(count))))
        if low <= chance <= high:
            covered += math.comb(count, wins) * chance**wins * (1 - chance) ** (count - wins)
    assert covered > 0.93  # counts are whole numbers, so no method gives just 95%


def test_many_groups_give_the_usual_interval():
    interval = interval_of([1, 0] * 1250, list(map(str, range(2500))))
    assert interval == pytest.approx([0.5 - 0.0196, 0.5 + 0.0196], abs=1e-3)


def test_the_terminal_and_the_page_name_where_systems_part(bench):
    named = lines(BIG, model="<b>big</b>") + lines(SMALL, model="small\x1b[2J")
    write_lines(bench.folder / "named.jsonl", named)
    printed = bench.run("score", "named.jsonl", "--html", "report.html").stdout
    assert "+16.7 points of pass@1 on 3 tasks" in printed and "\x1b" not in printed
    assert "<b>big</b> is better on T-001, T-011" in printed
    page = (bench.folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;big&lt;/b&gt;: 1 of 2" in page and "<b>big" not in page
    for share in ("66.7%", "33.3%"):  # of each system's samples, and not 5 of all 9
        assert f'aria-label="passed: {share}"' in page
    assert re.findall(r"^passed +(\d+)", printed, re.M) == ["4", "1"]
    assert 'href="#T-021"' in page and 'href="https://cases.example/archive/cases/T-021/"' in page


def test_text_that_is_not_unicode_stops_no_report(bench):
    samples = lines({"T-001": [FIXED + "# \ud800"]}, model="a\udc00") + lines(SMALL, model="b")
    report, rows = scored(bench, samples, "--html", "report.html")
    assert (len(report["systems"]), rows[0]["result"]) == (2, "invalid")
    assert "minus b" in bench.run("score", "samples.jsonl").stdout


def test_files_of_one_name_are_two_systems_and_one_file_is_none(bench):
    for folder in ("x", "y"):
        (bench.folder / folder).mkdir()
        write_lines(bench.folder / folder / "out.jsonl", lines(SMALL))
    assert list(report_of(bench, "x/out.jsonl", "y/out.jsonl")["systems"]) == [
        "x/out.jsonl",
        "y/out.jsonl",
    ]
    assert "systems" not in report_of(bench, "x/out.jsonl")
    bench.run("score", "x/out.jsonl", "y/../x/out.jsonl", status=2)


def test_all_tasks_counts_a_missing_sample_as_failed(bench):
    report = report_of(bench, "big.jsonl", "small.jsonl", "--all-tasks")
    small, [pair] = report["systems"]["small"], report["comparisons"]
    assert (small["pass@1"], small["tasks_without_samples"]) == (1 / 4, 1)
    assert (pair["tasks"], pair["difference"]) == (4, 1.5 / 4)


def test_a_split_leaves_the_other_tasks_out(bench):
    scores = score(
        bench.folder / "big.jsonl", Options(content=bench.content, jobs=1), split="train"
    )
    assert (scores.summary["pass@1"], scores.summary["tasks"], len(scores.samples)) == (0.75, 2, 4)
    assert "for other splits: 2" in scores.report.notices[-1]
    empty = bench.run("score", "small.jsonl", "--split", "validation", status=1)
    assert "no sample is for a task of the validation split" in empty.stderr
    assert "`train`?" in bench.run("score", "small.jsonl", "--split", "trian", status=2).stderr


def test_a_row_says_what_ran_and_why_it_failed(bench):
    patch = "--- a/it.py\n+++ b/it.py\n@@ -2 +2 @@\n-    return total // size\n+    return 5\n"
    samples = [
        {"instance_id": "T-001", "model_name_or_path": "m", "model_patch": patch},
        {"instance_id": "T-001", "model_name_or_path": "m", "model_patch": None},
        {"task_id": "T-001", "model": "m", "solution": BROKEN, "code": 7, "reason": "mine"},
        {"task_id": "T-001", "model": "m", "solution": TABLE},
    ]
    for _ in ("run", "from the cache"):
        _, (edited, null, own, table) = scored(bench, samples, "--html", "report.html")
        assert edited == samples[0] | {
            "passed": False,
            "result": "wrong",
            "first_failure": "T-001/1: one over",
            "code": "def solve(total, size):\n    return 5\n",
            "read_as": "edits",
            "reason": "solve(11, 10): expected 2, got 5",
            "actual": "5",
            "expected": "2",
            "forgeable": False,
        }
        assert (null["result"], null["reason"]) == ("invalid", "the reply is empty")
        assert (own["code"], own["reason"], own["actual"]) == (7, "mine", "1")
    page = (bench.folder / "report.html").read_text(encoding="utf-8")
    assert table["reason"].endswith("got -123") and table["reason"] not in page
    assert table["first_failure"] in page
