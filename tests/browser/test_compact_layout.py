"""The compact layout, whose later variants and files are put together in the browser."""

import hashlib
import re
import subprocess
import sys
import zipfile

import pytest
from browsing import served
from driver import BODY, Archive
from playwright.sync_api import expect

from site_builder.render.records import zipped

TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def build(archive, **family):
    archive.write("site.toml", 'layout = "compact"')
    archive.family(**family)
    archive.run("build")
    return archive


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = build(Archive(tmp_path_factory.mktemp("compact")))
    with served(archive.public) as archive.url:
        yield archive


def test_a_cache_that_never_asks_again_gives_no_old_file(page, archive):
    kept = {}

    def cache(route):
        if route.request.resource_type == "document":
            return route.continue_()
        answer = route.fetch()
        body = kept.setdefault(route.request.url, answer.body())
        return route.fulfill(response=answer, body=body)

    archive.write("templates/assets/custom.css", "h1 { word-spacing: 1px }")
    page.route("**/*", cache)
    with served(build(archive).public) as url:
        for address in ("T-002/", "T-002/?file=case.json"):
            page.goto(f"{url}cases/{address}", wait_until="networkidle")
        archive.write("templates/assets/custom.css", "h1 { word-spacing: 2px }")
        build(archive, variants=3, body=BODY.replace("Floor division", "Rounding down"))
        for address in ("T-003/?file=case.json", "T-002/", "T-003/"):
            page.goto(f"{url}cases/{address}", wait_until="networkidle")
            expect(page.locator("main")).to_contain_text("Rounding down")
        expect(page.locator("h1")).to_have_css("word-spacing", "2px")
    assert [address for address in kept if not re.search(r"\?v=\w+$|icon.svg$", address)] == []


@pytest.mark.parametrize("packed", ["eJyrrgUAAXUA+Q==", "damaged"])
def test_the_outline_stays_if_the_variant_is_not_in_the_script(page, site, packed):
    script = f'window.caseVariants="{packed}"'  # the first holds no variants
    page.route("**/variants.js*", lambda route: route.fulfill(body=script))
    page.goto(f"{site.url}cases/T-002/", wait_until="networkidle")
    expect(page.locator("main")).to_contain_text("broken 2/3")


def test_a_variant_keeps_its_place_on_reload_and_back(page, site):
    def place():
        for last_to_load in ("#try summary", "#trace button", ".matrix button"):
            page.wait_for_selector(last_to_load)
        return page.evaluate(f"{TWO_FRAMES}.then(() => scrollY)")

    page.goto(f"{site.url}cases/T-002/#contract")
    assert place() > 0
    page.keyboard.press("Shift")
    page.evaluate("scrollTo({top: 900, behavior: 'instant'})")
    page.reload()
    assert place() == 900
    page.goto(site.url)
    page.go_back()
    assert place() == 900
    page.goto(f"{site.url}cases/T-002/index.html")
    assert place() == 0


def test_a_file_has_an_address_that_opens_for_anyone(page, site):
    page.goto(f"{site.url}cases/T-002/index.html?file=broken.py")
    expect(page.locator("pre")).to_contain_text("total // size")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download broken.py").click()
    page.get_by_role("link", name="T-002").click()
    digest = hashlib.sha256(download.value.path().read_bytes()).hexdigest()
    expect(page.locator("main")).to_contain_text(digest)
    page.goto(f"{site.url}cases/T-002/index.html?file=absent.py")
    expect(page.locator("main")).to_contain_text("could not be read from the bundle")


def test_the_bundle_has_scripts_that_run_and_are_verified(site, tmp_path):
    with zipfile.ZipFile(site.public / "cases/T-001/T-001.zip") as bundle:
        bundle.extractall(tmp_path)
        files = {name: bundle.read(name) for name in bundle.namelist() if name != "SHA256SUMS"}
    for script, status in (("broken.py", 1), ("fixed.py", 0)):
        done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True)
        assert (done.returncode, b"observations" in done.stdout) == (status, True)
    site.run("verify", "public")
    (tmp_path / "swapped.zip").write_bytes(zipped(files | {"broken.py": files["fixed.py"]}))
    assert (
        "not the record's script" in site.run("verify", tmp_path / "swapped.zip", status=1).stderr
    )
