import os
import shutil
import socket
import time

import psutil
import pytest
from browsing import browser  # noqa: F401
from driver import BODY, BROKEN, FIXED, Archive
from playwright.sync_api import expect
from previewing import PATIENCE, serving

KEPT = "The last good pages stay"
CASE = "/sub/cases/T-001/"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("preview"))
    archive.write("site.toml", 'base_url = "https://example.org/sub/"\n')
    archive.family(variants=1)
    archive.family("other", id="T-101", variants=1)
    with serving(archive.command("serve", "--jobs", "1"), archive.folder) as archive.server:
        yield archive


@pytest.fixture(scope="module")
def compact(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("compact"))
    archive.write("site.toml", 'layout = "compact"\n')
    archive.write("pages/notes.txt", "not Markdown")
    archive.family()
    with serving(archive.command("serve", "--jobs", "1"), archive.folder) as archive.server:
        yield archive


@pytest.fixture
def page(browser, site):  # noqa: F811
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE * 1000)
        opened, complaints = context.new_page(), []
        opened.on("console", lambda message: complaints.append(message.text))
        opened.on("pageerror", lambda error: complaints.append(f"Uncaught {error}"))
        opened.goto(f"{site.server.url}cases/T-001/")
        yield opened
        assert not [text for text in complaints if "Security Policy" in text or "Uncaught" in text]


def save(archive, name, text):
    """As editors do it, and with an old time, which a polling watcher would miss."""
    draft = archive.write(f"{name}.tmp", text)
    os.utime(draft, (0, 0))
    draft.replace(archive.content / name)


def retitle(archive, title):
    head = f'+++\nid = "T-001"\ntitle = "{title}"\ncategory = "Paging"\nvariants = 1\n+++\n'
    save(archive, "cases/pages/case.md", head + BODY)


@pytest.mark.parametrize(
    ("path", "status", "location"),
    [
        ("/", 302, "/sub/"),
        ("/sub", 302, "/sub/"),
        ("/sub/", 200, None),
        ("/sub/cases/T-001?a=b", 302, f"{CASE}?a=b"),
        (f"{CASE}case.json", 200, None),
        ("/cases/T-001/", 404, None),
        ("/sub/no/such/page", 404, None),
        ("/sub/" + "long" * 100, 404, None),
        ("/sub/%00", 404, None),
        ("/sub/../", 404, None),
    ],
)
def test_addresses(site, path, status, location):
    reply = site.server.get(path)
    assert (reply.status, reply.getheader("Location")) == (status, location)
    assert (b'href="/sub/assets/site.css?v=' in reply.body) == (status == 404)


def test_it_is_local_and_leaves_public_alone(site):
    listening = psutil.Process(site.server.process.pid).net_connections()
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert site.server.get("/sub/", Host="localhost:1").status == 200
    assert site.server.get("/sub/", Host="example.org").status == 404
    assert not site.public.exists()


def test_one_save_is_one_rebuild_of_what_changed(site):
    site.write("cases/pages/.broken.py.swp", "an editor's litter")
    save(site, "cases/pages/broken.py", BROKEN + "# first\n")
    assert site.server.until("Built")[-1].startswith("Built 2 cases, 1 run, 5 reused")
    # Had there been a further rebuild, its "0 runs" would come next.
    save(site, "cases/pages/broken.py", BROKEN + "# second\n")
    assert site.server.until("Built")[-1].startswith("Built 2 cases, 1 run, 5 reused")


def test_quick_saves_each_reload_the_page_under_its_policy(site, page):
    assert page.locator("meta[content*=\"default-src 'none'\"]").count() == 1
    for title in ("First title", "Second title"):
        retitle(site, title)
        page.get_by_role("heading", name=title).wait_for()
        site.server.until("Built")


def test_a_problem_shows_over_the_last_good_page(site, page):
    heading = page.locator("h1").inner_text()
    save(site, "cases/pages/fixed.py", 'raise ValueError("<b>bold</b>")\n')
    banner = page.locator("#build-problems")
    assert "content/cases/pages/fixed.py:1:" in banner.inner_text()
    assert "<b>bold</b>" in banner.inner_text()
    assert page.locator("h1").inner_text() == heading
    assert site.server.until(KEPT)[0].startswith("content/cases/pages/fixed.py:1:")
    save(site, "cases/pages/fixed.py", FIXED)
    banner.wait_for(state="detached")
    site.server.until("Built")


