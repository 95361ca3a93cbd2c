"""Records, page text and bundles in; cases out; and the way back."""

import json

import pytest
from driver import ATTEMPT, BROKEN, FIXED, Archive, foreign_record, shared_records, tree
from loading_samples import (
    PAGE_TEXT,
    SCRIPTS,
    built,
    documented_digest,
    edited,
    imported,
    sha256,
    sibling,
    zip_of,
)

HELD = {"stages": ["fixed"], "fields": ["repair"], "note": "Held elsewhere."}
FLOATS = """\
def fixtures(variant):
    return [("close", (11, 10), 2), ("full", (10, 10), 1), ("zero", (0.5, 0), ArithmeticError)]
"""


def scores(record):
    return {
        name: sum(row["passed"] for row in stage["observations"])
        for name, stage in record["verification"].items()
    }


def case_digests(archive):
    return {name: record["sha256"] for name, record in built(archive).items()}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("records"))
    (archive.folder / "copied").write_text(PAGE_TEXT, encoding="utf-8")
    archive.run("import", "copied")
    archive.add_record(foreign_record("XR-0101", sha256="cd" * 32, member_only=HELD))
    archive.add_record(sibling("XR-0101", "XR-0102", 2, abstract="Its own words."))
    archive.add_record(foreign_record("FX-1", variants=2, member_only=HELD))
    archive.write("cases/FX-1.fixed.py", FIXED)
    archive.add_record(sibling("MID-1", "MID-2", 2))
    for number in (2, 3):
        unnumbered = sibling("UN-1", f"UN-{number}", number)
        del unnumbered["variant"]
        archive.add_record(unnumbered)
    archive.add_record(edited(foreign_record("ONE-1"), "cases[N - 1]", "cases[0]"))
    archive.add_record(edited(foreign_record("CR-1", variants=2), "\n", "\r\n"))
    again = "\n" + BROKEN + "for label"
    twice = foreign_record("RE-1", broken=FIXED, variants=1)
    archive.add_record(edited(twice, "\nfor label", again, ["broken"]))
    archive.family("open", "T-001", 'tolerance = 1e-9\nmore_ids = ["T-050"]', fixtures=FLOATS)
    archive.family("held", "T-011", 'repair = "members"', variants=1)
    archive.family("last", "T-999999999999999")
    archive.run("build")
    return archive


def test_a_record_yields_a_case_for_each_variant(site):
    expected = "CR-1 CR-2 FX-1 FX-2 MID-1 MID-2 MID-3 ONE-1 PS-0099 PS-0100 RE-1 UN-1 UN-2 UN-3"
    found = [name for name in built(site) if not name.startswith("T-")]
    assert found == [*expected.split(), "XR-0101", "XR-0102", "XR-0103"]


@pytest.mark.parametrize("case_id", ["XR-0103", "MID-3"])
def test_a_derived_case_has_its_own_number(site, case_id):
    record = site.record(case_id)
    assert (record["variant"], record["provenance"]["seed"]) == (3, 3)
    assert record["title"] == "Pages are miscounted · case 03"
    assert "\nN = 3\n" in record["implementations"]["attempt"]["source"]
    assert record["verification"]["broken"]["observations"][0]["input"] == [31, 10]


def test_the_n_line_numbers_a_record_that_has_no_variant(site):
    assert [site.record(f"UN-{n}")["variant"] for n in (1, 2, 3)] == [1, 2, 3]


def test_a_sibling_takes_the_place_of_the_derived_case(site):
    assert site.record("XR-0102")["abstract"] == "Its own words."
    assert site.record("XR-0103")["abstract"] == "The last items cannot be reached."


def test_scripts_and_origin_are_kept(site):
    record = site.record("XR-0101")
    assert record["implementations"] == foreign_record()["implementations"]
    assert record["provenance"]["origin_sha256"] == "cd" * 32
    assert record["member_only"] == HELD
    assert "\r\nN = 2\r\n" in site.record("CR-2")["implementations"]["broken"]["source"]


def test_a_supplied_repair_runs_on_every_variant(site):
    record = site.record("FX-2")
    assert scores(record) == {"broken": 1, "attempt": 1, "fixed": 2}
    assert "member_only" not in record and FIXED in record["implementations"]["fixed"]["source"]


