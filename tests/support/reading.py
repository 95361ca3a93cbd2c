"""A reader in Chromium, and what the tests of pages share."""

import contextlib
import json
import os
import re
import zlib

import pytest
from driver import ROOT, need
from playwright.sync_api import expect

MODULES = ROOT / "tests" / "browser" / "node_modules"
PATIENCE_MS = 180_000  # Python starts slowly on a busy machine
expect.set_options(timeout=PATIENCE_MS)
VISIBLE = """
  const file = document.querySelector("#try .file:not([hidden])");
  const [box, real] = [file.querySelector("textarea"), file.querySelector(".ace")];
"""
READ = f"() => {{ {VISIBLE} return real ? ace.edit(real).getValue() : box.value; }}"
WRITE = f"""(text) => {{ {VISIBLE}
  if (real) return void ace.edit(real).setValue(text, 1);
  box.value = text;
  box.dispatchEvent(new Event("input"));
}}"""
ASK = """async ([first, requests]) => {
  const { families } = await (await fetch("../../archive.json", { cache: "no-store" })).json();
  const kit = JSON.parse(await Case.inflate(await Case.fetchBytes(`../${first}/editor.zlib`)));
  const files = await Try.published(JSON.stringify(kit), families.find(([id]) => id === first));
  const bySeconds = {};
  const reports = requests.map(({ seconds = kit.rules.seconds, ...request }) => {
    const timed = JSON.stringify({ ...kit, rules: { ...kit.rules, seconds } });
    bySeconds[seconds] ??= { ...files, "kit.json": timed };
    return Try.python.request({ request: "fix", ...request }, bySeconds[seconds]);
  });
  return JSON.stringify(await Promise.all(reports));
}"""


def npm_package(name):
    need((MODULES / name).is_dir(), f"the npm package {name}")
    return MODULES / name


def local_pyodide(archive):
    """The line of site.toml that publishes the npm copy."""
    return f"pyodide = {json.dumps(os.path.relpath(npm_package('pyodide'), archive.content))}\n"


def local_editor(archive):
    return f"editor = {json.dumps(os.path.relpath(npm_package('ace-builds'), archive.content))}\n"


@contextlib.contextmanager
def reader(browser, **options):
    """A page with `requests`, and with `complaints`: script errors and breaches of the policy."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.requests, page.complaints = [], []
        context.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.on(
            "console",
            lambda said: "Security Policy" in said.text and page.complaints.append(said.text),
        )
        yield page


def start_afresh(page):
    """Undo what the last test did to a reader: tabs, routes, storage, cache, size and media."""
    for other in page.context.pages[1:]:
        other.close()
    for routed in (page, page.context):
        routed.unroute_all(behavior="ignoreErrors")
    page.goto("about:blank")
    devtools = page.context.new_cdp_session(page)
    for origin in {"/".join(each.split("/")[:3]) for each in page.requests if each[:5] == "http:"}:
        devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
    devtools.send("Network.clearBrowserCache")
    devtools.detach()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(media="null", color_scheme="light")
    page.requests.clear()
    page.complaints.clear()


@pytest.fixture(scope="module")
def window(browser):
    """A new window costs more than most tests, so those of a module share one."""
    with reader(browser) as page:
        yield page


@pytest.fixture
def page(window):
    """As for a first visit. Import it into a test module, with `window` and `browser`."""
    yield window
    complaints = list(window.complaints)
    start_afresh(window)
    assert complaints == []


def open_editor(page):
    """Open it as a reader does, and wait for its box, which Ace may since have hidden."""
    if page.evaluate("document.getElementById('editor') !== null"):
        return
    summary = page.wait_for_selector("#try > details > summary")
    if not page.locator("#try > details[open]").count():
        summary.click()
    page.wait_for_selector("#editor", state="attached")


def write_code(page, source):
    """Replace what the visible editor holds, be it Ace or the plain box."""
    open_editor(page)
    page.evaluate(WRITE, source)


def visible_parts(page):
    script = "parts => parts.filter(part => part.offsetHeight).map(part => part.id)"
    return page.eval_on_selector_all("article > section", script)


def code_in(page):
    open_editor(page)
    return page.evaluate(READ)


def verdict_of(page):
    return page.inner_text("#verdict.notice")


def try_fix(page, source=None):
    """Run a solver, or what the editor holds, and give the verdict."""
    open_editor(page)
    if source is not None:
        write_code(page, source)
    page.get_by_role("button", name=re.compile("^Run the (fixtures|tests)")).click()
    return verdict_of(page)


def reports_on(page, first_id, requests):
    """For any family of the open site. One Python serves every call on this page."""
    open_editor(page)
    return json.loads(page.evaluate(ASK, [first_id, requests]))


def ask_python(page, first_id, request="fix", **given):
    return reports_on(page, first_id, [{"request": request, **given}])[0]


def kit_of(archive, first_id):
    """What the site gives the editor of a family."""
    return json.loads(
        zlib.decompress((archive.public / "cases" / first_id / "editor.zlib").read_bytes())
    )


def cells(page, table):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(f"{table} tbody tr", script)
