"""A reader's way in Firefox and WebKit, and revocation behind a host that caches."""

import base64
import contextlib
import hashlib
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from browsing import chromium, served
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from driver import BROKEN, FIXED, SECRET, Archive
from reading import WRITE, local_editor, local_pyodide
from webdriver import eventually, firefox, webkit

pytestmark = pytest.mark.slow

BROWSERS = {"firefox": firefox, "webkit": webkit}
HELD_NOTE = "A range that steps by the size has one start for every page, full or not.\n"
HELD_FIXED = "def solve(total, size):\n    return (total + size - 1) // size\n"
TEST = "from paging import solve\n\ndef test_one_over():\n    assert solve(11, 10) == 2\n"
TEXT = "(selector) => [...document.querySelectorAll(selector)].map((e) => e.innerText).join(' ')"
RUN = "#try .bench > .actions > button"


def sees(window, selector, words):
    return eventually(lambda: window.evaluate(TEXT, selector), lambda text: words in text)


def with_a_member(folder, layout="full"):
    archive = Archive(folder, SITE_BUILDER_SECRET=SECRET)
    libraries = local_pyodide(archive) + local_editor(archive)
    archive.write("site.toml", f'layout = "{layout}"\n{libraries}')
    archive.family("held", "T-011", 'repair = "members"', fixed=HELD_FIXED, repair=HELD_NOTE)
    archive.code = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    return archive


def sign_in(window, url, code):
    window.goto(f"{url}members/")
    window.type("#code", code)
    window.click("#sign-in button")


@pytest.fixture(scope="module", params=["full", "compact"])
def site(request, tmp_path_factory):
    archive = with_a_member(tmp_path_factory.mktemp("others"), request.param)
    archive.family(title="The last invoices vanish")
    absent = dict.fromkeys(["broken", "attempt", "fixed", "fixtures", "generate"])
    archive.family("tested", "T-021", variants=1, **absent)
    archive.write("cases/tested/broken/paging.py", BROKEN)
    archive.write("cases/tested/fixed/paging.py", FIXED)
    archive.write("cases/tested/tests/test_paging.py", TEST)
    archive.run("build")
    with served(archive.public) as archive.url:
        yield archive


@pytest.fixture(scope="module", params=BROWSERS)
def window(request, tmp_path_factory):
    with BROWSERS[request.param](tmp_path_factory.mktemp("home")) as opened:
        yield opened


def test_search_finds_a_case(window, site):
    window.goto(f"{site.url}search/")
    window.type("main [name=q]", "invoices")
    assert "Miscounted" not in sees(window, "#results", "The last invoices vanish")
    window.click("#results a")
    sees(window, "h1", "The last invoices vanish")


def test_the_recorded_run_can_be_stepped_through(window, site):
    window.goto(f"{site.url}cases/T-002/")
    window.click("#trace .actions button")
    sees(window, "#trace [aria-current]", "def solve")
    window.click("#trace .controls button:nth-of-type(2)")
    sees(window, "#trace [aria-current]", "return total // size")
    sees(window, "#trace dl", "21")


@pytest.mark.parametrize(
    ("case_id", "praise"), [("T-001", "Repaired."), ("T-021", "Every published test passes.")]
)
def test_the_editor_judges_the_broken_code_and_a_fix(window, site, case_id, praise):
    window.goto(f"{site.url}cases/{case_id}/")
    window.click("#try > details > summary")
    sees(window, "#try .ace", "total // size")
    for code, verdict in [(BROKEN, "Not repaired yet."), (FIXED, praise)]:
        window.evaluate(WRITE, code)
        window.click(RUN)
        assert sees(window, "#verdict.notice", ".").startswith(verdict)


def test_a_member_signs_in_and_reads_the_repair(window, site):
    window.goto(f"{site.url}cases/T-011/")
    sees(window, "#fixed", "Held in the member archive")
    sign_in(window, site.url, site.code)
    sees(window, "#status", "You are signed in.")
    window.goto(f"{site.url}cases/T-011/")
    sees(window, "#fixed .diff", "total + size - 1")


def certified(folder):
    """A server's SSL context, and the hash of its key by which Chromium can be told to trust it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=127.0.0.1"), timedelta(days=1)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    (folder / "server.pem").write_bytes(
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        + unsigned.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "server.pem")
    public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return tls, base64.b64encode(hashlib.sha256(public).digest()).decode()


@contextlib.contextmanager
def trusting(name, key_hash, home):
    if name == "chromium":  # it caches nothing from a host whose certificate it merely overlooks
        with chromium(f"--ignore-certificate-errors-spki-list={key_hash}") as launched:
            yield launched.new_page()
    else:
        with firefox(home) as opened:
            yield opened


@pytest.mark.parametrize("name", ["chromium", "firefox"])  # WebKit caches nothing under WebDriver
def test_a_revocation_holds_at_once_though_the_browser_caches(name, tmp_path):
    archive = with_a_member(tmp_path)
    archive.run("build")
    tls, key_hash = certified(tmp_path)
    keys = archive.public / "members/keys.json"
    cached_keys = "() => fetch('../../members/keys.json').then((response) => response.text())"
    with served(archive.public, tls=tls) as url, trusting(name, key_hash, tmp_path) as window:
        sign_in(window, url, archive.code)
        sees(window, "#status", "You are signed in.")
        window.goto(f"{url}cases/T-011/")
        sees(window, "#fixed .diff", "total + size - 1")
        old_keys = window.evaluate(cached_keys)

        archive.run("members", "revoke", "reader")
        second = archive.run("members", "invite", "second").stdout.splitlines()[-1]
        archive.run("build")
        assert window.evaluate(cached_keys) == old_keys != keys.read_text()  # so it does cache

        window.goto(url)
        window.goto(f"{url}cases/T-011/")
        assert "size - 1" not in sees(window, "#fixed", "revoked, so you are signed out")
        sign_in(window, url, archive.code)
        sees(window, "#status", "it is wrong, or it has been revoked")
        sign_in(window, url, second)
        sees(window, "#status", "You are signed in.")
        window.goto(f"{url}cases/T-011/")
        sees(window, "#fixed .diff", "total + size - 1")
