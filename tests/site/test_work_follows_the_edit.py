"""A rebuild or a preview equals a new build, and leaves alone what an edit does not touch."""

import builtins
import gzip
import hashlib
import os
import shutil
import sys
import time

import pytest
from building_helpers import build, cold, differences
from driver import BODY, BROKEN, EPOCH, FIXED, foreign_record, tree

from site_builder.benchmark import formats
from site_builder.common import index
from site_builder.common.index import Index
from site_builder.content.scan import Scan
from site_builder.model import Site
from site_builder.options import Options
from site_builder.render import listings, search
from site_builder.render.theme import Theme
from site_builder.site.live_site import LiveSite
from site_builder.work.cache import INDEX

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there every file is read")

SMALL = {"variants": 1, "attempt": None, "fixed": None, "generate": None, "repair": None}
LINKED = BODY + "\nSee [the first](../f0/case.md#contract), and [the rest](/categories/paging/).\n"


@pytest.fixture(autouse=True)
def files_settle_at_once(monkeypatch):
    """So that every file is known by its stamp. Tests call `settle` before they edit one."""
    monkeypatch.setattr(index, "SETTLED_NS", 0)
    monkeypatch.setattr(index, "COARSE_NS", 2**62)


def settle():
    time.sleep(0.02)


def edit_unseen(path, old, new):
    """Change a file in place, and keep its size and its modification time."""
    settle()
    before, data = path.stat(), path.read_bytes()
    assert len(old) == len(new) and old in data
    path.write_bytes(data.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def spy(monkeypatch, owner, name, seen=None):
    seen, real = [] if seen is None else seen, getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: seen.append(a) or real(*a, **k))
    return seen


def cases_in(opened):
    """The folders and files of content/cases, and of a site's cases/, that were opened."""
    paths = [os.path.relpath(each[0]).split("/") for each in opened if not isinstance(each[0], int)]
    ours = [parts for parts in paths if parts[0] in ("content", "preview", "public")]
    return sorted({parts[2] for parts in ours if parts[1:2] == ["cases"]})


@pytest.fixture
def eight(archive, monkeypatch):
    monkeypatch.chdir(archive.folder)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", EPOCH)
    for number in range(8):
        archive.family(f"f{number}", f"T-{number}", body=LINKED, **SMALL)
    archive.write("static/logo.txt", "old")
    archive.env["SOURCE_DATE_EPOCH"] = EPOCH
    return archive


@pytest.fixture
def live(eight):
    site = LiveSite(Options(jobs=1), eight.folder / "preview")
    assert site.build().ok
    return site


def test_a_save_reads_and_renders_only_its_family(archive, live, monkeypatch):
    opened = spy(monkeypatch, os, "open", spy(monkeypatch, builtins, "open"))
    rendered = spy(monkeypatch, Theme, "render")
    monkeypatch.setattr(search, "planned_index", None)

    def work():
        del opened[:], rendered[:]
        return live.build().runs, cases_in(opened), [each[2] for each in rendered]

    archive.write("cases/f4/broken.py", BROKEN + "# again\n")
    runs, read, pages = work()
    assert (runs, set(read) - {"T-4"}, pages) == (1, {"f4"}, ["cases/T-4/index.html"])
    archive.write("static/logo.txt", "new")
    assert work() == (0, [], [])
    assert (live.out / "logo.txt").read_text() == "new"

    archive.family("f4", "T-4", body=LINKED, title="Renamed", **SMALL)
    assert work()[2] == [f"cases/T-{number}/index.html" for number in (3, 4, 5)]
    assert b"Renamed" in live.fresh("archive/index.html").data
    assert len(rendered) == 4


def test_after_many_edits_the_preview_is_what_a_new_one_shows(archive, live):
    archive.write("cases/f1/broken.py", FIXED)
    assert not live.build().ok
    archive.write("static/logo.txt", "new")
    assert not live.build().ok
    archive.write("cases/f1/broken.py", BROKEN)
    assert live.build().ok
    archive.family("new", "T-20", category="Other", **SMALL)
    assert live.build().ok
    assert live.fresh("categories/other").is_folder
    for number in range(8):
        archive.family(f"f{number}", f"T-{number}", category="Other", **SMALL)
        assert live.build().ok
    shutil.rmtree(archive.content / "cases/f2")
    assert live.build().ok

    anew = LiveSite(live.options, archive.folder / "anew")
    assert anew.build().ok
    expected, on_disk = tree(anew.out), tree(live.out)
    for name in {*expected, *on_disk} - {".manifest"}:
        fresh = live.fresh(name)
        assert (fresh.data if fresh else on_disk.get(name)) == expected.get(name), name


