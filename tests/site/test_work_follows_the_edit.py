"""A preview that is kept up to date equals a new build, and leaves the other families alone."""

import builtins
import os
import shutil

import pytest
from driver import BODY, BROKEN, EPOCH, FIXED, foreign_record, tree

from site_builder.content.scan import Scan
from site_builder.model import Site
from site_builder.options import Options
from site_builder.render import search
from site_builder.render.theme import Theme
from site_builder.site.live_site import LiveSite
from site_builder.site.rescan import Rescan

SMALL = {"variants": 1, "attempt": None, "fixed": None, "generate": None, "repair": None}
LINKED = BODY + "\nSee [the first](../f0/case.md#contract), and [the rest](/categories/paging/).\n"


@pytest.fixture
def live(archive, monkeypatch):
    monkeypatch.chdir(archive.folder)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", EPOCH)
    for number in range(8):
        archive.family(f"f{number}", f"T-{number}", body=LINKED, **SMALL)
    archive.write("static/logo.txt", "old")
    site = LiveSite(Options(jobs=1), archive.folder / "preview")
    assert site.build(None).ok
    return site


def test_a_save_reads_and_renders_only_its_family(archive, live, monkeypatch):
    opened, rendered = [], []

    def spy(owner, name, seen):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: seen.append(a) or real(*a, **k))

    for owner, name in ((builtins, "open"), (os, "open"), (os, "scandir")):
        spy(owner, name, opened)
    spy(Theme, "render", rendered)
    monkeypatch.setattr(search, "search_index", None)

    def work(*changed):
        del opened[:], rendered[:]
        report = live.build(set(changed))
        paths = [os.path.relpath(each[0]) for each in opened if not isinstance(each[0], int)]
        ours = [path.split("/") for path in paths if path.startswith(("content/", "preview/"))]
        folders = {"/".join(parts[1:3]) for parts in ours if parts[1] == "cases"}
        return report.runs, sorted(folders), [each[2] for each in rendered]

    saved = archive.write("cases/f4/broken.py", BROKEN + "# again\n")
    assert work(saved) == (1, ["cases/T-4", "cases/f4"], ["cases/T-4/index.html"])
    assert work(archive.write("static/logo.txt", "new")) == (0, [], [])
    assert (live.out / "logo.txt").read_text() == "new"

    case = archive.family("f4", "T-4", body=LINKED, title="Renamed", **SMALL) / "case.md"
    assert work(case)[2] == [f"cases/T-{number}/index.html" for number in (3, 4, 5)]
    assert b"Renamed" in live.fresh("archive/index.html").data
    assert len(rendered) == 4


def test_after_many_edits_the_preview_is_what_a_new_one_shows(archive, live):
    cases = archive.content / "cases"
    assert not live.build({archive.write("cases/f1/broken.py", FIXED)}).ok
    assert not live.build({archive.write("static/logo.txt", "new")}).ok
    assert live.build({archive.write("cases/f1/broken.py", BROKEN)}).ok
    assert live.build({archive.family("new", "T-20", category="Other", **SMALL)}).ok
    assert live.fresh("categories/other").is_folder
    for number in range(8):
        folder = archive.family(f"f{number}", f"T-{number}", category="Other", **SMALL)
        assert live.build({folder / "case.md"}).ok
    shutil.rmtree(cases / "f2")
    assert live.build({cases / "f2"}).ok

    anew = LiveSite(live.options, archive.folder / "anew")
    assert anew.build(None).ok
    expected, on_disk = tree(anew.out), tree(live.out)
    for name in {*expected, *on_disk} - {".manifest"}:
        fresh = live.fresh(name)
        assert (fresh.data if fresh else on_disk.get(name)) == expected.get(name), name


def test_a_rescan_gives_what_a_new_scan_gives(archive):
    content, private = archive.content, archive.folder / "private"
    cases, rescan = content / "cases", Rescan(content, private)
    archive.family("group/pages")
    archive.family("held", "T-011", 'repair = "members"', fixed=None, repair=None)
    archive.write("../private/held/fixed.py", FIXED)
    archive.add_record(foreign_record())

    def after(*changed):
        rescan.note(map(os.path.realpath, changed))
        kept, anew = rescan(Site()), Scan(content, Site(), private)
        assert (kept.sources, set(kept.problems)) == (anew.sources, set(anew.problems))
        return kept

    def moved(old, new):
        return old, old.rename(new)

    first = after()
    assert after(archive.write("cases/group/pages/broken.py", BROKEN + "#")) is first
    after(archive.write("cases/group/pages/case.md", "no front matter"))
    after(archive.write("cases/group/pages/stray.py", ""))
    after(archive.family("group/pages", variants=3))
    after(*moved(cases / "group/pages/stray.py", cases / "group/pages/stray.py.bak"))
    after(*moved(cases / "group", cases / "renamed"))
    after(archive.write("../private/held/repair.md", "How it works."))
    assert after(archive.add_record(foreign_record(title="Another title"))) is first

    sibling = foreign_record("XR-0102", family="family-of-XR-0101", variant=2)
    after(archive.add_record(sibling))
    after(archive.add_record(sibling | {"family": "apart"}))
    after(archive.add_record(sibling))
    after(archive.write("cases/XR-0101.fixed.py", FIXED))
    after(archive.write("cases/XR-0102.json", "{"))
    after(archive.add_record(sibling))
    after(archive.family("held", "T-011", fixed=None, repair=None))
    after(archive.family("held", "T-011", 'repair = "members"', fixed=None, repair=None))
    after(*moved(cases / "held", cases / "was-held"))
    after(*moved(cases / "was-held", cases / "held"))
    (cases / "held/broken.py").unlink()
    (cases / "held/broken.py").symlink_to(cases / "renamed/pages/broken.py")
    after(cases / "held")
    after(archive.write("cases/renamed/pages/broken.py", BROKEN + "# shared\n"))
    after(*moved(cases / "renamed/pages/case.md", content / "case.md"))
