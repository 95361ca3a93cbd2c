"""The builder changes only what is its own, and only what has to change."""

import os
import posixpath
import re
import shutil
import time
from urllib.parse import unquote

import pytest
from building_helpers import build, cold, differences, remove, small_archive, snapshot, stamps
from driver import FIXED, foreign_record, tree
from stop_at import publish

from site_builder.common import limits
from site_builder.common.files import SITE_MANIFEST
from site_builder.common.index import SETTLED_NS
from site_builder.problems import UsageError


@pytest.fixture
def built(tmp_path):
    archive = small_archive(tmp_path)
    assert build(archive).ok
    return archive


def test_unchanged_files_are_not_rewritten(built):
    time.sleep(SETTLED_NS / 1e9)
    build(built)  # it notes the files that were too new to be known by their stamps
    before, cache = stamps(built.public), stamps(built.folder / ".cache")
    build(built)
    assert (stamps(built.public), stamps(built.folder / ".cache")) == (before, cache)
    shutil.rmtree(built.folder / ".cache")
    assert build(built).runs == 18
    assert stamps(built.public) == before
    contents = tree(built.public)
    built.write("cases/f1/repair.md", "Round up.\n")
    build(built)
    rewritten = {name for name, stamp in stamps(built.public).items() if stamp != before.get(name)}
    assert rewritten == {n for n, data in tree(built.public).items() if data != contents.get(n)}
    assert "cases/T-101/index.html" in rewritten


def test_other_peoples_files_stay(built):
    theirs = {"CNAME": b"example.org", "notes.txt": b"a", "cases/T-101/mine.txt": b"b"}
    for name, data in theirs.items():
        (built.public / name).write_bytes(data)
    shutil.rmtree(built.content / "cases/f1")
    build(built)
    assert differences(built.public, cold(built) | theirs) == ["cases/T-101/"]


@pytest.mark.parametrize(
    "damage",
    [remove, lambda path: path.write_bytes(b"\0\xff"), lambda path: os.truncate(path, 300)],
    ids=["deleted", "overwritten", "cut short"],
)
def test_a_lost_manifest_is_made_again(built, damage):
    damage(built.public / SITE_MANIFEST)
    (built.public / "notes.txt").write_bytes(b"mine")
    shutil.rmtree(built.content / "cases/f2")
    build(built)
    assert differences(built.public, cold(built)) == ["notes.txt"]


@pytest.mark.parametrize(
    "name", ["index.html", "notes.bak", ".git/HEAD", ".staging/a", SITE_MANIFEST]
)
def test_a_folder_that_is_not_ours_is_refused(built, name):
    file = built.folder / "theirs" / name
    file.parent.mkdir(parents=True)
    file.write_bytes(b"mine")
    with pytest.raises(UsageError, match=f"holds files, such as {name.partition('/')[0]}"):
        build(built, built.folder / "theirs")
    assert tree(built.folder / "theirs") == {name: b"mine"}


def test_an_output_that_overlaps_the_sources_is_refused(built):
    (built.folder / "link").symlink_to(built.content)
    (built.folder / "file").write_bytes(b"")
    before = snapshot(built.folder)
    for out in (".", "..", "content", "content/site", "link", ".cache", "file", "file/site"):
        with pytest.raises(UsageError, match=r"overlaps|is a file"):
            build(built, built.folder / out)
    assert "overlaps" in built.run("build", "--out", ".", status=2).stderr
    assert differences(built.folder, before) == []


def test_nojekyll_and_cname_count_as_empty(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    for name in (".nojekyll", "CNAME"):
        (out / name).write_bytes(b"mine")
    for _ in range(2):
        publish(out, {".nojekyll": b"", "a": b"1"})
    with pytest.raises(UsageError, match="CNAME is in the way"):
        publish(out, {"CNAME": b"example.org"})
    assert tree(out).items() > {".nojekyll": b"mine", "CNAME": b"mine", "a": b"1"}.items()


def test_a_file_in_the_way_is_not_overwritten(tmp_path):
    out = tmp_path / "out"
    publish(out, {"a": b"1"})
    (out / "b").write_bytes(b"mine")
    before = snapshot(out)
    for path in ("b", "b/c"):
        with pytest.raises(UsageError, match="b is in the way"):
            publish(out, {"a": b"2", path: b"2"})
    assert snapshot(out) == before


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and pipes")
def test_nothing_behind_a_link_is_touched(tmp_path):
    out, theirs = tmp_path / "out", tmp_path / "theirs"
    publish(out, {"folder/x": b"1", "file": b"1", "later-folder": b"1", "pipe": b"1"})
    theirs.mkdir()
    (theirs / "x").write_bytes(b"mine")
    for name, target in (("folder", theirs), ("file", theirs / "x"), ("later-folder", theirs)):
        remove(out / name)
        (out / name).symlink_to(target)
    (tmp_path / ".out.staging").symlink_to(theirs)
    remove(out / "pipe")
    os.mkfifo(out / "pipe")
    with (out / SITE_MANIFEST).open("a") as manifest:
        manifest.write(f"../theirs/x\n{theirs}/x\nnul\0\n")
    files = {"file": b"2", "later-folder/x": b"2", "pipe": b"2"}
    publish(out, files)
    assert tree(theirs) == {"x": b"mine"}
    assert {name: (out / name).read_bytes() for name in files} == files


def broken_links(site):
    found = set()
    for name in (name for name in site if name.endswith(".html") and name != "404.html"):
        for link in re.findall(r'<[^<>]* (?:href|src)="([^"#?:]+)[#?"]', site[name].decode()):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link)))
            if not {path, posixpath.normpath(f"{path}/index.html")} & site.keys():
                found.add(path)
    return found


def test_keep_going_publishes_what_the_sound_families_alone_would(built):
    before = snapshot(built.public)
    assert broken_links(tree(built.public)) == set()
    without_one = {name: data for name, data in tree(built.public).items() if "T-101" not in name}
    assert "cases/T-101/index.html" in broken_links(without_one)
    built.family("f4", "T-401")
    unsound = [
        built.family("f1", "T-101", broken=FIXED, category="Only here"),
        built.family("twin-a", "T-301"),
        built.family("twin-b", "T-302"),
        built.family("unreadable", "T-501", keys="nonsense = 1"),
        built.add_record(foreign_record("T-601", broken=FIXED)),
    ]
    assert not build(built).ok
    assert snapshot(built.public) == before
    assert built.run("build", "--keep-going", status=1).stdout.startswith("Built 6 cases")
    published = snapshot(built.public)
    assert broken_links(tree(built.public)) == set()
    assert build(built, keep_going=True).cases == 6
    assert differences(built.public, published) == []
    for path in unsound:
        remove(path)
    assert differences(built.public, cold(built)) == []


def test_the_size_is_reported_and_warned_of(built, monkeypatch):
    def warnings(share):
        size = build(built).site_bytes
        assert size == sum(len(v) for k, v in tree(built.public).items() if k != SITE_MANIFEST)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "PAGES_SITE_BYTES", size / share)
            return " ".join(each for each in build(built).notices if "GitHub Pages" in each)

    assert limits.PAGES_SITE_BYTES == 2**30
    assert warnings(0.75) == ""
    assert re.search(r'takes 85% of the 1 GiB .* Set layout = "compact"', warnings(0.85))
    built.write("site.toml", 'layout = "compact"')
    assert re.search(r"takes 120% .* Split the archive", warnings(1.2))
