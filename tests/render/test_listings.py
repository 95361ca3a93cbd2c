"""Listings, the feed and sitemaps, rendered straight from summaries."""

import re
from xml.etree import ElementTree

import pytest
from driver import ATTEMPT

from site_builder.model import Site, Summary
from site_builder.render import listings
from site_builder.render.theme import Theme, slug

BASE = "https://example.org/sub/"
AWKWARD = '<b>&amp; "]]>'


def family(number, withdrawn=False):
    return Summary(
        ids=[f"T-{2 * number:03}", f"T-{2 * number + 1:03}"],
        title=f"{AWKWARD}\x0b",
        category="C++",
        tags=("odd",) * (number % 2),
        abstract=AWKWARD,
        search_text="",
        date=f"{2000 + number}-01-01",
        scores={"broken": 1},
        checks=2,
        access="none",
        withdrawn=withdrawn,
        example=None,
    )


@pytest.fixture
def files(monkeypatch):
    monkeypatch.setattr(listings, "SITEMAP_URLS", 100)
    families = [*map(family, range(85)), family(85, withdrawn=True)]
    planned = listings.planned_pages(Theme(Site(base_url=BASE)), [], families, "tasks.jsonl")
    return {path: render() for path, render in planned.items()}


def test_pages_list_each_family_once_and_lead_on(files):
    for folder, step in (("archive", 2), (f"categories/{slug('C++')}", 2), ("tags/odd", 4)):
        path, seen = f"{folder}/index.html", []
        while path:
            page = files[path].decode()
            seen += map(int, re.findall(r"cases/T-(\d+)/", page))
            path = "".join(re.findall(r'href="[./]*([^"]*)" rel="next"', page))
        assert seen == list(range(step - 2, 170, step))
    assert f'rel="canonical" href="{BASE}archive/3/"'.encode() in files["archive/3/index.html"]


def test_the_feed_has_the_newest_as_text(files):
    entries = ElementTree.fromstring(files["feed.xml"]).findall("{*}entry")
    assert len({entry.findtext("{*}id") for entry in entries}) == listings.ENTRIES
    assert entries[0].find("{*}link").get("href") == f"{BASE}cases/T-168/"
    assert entries[0].findtext("{*}title") == f"{AWKWARD}\\x0b"


def test_sitemaps_split_and_leave_out_the_withdrawn(files):
    def addresses(name):
        found = ElementTree.fromstring(files[name]).iterfind(".//{*}loc")
        return [each.text.removeprefix(BASE) for each in found]

    assert addresses("sitemap.xml") == ["sitemap-1.xml", "sitemap-2.xml"]
    listed = addresses("sitemap-1.xml") + addresses("sitemap-2.xml")
    assert [each for each in listed if "cases/" in each] == [f"cases/T-{n:03}/" for n in range(170)]


def test_awkward_names_get_a_folder_each():
    names = [
        "C",
        "C++",
        "C#",
        "日付",
        "時刻",
        "é",
        "e",
        "..",
        "a/b",
        "a b",
        "CON",
        "x" * 300,
        "x" * 301,
    ]
    folders = set(map(slug, names))
    assert len(folders) == len(names)
    assert all(re.fullmatch(r"[a-z0-9-]{1,70}", folder) for folder in folders)
    assert "con" not in folders


def test_a_listing_has_no_name_of_an_attempt_which_could_tell_the_cause(archive):
    archive.family(variants=1, attempt=None, **{"attempt-round-it-up": ATTEMPT})
    archive.run("build")
    listing = (archive.public / "archive/index.html").read_text()
    assert "attempt 2/3" in listing and "round" not in listing.partition("<main")[2]
