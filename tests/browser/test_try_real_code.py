"""Format 2 in the page: calling and comparing, projects, and pytest. One page serves all."""

import zlib

import pytest
from browsing import served
from driver import Archive
from playwright.sync_api import expect
from reading import (
    ask_python,
    code_in,
    local_editor,
    local_pyodide,
    open_editor,
    reader,
    try_fix,
    write_code,
)

BARE = {"variants": 1, "attempt": None, "generate": None}
NO_SOLVERS = {**BARE, "broken": None, "fixed": None}

RICH = """\
import asyncio, collections, dataclasses, enum

class Kind(enum.Enum):
    FULL = 1

@dataclasses.dataclass
class Page:
    number: int
    kind: Kind

async def pages(total, *, size):
    await asyncio.sleep(0)
    if size < 1:
        raise ValueError("größe must be positive")
    return collections.Counter(a=1), (Page(n, Kind.FULL) for n in range({count}))
"""
RICH_FIXTURES = """\
import dataclasses, enum
Kind = enum.Enum("Kind", {"FULL": 1})
Page = dataclasses.make_dataclass("Page", ["number", "kind"])
def fixtures(variant):
    return [
        ("one over", {"total": 3, "size": 2}, ({"a": 1}, [Page(0, Kind.FULL), Page(1, Kind.FULL)])),
        ("no size", {"total": 3, "size": 0}, ValueError("must be positive")),
    ]
"""
ACCEPTING = """\
def fixtures(variant):
    return [("twelve", (12,), 2), ("fifteen", (15,), 3)]
def accept(arguments, result):
    return 1 < result < arguments[0] and arguments[0] % result == 0
"""
DIVISOR = "def solve(n):\n    return {}(d for d in range(2, n) if n % d == 0)\n"

COUNT = "from shop.sizes import SIZE\n\ndef pages(total):\n    return {}\n"
FLOOR, CEILING = COUNT.format("total // SIZE"), COUNT.format("-(-total // SIZE)")
PACKAGE = {
    "shared/src/shop/__init__.py": "",
    "shared/src/shop/sizes.py": "SIZE = int(open('size.txt').read())\n",
    "shared/size.txt": "10\n",
    "broken/src/shop/count.py": FLOOR,
    "broken/src/shop/names.py": "NAME = 'shop'\n",
    "fixed/src/shop/count.py": CEILING,
    "fixed/src/shop/names.py": "NAME = 'shop'\n",
}
TESTS = """\
import unittest
import pytest
from shop.count import pages

@pytest.mark.parametrize("total, wanted", [(11, 2), (10, 1)])
def test_pages(total, wanted):
    assert pages(total) == wanted

def test_tools(tmp_path, monkeypatch, capsys, word):
    (tmp_path / "note").write_text(word)
    monkeypatch.setattr("shop.count.SIZE", 1)
    print(pages(3))
    assert capsys.readouterr().out.endswith("3\\n")

class Old(unittest.TestCase):
    def test_text(self):
        with pytest.raises(TypeError):
            pages("many")

@pytest.mark.skip
def test_skipped():
    pass
"""
VARIED = """\
from shop.count import pages

def test_one_over(variant):
    assert pages(10 * variant + 1) == variant + 1
"""
CONFTEST = "import pytest\n@pytest.fixture\ndef word():\n    return 'a'\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("real"))
    archive.write("site.toml", "format = 2\n" + local_pyodide(archive) + local_editor(archive))
    solvers = {
        "broken": RICH.format(count="total // size"),
        "fixed": RICH.format(count="-(-total // size)"),
    }
    archive.family("rich", "T-001", 'entry = "pages"', fixtures=RICH_FIXTURES, **solvers, **BARE)
    solvers = {"broken": "def solve(n):\n    return 2\n", "fixed": DIVISOR.format("min")}
    archive.family("accepting", "T-011", fixtures=ACCEPTING, **solvers, **BARE)
    own = {
        "fixtures": "def fixtures(variant):\n    return [('over', (11,), 2), ('full', (10,), 1)]\n",
        "generate": "from shop.sizes import SIZE\ngenerate = lambda rng: [rng.randrange(9 * SIZE)]",
    }
    archive.family("project", "T-021", 'entry = "shop.count:pages"', **NO_SOLVERS | own)
    archive.family("tested", "T-031", "[limits]\nseconds = 10", fixtures=None, **NO_SOLVERS)
    archive.family("varied", "T-041", fixtures=None, **NO_SOLVERS | {"variants": 2})
    archive.write("cases/varied/tests/test_count.py", VARIED)
    for name, text in PACKAGE.items():
        archive.write(f"cases/varied/{name}", text)
        archive.write(f"cases/project/{name}", text)
        archive.write(f"cases/tested/{name}", text)
    archive.write("cases/tested/tests/test_count.py", TESTS)
    archive.write("cases/tested/tests/conftest.py", CONFTEST)
    archive.run("build")
    return archive


