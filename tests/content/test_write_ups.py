"""Write-ups, pages and the files around them, through the commands."""

import base64
import re
import unicodedata
import zlib

import pytest
from driver import BODY, SECRET, Archive, tree

from site_builder.members.roster import Roster
from site_builder.members.sealing import archive_key

RICH = """\
See [the manual][m].[^why] <!-- unsure -->

## History

[Sibling](../other/case.md#why-this-case-matters), [code](broken.py), [its fix](../other/fixed.py),
[method](../../pages/guide/index.md#scope), [up](#trace), [topic](/categories/paging/).
![A plot](<images/a plot.png>)

## Root cause

[gone](../nothing/case.md) [id](/cases/T-099/)
[heading](../other/case.md#nothing) ![lost](lost.png) [tag](/tags/none/) [draft](../unready/)

## Contract

Count pages.

## Trace

### Attempt

[^why]: It rounds down.

[m]: https://example.org/manual
"""
SOURCES = 'source = ["https://example.org/1", "https://example.org/2"]'
KEYS = f'{SOURCES}\nlanguage = "de"\n[extra]\nseen = {{ in = "1.2", times = [1, 2] }}'
# `check` starts the script of every stage, and a write-up needs only one.
ONE_STAGE = dict.fromkeys(["attempt", "fixed", "generate", "repair"])
DECOMPOSED = unicodedata.normalize("NFD", "über-uns")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("write-ups"))
    archive.family(body=RICH, keys=KEYS, variants=1)
    archive.family("other", "T-011", title="خطأ في العد")
    archive.family("unready", "T-021", keys="draft = true", body="", variants=1, **ONE_STAGE)
    files = {
        "cases/pages/images/a plot.png": "plot",
        "cases/pages/spare.png": "spare",
        "pages/guide/index.md": "<!-- x -->\n# The `guide`\n## Scope\n[a](../काम.md) ![b](b.gif)",
        "pages/guide/b.gif": "gif",
        f"pages/{DECOMPOSED}.md": "Wir.",
        "pages/काम.md": "[Us](über-uns.md) [case](../cases/pages/case.md#history)\n\n[no](#no)",
        "pages/कीमा.md": "Text.",
        "static/.well-known/security.txt": "Contact: us",
        "static/.env": "KEY=1",
        "static/.gitkeep": "",
    }
    for name, text in files.items():
        archive.write(name, text)
    archive.said = archive.run("build").stderr
    return archive


def test_own_sections_keep_their_order_and_share_definitions(site):
    page = site.page()
    assert [each["heading"] for each in site.record()["sections"]] == ["History", "Trace"]
    assert page.index('<section id="history">') < page.index('<section id="trace-1">')
    assert '<a href="https://example.org/manual">the manual</a>' in page
    assert re.search(r'<li id="fn1"[^>]*><p>It rounds down', page)
    assert 'href="https://example.org/2"' in page
    for text in (page, (site.public / "feed.xml").read_text("utf-8")):
        assert "unsure" not in text and "[m]" not in text
    ids = re.findall(r' id="(.*?)"', page)
    assert len(ids) == len(set(ids))


def test_links_to_files_lead_to_their_pages(site):
    assert {
        "../../cases/T-011/index.html#why",
        "#broken",
        "#trace-1",
        "../../cases/T-011/index.html#fixed",
        "../../guide/index.html#scope",
        "../../assets/images/cases/pages/images/a%20plot.png",
    } <= set(re.findall(r'(?:href|src)="(.*?)"', site.page()))
    assert tree(site.public / "assets/images") == {
        "cases/pages/images/a plot.png": b"plot",
        "pages/guide/b.gif": b"gif",
    }


