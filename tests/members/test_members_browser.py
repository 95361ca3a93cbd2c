"""A member's way through a built site, in Chromium."""

# ruff: noqa: F811 (the tests take the imported fixtures as arguments)
import hashlib
import zipfile

import pytest
from browsing import browser, served  # noqa: F401
from driver import FIXED, ROOT, SECRET, Archive, need
from playwright.sync_api import expect
from reading import local_pyodide, page, reader, try_fix, window  # noqa: F401

MODULES = ROOT / "tests/browser/node_modules"
KEYS_KEPT = "Object.keys(localStorage).filter((name) => name.startsWith('member')).length"
AXE = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations.map((each) => [each.id, each.nodes[0].html]);
}"""


def build(folder, settings=""):
    archive = Archive(folder, SITE_BUILDER_SECRET=SECRET)
    archive.write("site.toml", settings)
    archive.family(keys='repair = "members"', fixed=FIXED + 'TAG = "</pre><img id=injected>"\n')
    archive.code = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    archive.run("build")
    return archive


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = build(tmp_path_factory.mktemp("members"))
    with served(archive.public) as archive.url:
        yield archive


def submit(page, code):
    page.get_by_label("Your code").fill(code)
    page.get_by_role("button", name="Sign in").click()


def sign_in(page, url, code):
    page.goto(f"{url}members/")
    submit(page, code)
    expect(page.locator("#status")).to_have_text("You are signed in.")


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_from_invitation_to_revocation(page, tmp_path, layout):
    archive = build(tmp_path, f'layout = "{layout}"')
    repair, requests = page.locator("#fixed"), []
    page.on("request", lambda request: requests.append(f"{request.url} {request.post_data}"))
    with served(archive.public) as url:
        page.goto(f"{url}cases/T-002/")
        page.get_by_role("link", name="Sign in to the archive").click()
        submit(page, f"  {archive.code[:12].lower()}\n{archive.code[12:].replace('-', ' ')}\n")
        expect(repair.locator(".diff")).to_contain_text("whole_pages, leftover")
        assert page.url == f"{url}cases/T-002/index.html#fixed"
        expect(repair).to_contain_text("one further page of its own")
        expect(repair.locator(".fixtures tbody tr")).to_contain_text(["=21", "=20", "size=0"])
        column = page.locator(".matrix tr > :last-child")
        expect(column).to_have_text(["Repair", "repaired", "passed", "passed"])
        expect(page.locator(".scores .repair")).to_have_text("repair 3/3")
        assert page.locator("#injected").count() == 0
        assert not [each for each in requests if archive.code[-9:] in each]

        with page.expect_download() as download:
            page.get_by_role("button", name="Download the full bundle").click()
        assert download.value.suggested_filename == "T-001-members.zip"
        with zipfile.ZipFile(download.value.path()) as bundle:
            assert {"score.py", "generate.py", "repair.md"} < set(bundle.namelist())
            expect(repair).to_contain_text(
                hashlib.sha256(bundle.read("T-002/fixed.py")).hexdigest()
            )

        page.goto(f"{url}cases/T-001/")
        page.get_by_role("button", name="Sign out").click()
        expect(repair).to_contain_text("Held in the member archive")
        assert page.evaluate(KEYS_KEPT) == 0
        page.go_back()
        expect(repair).to_contain_text("Held in the member archive")

        sign_in(page, url, archive.code)
        archive.run("members", "revoke", "reader")
        second = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
        archive.run("build")
        page.goto(f"{url}{'members/' if layout == 'compact' else 'cases/T-001/'}")
        expect(page.locator("main")).to_contain_text("revoked, so you are signed out")
        page.goto(f"{url}members/")
        submit(page, archive.code)
        expect(page.locator("#status")).to_contain_text("it is wrong, or it has been revoked")
        sign_in(page, url, second)
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Your code")).to_be_visible()


def test_an_open_page_follows_new_keys_and_a_revocation(page, tmp_path):
    archive = build(tmp_path)
    download = page.get_by_role("button", name="Download the full bundle")
    with served(archive.public) as url:
        sign_in(page, url, archive.code)
        page.goto(f"{url}cases/T-001/")
        expect(download).to_be_visible()
        old_keys = (archive.public / "members/keys.json").read_bytes()
        archive.run("members", "invite", "second")
        archive.run("build")
        # As if the site were published between the requests for the keys and for the bundle.
        page.route("**/keys.json", lambda route: route.fulfill(body=old_keys), times=1)
        with page.expect_download() as saved:
            download.click()
        assert "T-001/fixed.py" in zipfile.ZipFile(saved.value.path()).namelist()
        archive.run("members", "revoke", "reader")
        archive.run("build")
        download.click()
        expect(page.locator("#fixed [role=status]")).to_contain_text("has been revoked")
        expect(download).to_have_count(0)
        expect(page.locator("#member")).to_have_text("Sign in")


def test_signing_in_and_out_holds_for_every_tab(page, site):
    case, home = page.context.new_page(), page.context.new_page()
    case.goto(f"{site.url}cases/T-001/", wait_until="networkidle")
    home.goto(site.url)
    page.goto(site.url)
    page.get_by_role("navigation").get_by_role("link", name="Sign in").click()
    submit(page, site.code)
    expect(case.locator("#fixed")).to_contain_text("whole_pages")
    expect(home.locator("#member")).to_have_text("Signed in")
    later = page.context.new_page()
    later.goto(f"{site.url}cases/T-002/")
    later.get_by_role("button", name="Sign out").click()
    expect(case.locator("#fixed")).to_contain_text("Held in the member archive")
    expect(page.get_by_label("Your code")).to_be_visible()
    expect(home.locator("#member")).to_have_text("Sign in")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 404}, "has no sealed repairs"),
        ({"body": "{"}, "key file is damaged"),
        ({"body": '{"format": 1, "keys": {}}'}, "it is wrong, or it has been revoked"),
    ],
)
def test_a_failed_sign_in_says_why(page, site, answer, message):
    page.route("**/keys.json", lambda route: route.fulfill(**answer))
    page.goto(f"{site.url}members/")
    submit(page, site.code)
    expect(page.locator("#status")).to_contain_text(message)
    assert page.evaluate(KEYS_KEPT) == 0


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("delete Crypto.prototype.subtle", "no WebCrypto"),
        ("Object.defineProperty(window, 'localStorage', {get() { throw 1 }})", "local storage"),
    ],
)
def test_a_browser_that_lacks_something_is_told(browser, site, script, message):
    with reader(browser) as page:
        page.add_init_script(script)
        page.goto(f"{site.url}members/")
        expect(page.locator("#status")).to_contain_text(message)
        page.goto(f"{site.url}cases/T-001/", wait_until="networkidle")
        expect(page.locator("#fixed")).to_contain_text("Held in the member archive")
    assert page.complaints == []


def test_a_page_opened_from_a_file_is_told(page, site):
    page.goto((site.public / "members/index.html").as_uri())
    expect(page.locator("#status")).to_contain_text("needs a web server")


def test_a_damaged_swapped_or_missing_file_says_so(page, site):
    sign_in(page, site.url, site.code)
    own, other = ((site.public / f"cases/T-00{n}/repair.sealed").read_bytes() for n in (1, 2))
    for answer, message in [
        ({"body": own[:-1]}, "A sealed file is damaged"),
        ({"body": other}, "belongs elsewhere"),
        ({"status": 404}, "could not be fetched"),
    ]:
        with_answer = lambda route, _, answer=answer: route.fulfill(**answer)  # noqa: E731
        page.route("**/repair.sealed", with_answer)
        page.goto(f"{site.url}cases/T-001/")
        expect(page.locator("#fixed [role=status]")).to_contain_text(message)
        assert "whole_pages" not in page.content()
    page.unroute("**/repair.sealed")
    page.route("**/bundle.sealed", lambda route: route.fulfill(body=own))
    page.reload()
    page.get_by_role("button", name="Download the full bundle").click()
    expect(page.locator("#fixed [role=status]")).to_contain_text("A sealed file is damaged")


def test_the_way_back_cannot_lead_off_the_site(page, site):
    page.goto(f"{site.url}members/?next=../../x1")
    submit(page, site.code)
    expect(page.locator("#status")).to_have_text("You are signed in.")
    assert "/members/" in page.url


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_members_pages_are_accessible(page, site, scheme):
    need((MODULES / "axe-core").is_dir(), "axe-core")

    def violations():
        page.evaluate((MODULES / "axe-core/axe.min.js").read_text(encoding="utf-8"))
        return page.evaluate(AXE)

    page.emulate_media(color_scheme=scheme)
    page.goto(f"{site.url}members/")
    submit(page, "wrong")
    expect(page.locator("#status")).to_contain_text("wrong")
    assert violations() == []
    sign_in(page, site.url, site.code)
    assert violations() == []
    page.goto(f"{site.url}cases/T-001/")
    expect(page.locator("#fixed .diff")).to_be_visible()
    assert violations() == []
    page.evaluate("document.querySelector('main').append(new Image(9, 9))")
    assert "image-alt" in dict(violations())


PROBE = """\
import js
def solve(total, size):
    names = ["sessionStorage", "localStorage", "document", "window", "opener", "fetch"]
    return "reaches " + " ".join(name for name in names if hasattr(js, name)) + " only"
"""


def test_code_that_a_reader_runs_cannot_reach_the_key(page, tmp_path):
    archive = build(tmp_path, local_pyodide(Archive(tmp_path)))
    with served(archive.public) as url:
        sign_in(page, url, archive.code)
        page.goto(f"{url}cases/T-001/")
        expect(page.locator("#fixed .diff")).to_be_visible()
        try_fix(page, PROBE)
        expect(page.locator("#results")).to_contain_text("reaches fetch only")
        # These are the stores that a worker shares with the page.
        assert page.evaluate("Promise.all([indexedDB.databases(), caches.keys()])") == [[], []]
        assert page.context.cookies() == []
        assert page.evaluate(KEYS_KEPT) == 1
