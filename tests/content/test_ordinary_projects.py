"""Stage folders, shared/, tests and their bundles, as people save, name and zip them."""

import io
import unicodedata
import zipfile
from functools import partial

import pytest
from format_2_tools import family

from site_builder.common import limits
from site_builder.content.record_files import read_bundle
from site_builder.content.scan import Scan
from site_builder.content.source import load_family
from site_builder.model import Site

apart = partial(unicodedata.normalize, "NFD")
CLEAN = {
    "broken/count.py": "n = 1\n",
    "fixed/count.py": "n = 2\n",
    "shared/pytest.ini": "[pytest]\n",
    "shared/café 2.bin": b"\xff\r\n\0",
    "shared/café.bin": b"\xfe",
    "tests/test_é a.py": "def test_n(): pass\n",
    "held-out/test_more.py": "def test_more(): pass\n",
}


def scanned(archive):
    """The first pass, and its messages with paths from the family."""
    scan = Scan(archive.content, Site())
    return scan, [str(each).rpartition("cases/pages/")[2] for each in scan.problems]


def loaded(archive):
    scan, said = scanned(archive)
    assert said == []
    families = [load_family(source.read(), Site()) for source in scan.sources]
    return [
        ({n: s.tree for n, s in each.plans[0].stages.items()}, each.held_out_tests)
        for each in families
    ], [each.plans[0].about.tests for each in families]


def saved(encoding):
    texts = {path: text for path, text in CLEAN.items() if type(text) is str}
    return CLEAN | {p: text.replace("\n", "\r\n").encode(encoding) for p, text in texts.items()}


@pytest.mark.parametrize(
    "files",
    [
        saved("utf-16"),
        saved("utf-8-sig"),
        {apart(path).capitalize(): data for path, data in CLEAN.items()},
        CLEAN | {"tests/test_é a copy.py": "1 / 0", "fixed/count - Copy.py": "", "tests/._a": ""},
    ],
    ids=["UTF-16", "BOM", "names", "litter"],
)
def test_a_project_loads_as_a_clean_one(archive, files):
    family(archive, CLEAN)
    family(archive, files, "other", "T-011")
    (clean, other), _ = loaded(archive)
    assert other == clean
    assert (other[0]["fixed"]["café 2.bin"], len(other[0]["fixed"])) == (b"\xff\r\n\0", 5)


def test_a_duplicate_at_the_top_is_no_test(archive):
    family(archive, {"broken.py": "n = 1", "test_a.py": "a = 1", "test_a (1).py": "a = 1"})
    assert loaded(archive)[1] == [("test_a.py",)]


@pytest.mark.parametrize("path", ["./tests/test_é a.py", "Tests\\test_é a.py"])
def test_a_test_is_selected_however_its_path_is_typed(archive, path):
    family(archive, CLEAN, keys=f"tests = ['{apart(path)}::test_n[a\\B]']")
    assert loaded(archive)[1] == [("tests/test_é a.py::test_n[a\\B]",)]


@pytest.mark.parametrize(
    ("path", "named", "words"),
    [
        ("attempt/.gitkeep", "attempt", "this folder has no file"),
        ("tests/Test_b.py", "tests/Test_b.py", "pytest passes over this name"),
        ("shared/a\\b.txt", "shared/a\\b.txt", "a bundle cannot hold"),
        ("shared/c:d.txt", "shared/c:d.txt", "a bundle cannot hold"),
        (f"shared/{'n' * 251}", f"shared/{'n' * 251}", "over the limit of 250 bytes"),
        ("shared/a\u202e.txt", "shared/a\u202e.txt", "turns the direction of text"),
        ("shared/a\x1b.txt", "shared/a\x1b.txt", "has a control character"),
        (apart("shared/café.bin"), "shared/café.bin", "only in how an accent is encoded"),
    ],
)
def test_what_would_be_lost_is_named(archive, path, named, words):
    family(archive, CLEAN | {path: "a"})
    _, [message] = scanned(archive)
    assert message.startswith(f"{named}:1: ") and words in message


def test_a_folder_may_not_link_to_a_family_of_a_longer_name(archive):
    other = family(archive, CLEAN, "pages-too", "T-011")
    (family(archive, CLEAN) / "attempt").symlink_to(other / "fixed")
    scan, _ = scanned(archive)
    assert [source.name for source in scan.sources] == ["pages-too"]
    assert scan.problems[0].path.endswith("pages/attempt")
    assert "this link leaves" in scan.problems[0].cause


@pytest.mark.parametrize("name", ["test_{}.py", "shared/{}.txt"])
def test_the_last_file_allowed_and_the_first_refused(archive, name):
    folder = family(archive, {name.format(n): b"" for n in range(limits.PROJECT_FILES)})
    assert scanned(archive)[1] == []
    (folder / name.format("more")).touch()
    assert "it has over 1,000 files" in scanned(archive)[1][0]


def test_the_last_byte_allowed_and_the_first_refused(archive):
    folder = family(archive, dict.fromkeys(["shared/a", "broken/b"], bytes(limits.FILE_BYTES)))
    assert scanned(archive)[1] == []
    (folder / "shared/c").write_text("c")
    assert "over the limit of 32 MiB" in scanned(archive)[1][0]


@pytest.mark.parametrize("name", ["café".encode(), apart("café").encode(), "café".encode("cp437")])
def test_a_name_survives_a_zip_tool_that_states_no_encoding(name):
    packed, stand_in = io.BytesIO(), b"N" * len(name)
    with zipfile.ZipFile(packed, "w") as bundle:
        bundle.writestr(stand_in.decode(), b"data")
    assert read_bundle(packed.getvalue().replace(stand_in, name), "a.zip") == {"café": b"data"}


def test_a_zip_may_have_backslashes_between_folders():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as bundle:
        bundle.writestr("shared\\", b"")
        bundle.writestr("shared\\a.py", b"data")
    assert read_bundle(packed.getvalue(), "a.zip") == {"shared/a.py": b"data"}
