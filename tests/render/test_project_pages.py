"""Pages and traces of projects and of pytest families, and what `verify` holds them to."""

import html
import json
import re

import pytest
from driver import EPOCH, SECRET, Archive, tree
from format_2_tools import family

FILLER = "".join(f"def filler_{n}(x):\n    return x + {n}\n\n\n" for n in range(375))
SIZES = (
    FILLER
    + '''\
class Sizes:
    def __init__(self, unit):
        self.unit = unit

    def split(self, total):
        """
        >>> Sizes(2).split(4)
        [2, 2]
        """
        parts = [self.unit] * (total // self.unit)
        %s
        return parts


'''
    + FILLER.replace("filler", "later")
)
TESTS = """
    import pytest
    from pack.sizes import Sizes

    @pytest.mark.parametrize("total", [4, 5])
    def test_split(total):
        parts = Sizes(2).split(total)
        assert parts == [2, 2] + [1] * (total - 4)

    def test_negative():
        with pytest.raises(ZeroDivisionError):
            Sizes(0).split(1)
"""
REPAIR = "parts += [total % self.unit] if total % self.unit else []"
LONG_FILE = {
    "shared/pack/__init__.py": "",
    "shared/LICENSE": "Use it freely.",
    "broken/pack/sizes.py": SIZES % "parts += []",
    "attempt-always/pack/sizes.py": SIZES % "parts += [total % self.unit]",
    "attempt-always.md": "It adds an *empty* part.",
    "attempt-never-2/pack/sizes.py": SIZES % "parts += [0] * 0",
    "fixed/pack/sizes.py": SIZES % REPAIR,
    "fixed-by-test/pack/sizes.py": SIZES % "parts += filter(None, [total % self.unit])",
    "tests/test_sizes.py": TESTS,
}
CALLED = {
    "shared/words.py": "from solver import pad\ndef run(text, width=0): return pad(text, width)",
    "broken.py": "def pad(text, width):\n    return text.ljust(width - 1) + '|'",
    "fixed.py": "def pad(text, width):\n    return text.ljust(width) + '|'",
    "fixtures.py": """
        def fixtures(variant):
            return [
                ("by name", {"width": 3, "text": "a"}, "a  |"),
                ("wide", ("a", 900_000), "a".ljust(900_000) + "|"),
            ]
    """,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("projects"), SOURCE_DATE_EPOCH=EPOCH)
    family(archive, LONG_FILE, "sizes", keys="variants = 2")
    family(archive, CALLED, "pad", "T-011", 'variants = 1\nentry = "words:run"')
    archive.run("build")
    return archive


def text_in(page, check):
    found = re.search(rf'<(\w+)[^>]* data-check="{check}".*?</\1>', page, re.S)
    return html.unescape(re.sub(r"<[^>]*>", "", found[0]))


def test_a_long_file_shows_its_changed_function_and_links_to_the_rest(site):
    page = site.page()
    assert len(page.encode()) < 30_000
    assert "def split(self, total)" in text_in(page, "broken excerpt")
    assert "filler_" not in page
    assert f"+         {REPAIR}" in text_in(page, "fixed change of pack/sizes.py")
    assert "<em>empty</em>" in page
    links = set(re.findall(r'href="\.\./T-001/(files/[^"]*)\?v=\w+"', page + site.page("T-002")))
    assert {f"files/{name}" for name in tree(site.public / "cases/T-001/files")} == links
    assert {"files/shared/LICENSE.txt", "files/broken/pack/sizes.py.txt"} <= links
    assert not (site.public / "cases/T-002/files").exists()


def test_a_failing_test_shows_its_source_and_both_sides(site):
    page = site.page()
    assert "test: test_split[5]\nParameterstotal=5Expected[2, 2, 1]Actual[2, 2]" in text_in(
        page, "smallest failure"
    )
    assert "tests/" not in text_in(page, "matrix")
    assert "Attempt: alwaysAttempt: never 2RepairRepair: by test" in text_in(page, "matrix")
    assert "assert parts == [2, 2]" in text_in(page, "failing test")
    assert "[2, 2, 0]== [2, 2]Failed" in text_in(page, "attempt-always table")


def test_the_expected_side_is_the_one_that_the_test_states(archive):
    sides = {
        "assert size() == [1, LIMIT]": "right",
        "assert size() == n + 1": "right",
        "assert size() < 1": "right",
        "assert size() == pytest.approx(1) and size() != 3": "right",
        "assert 1 == size()": "left",
        "unittest.TestCase().assertEqual(1, size())": "left",
        "assert size() == size() + 1": "",
        "assert n == size()": "",
        "assert 1 in [size()]": "",
        "assert 2 == size() and size() == 1": "",
    }
    tests = "import pytest, unittest\nfrom solver import size\nLIMIT = 5\n"
    for number, line in enumerate(sides):
        tests += f"@pytest.mark.parametrize('n', [0])\ndef test_{number}(n):\n    {line}\n"
    family(
        archive,
        {"broken.py": "def size(): return 2", "tests/test_size.py": tests},
        keys='repair = "members"',
    )
    archive.run("build")
    details = archive.record("T-001")["verification"]["broken"]["tests"]
    assert [each.get("expected", "") for each in details.values()] == list(sides.values())
    assert (
        "2== 1Failed"
        in text_in(archive.page(), "broken table").split("test_4")[1].split("test_5")[0]
    )
    archive.run("verify", "public")


