"""Pyodide gives what the builder gave, for every stage of every shipped case."""

import json

from browsing import TYPES, served
from reading import kit_of, npm_package, reports_on, try_fix

from site_builder.browser.published import cut
from site_builder.render.page_libraries import LIBRARIES
from site_builder.values.showing import show


def stand_in_for_the_cdn(page, library):
    name, version = library.package.split("@")
    copy = npm_package(name)
    assert json.loads((copy / "package.json").read_text())["version"] == version

    def from_the_copy(route):
        file = copy / route.request.url.removeprefix(library.cdn)
        headers = {"Access-Control-Allow-Origin": "*"}
        route.fulfill(path=file, content_type=TYPES[file.suffix], headers=headers)

    page.context.route(f"{library.cdn}**", from_the_copy)


def differences_in(page, shipped, ids):
    """Each stage whose rows or verdict are not those of the build."""
    records = [shipped.record(each) for each in ids]
    stages = kit_of(shipped, ids[0])["stages"]
    recorded = {
        name: [row for each in records for row in each["verification"][name]["observations"]]
        for name in stages
    }
    actuals = {name: [row["actual"] for row in rows] for name, rows in recorded.items()}
    # Only a stage that hangs is cut short, so a busy machine changes nothing.
    requests = [
        {"files": {}, "stage": name, "search": False}
        | {"seconds": 0.3 if any(row["outcome"] == "timeout" for row in rows) else 60}
        for name, rows in recorded.items()
    ]
    for name, report in zip(stages, reports_on(page, ids[0], requests), strict=True):
        ours = [facts(row, cut(show(row["actual"]))) for row in recorded[name]]
        theirs = [facts(row, row["actual"]) for row in report.get("rows", ())]
        verdict = report.get("repeats") or report["verdict"]
        # Two stages may fail the same tests, and the page then names the first.
        alike = next(other for other in stages if actuals[other] == actuals[name])
        if (ours, "passed" if stages[name]["role"] == "repair" else alike) != (theirs, verdict):
            pairs = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
            yield ids[0], name, verdict, report.get("gap") or report.get("error"), pairs[:1]


def facts(row, actual):
    """The page words a test's failure in its own way, so a test has only its outcome."""
    return row["outcome"], actual if row["input"] is not None and "isTest" not in row else ""


def test_every_stage_of_the_shipped_archive(page, shipped, chosen):
    families = json.loads((shipped.public / "archive.json").read_text())["families"]
    families = [ids for ids in families if ids[0] in chosen]
    assert len(families) == len(chosen)
    with served(shipped.public) as url:
        for library in LIBRARIES:
            stand_in_for_the_cdn(page, library)
        page.goto(f"{url}cases/{families[0][0]}/")
        assert "Syntax error" in try_fix(page, "def")
        page.wait_for_selector("#try .ace")
        assert [each for ids in families for each in differences_in(page, shipped, ids)] == []
