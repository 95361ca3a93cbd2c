"""`new --from-git` on projects of many shapes."""

import shutil
import zipfile

from driver import tree
from histories import (
    ADDRESS,
    ATTEMPT,
    AUTHOR,
    BROKEN,
    CODE,
    FIX,
    FIXED,
    NEW_TESTS,
    OLD_TESTS,
    START,
    TESTS,
    History,
    chosen,
    draft,
    everything_in,
    keys_of,
)

from site_builder.common import limits

CASE = "CASE00001"
MIT = "Permission is hereby granted, free of charge, to any person ... shall be included ...\n"


def test_a_fix_is_published_with_its_licence_and_without_its_author(archive, tmp_path):
    unused = {"paging/other.py": "", "README.md": "Pages", "tests/test_other.py": ""}
    history = History(tmp_path / "project", START | unused | {"LICENSE": MIT})
    history.git("remote", "add", "origin", "https://me:token@example.org/lib/paging.git")
    subject = f"Count <img src=x> \x1b[2J`pages` (#12), from {AUTHOR} <{ADDRESS}>"
    fix = history.commit(FIX, f"{subject}\n\nSigned-off-by: {AUTHOR}")
    said = archive.run("new", "--from-git", history.folder, fix[:9])
    assert "1 test that it made pass, and 1 control" in said.stdout
    assert "\x1b" not in said.stdout + said.stderr

    (folder,) = (archive.content / "cases").iterdir()
    shared = {f"shared/{name}" for name in ("LICENSE", "paging/__init__.py", TESTS)}
    assert set(tree(folder)) == {"case.md", f"broken/{CODE}", f"fixed/{CODE}", *shared}
    keys = keys_of(folder)
    assert keys["title"] == "Count <img src=x> [2Jpages"
    assert str(keys["date"]) == "2024-02-29"
    assert keys["source"] == f"https://example.org/lib/paging/commit/{fix}"

    archive.run("build", "--drafts")
    assert archive.outcomes("broken", CASE) == ["passed", "wrong"]
    assert archive.outcomes("fixed", CASE) == ["passed", "passed"]
    page = archive.page(CASE)
    assert "Licence: MIT" in page
    assert "LICENSE</a>" in page
    assert "<img src=x>" not in page
    with zipfile.ZipFile(archive.public / f"cases/{CASE}/{CASE}.zip") as bundle:
        packed = {name: bundle.read(name) for name in bundle.namelist()}
    assert [data for name, data in packed.items() if name.endswith("LICENSE")] == [MIT.encode()]
    assert any(b"Licence: MIT" in data for data in packed.values())
    everything = b"".join([*tree(archive.folder).values(), *packed.values()])
    assert b"quillon" not in everything.lower()


def test_src_with_a_generated_version_and_settings_for_plugins(archive, tmp_path):
    start = {
        "src/paging/__init__.py": "from ._version import version\nimport importlib.metadata\n"
        "importlib.metadata.version('paging')\n",
        f"src/{CODE}": BROKEN,
        "pyproject.toml": '[project]\nname = "paging"\nlicense = "Apache-2.0"\n'
        '[tool.pytest.ini_options]\naddopts = "--cov"\n',
    }
    history = History(tmp_path / "project", start)
    history.commit({f"src/{CODE}": FIXED, TESTS: NEW_TESTS})
    folder = draft(archive, history)
    assert chosen(folder) == ["test_full", "test_partial"]
    assert "stand-in" in (folder / "shared/src/paging/_version.py").read_text()
    assert (keys_of(folder)["license"], keys_of(folder)["category"]) == ("Apache-2.0", "paging")


def test_the_writer_gets_a_start_that_is_never_published(archive, tmp_path):
    history = History(tmp_path / "project", START | {"setup.py": "setup(name='paging')"})
    body = f"--> division, as {AUTHOR} and @Another saw.\n\nCloses #12\nAcked-by: Another"
    history.commit(FIX | {"CHANGES.md": "- Keeps the remainder"}, f"Count it\n\n{body}")
    case = draft(archive, history) / "case.md"
    text = case.read_text()
    for words in ("division, as", "It closes:\n#12", "Keeps the remainder"):
        assert words in text
    assert "Quillon" not in text
    assert "Another" not in text

    text = text.replace("draft = true\n", "").replace("FILL IN: Write the root", "A")
    case.write_text(text.replace("FILL IN: Write the contract", "A"))
    assert "Write the abstract" in archive.run("build", status=1).stderr
    case.write_text(case.read_text().replace("FILL IN:", ""))
    archive.run("build")
    assert "from the project paging" in archive.page(CASE)
    assert "variant" not in archive.page(CASE).partition('data-check="method"')[2].split("</p>")[0]
    published = everything_in(archive.public)
    assert "division, as" not in published
    assert "Keeps the remainder" not in published