def test_a_trace_follows_the_test_and_the_changed_function_only(site):
    stages = json.loads((site.public / "cases/T-001/trace.json").read_bytes())["stages"]
    assert len(stages) == 5
    for run in stages.values():
        calls = [step["call"] for step in run["steps"] if "call" in step]
        assert calls == ["test_split", "Sizes.split"]
        assert len(run["files"]["pack/sizes.py"]) < 20
    [marked] = [step for step in stages["fixed"]["steps"] if "bug" in step]
    assert (marked["line"], marked["set"]) == (1511, {"parts": "[2, 2, 1]"})


def test_arguments_are_named_and_a_long_value_is_cut_at_its_difference(site):
    page = site.page("T-011")
    assert "run(width=3, text='a')" in text_in(page, "smallest failure")
    assert "text='a', width=900000" in text_in(page, "broken table")
    assert len(page.encode()) < 40_000
    assert re.search(r"…[^\n]*<mark>[^\n]*\|'</code><a [^>]*>whole value", page)
    assert (site.public / "cases/T-011/trace.json").exists()


def test_the_site_verifies(site):
    assert "warning" not in site.run("verify", "public").stderr


CHANGES = [
    ("T-001/index.html", 'data-n="1505"', 'data-n="1506"', "the broken excerpt"),
    ("T-002/index.html", "<code>pack/sizes.py", "<code>pack/other.py", "the broken excerpt"),
    ("T-003/index.html", "<b>assert</b>", "<b>print</b>", "the failing test"),
    ("T-004/index.html", "<mark>, 1</mark>]", "<mark>, 3</mark>]", "the smallest failure"),
    ("T-005/index.html", "<th>test_negative", "<th>negative", "the matrix"),
    ("T-006/index.html", "<td>== ", "<td>!= ", "the broken table"),
    ("T-007/index.html", ">+ ", ">+ not ", "the attempt-always change of pack/sizes.py"),
    ("T-001/files/shared/LICENSE.txt", "freely", "never", "this file is not the bundle's"),
    ("T-011/index.html", "|'</code><a", "!'</code><a", "the broken table"),
]


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    """Each change is made to a file of its own, so that one run of `verify` judges them all."""
    archive = Archive(tmp_path_factory.mktemp("changed"))
    others = ("attempt-never", "fixed")
    files = {name: text for name, text in LONG_FILE.items() if not name.startswith(others)}
    family(archive, files, "sizes", keys='variants = 7\nrepair = "members"')
    family(archive, CALLED, "pad", "T-011", 'variants = 1\nentry = "words:run"')
    archive.run("build")
    for name, old, new, _ in CHANGES:
        path = archive.public / "cases" / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return archive.run("verify", "public", status=1).stderr.splitlines()


@pytest.mark.parametrize(("name", "message"), [(name, message) for name, *_, message in CHANGES])
def test_a_changed_value_is_found(complaints, name, message):
    assert any(name in line and message in line for line in complaints), complaints


def test_where_stages_differ_in_data_the_trace_follows_the_shared_code(archive):
    files = {
        "shared/solver.py": "import rates\ndef solve(n):\n    return n * rates.RATE",
        "broken/rates.py": "RATE = 2",
        "fixed/rates.py": "RATE = 3",
        "fixtures.py": "def fixtures(variant):\n    return [('one', (1,), 3)]",
    }
    family(archive, files)
    archive.run("build")
    stages = json.loads((archive.public / "cases/T-001/trace.json").read_bytes())["stages"]
    last = stages["broken"]["steps"][-1]
    assert (last["return"], last["bug"]["lines"]) == ("2", [["rates.py", 1], ["solver.py", 3]])


def test_a_held_project_has_the_same_public_code_and_trace_without_its_repair(tmp_path):
    def public(name, files):
        archive = Archive(tmp_path / name, SOURCE_DATE_EPOCH=EPOCH, SITE_BUILDER_SECRET=SECRET)
        family(archive, files, "sizes", keys='repair = "members"')
        archive.run("members", "invite", "Ada")
        archive.run("build")
        folder, page = tree(archive.public / "cases/T-001"), archive.page()
        folder["index.html"] = re.sub(r'<section id="fixed".*?</section>', "", page, flags=re.S)
        return {name: data for name, data in folder.items() if not name.endswith(".sealed")}

    wrong = {name: text for name, text in LONG_FILE.items() if not name.startswith(("att", "fix"))}
    with_repair = public("with", {**wrong, "fixed/pack/sizes.py": SIZES % REPAIR})
    without = public("without", wrong)
    assert "trace.json" in without
    assert with_repair.keys() == without.keys()
    for name in with_repair.keys() - {"index.html"}:
        assert with_repair[name] == without[name], name
    article = [each["index.html"].partition("<article")[2] for each in (with_repair, without)]
    assert article[0] == article[1]
