"""Stages of several files, and pytest tests as fixtures."""

import zipfile

import pytest
from driver import EPOCH, SECRET, Archive, tree
from format_2_tools import assert_scripts_agree, family, run_script, unpacked

from site_builder.members.roster import KEYRING_PATH, open_keyring
from site_builder.render.records import zipped

CART = """
from shop import prices

added = []


class Cart:
    def total(self, *names):
        added.extend(names)
        return {}
"""
PROJECT = {
    "shared/src/shop/__init__.py": "",
    "shared/src/shop/prices.py": "import json\nTABLE = json.load(open('data/prices.json'))\n",
    "shared/data/prices.json": b'{"implementations": 0, "tea": 3,\r\n "jam": 4}',
    "shared/LICENSE": "A licence.",
    "shared/driver.py": "from shop.cart import Cart\ndef run(*names): return Cart().total(*names)",
    "broken/src/shop/cart.py": CART.format("sum(prices.TABLE[name] for name in set(added))"),
    "attempt-first-only/src/shop/cart.py": CART.format("prices.TABLE[added[0]] * len(added)"),
    "attempt-first-only.md": "It takes the *first* price for all.",
    "fixed/src/shop/cart.py": CART.format("sum(prices.TABLE[name] for name in added)"),
    "fixed-with-map/src/shop/cart.py": CART.format("sum(map(prices.TABLE.get, list(added)))"),
    "fixed-with-map.md": "Mapping the lookup over every line works just as well as a loop.",
    "fixtures.py": """
        def fixtures(variant):
            return [("two", ("tea", "jam"), 7), ("twice", ("tea",) * 2 * variant, 6 * variant)]
    """,
}
TESTED = {
    "broken.py": '''
        import os
        def half(n):
            """
            >>> half(3)
            2
            """
            while n == 101: pass
            if n == 103: os._exit(5)
            if n == 105: raise KeyError(os.getcwd(), object())
            return n // 2
    ''',
    "fixed.py": '''
        def half(n):
            """
            >>> half(3)
            2
            """
            return -(-n // 2)
    ''',
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef five(): return 5",
    "tests/test_half.py": """
        import os, random, unittest
        import pytest
        from solver import half

        @pytest.mark.parametrize("n", [4, 101, 103, 105])
        def test_numbers(n):
            assert half(n) == (n + 1) // 2

        def test_tools(five, tmp_path, monkeypatch, variant):
            (tmp_path / "a").write_text("a")
            monkeypatch.setenv("A", "a")
            with pytest.raises(TypeError):
                half("a")
            assert random.random() == random.Random(0).random()
            assert [half(five), tmp_path.name[:4]] == [2 + variant, "test"]

        @pytest.mark.parametrize("path", [os.getcwd(), object()], ids=str)
        def test_odd_ids(path):
            assert path

        @pytest.mark.skip
        def test_skipped(): ...

        class Old(unittest.TestCase):
            def test_equal(self):
                self.assertEqual(half(7), 4)
    """,
}
TEST_KEYS = 'tests = ["tests", "solver.py"]\n[limits]\nseconds = 0.5'
ONE_TEST = 'tests = ["tests/test_half.py::Old"]'  # each hang or crash starts pytest anew


def both_kinds(archive, keys="", test_keys=TEST_KEYS):
    family(archive, PROJECT, "cart", keys=f'{keys}\nvariants = 2\nentry = "driver:run"')
    family(archive, TESTED, "half", "T-010", f"{keys}\n{test_keys}")
    return archive


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = both_kinds(Archive(tmp_path_factory.mktemp("projects"), SOURCE_DATE_EPOCH=EPOCH))
    archive.run("build")
    return archive


def test_each_stage_of_a_project_runs_from_the_bundle(site):
    assert assert_scripts_agree(site) == {
        "broken": ["passed", "wrong"],
        "attempt-first-only": ["wrong", "passed"],
        "fixed": ["passed", "passed"],
        "fixed-with-map": ["passed", "passed"],
    }
    folder = unpacked(site)
    assert (folder / "shared/data/prices.json").read_bytes() == PROJECT["shared/data/prices.json"]
    assert run_script(folder / "T-002/fixed.py").returncode == 0
    assert not (site.public / "cases/T-002/T-002.zip").exists()
    assert "<em>first</em> price" in site.page()


