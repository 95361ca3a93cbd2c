"""What release 1.0 wrote still verifies, rebuilds and opens, and what it offered is still there.

tests/frozen/release-1.0 was written by commit b87390f. Never regenerate it: a failure here means
that something which users have stored no longer works. The sites are kept without pagefind/,
which is third-party code.
"""

# ruff: noqa: F811 (the tests take the imported fixtures as arguments)
import html
import inspect
import json
import re
import shutil
import zipfile

import pytest
from browsing import browser, served  # noqa: F401
from driver import EPOCH, ROOT, SECRET, Archive, tree
from playwright.sync_api import expect
from reading import page, window  # noqa: F401

import site_builder

RELEASE = ROOT / "tests/frozen/release-1.0"
CODE = (RELEASE / "member-code.txt").read_text().strip()
CASES = ["T-001", "T-002", "T-011", "T-012", "XR-0101", "XR-0102"]
BLOCKS = {
    "cases/T-001/index.html": "head header footer intro glance explanation stages matrix try "
    "repair verification related",
    "index.html": "title description hero featured",
}


@pytest.fixture(scope="module", params=["full", "compact", "themed"])
def archive(request, tmp_path_factory):
    """The released content built again, beside the site that the release made of it."""
    archive = Archive(
        tmp_path_factory.mktemp(request.param), SITE_BUILDER_SECRET=SECRET, SOURCE_DATE_EPOCH=EPOCH
    )
    archive.kind, archive.released = request.param, archive.folder / "released"
    shutil.unpack_archive(RELEASE / f"{archive.kind}.zip", archive.released)
    shutil.copytree(RELEASE / "content", archive.content, dirs_exist_ok=True)
    if archive.kind == "compact":
        with (archive.content / "site.toml").open("a") as settings:
            settings.write('layout = "compact"\n')
    if archive.kind == "themed":
        shutil.copytree(RELEASE / "own-templates", archive.folder / "templates")
    shutil.copytree(archive.released, archive.public)  # a user builds over the old site
    archive.run("build")
    return archive


def digests(site):
    records = []
    for path in site.glob("cases/*/*.zip"):
        with zipfile.ZipFile(path) as bundle:
            name = "case.json" if "case.json" in bundle.namelist() else "records.jsonl"
            records += map(json.loads, bundle.read(name).splitlines())
    return {record["id"]: record["sha256"] for record in records}


def test_both_sites_verify_with_their_sealed_parts(archive):
    for site in (archive.released, archive.public):
        assert "Verified 6 cases, 20 runs" in archive.run("verify", site, "--code", CODE).stdout


def test_the_ids_stay_while_the_new_runner_changes_the_digests(archive):
    released, built = digests(archive.released), digests(archive.public)
    assert sorted(released) == sorted(built) == CASES
    assert [case for case in CASES if case.startswith("T-") and built[case] == released[case]] == []


def test_every_address_still_answers(archive):
    assert set(tree(archive.released)) - set(tree(archive.public)) == set()
    assert (archive.public / "pagefind/pagefind.js").is_file()


@pytest.mark.parametrize("site", ["released", "public"])
def test_the_member_reads_the_repair_on_both_sites(archive, page, site):
    with served(archive.folder / site) as url:
        page.goto(f"{url}members/?next=T-012")
        page.get_by_label("Your code").fill(CODE)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("#fixed")).to_contain_text("whole_pages, leftover")


@pytest.mark.parametrize("archive", ["themed"], indirect=True)
def test_documented_blocks_and_variables_hold_what_they_held(archive):
    def own_text(site, name):
        page = (site / name).read_text(encoding="utf-8")
        own = re.search(r'<div id="own">(.*?)</div>', page, re.S)[1]
        own = re.sub("[0-9a-f]{64}", "DIGEST", own)  # each changes with the runner
        return html.unescape(re.sub(r"<[^>]*>", "", own)).split()

    for name, blocks in BLOCKS.items():
        page = (archive.public / name).read_text(encoding="utf-8")
        assert [block for block in blocks.split() if f"[own {block}]" not in page] == []
    for folder in ("", "archive/", "about/", *(f"cases/{case_id}/" for case_id in CASES)):
        name = f"{folder}index.html"
        assert own_text(archive.public, name) == own_text(archive.released, name)
    assert digests(archive.public)["T-001"] in archive.page("T-001")


def test_the_released_functions_keep_their_arguments():
    released = {
        "build": "out options base_url keep_going",
        "check": "targets options",
        "verify": "target options code",
        "export": "out options include_held",
        "score": "samples options k",
        "Options": "content cache private jobs require_sandbox merge_cache scheduler send_held "
        "progress",
        "Report": "problems notices cases runs reused seconds tasks site_bytes",
        "Scores": "report summary samples",
        "Problem": "path cause remedy line warning",
    }
    assert {*released, "ContentError", "MachineError", "UsageError"} <= set(site_builder.__all__)
    for name, arguments in released.items():
        today = list(inspect.signature(getattr(site_builder, name)).parameters)
        assert today[: len(arguments.split())] == arguments.split(), name