def test_page_text_gives_prose_scripts_and_inputs(site):
    record = site.record("PS-0099")
    assert record["title"] == "The café menu loses its last page · case 01"
    assert record["contract"] == "Return how many pages of *size* hold <total> items."
    assert record["failed_approach"] == "Always adding one gives an empty page."
    assert record["limitations"] == "Two fixtures, and no others."
    assert record["provenance"]["created_by"] == "Paging Sampler"
    assert record["implementations"]["broken"]["sha256"] == sha256(SCRIPTS["broken"])
    rows = site.record("PS-0100")["verification"]["attempt"]["observations"]
    assert [(row["input"], row["actual"]) for row in rows] == [([21, 10], 3), ([20, 10], 3)]


def test_every_digest_follows_the_formula(site):
    assert case_digests(site) == {name: documented_digest(r) for name, r in built(site).items()}


def test_every_case_json_builds_to_the_same_digest(site, archive):
    wanted = case_digests(site)
    del wanted["T-1000000000000000"]  # one digit more than a file may state
    for name in wanted:
        archive.write(f"cases/{name}/case.json", json.dumps(site.record(name)))
    archive.write("site.toml", 'name = "Another"\nlimitations = "Others."\n[limits]\nseconds = 3')
    archive.run("build")
    assert case_digests(archive) == wanted
    assert "member_only" in archive.record("T-011")


def test_bundles_come_back_as_their_one_case(site, archive):
    names = ["FX-2", "T-011", "T-050"]
    bundles = [site.public / "cases" / name / f"{name}.zip" for name in names]
    archive.run("import", *bundles)
    assert archive.run("import", *bundles).stdout.count("Unchanged") == 3
    archive.run("build")
    assert case_digests(archive) == {name: site.record(name)["sha256"] for name in names}


def test_a_bundle_with_another_script_is_refused(tmp_path):
    record = foreign_record()
    files = {"a/case.json": json.dumps(record), "__MACOSX/a/._case.json": b"\xff"}
    assert imported(tmp_path / "b", zip_of(files)) == ([record], [])
    records, [problem] = imported(tmp_path / "b", zip_of({**files, "a/broken.py": BROKEN}))
    assert not records and "a/broken.py is not the record's script" in problem


def test_import_overwrites_nothing_and_runs_nothing(archive):
    mark = archive.folder / "ran"
    record = edited(foreign_record(), "import json", f"import json; open({str(mark)!r}, 'w')")
    (archive.folder / "in").write_text(json.dumps(record))
    archive.run("import", "in")
    before = tree(archive.content)
    (archive.folder / "in").write_text(json.dumps({**record, "id": "xr-101"}))
    assert "XR-0101.json is there already" in archive.run("import", "in", status=1).stderr
    assert tree(archive.content) == before and not mark.exists()


def test_as_family_keeps_the_cases(site, archive):
    ours = [site.public / "cases" / name / "case.json" for name in ("T-001", "T-050")]
    foreign = [site.content / "cases" / name for name in ("FX-1.json", "CR-1.json")]
    archive.run("import", "--as-family", site.folder / "copied", *ours, *foreign)
    folder = archive.content / "cases/pages-are-miscounted"
    assert (folder / "attempt.py").read_text() == ATTEMPT
    assert (folder / "fixed.py").read_text() == FIXED
    assert (archive.content / "cases/pages-are-miscounted-cr-1/case.md").exists()
    archive.run("build")
    assert len(built(archive)) == 8
    for name, record in built(archive).items():
        assert scores(record) == scores(site.record(name))
    assert archive.record("T-050")["sha256"] == site.record("T-050")["sha256"]
    assert "*size* hold &lt;total&gt;" in archive.page("PS-0100")


def test_as_family_refuses_to_change_a_verdict(archive):
    floats = foreign_record(broken=BROKEN.replace("total //", "1.0 * total //"), variants=1)
    (archive.folder / "in").write_text(json.dumps(floats))
    told = archive.run("import", "--as-family", "in", status=1).stderr
    assert "in:1: it cannot become a family" in told and not tree(archive.content)


def test_the_failure_map_samples(archive):
    paths = shared_records()
    archive.run("import", *paths)
    archive.run("build")
    records = built(archive)
    assert {name: (*scores(r).values(), r["checks"]) for name, r in records.items()} == {
        f"FA-{first + step}": score
        for first, score in {90311: (2, 3, 9), 41136: (1, 0, 7), 41036: (6, 5, 7)}.items()
        for step in range(5)
    }
    for path in paths:
        for script in records[path.name[:8]]["implementations"].values():
            assert script["sha256"] in path.read_text(encoding="utf-8")
    assert all(record["sha256"] == documented_digest(record) for record in records.values())