def test_a_rebuild_reads_and_makes_only_what_an_edit_touches(eight, monkeypatch):
    eight.write("site.toml", 'layout = "compact"')
    eight.add_record(foreign_record())
    monkeypatch.setattr(listings, "PER_PAGE", 3)
    monkeypatch.setattr(search, "CHARACTERS_IN_A_PART", 500)
    monkeypatch.setattr(formats, "TASKS_IN_A_STRETCH", 1)
    assert build(eight).ok
    opened = spy(monkeypatch, os, "open", spy(monkeypatch, builtins, "open"))
    rendered = spy(monkeypatch, Theme, "render")
    indexed, deflated = spy(monkeypatch, search, "_index"), spy(monkeypatch, formats, "compress")
    assert build(eight).ok
    assert cases_in(opened) == rendered == indexed == deflated == []

    case = eight.content / "cases/f4/case.md"
    edit_unseen(case, b"the first", b"the other")
    edit_unseen(eight.content / "cases/f4/broken.py", b"// size", b"%  size")
    assert build(eight).runs == 1
    assert cases_in(opened) == ["T-4", "f4"]
    assert [each[2] for each in rendered if each[2].startswith("archive/")] == [
        "archive/2/index.html"
    ]
    assert len(indexed) == len(deflated) == 1
    assert (eight.public / "pagefind/2").exists()
    assert differences(eight.public, cold(eight)) == []
    tasks = gzip.decompress((eight.public / "export/tasks.jsonl.gz").read_bytes())
    assert len(tasks.splitlines()) == 9
    assert hashlib.sha256(tasks).hexdigest() in (eight.public / "export/README.md").read_text()


def test_a_change_that_keeps_size_and_time_is_seen(eight):
    record = eight.add_record(foreign_record(title="Pages are lost"))
    assert build(eight).ok
    edit_unseen(record, b"Pages are lost", b"Pages are torn")
    edit_unseen(eight.content / "cases/f1/case.md", b"../f0/", b"../f2/")
    edit_unseen(eight.content / "static/logo.txt", b"old", b"new")
    assert build(eight).ok
    expected = cold(eight)
    assert differences(eight.public, expected) == []
    for name in ("cases/T-3/index.html", "index.html", "export/README.md", "pagefind/parts.json"):
        edit_unseen(eight.public / name, b"a", b"b")
    edit_unseen(eight.public / "logo.txt", b"new", b"odd")
    assert build(eight).runs == 0
    assert differences(eight.public, expected) == []


def test_a_file_that_could_change_within_its_tick_has_no_stamp(archive, monkeypatch):
    paths = [str(archive.write("site.toml", ""))]
    assert index.stamp(paths)
    for name, value in (("SETTLED_NS", 3600 * 10**9), ("COARSE_NS", 1)):
        with monkeypatch.context() as patch:
            patch.setattr(index, name, value)
            assert not index.stamp(paths)


def test_the_index_keeps_nothing_of_a_held_family(archive):
    archive.family("held", "T-011", 'repair = "members"', repair="See [it](the-answer).")
    archive.family("open", "T-021", repair="See [it](no-secret).")
    assert build(archive).ok
    kept = (archive.folder / ".cache" / INDEX).read_bytes()
    assert b"open/fixed.py" in kept and b"no-secret" in kept
    assert b"held/fixed.py" not in kept and b"the-answer" not in kept


def test_a_scan_with_the_index_gives_what_a_new_scan_gives(archive):
    content, private = archive.content, archive.folder / "private"
    cases, known = content / "cases", Index()
    archive.family("group/pages")
    archive.family("held", "T-011", 'repair = "members"', fixed=None, repair=None)
    archive.write("../private/held/fixed.py", FIXED)
    archive.add_record(foreign_record())

    def after(*_, site=Site()):  # noqa: B008
        for _ in range(2):
            known.old, known.new = known.new, {}
            kept, anew = Scan(content, site, private, index=known), Scan(content, site, private)
            assert (kept.sources, kept.problems) == (anew.sources, anew.problems)
        settle()

    after()
    after(site=Site(repair="members"))
    after(archive.write("cases/group/pages/broken.py", BROKEN + "#"))
    after(archive.write("cases/group/pages/case.md", "no front matter"))
    after(archive.write("cases/group/pages/stray.py", ""))
    after(archive.family("group/pages", variants=3))
    after(archive.write("cases/group/pages/shared/data.txt", "1"))
    after((cases / "group/pages/stray.py").rename(cases / "group/pages/stray.py.bak"))
    after((cases / "group").rename(cases / "renamed"))
    after(archive.write("../private/held/repair.md", "How it works."))
    after(archive.add_record(foreign_record(title="Another title")))

    sibling = foreign_record("XR-0102", family="family-of-XR-0101", variant=2)
    after(archive.add_record(sibling))
    after(archive.add_record(sibling | {"family": "apart"}))
    after(archive.add_record(sibling))
    after(archive.write("cases/XR-0101.fixed.py", FIXED))
    after(archive.write("cases/XR-0102.json", "{"))
    after(archive.add_record(sibling))
    after(archive.family("held", "T-011", fixed=None, repair=None))
    after(archive.family("held", "T-011", 'repair = "members"', fixed=None, repair=None))
    after((cases / "held").rename(cases / "was-held"))
    after((cases / "was-held").rename(cases / "held"))
    (cases / "held/broken.py").unlink()
    after((cases / "held/broken.py").symlink_to(cases / "renamed/pages/broken.py"))
    after(archive.write("cases/renamed/pages/broken.py", BROKEN + "# shared\n"))
    after((cases / "renamed/pages/case.md").rename(content / "case.md"))