def test_a_script_runs_an_edited_file_only_when_asked(site):
    folder = unpacked(site)
    (folder / "broken/src/shop/cart.py").write_text(PROJECT["fixed/src/shop/cart.py"])
    assert "is not the published file" in run_script(folder / "broken.py").stderr
    assert run_script(folder / "broken.py", "--edited").returncode == 0


def test_each_test_is_a_fixture_and_a_hang_costs_only_itself(site):
    outcomes = assert_scripts_agree(site, "T-010")["broken"]
    rows = site.record("T-010")["verification"]["broken"]["observations"]
    assert dict(zip((row["check"].partition("::")[2] for row in rows), outcomes, strict=True)) == {
        "test_numbers[4]": "passed",
        "test_numbers[101]": "timeout",
        "test_numbers[103]": "crashed",
        "test_numbers[105]": "raised",
        "test_tools": "wrong",
        "test_odd_ids[.]": "passed",
        "test_odd_ids[<object object>]": "passed",
        "Old::test_equal": "wrong",
        "solver.half": "wrong",
    }
    assert {row["input"] for row in rows} == {None}


def test_a_failed_test_has_the_two_sides_that_it_compared(site):
    details = site.record("T-010")["verification"]["broken"]["tests"]
    sides = {
        name: (each["left"], each["right"]) for name, each in details.items() if "left" in each
    }
    assert sides == {
        "tests/test_half.py::test_tools": ("[2, 'test']", "[3, 'test']"),
        "tests/test_half.py::Old::test_equal": ("3", "4"),
        "solver.py::solver.half": ("1", "2"),
    }


def test_check_prints_the_two_sides_too(archive):
    family(archive, TESTED, keys=ONE_TEST)
    printed = archive.run("check", "T-001").stdout
    assert "    left      3\n    asserted  ==\n    right     4\n" in printed


def test_two_cold_builds_are_equal(site):
    site.run("build", "--out", "again", "--cache", "other-cache")
    assert tree(site.folder / "again") == tree(site.public)


def test_verify_and_import_take_projects(site, archive):
    site.run("verify", "public")
    site.run("verify", "public/cases/T-001/T-001.zip")
    refused = archive.run("import", site.public / "cases/T-001/case.json", status=1)
    assert "only in its bundle" in refused.stderr
    archive.run("import", site.public / "cases")
    archive.run("build")
    for case_id in ("T-001", "T-002", "T-010"):
        assert archive.record(case_id)["sha256"] == site.record(case_id)["sha256"]


@pytest.mark.parametrize(
    ("changed", "data", "words"),
    [
        ("shared/driver.py", b"# mine\n", "shared/driver.py does not agree"),
        ("shared/driver.py", None, "shared/driver.py is missing"),
        ("SHA256SUMS", None, "SHA256SUMS is missing"),
        ("shared\\..\\..\\out.py", b"", "leads outside it"),
    ],
)
def test_a_damaged_project_is_not_imported(site, archive, changed, data, words):
    source = zipfile.ZipFile(site.public / "cases/T-001/T-001.zip")
    files = {name: source.read(name) for name in source.namelist()} | {changed: data}
    with zipfile.ZipFile(archive.folder / "damaged.zip", "w") as damaged:
        for name in (name for name in files if files[name] is not None):
            damaged.writestr(name, files[name])
    assert words in archive.run("import", "damaged.zip", status=1).stderr
    assert not (archive.content / "cases").exists()


def test_verify_notices_a_changed_file_of_a_project(site, tmp_path):
    source = zipfile.ZipFile(site.public / "cases/T-001/T-001.zip")
    files = {name: source.read(name) for name in source.namelist() if name != "SHA256SUMS"}
    files["shared/driver.py"] += b"# more\n"
    (tmp_path / "forged.zip").write_bytes(zipped(files))
    assert (
        "driver.py is not the file that the broken stage"
        in site.run("verify", tmp_path / "forged.zip", status=1).stderr
    )


