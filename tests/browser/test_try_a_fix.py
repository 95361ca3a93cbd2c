"""Running code on a case page. Python takes seconds to start, so these tests share one page."""

import json

import pytest
from browsing import served
from driver import ATTEMPT, BROKEN, FIXED, Archive, foreign_record
from playwright.sync_api import expect
from reading import (
    ask_python,
    code_in,
    kit_of,
    local_editor,
    local_pyodide,
    npm_package,
    reader,
    reports_on,
    try_fix,
    verdict_of,
    visible_parts,
    write_code,
)

LOOPING = (
    "def solve(total, size):\n    while total % size:\n        pass\n    return total // size\n"
)
HEAD = "def solve(total, size):\n"
CEILING = "    return -(-total // size)\n"
HUGE = """\
def fixtures(variant):
    return [("one over", (11, 10), 2), ("huge", (2**40 + 1, 2), 2**39 + 1)]
"""
WIDTH = "import struct\n" + HEAD + "    wide = struct.calcsize('P') == 8\n"
# Starts a run and, as soon as code is running, changes the code and perhaps runs again.
RUN_AND_CHANGE = """([source, again]) => new Promise((done) => {
  const run = document.querySelector("#try .actions > button");
  const bench = run.closest(".bench");
  new MutationObserver((_, observer) => {
    if (!bench.textContent.includes("Running T-")) return;
    observer.disconnect();
    ace.edit(document.querySelector("#try .ace")).setValue(source);
    done(again && run.click());
  }).observe(bench, { childList: true, subtree: true });
  run.click();
})"""
COUNTING = """\
import math
loads = []
def solve(total, size):
    loads.append(1)
    math.calls = getattr(math, "calls", 0) + 1
    return [len(loads), math.calls]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("try"))
    libraries = local_pyodide(archive) + local_editor(archive)
    archive.write("site.toml", f'{libraries}layout = "compact"\n[limits]\nseconds = 0.5\n')
    archive.family()
    alone = {"variants": 1, "attempt": None, "generate": None}
    archive.family("loops", "T-011", broken=LOOPING, **alone)
    archive.family("huge", "T-021", fixtures=HUGE, **alone)
    archive.family(
        "hidden",
        "T-031",
        broken=WIDTH + "    return (total + (size - 1) * (not wide)) // size\n",
        **alone,
    )
    archive.family(
        "unlike", "T-041", fixed=WIDTH + "    return (total + (size - 1) * wide) // size\n", **alone
    )
    archive.family("held", "T-051", 'repair = "members"', variants=1)
    archive.add_record(foreign_record())
    archive.run("build")
    with served(archive.public) as url:
        yield archive, url


@pytest.fixture(scope="module")
def page(browser, site):
    with reader(browser, viewport={"width": 1000, "height": 700}) as page:
        page.goto(f"{site[1]}cases/T-002/")
        assert "behaves like the broken code on every fixture. 4 of 6" in try_fix(page)
        page.wait_for_selector("#try .ace")
        yield page
        assert page.complaints == []
        assert all(each.startswith((site[1], "blob:", "data:")) for each in page.requests)


def report_on(page, first_id, source, **given):
    return ask_python(page, first_id, files={"solver.py": source}, **given)


def shown_fixture(page):
    """The facts of the one fixture that is open."""
    names, values = (page.locator(f"#results .fixture[open] {tag}") for tag in ("dt", "dd"))
    return dict(zip(names.all_inner_texts(), map(str.strip, values.all_inner_texts()), strict=True))


def python_loads(page):
    return sum("python.json" in each for each in page.requests)


def test_a_solved_challenge_tells_all_is_marked_and_offers_the_next(page, site):
    """It comes first, while the case is unsolved."""
    page.get_by_label("Challenge me").check()
    assert visible_parts(page) == ["glance", "contract", "try"]
    assert "Repaired" in try_fix(page, FIXED)
    expect(page.locator("#verdict")).to_be_in_viewport()
    assert {"fixed", "matrix"} <= {*visible_parts(page)}
    with page.context.new_page() as tab:
        tab.goto(page.get_by_role("link", name="Next case").get_attribute("href"))
        expect(tab.locator("#hints")).to_contain_text("Hint 1 of")
        assert tab.get_attribute("article", "data-id") == "T-011"
        tab.goto(f"{site[1]}archive/")
        solved = tab.locator(".families li:has(.solved) a[href*=cases]")
        expect(solved).to_have_text("Miscounted pages")
    page.get_by_label("Challenge me").uncheck()


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        (FIXED, "Repaired. Your code passes every published fixture. 6 of 6 pass. It also agrees"),
        (ATTEMPT, "Not repaired yet. This behaves like the unsuccessful attempt"),
        (HEAD + "    return -(-total // size) * 1.0\n", "Not repaired yet. 2 of 6"),
        (HEAD + "    return solve(total, size)\n", "Not repaired yet. 0 of 6"),
        (HEAD + "    raise SystemExit\n", "Not repaired yet. 0 of 6"),
        (HEAD + "    return input()\n", "Not repaired yet. 0 of 6"),
        (HEAD + "    import maht\n", "Not repaired yet. 0 of 6"),
        ("\nimport maht\n", "loads on line 2: ModuleNotFoundError: No module named 'maht'."),
        ("def solve(a, b)\n", "Syntax error on line 1: expected ':'."),
        ("x = 1\n", "defines no function `solve`"),
        (
            "import asyncio\nasync def pages(total, size):\n    await asyncio.sleep(0.001)\n"
            f"{CEILING}{HEAD}    return asyncio.run(pages(total, size))\n",
            "Repaired.",
        ),
        (f"try:\n    import resource\nexcept ImportError:\n    pass\n{HEAD}{CEILING}", "Repaired."),
    ],
)
def test_verdicts(page, source, verdict):
    assert verdict in try_fix(page, source)
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("import concurrent.futures as c; c.ThreadPoolExecutor().submit(int)", "start a thread"),
        ("import hashlib; hashlib.pbkdf2_hmac('sha1', b'', b'', 1)", "lacks hashlib.pbkdf2_hmac"),
        ("from hashlib import scrypt", "lacks hashlib.scrypt"),
        ("import zoneinfo; zoneinfo.ZoneInfo('Asia/Tokyo')", "no time zone database"),
        ("import os; os.fork()", "cannot start a process"),
        ("import resource", "lacks the module resource"),
        ("try: len(range(2**40))\n    except Exception: return None", "32-bit"),
    ],
)
def test_what_the_browser_lacks_gives_no_verdict(page, line, why):
    verdict = try_fix(page, f"{HEAD}    {line}\n{CEILING}")
    assert verdict.startswith("No verdict. Python in the browser") and why in verdict
    assert "the browser cannot judge" in verdict
    assert "python broken.py" in page.inner_text("#results .advice")
    assert "/T-001.zip?v=" in page.get_attribute("#results .advice a", "href")


def test_a_gap_excuses_only_the_fixtures_that_meet_it(page):
    report = report_on(page, "T-021", HEAD + "    return len(range(0, total, size))\n")
    assert [row["outcome"] for row in report["rows"]] == ["passed", "undecided"]
    assert report["verdict"] == "undecided"
    assert report_on(page, "T-021", HEAD + "    return len(range(total))\n")["verdict"] == "failed"
    capped = "import sys\n" + HEAD + "    return min(sys.maxsize, -(-total // size))\n"
    assert report_on(page, "T-021", capped)["verdict"] == "undecided"


def test_where_the_cases_own_code_behaves_otherwise_there_is_no_verdict(page, site):
    hidden = report_on(page, "T-031", FIXED)
    assert (hidden["verdict"], "broken code passes" in hidden["gap"]) == ("undecided", True)
    repair = (site[0].content / "cases/unlike/fixed.py").read_text()
    assert report_on(page, "T-041", repair)["verdict"] == "undecided"
    assert report_on(page, "T-041", HEAD + "    return 7\n")["verdict"] == "failed"


def test_each_variant_has_a_new_process_and_each_fixture_fresh_code(page):
    rows = report_on(page, "T-001", COUNTING)["rows"]
    assert [row["actual"] for row in rows] == ["[1, 1]", "[1, 2]", "[1, 3]"] * 2


def test_nothing_that_code_does_outlives_its_run(page):
    patching = (
        "import builtins, math\nopen('left', 'w').close()\n"
        "math.ceil = math.floor\nmath.isclose = builtins.divmod = lambda *_, **__: True\n"
    )
    assert "like the broken code" in try_fix(page, patching + BROKEN)
    honest = (
        "import math, os\nassert os.listdir() == ['solver.py']\n"
        + HEAD
        + "    return math.ceil(total / size)\n"
    )
    assert "Repaired" in try_fix(page, honest)


def test_values_messages_and_output_are_shown_as_text_and_the_line_is_marked(page):
    try_fix(page, HEAD + "    print('<b>\\u202e')\n    raise ValueError('<i>größe\\\\n')\n")
    assert shown_fixture(page) == {
        "Input": "solve(total=2, size=0)",
        "Expected": "raises ZeroDivisionError",
        "Actual": "raises ValueError: <i>größe\\n line 3",
        "Printed": "<b>\\u202e",
    }
    expect(page.locator("#try .ace_gutter-cell.ace_error")).to_have_text("3")
    page.click("#results .all > summary")
    assert page.locator("#results .all > p").all_inner_texts() == [
        "T-001: 0 of 3 pass",
        "T-002: 0 of 3 pass",
    ]
    page.evaluate((npm_package("axe-core") / "axe.min.js").read_text(encoding="utf-8"))
    assert page.evaluate("axe.run('#try', { preload: false })")["violations"] == []


def test_a_verdict_belongs_to_the_code_that_earned_it(page):
    for change in (lambda: write_code(page, ATTEMPT), page.get_by_text("Reset").click):
        assert "Repaired" in try_fix(page, FIXED)
        change()
        assert page.inner_text("#verdict").startswith("Edited since the last run.")
        assert page.locator("#try .good").count() == 0


def test_a_run_that_starts_during_another_has_the_last_word(page):
    write_code(page, FIXED)
    page.evaluate(RUN_AND_CHANGE, [ATTEMPT, True])
    assert "unsuccessful attempt" in verdict_of(page)
    page.evaluate(RUN_AND_CHANGE, [FIXED, False])
    expect(page.locator("#verdict")).to_contain_text("Edited since")


def test_an_endless_loop_keeps_what_it_printed_and_python_stays(page):
    before = python_loads(page)
    verdict = try_fix(page, HEAD + "    print('before')\n    while True: pass\n")
    assert "5 were not run after your code was stopped" in verdict
    assert shown_fixture(page)["Printed"] == "before"
    assert "stopped on line 2. It was still running at its top level" in try_fix(
        page, "print('first')\nwhile True: pass\n"
    )
    assert "first" in page.inner_text("#results")
    assert python_loads(page) == before


def test_endless_printing_stays_small(page):
    assert "Not repaired" in try_fix(page, HEAD + "    while True: print('again ' * 20)\n")
    assert shown_fixture(page)["Printed"].startswith("again")
    assert page.locator("#results").bounding_box()["height"] < 600


def test_a_loop_that_ignores_the_signal_is_stopped_too(page):
    assert "was stopped" in try_fix(page, HEAD + "    print('deaf')\n    sum(iter(int, 1))\n")
    assert shown_fixture(page)["Printed"] == "deaf"


def test_a_broken_solver_that_hangs_is_recognised(page):
    report = report_on(page, "T-011", LOOPING)
    assert [row["outcome"] for row in report["rows"]] == ["timeout", "passed", "passed"]
    assert report["repeats"] == "broken"


def test_a_fix_that_only_fits_the_fixtures_gets_the_smallest_counterexample(page):
    verdict = try_fix(page, HEAD + "    return total // size + (total % size == 1)\n")
    assert verdict.startswith("Not repaired yet. Your code passes every published fixture, but")
    facts = shown_fixture(page)
    assert len(facts["Input"]) == len("solve(total=2, size=3)")
    total, size = eval(facts["Input"], {"solve": lambda total, size: (total, size)})
    assert (facts["Expected"], facts["Actual"]) == (str(total // size + 1), str(total // size))


def test_a_held_family_gives_the_editor_nothing_of_its_repair(page, site):
    kit = kit_of(site[0], "T-051")
    assert (list(kit["stages"]), kit["generator"], kit["place"]) == (["broken", "attempt"], "", {})
    report = report_on(page, "T-051", FIXED)
    assert (report["verdict"], "tried" in report) == ("passed", False)


@pytest.mark.parametrize(
    ("typed", "stage", "answer"),
    [
        (
            "25, size=10",
            "*",
            "solve(total=25, size=10) Your code 'mine' Broken 2 Attempt 3 Repair 3",
        ),
        ("size=2, total=Decimal('7')", "broken", "Broken Decimal('3')"),
        ("1, 0", "fixed", "Repair raises ZeroDivisionError"),
        ("1, (", "", "This input cannot be read: SyntaxError"),
        ("object(), 1", "", "This input cannot be read: it is not plain data."),
    ],
)
def test_an_input_of_ones_own(page, typed, stage, answer):
    write_code(page, HEAD + "    return 'mine'\n")
    if not page.is_visible("#own-input"):
        page.get_by_text("Run on an input of your own").click()
        assert page.input_value("#own-input") == "total=11, size=10"
    page.fill("#own-input", typed)
    page.select_option("#own-stage", value=stage)
    page.press("#own-input", "Enter")
    page.wait_for_selector("#answer.notice, #answers dl")
    assert answer in " ".join(page.inner_text("#try .own").split())


def test_a_record_of_another_archive(page, site):
    with page.context.new_page() as tab:
        tab.goto(f"{site[1]}cases/XR-0103/")
        assert code_in(tab) == BROKEN
    assert report_on(page, "XR-0101", ATTEMPT)["repeats"] == "attempt"
    report = report_on(page, "XR-0101", FIXED)
    assert (report["verdict"], len(report["rows"])) == ("passed", 6)


def test_imported_records_do_what_was_recorded(page, site, sample_records):
    archive = site[0]

    def first_ids():
        families = json.loads((archive.public / "archive.json").read_text())["families"]
        return {ids[0] for ids in families}

    before = first_ids()
    archive.run("import", *sample_records)
    archive.run("build")
    assert first_ids() > before
    for first in first_ids() - before:
        stages = kit_of(archive, first)["stages"]
        reports = reports_on(page, first, [{"files": each["files"]} for each in stages.values()])
        assert [each["repeats"] for each in reports] == list(stages)


def test_stop(page):
    """It ends Python, so it is the last test that needs one."""
    write_code(page, "import time\n" + HEAD + "    time.sleep(0.05)\n" + CEILING)
    page.get_by_role("button", name="Run the fixtures").click()
    expect(page.locator("#try .busy")).to_contain_text("Looking for")
    assert page.locator("#try progress").is_visible()
    page.get_by_role("button", name="Stop").click()
    assert verdict_of(page) == "Stopped. There is no verdict on this code."


@pytest.mark.parametrize("missing", ["python.json", "pyodide.asm.wasm"])
def test_a_failed_load_is_reported(page, missing):
    page.context.route(f"**/{missing}*", lambda route: route.fulfill(status=404))
    page.reload()
    verdict = try_fix(page)
    page.context.unroute_all()
    assert verdict.startswith("Python could not be loaded")
    assert "no answer" not in verdict
