"""The case page in Chromium: its table, its trace, and how it fits a phone."""

import json
import re
import zlib

import pytest
from browsing import served
from driver import SECRET, Archive
from playwright.sync_api import expect
from reading import npm_package

BROKEN = """\
def solve(items, limit):
    kept = []
    for item in items:
        if item <= limit:  # a comment that is far too long for one line on the screen of a phone
            kept.append(item)
    return kept
"""
FIXTURES = """\
def fixtures(variant):
    return [
        ("at the limit", (["<b>", "m", "z"], "m"), ["<b>"]),
        ("none", ([], "m" * variant), []),
    ]
"""
FILES = {
    "broken": BROKEN,
    "attempt": BROKEN.replace("<=", "!="),
    "fixtures": FIXTURES,
    "generate": None,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("page"), SITE_BUILDER_SECRET=SECRET)
    archive.write("site.toml", 'layout = "compact"')
    archive.family(fixed=BROKEN.replace("<=", "<"), **FILES)
    held = BROKEN.replace("item <= limit", "limit > item")
    archive.family("held", "T-011", 'repair = "members"', fixed=held, repair="Be strict.", **FILES)
    said = archive.run("members", "invite", "Ada").stdout
    archive.code = re.search(r"[A-Z0-9]{4,}(-[A-Z0-9]{4,}){2,}", said)[0]
    archive.run("build")
    with served(archive.public) as archive.url:
        yield archive


def test_a_row_opens_into_its_values(page, site):
    page.goto(f"{site.url}cases/T-001/")
    row = page.get_by_role("button", name="at the limit")
    row.press("Enter")
    assert [each.strip() for each in page.locator(".opened dd").all_inner_texts()] == [
        "items=['<b>', 'm', 'z'], limit='m'",
        "['<b>']",
        "['<b>', 'm']",
        "['<b>', 'z']",
        "['<b>']",
    ]
    assert "m" in "".join(page.locator(".opened .got >> nth=0 >> mark").all_inner_texts())
    row.click()
    assert page.locator(".opened").count() == 0


def test_a_reader_steps_through_the_run(page, site):
    page.goto(f"{site.url}cases/T-002/")
    start, line = page.locator("#trace .actions button"), page.locator("#trace [aria-current]")
    start.wait_for()
    assert not any("traces" in each for each in page.requests)
    start.click()
    expect(line).to_have_attribute("data-n", "1")
    for key, number in (("ArrowRight", 2), ("ArrowRight", 3), ("End", 6), ("ArrowLeft", 3)):
        page.keyboard.press(key)
        expect(line).to_have_attribute("data-n", str(number))
    page.locator("#trace [type=range]").fill("4")
    expect(page.locator(".story")).to_have_text("Line 5 sets kept to ['<b>'].")
    expect(page.locator("#trace dd.changed")).to_have_text("['<b>'] was []")

    page.get_by_role("button", name="Jump to the bug").click()
    expect(page.locator(".story")).to_contain_text("Line 4 runs, and line 5 is next.")
    expect(page.locator(".finding .course >> nth=1")).to_contain_text("false and goes on to line 3")
    expect(page.locator("#trace dt:not(.aside)")).to_have_text(["kept", "item", "limit"])
    page.evaluate((npm_package("axe-core") / "axe.min.js").read_text(encoding="utf-8"))
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        faults = "async () => (await axe.run('#trace')).violations.map((each) => each.id)"
        assert page.evaluate(faults) == []
    page.complaints.clear()  # axe-core tries to fetch the style sheet
    page.get_by_role("button", name="Follow the repair").click()
    expect(line).to_contain_text("if item < limit")
    expect(page.get_by_role("button", name="Next →")).to_be_focused()
    page.get_by_role("button", name="Follow the broken run").press("ArrowLeft")
    expect(page.get_by_role("button", name="Next →")).to_be_focused()