@pytest.fixture(scope="module")
def page(browser, site):
    with served(site.public) as url, reader(browser) as page:
        page.goto(f"{url}cases/T-031/")
        yield page
        assert page.complaints == []


def outcomes(report):
    return [row["outcome"] for row in report["rows"]]


@pytest.mark.parametrize("case_id", ["T-001", "T-011", "T-021", "T-031"])
def test_each_stage_does_what_the_build_recorded(page, site, case_id):
    for stage, verdict in (("broken", "broken"), ("fixed", "passed")):
        report = ask_python(page, case_id, files={}, stage=stage)
        assert (report.get("repeats") or report["verdict"]) == verdict, report
        assert outcomes(report) == site.outcomes(stage, case_id)


def test_the_tests_of_each_variant_get_its_number(page):
    report = ask_python(page, "T-041", files={"src/shop/count.py": COUNT.format("2")})
    assert outcomes(report) == ["passed", "wrong"]
    assert (report["rows"][1]["id"], report["rows"][1]["expected"]) == ("T-042", "3")


def test_an_exception_needs_its_text(page):
    source = RICH.format(count="-(-total // size)").replace("must be positive", "is odd")
    report = ask_python(page, "T-001", files={"solver.py": source})
    assert outcomes(report) == ["passed", "raised"]
    assert report["rows"][1]["actual"] == "raises ValueError('größe is odd')"


def test_accept_takes_another_right_answer(page):
    report = ask_python(page, "T-011", files={"solver.py": DIVISOR.format("max")})
    assert [(row["actual"], row["outcome"]) for row in report["rows"]] == [
        ("6", "passed"),
        ("5", "passed"),
    ]


def test_own_input_has_keywords_and_the_cases_classes(page):
    given = {"files": {}, "text": "Page(1, Kind.FULL).number, size=1", "stages": ["fixed"]}
    report = ask_python(page, "T-001", "own input", **given)
    assert report["input"] == "pages(total=1, size=1)"
    assert report["results"][0]["actual"] == "({'a': 1}, [Page(number=0, kind=Kind.FULL)])"


def test_a_project_gets_a_counterexample(page):
    files = {"src/shop/count.py": COUNT.format("total // SIZE + (total == 11)")}
    found = ask_python(page, "T-021", files=files)["counterexample"]
    assert (found["input"], found["expected"], found["actual"]) == ("pages(total=1)", "1", "0")


def test_an_input_that_the_browser_cannot_judge_is_no_agreement(page):
    only_published = COUNT.format("{11: 2, 10: 1}.get(total) or __import__('resource')")
    report = ask_python(page, "T-021", files={"src/shop/count.py": only_published})
    assert report["verdict"] == "passed" and report["tried"] <= 2


