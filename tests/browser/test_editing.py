"""The editor, its drafts and the challenge."""

import shutil

import pytest
from browsing import served
from driver import ATTEMPT, BROKEN, FIXED, Archive
from playwright.sync_api import expect
from reading import (
    code_in,
    local_editor,
    local_pyodide,
    npm_package,
    open_editor,
    visible_parts,
    write_code,
)

from site_builder.render.page_libraries import ACE


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("editing"))
    archive.write("site.toml", f'path = ["T-002"]\n{local_pyodide(archive)}{local_editor(archive)}')
    archive.family()
    archive.family("rows", "T-011", 'repair = "members"', variants=1, attempt=None)
    archive.run("build")
    with served(archive.public) as url:
        yield archive, url


@pytest.fixture
def page(page, site):
    page.goto(f"{site[1]}cases/T-001/")
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()


def focus_editor(page, real):
    if not real:
        page.context.route("**/ace.js", lambda route: route.abort())
    open_editor(page)
    page.click("#try .ace" if real else "#editor")
    page.keyboard.press("Control+End")


def test_nothing_loads_unasked(page, site):
    page.wait_for_selector("#try summary")
    assert not [each for each in page.requests if "/ace-" in each or ".json" in each]
    assert code_in(page) == BROKEN
    expect(page.locator("#try .ace_keyword").first).to_have_text("def")
    expect(page.locator("#try .ace_gutter-cell")).to_have_text(["1", "2", "3"])
    megabytes = sum(file.stat().st_size for file in (site[0].public / "pyodide").iterdir()) / 1e6
    assert page.get_by_role("button", name=f"loads Python, {megabytes:.0f} MB").is_visible()
    assert not [each for each in page.requests if "pyodide" in each]