def test_a_step_is_told_as_what_it_did_and_another_file_is_named(page, site):
    note = {"traced": True, "summary": [], "says": [], "variables": []}

    def steps_of(last, path):
        return [
            {"line": 1, "call": "solve", "frame": {"function": "solve", "file": "a.py"}},
            {"line": 2},
            {"line": 1, "call": "pay", "depth": 1, "frame": {"function": "pay", "file": "b.py"}},
            {"line": 2, "depth": 1},
            {"line": 3},
            {"line": 1, "call": "pay", "depth": 1, "frame": {"function": "pay", "file": "b.py"}},
            {"line": 3, "depth": 1},
            {"line": 1, "call": "undo", "depth": 1, "frame": {"function": "undo", "file": "b.py"}},
            {"line": 2, "depth": 1},
            {"line": 1, "call": "undo", "depth": 1, "frame": {"function": "undo", "file": "b.py"}},
            {**last, "bug": {**note, "lines": [[path, last["line"]]]}},
        ]

    files = {
        "a.py": {1: "def solve():", 2: "    pay()", 3: "    pay()"},
        "b.py": {1: "def pay():", 2: "    pass", 3: "    raise  # again"},
    }
    stages = {
        "broken": {"files": files, "steps": steps_of({"line": 3}, "a.py")},
        "fixed": {"files": files, "steps": steps_of({"line": 2, "depth": 1}, "b.py")},
    }
    packed = zlib.compress(json.dumps({"T-001": {"stages": stages}}).encode())
    page.route("**/traces.zlib*", lambda route: route.fulfill(body=packed))
    page.goto(f"{site.url}cases/T-001/")
    page.click("#trace .actions button")
    for step, told in [
        (1, "Line 2 calls pay."),
        (3, "Line 2 runs, and line 3 of a.py is next."),
        (6, "Line 3 raises the exception again."),
        (8, "Line 2 runs, and undo is next."),
    ]:
        page.locator("#trace [type=range]").fill(str(step))
        assert told in page.inner_text(".story")
    page.get_by_role("button", name="Jump to the bug").click()
    expect(page.locator(".course pre")).to_have_text(["pay()", "b.py pass"])


def test_nothing_above_the_player_scrolls_over_it(page, site):
    page.set_viewport_size({"width": 1280, "height": 400})
    page.goto(f"{site.url}cases/T-001/")
    page.locator("#trace").evaluate("section => section.scrollIntoView()")
    contract, player = (page.locator(part).bounding_box() for part in ("#contract", "#trace"))
    assert contract["y"] + contract["height"] <= player["y"]


def test_only_a_member_sees_where_the_bug_of_a_held_repair_is(page, site):
    page.goto(f"{site.url}cases/T-011/")
    page.click("#trace .actions button")
    expect(page.locator("#trace .tabs button")).to_have_text(["broken", "attempt"])
    expect(page.get_by_role("button", name="Jump to the bug")).to_have_count(0)
    page.get_by_role("button", name="Jump to the failure").click()
    expect(page.locator(".story")).to_contain_text("The failure shows here.")
    page.goto(f"{site.url}members/?next=T-011")
    page.get_by_label("Your code").fill(site.code)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#fixed .diff")).to_be_visible()
    page.click("#trace .actions button")
    page.get_by_role("button", name="Jump to the bug").click()
    expect(page.locator(".finding")).to_contain_text("if limit > item")


def test_a_trace_that_cannot_be_fetched_says_so_and_can_be_tried_again(page, site):
    page.route("**/traces.zlib*", lambda route: route.fulfill(status=503), times=1)
    page.goto(f"{site.url}cases/T-001/")
    page.click("#trace .actions button")
    expect(page.locator("#trace .notice")).to_contain_text("could not be loaded")
    page.click("#trace .actions button")
    expect(page.locator("#trace [aria-current]")).to_be_visible()


def test_on_a_phone_the_failure_comes_first_and_wrapped_code_keeps_its_indent(page, site):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(f"{site.url}cases/T-001/")
    actual = page.locator("#glance .got").bounding_box()
    assert actual["y"] + actual["height"] < 640
    starts = page.locator("#broken .code > span >> nth=3").evaluate("""(line) => {
      const range = new Range();
      range.selectNodeContents(line);
      const keyword = line.firstElementChild.getBoundingClientRect();
      const wrapped = [...range.getClientRects()].filter((box) => box.top > keyword.bottom - 2);
      return wrapped.map((box) => box.left - keyword.left);
    }""")
    assert starts and min(starts) > 0
    assert page.get_by_text("First differs").bounding_box()["y"] < actual["y"]


@pytest.mark.parametrize("width", [360, 1280])
def test_the_first_tab_of_a_line_is_as_wide_as_the_next(page, site, width):
    page.set_viewport_size({"width": width, "height": 640})
    page.goto(f"{site.url}cases/T-001/")
    for code, sign in (("#broken .code", ""), ("#attempt .diff", "+ ")):
        first, second, third = page.locator(code).evaluate(
            """(code, sign) => [0, 1, 2].map((tabs) => {
              code.innerHTML = `<span class="i${tabs}">${sign}${"\\t".repeat(tabs)}<b>x</b></span>`;
              return code.querySelector("b").getBoundingClientRect().left;
            })""",
            sign,
        )
        assert second - first == pytest.approx(third - second, abs=1)
