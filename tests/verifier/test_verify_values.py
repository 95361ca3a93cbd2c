"""`verify` holds a page to its values, and leaves its wording free."""

import json
import shutil

import pytest
from driver import BODY, FIXTURES, ROOT, Archive

from site_builder.render import prose
from site_builder.version import TEMPLATES

REWORDED = {
    "parts.html": {
        "Boundary fixture": "Fixture",
        "<b>Exit {{": "<b>It exits with {{",
        "· passes": "and gets through",
    },
    "case.html": {
        "Smallest failing fixture:": "Start here:",
        "<dt>First differs</dt>": "<dt>Where</dt>",
        "Observations recorded using": "Seen with",
        "<b>Withdrawn.</b>": "<b>Taken back:</b>",
        "Floats match within": "The tolerance is",
        "A solver that changes its arguments fails.": "Leave the arguments alone.",
        "<th>{{ fixture|capitalize }}</th>": "<th>Check</th>",
    },
}
KEYS = 'withdrawn = "A duplicate."\ntolerance = 0.01\nkeeps_arguments = true'


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("values"))
    archive.family(keys=KEYS, variants=1)
    archive.run("build")
    return archive


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_reworded_templates_verify(archive, layout):
    archive.family(keys=KEYS)
    archive.write("site.toml", f'layout = "{layout}"')
    for name, changes in REWORDED.items():
        text = (TEMPLATES / name).read_text(encoding="utf-8")
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        archive.write(f"templates/{name}", text)
    archive.run("build")
    assert "Start here:" in archive.page()
    archive.run("verify", "public")


def test_a_released_site_verifies_once_prose_is_rendered_otherwise(archive, monkeypatch):
    monkeypatch.setattr(prose, "_render", lambda *_: pytest.fail("today's rules were used"))
    shutil.unpack_archive(ROOT / "tests/frozen/release-1.0/full.zip", archive.folder / "old")
    assert "[^report]" in (archive.folder / "old/cases/T-001/index.html").read_text("utf-8")
    archive.run("verify", "old")


CHANGES = [
    ("passes 2 of 3", "passes 3 of 3", "broken result"),
    ("passes 2 of 3", "passes 12 of 3", "broken result"),
    ("Exit 1", "Exit -1", "broken result"),
    ("<b>2/3</b>", "<b>2/3 or 3</b>", "broken score"),
    ('"want"><code><mark>2', '"want"><code><mark>3', "smallest failure"),
    ("2</mark></code></dd>", "2</mark></code>5</dd>", "smallest failure"),
    ("<span>one over</span>", "<span>another</span>", "smallest failure"),
    ('">+ ', '">+ not ', "attempt diff"),
    ('">- ', '">  ', "attempt diff"),
    ('data-n="2">- ', 'data-n="1">- ', "attempt diff"),
    ("solve(total=11", "solve(size=11", "smallest failure"),
    ("<td><code>total=11", "<td><code>size=11", "broken table"),
    ("solve(total, size)", "solve(size, total)", "signature"),
    ("3 checks per", "30 checks per", "count"),
    (">Paging<", ">Other<", "category"),
    ("within 0.01", "within 0.011", "tolerance"),
    ("A duplicate.", "A mistake.", "withdrawal"),
    ("CC0-1.0", "MIT", "provenance"),
    ("Only [ints]", "Also [ints]", "limitations"),
    ("</article>", '<p data-check="digest">0</p></article>', "digest"),
    ("</article>", '<p data-check="source">Somewhere</p></article>', "source"),
]
CHANGED_PAGES = {f"T-{n:03}/index.html": change for n, change in enumerate(CHANGES, 1)}


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    """Each change is made to a variant of its own, so that one run of `verify` judges them all."""
    archive = Archive(tmp_path_factory.mktemp("changed"))
    archive.family(
        keys=KEYS,
        variants=len(CHANGES),
        body=f"{BODY}\n## Limitations\n\nOnly [ints][a].\n",
        fixtures=FIXTURES.replace("    return", "    variant = 1\n    return"),
    )
    archive.run("build")
    for name, (old, new, _) in CHANGED_PAGES.items():
        path = archive.public / "cases" / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return archive.run("verify", "public", status=1).stderr.splitlines()


@pytest.mark.parametrize("name", CHANGED_PAGES)
def test_a_changed_value_is_found(complaints, name):
    *_, part = CHANGED_PAGES[name]
    message = f"the {part} on the page is not"
    assert any(name in line and message in line for line in complaints), complaints


def test_a_page_of_an_unknown_version_asks_for_an_upgrade(built, tmp_path):
    version = json.loads((built.public / "archive.json").read_bytes())["page_version"]
    folder = shutil.copytree(built.public / "cases/T-001", tmp_path / "T-001")
    newer = built.page().replace(f'data-page-version="{version}"', 'data-page-version="99"')
    (folder / "index.html").write_text(newer, encoding="utf-8")
    said = built.run("verify", folder, status=1).stderr
    assert "the page has version 99" in said and "upgrade" in said