@pytest.mark.parametrize("real", [True, False], ids=["Ace", "plain box"])
def test_keys_indent_undo_and_leave(page, real):
    focus_editor(page, real)
    page.keyboard.type("if x:\nwork")
    assert code_in(page) == BROKEN + "if x:\n    work"
    for key in ("Enter", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    assert code_in(page) == BROKEN + "if x:\n    work\n" + " " * 13
    page.keyboard.press("Control+z")
    assert len(code_in(page)) < len(BROKEN + "if x:\n    work\n" + " " * 13)
    if real:
        page.keyboard.press("Control+f")
        expect(page.get_by_placeholder("Search for")).to_be_focused()
        page.keyboard.press("Escape")
    for key in ("Control+,", "F1", "Escape", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.textContent").startswith("Run the fixtures")
    fetched = {each.partition(ACE.folder)[2] for each in page.requests if ACE.folder in each}
    assert fetched <= set(ACE.files)
    assert not [each for each in page.requests if "/main-" in each]  # the images of its styles


@pytest.mark.parametrize("name", [name for name, pin in ACE.files.items() if pin])
def test_an_editor_that_was_changed_on_its_way_is_not_used(page, name):
    changed = (npm_package("ace-builds") / name).read_text(encoding="utf-8") + "\nwindow.ran = 1;"
    page.context.route(f"**/{name}", lambda route: route.fulfill(body=changed))
    with page.expect_console_message(lambda said: "stays a plain box" in said.text):
        open_editor(page)
    assert page.is_visible("#editor") and page.evaluate("window.ran") is None


def test_a_local_editor_of_another_version_is_refused(archive):
    for name in ACE.files:
        (archive.folder / "ace" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(npm_package("ace-builds") / name, archive.folder / "ace" / name)
    (archive.folder / "ace/css/ace.css").write_text("")
    archive.write("site.toml", 'editor = "../ace"\n')
    archive.family()
    said = archive.run("build", status=1).stderr
    assert "has another version of css/ace.css" in said and ACE.package in said


def test_reset_can_be_undone_even_after_a_reload(page):
    focus_editor(page, real=True)
    write_code(page, FIXED)
    press(page, "Reset")
    assert code_in(page) == BROKEN
    page.click("#try .ace")
    page.keyboard.press("Control+z")
    assert code_in(page) == FIXED
    press(page, "Reset")
    write_code(page, ATTEMPT)
    press(page, "Reset")
    page.reload()
    assert code_in(page) == BROKEN
    for draft in (ATTEMPT, FIXED, ATTEMPT):
        press(page, "Restore my draft")
        assert code_in(page) == draft


def test_the_newest_draft_wins_in_every_variant_and_tab(page, site):
    write_code(page, "# first")
    page.goto(f"{site[1]}cases/T-002/")
    expect(page.locator("#try > details")).to_have_attribute("open", "")
    assert code_in(page) == "# first"
    write_code(page, "# second")
    page.go_back()
    assert code_in(page) == "# second"
    other = page.context.new_page()
    other.goto(page.url)
    write_code(other, "# third")
    page.bring_to_front()
    expect(page.locator("#try .ace_comment")).to_have_text("# third")
    page.goto(f"{site[1]}cases/T-011/")
    assert code_in(page) == BROKEN


def test_a_draft_that_this_page_has_not_seen_is_set_aside(page):
    open_editor(page)
    page.evaluate("localStorage.setItem('draft /sub/T-001', '# unseen')")
    write_code(page, "# mine")
    press(page, "Restore my draft")
    assert code_in(page) == "# unseen"


def test_after_reset_a_rebuilt_site_shows_its_new_code(page, archive):
    archive.family(variants=1)
    archive.run("build")
    with served(archive.public) as url:
        page.goto(f"{url}cases/T-001/")
        write_code(page, FIXED)
        press(page, "Reset")
        archive.family(variants=1, broken=f"# newer\n{BROKEN}")
        archive.run("build")
        page.reload()
        assert code_in(page) == f"# newer\n{BROKEN}"


def test_a_draft_that_cannot_be_saved_says_so(page):
    open_editor(page)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    write_code(page, FIXED)
    expect(page.get_by_text("does not let the site save your draft")).to_be_visible()
    press(page, "Reset")
    press(page, "Restore my draft")
    assert code_in(page) == FIXED


def test_from_a_file_it_says_why_not(page, site):
    page.goto((site[0].public / "cases/T-001/index.html").as_uri())
    page.click("#try summary")
    assert "opened from a file" in page.inner_text("#try .notice")


def test_a_challenge_gives_one_hint_at_a_time(page, site):
    page.goto(f"{site[1]}archive/")
    page.get_by_label("Challenge me").check()
    page.goto(f"{site[1]}cases/T-001/")
    expect(page.locator("#try .ace")).to_be_visible()
    assert visible_parts(page) == ["glance", "contract", "try"]
    assert page.locator("#own-stage option").all_text_contents() == [
        *("Your code", "Broken", "All, side by side")
    ]
    press(page, "Show the place")
    expect(page.locator("#place")).to_contain_text("Look at line 2")
    expect(page.locator("#try .line-place")).to_have_count(1)
    press(page, "Show the cause")
    page.reload()
    page.wait_for_selector("#hints")
    assert "root-cause" in visible_parts(page)
    assert not {"attempt", "fixed", "matrix"} & {*visible_parts(page)}
    assert not page.is_visible(".scores .attempt")
    press(page, "Show the wrong fix")
    assert page.is_visible(".scores .attempt")
    assert "attempt" in visible_parts(page) and "fixed" not in visible_parts(page)
    press(page, "Show the repair")
    assert {"fixed", "matrix"} <= {*visible_parts(page)}

    page.goto(f"{site[1]}cases/T-011/")
    expect(page.locator("#hints")).to_contain_text("Show the cause")  # its place is held
    assert visible_parts(page) == ["glance", "contract", "try"]
    page.get_by_label("Challenge me").uncheck()
    assert "matrix" in visible_parts(page)

    page.goto(f"{site[1]}archive/")
    assert page.locator(".solved").count() == 0  # to be told is not to solve
    assert not page.get_by_label("Challenge me").is_checked()


def test_tabs_share_their_hints_and_a_case_can_be_started_again(page):
    page.get_by_label("Challenge me").check()
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#hints")).to_contain_text("Hint 1 of 4")
    write_code(page, FIXED)
    for name in ("place", "cause", "wrong fix"):
        press(page, f"Show the {name}")
    press(other, "Show the repair")
    expect(page.locator("#fixed")).to_be_visible()
    page.evaluate("Try.solved(true)")
    other.goto(page.url.replace("cases/T-001", "archive"))
    expect(other.locator(".solved")).to_have_text("Solved")
    other.get_by_role("banner").get_by_role("link").first.click()
    expect(other.locator(".path .solved")).to_have_text("Solved")

    press(page, "Start this case again")
    expect(page.get_by_role("button", name="Show the place")).to_be_focused()
    expect(other.locator(".solved")).to_have_count(0)
    page.reload()
    assert code_in(page) == BROKEN
    assert visible_parts(page) == ["glance", "contract", "try"]
    press(page, "Restore my draft")
    assert code_in(page) == FIXED


def test_a_challenge_hides_the_answer_before_any_later_script_and_no_link_shows_it(page):
    page.get_by_label("Challenge me").check()
    for _ in range(2):
        page.click(".scores .repair a")
        expect(page.get_by_role("button", name="Show the place")).to_be_focused()
    expect(page.locator("#hints")).to_contain_text("comes with hint 4")
    page.goto(f"{page.url}#fixed")
    page.reload()
    expect(page.locator("#hints")).to_contain_text("Hint 1 of 4")
    assert visible_parts(page) == ["glance", "contract", "try"]
    page.context.route("**/try.js*", lambda route: route.abort())
    page.goto(page.url.partition("#")[0].replace("T-001", "T-011"))
    assert visible_parts(page) == ["glance", "contract", "try"]
