"""Drafts, previews, listings and `--against` for families of several files."""

import re

from format_2_tools import family

from site_builder.options import Options
from site_builder.site.live_site import LiveSite

TESTS = """
    from pages import count

    def test_full(): assert count(10) == 1
    def test_one_over(): assert count(11) == 2
"""
FILES = {
    "shared/sizes.py": "PAGE = 10\n",
    "broken/pages.py": "from sizes import PAGE\n\ndef count(n): return n // PAGE\n",
    "fixed/pages.py": "from sizes import PAGE\n\ndef count(n): return -(-n // PAGE)\n",
}
CALLS = "def fixtures(_): return [('one over', (11,), 2)]"


def test_a_project_from_draft_to_review(archive, monkeypatch):
    family(archive, FILES | {"tests/test_pages.py": TESTS}, keys="")
    keys = 'variants = 1\nentry = "pages:count"\ndraft = true'
    family(archive, FILES | {"fixtures.py": CALLS}, "called", "T-002", keys)
    archive.run("build")
    assert not (archive.public / "cases/T-002").exists()

    monkeypatch.chdir(archive.folder)
    live = LiveSite(Options(jobs=1, drafts=True), archive.folder / "preview")
    assert live.build().ok
    archive.write("cases/called/shared/sizes.py", "PAGE = 10\nUNUSED = 1\n")
    report = live.build()
    assert (report.ok, report.runs) == (True, 2)
    listing = live.fresh("archive/index.html").data.decode()
    assert re.findall(r"Tests · (.*?)</p>", listing) == [
        "pytest tests · 4 lines",
        "project · 5 lines · <b>draft</b>",
    ]

    family(archive, {"tests/test_pages.py": TESTS.replace("def test_full", "def full")}, keys="")
    said = archive.run("check", "--against", "public").stdout
    assert "1 changed, 1 drafted" in said
    assert "fixture dropped: tests/test_pages.py::test_full\n" in said