@pytest.mark.parametrize("case_id", ["T-001", "T-002"])
def test_messages_are_in_view_and_the_place_is_kept(browser, compact, case_id):  # noqa: F811
    """T-002 is a later variant, whose script replaces the whole body."""
    opened = "[...document.querySelectorAll('body details')].map((each) => each.open)"
    with browser.new_context(viewport={"width": 900, "height": 500}) as context:
        page = context.new_page()
        page.goto(f"{compact.server.url}cases/{case_id}/")
        page.get_by_text("Show the repair").click()
        page.locator("[data-copy] + button").first.wait_for(state="attached")
        page.evaluate("scrollTo({top: 900, behavior: 'instant'})")
        before = page.evaluate(opened)
        assert True in before and False in before

        def assert_in_view_and_in_place(banner, words):
            page.locator(banner).get_by_text(words).wait_for()
            page.locator("[data-copy] + button").first.wait_for(state="attached")
            page.locator("details.reveal[open]").wait_for()
            expect(page.locator(banner)).to_be_in_viewport(ratio=1)
            assert (page.evaluate("scrollY"), page.evaluate(opened)) == (900, before)

        save(compact, "cases/pages/fixed.py", BROKEN)
        assert_in_view_and_in_place("#build-problems", "fixed fails")
        save(compact, "cases/pages/fixed.py", FIXED)
        assert_in_view_and_in_place("#build-warnings", "notes.txt:1: warning")


def test_listings_the_export_and_search_are_made_on_demand(site, page):
    retitle(site, "Quinces go missing")
    page.get_by_role("heading", name="Quinces").wait_for()
    assert b"Quinces" in site.server.get("/sub/archive/").body
    assert site.server.get("/sub/archive").getheader("Location") == "/sub/archive/"
    assert b'"task_id":"T-101"' in site.server.get("/sub/export/tasks.jsonl").body
    assert site.server.get("/sub/export/nothing").status == 404
    page.goto(f"{site.server.url}search/?q=quinces")
    page.get_by_role("link", name="Quinces go missing").wait_for()


def test_a_hidden_file_that_is_published_is_watched(site):
    for text in ("first", "second"):
        save(site, "static/.well-known/security.txt", text)
        eventually(
            lambda t=text: site.server.get("/sub/.well-known/security.txt").body == t.encode()
        )


def test_new_and_replaced_folders_are_watched(site, page):
    (site.folder / "templates/assets").mkdir(parents=True)
    (site.folder / "templates/assets/custom.css").write_text("h1 { color: red }")
    page.locator("link[href*='custom.css']").wait_for(state="attached")
    shutil.copytree(site.content, site.folder / "copy")
    site.content.rename(site.folder / "old")
    (site.folder / "copy").rename(site.content)
    for title in ("In the new folder", "Still watched"):
        retitle(site, title)
        page.get_by_role("heading", name=title).wait_for()


def test_the_last_of_a_burst_is_not_lost(site, page):
    for number in range(20):
        retitle(site, f"Burst {number}")
        page.wait_for_timeout(50)  # so that some fall into a build
    page.get_by_role("heading", name="Burst 19").wait_for()


def test_it_starts_with_problems_outlives_its_builder_and_leaves_nothing(archive, tmp_path):
    archive.family(variants=1)
    archive.write("site.toml", "nmae = 1\n")
    (scratch := tmp_path / "scratch").mkdir()
    with serving(archive.command("serve"), archive.folder, TMPDIR=str(scratch)) as server:
        assert b"Did you mean `name`?" in server.get("/").body
        save(archive, "site.toml", 'base_url = "/moved/"\n')
        assert server.until("Serving")[-1].endswith("/moved/\n")
        parent = psutil.Process(server.process.pid)
        save(archive, "cases/pages/broken.py", "def solve(total, size):\n    while True: pass\n")
        builder = eventually(lambda: [each for each in parent.children() if each.children()])[0]
        started = builder.children(recursive=True)
        builder.kill()
        assert server.until(KEPT)[0] == "error: the builder failed: it was killed\n"
        assert server.get("/moved/cases/T-001/").status == 200
        started += parent.children(recursive=True)
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
    assert not list(scratch.glob("site-builder-*"))
    eventually(lambda: not any(map(is_alive, started)))


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_taken_port_is_named(archive):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            f"Port {port} cannot be used" in archive.spawn("serve", "--port", port, status=3).stderr
        )