def test_a_bug_that_is_not_fixed_needs_no_root_cause(archive, tmp_path):
    history = History(tmp_path / "project")
    history.commit(FIX)
    folder = draft(archive, history)
    keys = (folder / "case.md").read_text().partition("FILL IN")[0].replace("draft = true\n", "")
    (folder / "case.md").write_text(f"{keys}A page is lost.\n\n## Contract\n\nRound up.\n")
    assert "`## Root cause` is missing" in archive.run("build", status=1).stderr
    shutil.rmtree(folder / "fixed")
    archive.run("build")
    assert "This bug is not fixed yet" in archive.page(CASE)


def test_the_order_of_collection_under_another_hash_seed_is_no_finding(archive, tmp_path):
    tests = "import pytest\n@pytest.mark.parametrize('letter', list(set('abcdefgh')))\n"
    tests += "def test_letter(letter):\n    assert pages(11, 10) == 2\n"
    history = History(tmp_path / "project")
    history.commit(FIX | {TESTS: OLD_TESTS + tests})
    assert len(chosen(draft(archive, history))) == 9
    said = archive.run("check", CASE)
    assert "hash seed" not in said.stdout + said.stderr


def test_a_fix_whose_only_change_to_the_tests_is_in_a_helper(archive, tmp_path):
    tests = "from samples import ROWS\n" + OLD_TESTS
    tests += "import pytest\n@pytest.mark.parametrize('row', ROWS)\n"
    tests += "def test_rows(row):\n    assert pages(row[0], 10) == row[1]\n"
    history = History(tmp_path / "project", START | {TESTS: tests, "tests/samples.py": "ROWS = []"})
    history.commit({CODE: FIXED, "tests/samples.py": "ROWS = [(11, 2)]"})
    folder = draft(archive, history)
    assert chosen(folder) == ["test_full", "test_rows[row0]"]
    assert (folder / "shared/tests/samples.py").read_text() == "ROWS = [(11, 2)]"
    archive.run("build", "--drafts")
    assert "row=(11, 2)" in archive.page(CASE)
    archive.run("verify", "public")


def test_a_test_whose_outcome_varies_is_dropped(archive, tmp_path):
    history = History(tmp_path / "project")
    varying = "def test_seed():\n    import sys\n    assert not sys.flags.hash_randomization\n"
    history.commit(FIX | {TESTS: NEW_TESTS + varying})
    said = archive.run("new", "--from-git", history.folder, "HEAD").stderr
    assert f"Left out {TESTS}::test_seed, whose outcome varies." in said
    assert chosen(archive.content / "cases/count-the-last-page") == ["test_full", "test_partial"]


def test_an_attempt_is_an_earlier_fix_that_did_not_hold(archive, tmp_path):
    history = History(tmp_path / "project")
    attempt = history.commit({CODE: ATTEMPT}, "Add a page")
    history.commit(FIX)
    folder = draft(archive, history, "--attempt", attempt)
    stages = [(folder / stage / CODE).read_text() for stage in ("broken", "attempt", "fixed")]
    assert stages == [BROKEN, ATTEMPT, FIXED]
    archive.run("build", "--drafts")
    assert archive.outcomes("attempt", CASE) == ["wrong", "passed"]


def test_renames_odd_names_binary_data_crlf_and_links(archive, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("not of the project")
    data, name = bytes(range(256)), "tests/données en été/a b.bin"
    start = {"paging/__init__.py": "", CODE: "from .old import pages", "paging/old.py": BROKEN}
    longest = "tests/" + "n" * limits.NAME_BYTES
    history = History(tmp_path / "project", start | {name: data, longest: "", f"{longest}n": ""})
    (history.folder / "tests/out.txt").symlink_to(outside)
    (history.folder / "tests/up.txt").symlink_to("../../outside.txt")
    (history.folder / "tests/in.bin").symlink_to(name.removeprefix("tests/"))
    reading = f"""
def test_files():
    from pathlib import Path
    assert Path({name!r}).read_bytes() == Path("tests/in.bin").read_bytes() == bytes(range(256))
    assert not list(Path("tests").glob("*.txt"))
    assert not Path({longest!r}).read_bytes()
"""
    crlf = FIXED.replace("\n", "\r\n")
    moved = {CODE: "from .new import pages", "paging/old.py": None, "paging/new.py": crlf}
    history.commit(moved | {"tests/test_à b.py": NEW_TESTS + reading})
    folder = draft(archive, history)
    assert chosen(folder) == ["test_full", "test_partial", "test_files"]
    files = tree(folder)
    assert files[f"shared/{name}"] == files["shared/tests/in.bin"] == data
    assert files["fixed/paging/new.py"] == crlf.encode()
    assert [path for path in files if longest in path] == [f"shared/{longest}"]
    assert [path for path in files if path.endswith("old.py")] == ["broken/paging/old.py"]
    assert not [path for path in folder.rglob("*") if path.is_symlink() or path.suffix == ".txt"]
    archive.run("build", "--drafts")
