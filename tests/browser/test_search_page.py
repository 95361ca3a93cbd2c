"""Search says what is there, and only that."""

from unittest import mock

import pytest
from browsing import served
from driver import BODY, Archive, need
from format_2_tools import family
from playwright.sync_api import expect

from site_builder.model import Summary
from site_builder.render import search
from site_builder.sandbox import confinement

CAUSE = "Floor division forgets the remainder."
OTHERS = {
    "ページ数の計算が最後のページを落とす": "整数除法会丢掉最后一页。PythonのAPIで、ガス。",
    "마지막 페이지를 계산이 놓친다": "การหารจำนวนเต็มทำให้หน้าสุดท้ายหายไป",
    "A dead letter, or plan b": "The country\u2019s café has a time zone and UTF-8.",
    "The `page_count` is off-by-one (1.5 \u00d7 n, isn't it?)": "Counting errs in a time-zone.",
    **{f"Filler {letter}": "Common ground." for letter in "cdefghijklmn"},
}


def summary(number, title, text):
    ids = [f"T-{number:03}"]
    return Summary(ids, title, "Paging", (), "In short.", text, "", {}, 1, "public", False, None)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("search"))
    body = BODY + "\n## History\n\nFirst seen on a mainframe.\n\n## Limitations\n\nNo\nscrolls.\n"
    archive.family(keys='keywords = ["daylight saving", "DST"]', body=body)
    archive.run("build")
    with served(archive.public) as archive.url:
        yield archive


@pytest.fixture(scope="module", params=["en", "ja"])
def many(request, tmp_path_factory):
    """The search page over an index of families that were never run, which is quicker."""
    archive = Archive(tmp_path_factory.mktemp("many"))
    archive.write("site.toml", f'language = "{request.param}"')
    archive.family(variants=1)
    archive.run("build")
    families = [summary(number, *each) for number, each in enumerate(OTHERS.items(), 1)]
    with mock.patch.object(search, "CHARACTERS_IN_A_PART", 450):
        parts = search.planned_index(families, request.param)
        for name, data in (file for _, render in parts for file in render()):
            (archive.public / name).parent.mkdir(parents=True, exist_ok=True)
            (archive.public / name).write_bytes(data)
    assert (archive.public / "pagefind/2/pagefind.js").exists()
    with served(archive.public) as archive.url:
        yield archive


def ask(page, words):
    """What the page says, the ids that it lists, and the text that it marks."""
    page.evaluate(
        """(words) => {
          document.querySelector("#status").textContent = "";
          document.querySelector("[name=q]").value = words;
        }""",
        words,
    )
    page.press("[name=q]", "Enter")
    said = page.inner_text("#status:not(:empty)")
    found = [line.split()[0] for line in page.locator("#results li").all_inner_texts()]
    return said, sorted(found), "".join(page.locator("#results mark").all_inner_texts())


def test_words_are_found_whole_or_by_their_start_in_any_script(page, many):
    page.goto(f"{many.url}search/")
    wanted = {
        **dict.fromkeys(
            ["計算", "除法", "最后一页", "ページ 除法", "python", "APIで", "ガス"], (1,)
        ),
        **dict.fromkeys(["계산", "페이지", "สุดท้าย"], (2,)),
        **dict.fromkeys(["dead", "letters", "lett", "cafe", "utf-8", "country's"], (3,)),
        **dict.fromkeys(["counted", "page_count", "off by one", "1.5"], (4,)),
        **dict.fromkeys(["time-zone", "time zone"], (3, 4)),
        **dict.fromkeys(
            ["deadlock", "banana", "zq", "dead banana", "算計", "カス", "除外", "?!"], ()
        ),
        **{f"{title} · case 01": (number,) for number, title in enumerate(list(OTHERS)[:4], 1)},
    }
    found = {words: tuple(int(each[2:]) for each in ask(page, words)[1]) for words in wanted}
    assert found == wanted
    assert ask(page, "deadlock")[0] == "Nothing matches."
    assert ask(page, "最后一页") == ("1 failure matches.", ["T-001"], "最后一页")
    expect(page.locator("#results")).to_contain_text(next(iter(OTHERS.values())))
    for title in list(OTHERS)[:4]:
        ask(page, title)
        assert page.inner_text("#results h2") == title
    page.get_by_label("Challenge me").check()
    found = [ask(page, words)[1] for words in ("計算", "除法", "letters", "cafe", "common")]
    assert found == [["T-001"], [], ["T-003"], [], []]