def test_build_and_check_warn_of_each_dead_link_and_of_no_other(site):
    def dead(said):
        return sorted(re.findall(r"(\w+|काम)\.md:(\d+): warning: the link to `(.*?)`", said))

    assert dead(site.said) == [
        ("case", "21", "../nothing/case.md"),
        ("case", "21", "/cases/T-099/"),
        ("case", "22", "../other/case.md#nothing"),
        ("case", "22", "../unready/"),
        ("case", "22", "/tags/none/"),
        ("case", "22", "lost.png"),
        ("काम", "3", "#no"),
    ]
    assert dead(site.run("check").stderr) == dead(site.said)
    assert dead(site.run("check", "T-001").stderr) == dead(site.said)[:-1]
    assert "spare.png:1: warning" in site.said and "plot.png:1" not in site.said
    site.run("check", "--strict", "T-001", status=1)


@pytest.mark.parametrize(("layout", "lacks"), [("full", "variants.js"), ("compact", "case.json")])
def test_links_are_judged_by_the_files_that_a_family_has(archive, layout, lacks):
    names = ["case.json", "variants.js", "T-011.zip", "nothing.txt", "#contract", "#nothing"]
    links = " ".join(f"[link](/cases/T-011/{name})" for name in names)
    links += " [variant](/cases/T-012/#contract) [card](/export/README.md) [all](/archive/)"
    archive.family(body=f"{links} {BODY}", variants=1, **ONE_STAGE)
    archive.family("other", "T-011")
    archive.write("site.toml", f'layout = "{layout}"')
    for command in (["check", "T-001"], ["build"], ["build"]):  # the last stages nothing anew
        dead = re.findall(r"the link to `(?:/cases/T-011/)?(.*?)`", archive.run(*command).stderr)
        assert sorted(dead) == sorted([lacks, "nothing.txt", "#nothing"])


def test_one_variant_is_one_page_in_its_own_language(site):
    assert "case 01" not in site.page() and site.record()["title"] == "Miscounted pages"
    assert re.search(r'<h1[^>]* lang="de" dir="ltr">Miscounted pages<', site.page())
    assert re.search(r'<h1[^>]* dir="rtl">خطأ في العد · case 01<', site.page("T-011"))


def test_page_addresses_keep_their_marks_and_former_ones_redirect(site):
    def page(slug):
        return (site.public / slug / "index.html").read_text("utf-8")

    assert ">The guide</h1>" in page("guide") and "Wir." in page("über-uns")
    assert "../%C3%BCber-uns/index.html" in page("काम") and "Text." in page("कीमा")
    assert "url=../guide/index.html" in page("guide-index")
    assert "url=../%C3%BCber-uns/index.html" in page("u-ber-uns")


def test_hidden_static_files(site):
    assert (site.public / ".well-known/security.txt").read_text() == "Contact: us"
    assert not (site.public / ".env").exists()
    assert ".env:1: warning" in site.said and ".gitkeep" not in site.said


def test_verify_covers_own_sections_and_sources(site, archive):
    site.run("verify", "public")
    for name, data in tree(site.public).items():
        changed = data.replace(b">Sibling<", b">Twin<").replace(b"org/2<", b"org/3<")
        archive.write(f"../public/{name}", changed if name.endswith("T-001/index.html") else data)
    said = archive.run("verify", "public", status=1).stderr
    assert "the section 1 on the page" in said and "the source 2 on the page" in said


def test_import_as_a_family_keeps_own_sections_and_keys(site, archive):
    archive.run("import", "--as-family", site.public / "cases/T-001/T-001.zip")
    archive.run("build")
    for key in ("sections", "source", "extra", "language"):
        assert archive.record()[key] == site.record()[key]


def test_a_link_follows_its_target_on_a_rebuild(archive):
    archive.family(body=f"[Other](../other/case.md) {BODY}", variants=1)
    for case_id in ("T-011", "T-021"):
        archive.family("other", case_id, variants=1, keys='withdrawn = "Wrong."')
        archive.run("build")
        assert f'"../../cases/{case_id}/index.html">Other' in archive.page()


