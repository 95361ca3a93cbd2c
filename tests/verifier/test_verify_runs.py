"""`check` and `verify` start scripts, and `verify` holds a failed test's texts to a fresh run."""

import json
import zipfile

import pytest
from driver import BROKEN, Archive, foreign_record
from format_2_tools import family
from running_tools import guarded

from site_builder.common.files import sha256
from site_builder.render.records import case_digest, case_files, zipped
from site_builder.suites.scripts import RUNNER_MARK
from site_builder.verifier.records import could_be_chance

FILES = {
    "broken/lib.py": "def inc(n): return n",
    "fixed/lib.py": "def inc(n): return n + 1",
    "tests/test_a.py": """
        import time, uuid
        from lib import inc
        def test_inc():
            name, now = str(uuid.uuid4()), time.time()
            assert {"id": name, "at": now, "n": inc(700)} == {"id": name, "at": now, "n": 701}
        """,
}
TEST = "tests/test_a.py::test_inc"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("runs"))
    family(archive, FILES)
    archive.run("build")
    return archive


def forged(built, edit):
    """The bundle with an edited record, and digests that fit it."""
    record = built.record()
    edit(record)
    for stage in record["implementations"].values():
        stage["sha256"] = sha256(stage["source"])
    record["sha256"] = case_digest(record)
    with zipfile.ZipFile(built.public / "cases/T-001/T-001.zip") as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist() if name != "SHA256SUMS"}
    return built.write("../forged.zip", zipped(files | case_files(record)))


def test_a_uuid_and_a_time_in_a_message_are_no_fault(built):
    built.run("verify", "public")


@pytest.mark.parametrize("field", ["left", "message"])
def test_an_altered_text_is_found_beside_them(built, field):
    def edit(record):
        test = record["verification"]["broken"]["tests"][TEST]
        test[field] = test[field].replace("700", "699") if field == "left" else "All is well."

    said = built.run("verify", forged(built, edit), status=1).stderr
    assert f"the `{field}` of `{TEST}` in broken is not" in said


@pytest.mark.parametrize(
    ("recorded", "fresh", "excused"),
    [
        ("due 2019-01-02: 500", "due 2024-11-30: 500", True),
        ("[datetime.date(2019, 1, 2), 500]", "[datetime.date(2024, 11, 30), 500]", True),
        ("due 2019-01-02: 501", "due 2024-11-30: 500", False),
    ],
)
def test_a_date_may_be_that_of_another_day(recorded, fresh, excused):
    assert could_be_chance(recorded, fresh, {"a.py": b"date.today()"}, lambda: fresh) is excused
    assert not could_be_chance(recorded, fresh, {"a.py": b"uuid4()"}, lambda: fresh)


def with_runner(line):
    def edit(record):
        record["provenance"]["tools"] = {"pytest": "6.2.5"}
        stage = record["implementations"]["broken"]
        stage["source"] = stage["source"].replace(RUNNER_MARK, f"{RUNNER_MARK}{line}\n")

    return edit


def test_another_runner_and_another_pytest_are_no_fault(built):
    said = built.run("verify", forged(built, with_runner("# mended"))).stderr
    assert "Another release of the builder wrote T-001." in said and "the runner in" in said


@guarded("namespaces")
def test_another_runner_is_started(built):
    said = built.run("verify", forged(built, with_runner("raise SystemExit(0)")), status=1).stderr
    assert "started alone, the broken script of T-001 contradicts its record" in said


@guarded("namespaces")
def test_check_finds_a_script_that_contradicts_its_record(archive):
    tells = "import sys\nif not any(m.startswith('site_builder') for m in sys.modules): 1 / 0\n"
    archive.family(variants=1, attempt=None, generate=None, broken=tells + BROKEN)
    assert "started alone, the broken script" in archive.run("check", status=1).stderr
    said = archive.spawn("check", SITE_BUILDER_DISABLE="namespaces").stderr
    assert said.count("No script was started") == 1


def test_a_records_private_source_is_kept_and_not_linked(archive):
    address = "https://git.corp.internal/pages"
    archive.add_record(foreign_record(variants=1, attempt=None, source=address))
    archive.run("build")
    assert address in json.dumps(archive.record("XR-0101")["source"])
    assert f'href="{address}' not in archive.page("XR-0101")
    archive.run("verify", "public")