def test_keywords_and_own_sections_are_found_and_the_match_is_shown(page, site):
    page.goto(f"{site.url}search/")
    for words, marked in [
        ("dst", "DST"),
        ("Daylight savings", "daylightsaving"),
        ("mainframe", "mainframe"),
        ("scroll", "scrolls"),
        ("miscounted remainder", "Miscountedremainder"),
    ]:
        said, found, marks = ask(page, words)
        assert (said, found, marks) == ("1 failure matches.", ["T-001"], marked)
    expect(page.locator("#results")).to_contain_text(CAUSE)


def test_in_a_challenge_only_what_a_listing_shows_is_searched(page, site):
    page.goto(f"{site.url}search/?q=miscounted+remainder")
    expect(page.locator("#results")).to_contain_text(CAUSE)
    page.get_by_label("Challenge me").check()
    expect(page.locator("#status")).to_contain_text("Nothing matches. The challenge is on")
    for hidden in ("floor", "remaind", "daylight", "dst", "mainframe"):
        assert ask(page, hidden)[1] == []
    for shown in ("miscounted", "paging", "reached", "reac", "last items"):
        assert ask(page, shown)[1] == ["T-001"]
        expect(page.locator("#results p")).to_have_text(
            ["T-001 · Paging", "The last items cannot be reached."]
        )


def test_a_search_is_narrowed_by_programming_language(page, tmp_path):
    need(confinement.has_namespaces(), "bubblewrap")
    archive = Archive(tmp_path)
    archive.family(variants=1)
    files = {"broken/pages.sh": "echo not ok pages; echo 1..1\n"}
    keys = "command = 'sh pages.sh >$REPORT'\nreport = 'tap'"
    family(archive, files, "shell", "T-002", keys)
    archive.run("build")
    with served(archive.public) as url:
        page.goto(f"{url}search/")
        assert ask(page, "remainder")[1] == ["T-001", "T-002"]
        page.goto(f"{url}search/?language=bash")
        assert ask(page, "remainder")[1] == ["T-002"]
        page.select_option("[name=language]", "python")
        assert ask(page, "")[1] == ["T-001"]


def test_an_id_opens_its_case_and_back_returns_to_the_search(page, site):
    page.goto(site.url)
    page.fill("[name=q]", "t-2")
    page.press("[name=q]", "Enter")
    page.wait_for_url("**/T-002/index.html")
    page.go_back()
    assert page.url == site.url
    page.goto(f"{site.url}search/")
    assert ask(page, "T-99999") == ("No case has the id T-99999.", [], "")
    for typed in ("#T-002", "(t 2).", "T\u2013002", "Miscounted pages · case 02 · T-002"):
        page.fill("[name=q]", typed)
        page.press("[name=q]", "Enter")
        page.wait_for_url("**/T-002/index.html")
        page.go_back()
        expect(page.locator("#status")).to_have_text("Press Enter to open T-002.")


@pytest.mark.parametrize(
    "file",
    [
        "parts.json*",
        "pagefind.js*",
        "*entry.json*",
        "*.pf_meta",
        "wasm.*",
        "*.pf_index",
        "*.pf_fragment",
    ],
)
def test_a_failed_request_is_told_and_can_be_tried_again(page, site, file):
    page.route(f"**/{file}", lambda route: route.fulfill(status=503, body="<p>Down"))
    page.goto(f"{site.url}search/")
    assert "could not be loaded" in ask(page, "remainder")[0]
    page.unroute(f"**/{file}")
    assert ask(page, "remainder")[1] == ["T-001"]
    page.complaints.clear()  # Pagefind reports some of these faults as its own errors too


@pytest.mark.parametrize("many", ["en"], indirect=True)
def test_a_failed_request_for_more_skips_nothing(page, many):
    page.goto(f"{many.url}search/")
    assert ask(page, "common")[0] == "12 failures match."
    page.route("**/*.pf_fragment", lambda route: route.abort())
    page.click("#more")
    expect(page.locator("#status")).to_contain_text("could not be loaded")
    page.unroute("**/*.pf_fragment")
    page.dblclick("#more")
    expect(page.locator("#more")).to_be_hidden()
    titles = page.locator("#results h2").all_inner_texts()
    assert sorted(titles) == list(OTHERS)[4:]
