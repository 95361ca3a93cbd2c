"""Format 1, as released. Never regenerate tests/frozen: a failure here breaks what users stored."""

import gzip
import json
import shutil
import zipfile
import zlib

import pytest
from driver import ROOT, SECRET, Archive

from site_builder.common.files import sha256
from site_builder.members.roster import open_keyring
from site_builder.render.records import case_digest, case_files, zipped

FROZEN = ROOT / "tests/frozen"
PUBLISHED = FROZEN / "published"
KEPT = json.loads((FROZEN / "digests.json").read_bytes())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("frozen"), SITE_BUILDER_SECRET=SECRET)
    shutil.copytree(FROZEN / "content", archive.content, dirs_exist_ok=True)
    archive.run("build")
    return archive


def released_records():
    return {
        "T-001": json.loads(zipfile.Path(PUBLISHED / "T-001.zip", "case.json").read_bytes()),
        "XR-0102": json.loads((PUBLISHED / "case.json").read_bytes()),
    }


def observed(record):
    return {name: stage["observations"] for name, stage in record["verification"].items()}


def test_families_and_records_keep_their_ids_and_results(built):
    assert {path.name for path in (built.public / "cases").iterdir()} == set(KEPT["cases"])
    for case_id, record in released_records().items():
        assert record["sha256"] == KEPT["cases"][case_id]
        assert observed(built.record(case_id)) == observed(record)


def test_the_export_keeps_every_column_that_is_no_runner_or_digest(built):
    then = gzip.decompress((PUBLISHED / "tasks.jsonl.gz").read_bytes()).splitlines()
    now = (built.public / "export/tasks.jsonl").read_bytes().splitlines()
    for old, new in zip(map(json.loads, then), map(json.loads, now), strict=True):
        assert old.keys() <= new.keys()
        changed = {key for key in old if new[key] != old[key]}
        assert {key for key in changed if key != "test" and "sha256" not in key} == set()


def test_the_member_list_still_admits_its_member(built):
    assert (built.public / "members/keys.json").read_bytes() == (
        PUBLISHED / "keys.json"
    ).read_bytes()
    built.run("verify", "public", "--code", KEPT["code"])


def test_a_bundle_and_a_record_verify_and_build_again(archive):
    archive.run("verify", PUBLISHED / "T-001.zip")
    archive.run("import", PUBLISHED / "T-001.zip", PUBLISHED / "case.json")
    archive.run("build")
    for case_id, record in released_records().items():
        assert archive.record(case_id)["format"] == 3
        assert observed(archive.record(case_id)) == observed(record)
    archive.run("verify", "public")


def test_sealed_files_open(archive):
    key = open_keyring((PUBLISHED / "keys.json").read_bytes(), KEPT["code"])
    part, bundle = (
        key.open(f"cases/T-011/{name}", (PUBLISHED / name).read_bytes())
        for name in ("repair.sealed", "bundle.sealed")
    )
    assert json.loads(zlib.decompress(part))["column"] == ["repaired", "passed", "passed"]
    archive.run("verify", archive.write("members.zip", bundle))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("site.toml", "name =", "format = 4\nname ="),
        ("cases/values/case.md", "id =", "format = 4\nid ="),
        ("cases/XR-0101.json", '{"id"', '{"format": 4, "id"'),
        ("members.json", '"format": 1', '"format": 4'),
    ],
)
def test_a_newer_format_is_refused(archive, name, old, new):
    archive.write(name, (FROZEN / "content" / name).read_text(encoding="utf-8").replace(old, new))
    assert "it has format 4, and this release reads" in archive.run("build", status=1).stderr


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_a_site_of_release_1_0_verifies_without_namespaces(archive, layout):
    release = FROZEN / "release-1.0"
    shutil.unpack_archive(release / f"{layout}.zip", archive.folder / "old")
    code = (release / "member-code.txt").read_text().strip()
    done = archive.spawn("verify", "old", "--code", code, SITE_BUILDER_DISABLE="namespaces")
    assert "Verified 6 cases" in done.stdout
    assert done.stderr.count("No script was started") == 1


def forged(archive, edit):
    """The released bundle, with an edited record and digests that fit it."""
    record = released_records()["T-001"]
    edit(record)
    for stage in record["implementations"].values():
        stage["sha256"] = sha256(stage["source"])
    record["sha256"] = case_digest(record)
    return archive.write("../forged.zip", zipped({**case_files(record), "README.md": b""}))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("raise SystemExit(main(", "raise SystemExit(not main(", "harness was changed"),
        ('[\n["', '[\n["another ', "fixtures are not those of the observations"),
        ("def solve(", "def solve(*_): return 0\ndef other(", "fresh run contradicts"),
    ],
)
def test_a_forged_script_is_found(archive, old, new, words):
    def edit(record):
        stage = record["implementations"]["broken"]
        assert old in stage["source"]
        stage["source"] = stage["source"].replace(old, new)

    assert words in archive.run("verify", forged(archive, edit), status=1).stderr


def test_a_result_of_an_unknown_class_is_named_as_not_run_again(archive):
    def edit(record):
        rows = record["verification"]["broken"]["observations"]
        next(row for row in rows if row["outcome"] == "wrong")["actual"] = {"$object": "Counter"}

    said = archive.run("verify", forged(archive, edit)).stderr
    assert "Today's runner cannot repeat" in said and "T-001 (broken)" in said