def test_a_failed_test_shows_its_line_its_two_sides_and_what_it_printed(page):
    assert code_in(page) == FLOOR
    verdict = try_fix(page, FLOOR.replace("    return", "    print('seen', total)\n    return"))
    assert "fails the same tests as the broken code. 3 of 4 pass." in verdict
    assert " ".join(page.inner_text("#results .fixture[open]").split()) == (
        "tests/test_count.py::test_pages[11-2] failed Fails at assert pages(total) == wanted "
        "Expected 2 Actual 1 tests/test_count.py, line 7 Printed seen 11 tests/test_count.py "
        '@pytest.mark.parametrize("total, wanted", [(11, 2), (10, 1)]) '
        "def test_pages(total, wanted): assert pages(total) == wanted"
    )
    page.locator("#results .fixture[open]").get_by_role("button", name="line 7").click()
    expect(page.locator("#results .fixture[open] .code .failed")).to_be_focused()
    fitted = try_fix(page, COUNT.format("total // SIZE + (total == 11)"))
    assert fitted.startswith("Every published test passes. 4 of 4 pass. Nothing else was checked")
    with page.context.new_page() as tab:
        tab.goto(page.url.replace("cases/T-031", "archive"))
        expect(tab.locator(".solved")).to_have_text("Checks passed")


def test_shared_code_can_be_read_and_changed_but_no_test(page):
    open_editor(page)
    tabs = page.locator("#try .tabs button")
    assert tabs.all_inner_texts() == [f"src/shop/{name}.py" for name in ("count", "names", "sizes")]
    report = ask_python(page, "T-031", files={"src/shop/sizes.py": "SIZE = 5\n"})
    assert outcomes(report)[:2] == ["passed", "wrong"]


def test_errors_are_marked_in_their_own_file(page):
    assert "of src/shop/count.py: ModuleNotFoundError" in try_fix(page, "\nimport maht\n")
    assert "Not repaired" in try_fix(page, COUNT.format("1 // 0"))
    expect(page.locator("#try .ace_gutter-cell.ace_error")).to_have_text("4")
    page.get_by_role("button", name="src/shop/names.py").click()
    assert "Syntax error on line 1 of src/shop/names.py" in try_fix(page, "NAME =")
    page.get_by_role("button", name="Reset").click()
    page.get_by_role("button", name="src/shop/count.py", exact=True).click()
    assert code_in(page) == COUNT.format("1 // 0")


def test_a_test_that_hangs_is_stopped_and_one_that_needs_a_thread_has_no_verdict(page):
    hanging = "def pages(total):\n    print('before')\n    while True: pass\n"
    [row] = ask_python(page, "T-031", files={"src/shop/count.py": hanging}, seconds=0.5)["rows"]
    assert (row["outcome"], row["printed"]) == ("timeout", "before")
    threaded = CEILING.replace(
        "    return", "    import threading; threading.Thread().start()\n    return"
    )
    assert "No verdict. Python in the browser cannot start a thread" in try_fix(page, threaded)
    assert "python broken.py --edited" in page.inner_text("#results .advice")


def test_compiling_the_standard_library_takes_none_of_a_fixtures_time(page):
    slow_compiler = (
        "import builtins, time\nreal = compile\n"
        "builtins.compile = lambda *given, **named: time.sleep(3) or real(*given, **named)\n"
        "import colorsys\nbuiltins.compile = real\n"
    )
    files = {"solver.py": slow_compiler + DIVISOR.format("min")}
    assert ask_python(page, "T-011", files=files, seconds=1)["verdict"] == "passed"


def test_statements_of_ones_own_run_on_each_stage(page):
    write_code(page, COUNT.format("'mine'"))
    page.get_by_text("Run on an input of your own").click()
    assert page.input_value("#own-input").startswith("import shop.count as m")
    page.fill("#own-input", "import shop.count as m; m.pages(21)")
    page.select_option("#own-stage", "*")
    page.press("#own-input", "Enter")
    assert "Your code 'mine' Broken 2 Repair 3" in " ".join(page.inner_text("#answers dl").split())


def test_verify_holds_the_editors_code_to_the_record(site):
    path = site.public / "cases/T-021/editor.zlib"
    honest = path.read_bytes()
    path.write_bytes(zlib.compress(zlib.decompress(honest).replace(b"// SIZE", b"% SIZE")))
    said = site.run("verify", path.parent, status=1)
    path.write_bytes(honest)
    assert (said.stdout + said.stderr).count("the editor's code or rules are not the record's") == 1