def test_nothing_public_depends_on_held_files_and_a_member_gets_them(archive):
    archive.env = {"SITE_BUILDER_SECRET": SECRET, "SOURCE_DATE_EPOCH": EPOCH}
    both_kinds(archive, 'repair = "members"', ONE_TEST)
    for path in sorted(archive.content.glob("cases/*/fixed*")):
        (archive.folder / "private" / path.parent.name).mkdir(parents=True, exist_ok=True)
        path.rename(archive.folder / "private" / path.parent.name / path.name)
    archive.run("build", "--out", "bare")
    member = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    archive.run("build", "--private", "private")
    bare, full = tree(archive.folder / "bare"), tree(archive.public)
    evidence = [name for name in bare if name.startswith("cases/") and not name.endswith(".html")]
    assert [name for name in evidence if bare[name] != full[name]] == []
    assert not any(b"with-map" in data for data in full.values())
    archive.run("verify", "public", "--code", member)

    key = open_keyring(full[KEYRING_PATH], member)
    for case_id, good, bad in (("T-001", "fixed", "broken"), ("T-010", "fixed.py", None)):
        path, folder = f"cases/{case_id}/bundle.sealed", archive.folder / case_id
        (archive.folder / "opened.zip").write_bytes(key.open(path, full[path]))
        zipfile.ZipFile(archive.folder / "opened.zip").extractall(folder)
        assert run_script(folder / "score.py", folder / good).stdout.endswith("\npassed\n")
        assert not bad or run_script(folder / "score.py", folder / bad).stdout.endswith(
            "\nfailed\n"
        )


@pytest.mark.parametrize(
    ("files", "keys", "message"),
    [
        ({"test_a.py": "import absent"}, "", "test_a.py:1: pytest cannot collect the tests"),
        ({"conftest.py": "\n\n1 / 0"}, "", "ZeroDivisionError"),
        ({}, 'tests = ["test_a.py::test_other"]', "`test_a.py::test_other` has no test"),
        ({}, 'tests = ["../x.py"]', "which the family does not have"),
        ({"fixtures.py": "def fixtures(_): ..."}, "", "only one of the two"),
        ({"shared/solver.py/a": "a"}, "", "its path clashes with"),
    ],
)
def test_a_problem_with_tests_is_named(archive, files, keys, message):
    usual = {"broken.py": "n = 1", "test_a.py": "import solver\ndef test_n(): assert solver.n == 2"}
    family(archive, usual | files, keys=keys)
    assert message in archive.run("build", status=1).stderr


def test_a_link_out_of_the_family_is_refused(archive):
    folder = family(archive, PROJECT, keys='entry = "driver:run"')
    (folder / "shared/outside").symlink_to(archive.write("notes.txt", "private"))
    assert "this link leaves" in archive.run("build", status=1).stderr


def test_code_gives_one_digest_however_it_was_saved(site, archive):
    saved = {
        path: text.lstrip("\n").replace("\n", "\r\n").encode("utf-8-sig")
        for path, text in PROJECT.items()
        if path.endswith("cart.py")
    }
    litter = {"shared/.DS_Store": b"0", "broken/src/shop/cart.py~": b"0"}
    family(archive, PROJECT | saved | litter, "cart", keys='variants = 2\nentry = "driver:run"')
    archive.run("build")
    assert archive.record()["sha256"] == site.record()["sha256"]


def test_a_module_of_the_project_hides_a_standard_one_as_in_its_script(archive):
    files = {
        "shared/driver.py": "import dataclasses\ndef run(): return dataclasses.SIZE",
        "broken/dataclasses.py": "SIZE = 1",
        "fixed/dataclasses.py": "SIZE = 2",
        "fixtures.py": 'def fixtures(variant): return [("size", (), 2)]',
    }
    family(archive, files, keys='variants = 1\nentry = "driver:run"')
    archive.run("build")
    assert archive.outcomes("broken") == ["wrong"]
    assert_scripts_agree(archive)