def test_the_images_and_dead_links_of_a_held_note_stay_held(archive, monkeypatch):
    note = "![Proof](proof.png) ![Here](here.png) [It is the remainder](remainder.md)"
    body = f"![Not public](proof.png) {BODY}"
    archive.family(keys='repair = "members"', variants=1, body=body, repair=None)
    archive.write("cases/pages/here.png", "second picture")
    archive.write("../private/pages/repair.md", note)
    archive.write("../private/pages/proof.png", "first picture")
    said = archive.run("build", "--private", "private", SITE_BUILDER_SECRET=SECRET).stderr
    assert "cases/pages:1: warning: a held file has a warning" in said and "remainder" not in said
    assert "the link to `proof.png` leads nowhere" in said
    assert not (archive.public / "assets/images").exists()
    monkeypatch.setenv("SITE_BUILDER_SECRET", SECRET)
    key, path = Roster(archive.content).access(archive_key()).key, "cases/T-001/repair.sealed"
    opened = zlib.decompress(key.open(path, (archive.public / path).read_bytes()))
    for picture in (b"first picture", b"second picture"):
        assert b"data:image/png;base64," + base64.b64encode(picture) in opened


def test_warnings_about_a_write_up_do_not_stop_it(archive):
    same = "def fixtures(variant):\n    return [('one', (11, 10), 2), ('full', (10, 10), 1)]\n"
    archive.family(body=BODY + "\n## Limitation\n\nUp to $\\frac{$.\n", fixtures=same, **ONE_STAGE)
    archive.write("site.toml", 'logo = "logo.svg"')
    said = archive.run("check").stderr
    for words in (
        "Did you mean `Limitations`?",
        "case.md:28: warning: this formula",
        "all 2 variants have the same fixtures",
        "site.toml:1: warning: `logo` names logo.svg",
    ):
        assert words in said


def test_a_hint_fits_and_litter_gets_none(archive):
    archive.family(variants=1, attempt=None, generate=None)
    hints = {
        "keys.py": "goes in shared/",
        "brokn.py": "Did you mean `broken.py`?",
        "fixtures.py.txt": "Did you mean `fixtures.py`?",
        "data.csv": "data goes in shared/",
        "notes.md": "a section of case.md",
    }
    litter = ["broken.py.save", "case.md.save.1", "case.md___jb_old___", "fixed - Copy.py", "4913"]
    for name in [*hints, *litter, "LICENSE"]:
        archive.write(f"cases/pages/{name}", "x")
    archive.family("keyed", "T-011", keys='daft = true\nauthor = "us"')
    said = archive.run("check", status=1).stderr
    for name, hint in hints.items():
        assert re.search(f"{name}:1: .*{re.escape(hint)}", said)
    assert not [name for name in [*litter, "LICENSE"] if name in said]
    assert re.search(r"`author`.*go under \[extra\]", said) and "Did you mean `draft`?" in said


def test_check_refuses_a_static_file_that_build_would(archive):
    archive.family(variants=1, **ONE_STAGE)
    with archive.write("static/film.mp4", "").open("wb") as file:
        file.truncate((100 << 20) + 1)
    assert "film.mp4:1: the file is over the limit of 100" in archive.run("check", status=1).stderr


SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:h="http://www.w3.org/1999/xhtml">{}</svg>'


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (SVG.format("<foreignObject><h:p>A label</h:p></foreignObject>"), ""),
        (SVG.format("<script>alert(1)</script>"), "can run a script"),
        (SVG.format('<circle onload="alert(1)"/>'), "can run a script"),
        (SVG.format('<a href="Java&#9;Script:alert(1)"/>'), "can run a script"),
        (SVG.format('<foreignObject><h:iframe srcdoc="x"/></foreignObject>'), "can run a script"),
        ('<?xml-stylesheet href="x.svg" type="text/xsl"?>' + SVG.format(""), "can run a script"),
        (SVG.format("<g>"), "is no SVG"),
    ],
)
def test_an_image_brings_no_script_to_the_site(archive, image, cause):
    archive.family(body=f"![A plot](plot.svg) {BODY}", variants=1, **ONE_STAGE)
    archive.write("cases/pages/plot.svg", image)
    assert cause in archive.run("build", status=int(bool(cause))).stderr
    assert (archive.public / "assets/images/cases/pages/plot.svg").exists() == (not cause)
