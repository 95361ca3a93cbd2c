"""`verify` passes what the builder wrote, and names the case of whatever was changed."""

import base64
import io
import json
import shutil
import zipfile
import zlib

import pytest
from driver import SECRET, Archive, foreign_record

from site_builder import api
from site_builder.common.files import sha256
from site_builder.members.roster import open_keyring
from site_builder.options import Options
from site_builder.render.family_files import unpack_variants
from site_builder.render.records import case_digest, zipped


def build(folder, layout):
    archive = Archive(folder, SITE_BUILDER_SECRET=SECRET)
    archive.write("site.toml", f'layout = "{layout}"\n')
    archive.family(keys='repair = "members"', generate=None)
    archive.family("open", "U-001", variants=1, attempt=None)
    archive.add_record(foreign_record(variants=2, attempt=None))
    archive.code = archive.run("members", "invite", "reader").stdout.split()[-1]
    archive.run("build")
    return archive


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return {name: build(tmp_path_factory.mktemp(name), name) for name in ("full", "compact")}


def copy(archive, tmp_path):
    return shutil.copytree(archive.public, tmp_path / "site")


def faults(target, code=None):
    report = api.verify(target, Options(jobs=1), code=code)
    return [f"{each.cause} {each.remedy}" for each in report.problems if not each.warning]


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def plain_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


# Each of these gives a change: a function from a file's bytes to its new bytes, or to None.
def swap(old, new):
    def change(data):
        assert old.encode() in data
        return data.replace(old.encode(), new.encode(), 1)

    return change


def put(data):
    return lambda _: data


def inside(name, change, new_sums=True):
    def rezip(data):
        files = unzipped(data)
        files[name] = change(files.get(name))
        files = {name: data for name, data in files.items() if data is not None}
        return (
            zipped({n: d for n, d in files.items() if n != "SHA256SUMS"})
            if new_sums
            else plain_zip(files)
        )

    return rezip


def forged(edit):
    """Edit the last record, and give it digests that fit."""

    def change(data):
        *others, record = map(json.loads, data.splitlines())
        edit(record)
        for script in record["implementations"].values():
            script["sha256"] = sha256(script["source"])
        record["sha256"] = case_digest(record)
        return "".join(json.dumps(each) + "\n" for each in (*others, record)).encode()

    return change


def other_actual(record):
    record["verification"]["broken"]["observations"][0]["actual"] = 77


def other_python(record):
    other_actual(record)
    record["provenance"]["python"] = "3.2.1"


def other_fixtures(record):
    script = record["implementations"]["broken"]
    script["source"] = script["source"].replace("one over", "two over")


def other_stdout(record):
    record["verification"]["broken"]["stdout"] = "{}\n"


def in_variants(change):
    def repack(data):
        pages = {k: change(v.encode()).decode() for k, v in unpack_variants(data, 1 << 24).items()}
        packed = base64.b64encode(zlib.compress(json.dumps(pages).encode()))
        return b'window.caseVariants="%s";\n' % packed

    return repack


def apply(path, change):
    data = change(path.read_bytes() if path.exists() else None)
    path.unlink() if data is None else path.write_bytes(data)


CELL = swap("<td>Failed</td>", "<td>Passed</td>")
FULL = [
    ("broken.py.txt", swap("//", "/"), "not the record's"),
    ("attempt.py.txt", put(None), "cannot be read"),
    ("fixed.py.txt", put(b"pass"), "no part of the case"),
    ("case.json", put(None), "cannot be read"),
    ("case.json", put(b"[1]"), ""),
    ("case.json", lambda data: data[:500], ""),
    ("case.json", swap("Floor division", "Long division"), "case digest is not"),
    ("case.json", swap('"id":"T-0', '"id":"T-9'), "not the record that"),
    ("case.json", swap('"format":3,', ""), "not the record that"),
    ("case.json", swap("total // size", "total / size"), "sha256 of the broken script"),
    ("case.json", swap('"check":"one over"', '"check":"one over","x":"\\ud800"'), ""),
    ("case.json", forged(other_actual), "fresh run contradicts"),
    ("case.json", forged(other_python), "Python 3.2.1"),
    ("case.json", forged(other_fixtures), "not the one that its code"),
    ("case.json", forged(other_stdout), "prints something other"),
    ("case.json", forged(lambda record: record.update(checks=9)), "another case digest"),
    ("case.json", forged(lambda record: record.pop("verification")), "has no observations"),
    ("case.json", forged(lambda record: record.update(title="Other")), "title on the page"),
    ("index.html", CELL, "broken table on the page"),
    ("index.html", swap('data-check="broken table"', ""), "has no broken table"),
    ("index.html", swap('"digest" data-copy>', '"digest" data-copy>0'), "digest on the page"),
    ("index.html", swap('"broken code">', '"broken code">x'), "broken code on the page"),
    ("index.html", swap("newly broken", "repaired"), "matrix on the page"),
    ("index.html", put(b"<![odd[ x ]]>"), "has no"),
    ("index.html", put(None), "cannot be read"),
    ("{id}.zip", put(None), "cannot be read"),
    ("{id}.zip", lambda data: data[:-30], "damaged"),
    ("{id}.zip", inside("broken.py", swap("//", "/")), "not the record's script"),
    ("{id}.zip", inside("case.json", forged(other_stdout)), "not the site's case.json"),
]
CHANGED_CASES = {f"T-{n:03}": change for n, change in enumerate(FULL, 2)}
COMPACT = [
    ("T-001/T-001.zip", inside("records.jsonl", forged(other_actual)), "T-002", "contradicts"),
    ("T-001/T-001.zip", inside("records.jsonl", lambda d: d.splitlines()[0]), "T-002", "once"),
    ("T-001/T-001.zip", put(None), "T-001", "cannot be read"),
    ("T-001/index.html", CELL, "T-001", "broken table on the page"),
    ("T-001/variants.js", in_variants(CELL), "T-002", "broken table on the page"),
    ("T-001/variants.js", lambda data: data + b"alert(1)", "T-001", "damaged"),
    ("T-002/index.html", swap("broken 2/3", "broken 3/3"), "T-002", "broken score"),
    ("T-002/case.json", put(b"{}"), "T-002", "no part of the case"),
]
BUNDLE = [
    (inside("broken.py", swap("//", "/")), "not the record's script"),
    (inside("fixed.py", put(None)), "fixed.py is missing"),
    (inside("json.py", put(b"pass")), "json.py does not belong"),
    (inside("README.md", put(b"Other"), new_sums=False), "does not agree with SHA256SUMS"),
    (inside("SHA256SUMS", put(None), new_sums=False), "SHA256SUMS is missing"),
    (inside("case.json", swap('"format":3,', "")), ""),
    (inside("case.json", swap('"category":"Paging"', '"category":7')), "category"),
    (inside("case.json", forged(other_python)), "Python 3.2.1"),
]


def assert_reported(found, case_id, words):
    assert any(case_id in cause and words in cause for cause in found), found


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_an_honest_site_passes(built, layout, tmp_path):
    archive = built[layout]
    elsewhere = Archive(tmp_path)
    done = elsewhere.run("verify", archive.public)
    assert "Verified 5 cases, 8 runs" in done.stdout
    assert "sealed parts are not checked" in done.stderr
    done = elsewhere.run("verify", archive.public, "--code", archive.code.lower())
    assert "Verified 5 cases, 14 runs" in done.stdout
    assert "sealed" not in done.stderr
    for bundle in archive.public.glob("cases/*1/*.zip"):
        assert faults(bundle) == []


@pytest.fixture(scope="module")
def faults_in_full(tmp_path_factory):
    """Each change is made to a variant of its own, so that one run of `verify` judges them all."""
    archive = Archive(tmp_path_factory.mktemp("changed"), SITE_BUILDER_SECRET=SECRET)
    archive.family(keys='repair = "members"', generate=None, variants=len(FULL) + 1)
    archive.run("members", "invite", "reader")
    archive.run("build")
    for case_id, (name, change, _) in CHANGED_CASES.items():
        apply(archive.public / "cases" / case_id / name.format(id=case_id), change)
    return faults(archive.public / "cases/T-002")


@pytest.mark.parametrize("case_id", CHANGED_CASES)
def test_a_change_in_the_full_layout(faults_in_full, case_id):
    *_, words = CHANGED_CASES[case_id]
    assert_reported(faults_in_full, case_id, words)
    assert not any("T-001" in cause for cause in faults_in_full)


@pytest.mark.parametrize(("name", "change", "case_id", "words"), COMPACT)
def test_a_change_in_the_compact_layout(built, tmp_path, name, change, case_id, words):
    cases = copy(built["compact"], tmp_path) / "cases"
    apply(cases / name, change)
    assert_reported(faults(cases / "T-002"), case_id, words)


@pytest.mark.parametrize(("change", "words"), BUNDLE)
def test_a_change_in_a_bundle(built, tmp_path, change, words):
    path = shutil.copy(built["full"].public / "cases/U-001/U-001.zip", tmp_path / "download.zip")
    apply(path, change)
    assert_reported(faults(path), "U-001", words)


def test_one_run_names_every_changed_case_and_exits_1(built, tmp_path):
    cases = copy(built["full"], tmp_path) / "cases"
    apply(cases / "XR-0102/broken.py.txt", swap("N = 2", "N = 1"))
    shutil.rmtree(cases / "T-002")
    shutil.copytree(cases / "U-001", cases / "U-009")
    done = Archive(tmp_path).run("verify", "site", status=1)
    named = {line.split(": ")[1] for line in done.stderr.splitlines() if line.startswith("site/")}
    assert named == {"XR-0102", "T-002", "U-009"}


def test_a_case_passes_when_copied_out_or_zipped_again(built, tmp_path):
    folder = shutil.copytree(built["full"].public / "cases/U-001", tmp_path / "U-001")
    files = unzipped((folder / "U-001.zip").read_bytes())
    again = tmp_path / "again.zip"
    again.write_bytes(plain_zip({f"U-001/{name}": data for name, data in files.items()}))
    assert faults(folder) == faults(again) == []
    assert_reported(faults(tmp_path), "", "neither a built site")


@pytest.mark.parametrize("name", ["../up.py", "/root.py", "C:/drive.py", "..\\up.py", "BROKEN.PY"])
def test_a_bundle_with_an_odd_path_is_refused(built, tmp_path, name):
    path = shutil.copy(built["full"].public / "cases/U-001/U-001.zip", tmp_path / "odd.zip")
    apply(path, inside(name, put(b"pass")))
    assert_reported(faults(path), "", "the bundle is refused")


def test_a_bundle_that_expands_hugely_is_refused(tmp_path):
    with (
        zipfile.ZipFile(
            tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("case.json", "w") as member,
    ):
        for _ in range(257):
            member.write(bytes(1 << 20))
    assert "expands past the limit" in Archive(tmp_path).run("verify", "big.zip", status=1).stderr


@pytest.mark.parametrize("layout", ["full", "compact"])
def test_changed_sealed_files_are_found_with_a_code(built, tmp_path, layout):
    site, code = copy(built[layout], tmp_path), built[layout].code
    first, label = site / "cases/T-001", "cases/T-002/repair.sealed"
    key = open_keyring((site / "members/keys.json").read_bytes(), code)
    part = zlib.decompress(key.open(label, (site / label).read_bytes()))
    for data, words in [
        ((first / "repair.sealed").read_bytes(), "for another case"),
        (key.seal(label, b"no zlib"), "what it holds is damaged"),
        (key.seal(label, zlib.compress(swap("Passed", "Failed")(part))), "fixed table"),
    ]:
        (site / label).write_bytes(data)
        assert_reported(faults(first, code), "T-002", words)
    for path in site.glob("cases/*/*.sealed"):
        path.unlink()
    assert_reported(faults(first, code), "T-001", "cannot be read")
    assert_reported(faults(first, "AAAA"), "", "wrong, or it was revoked")
    (site / "members/keys.json").write_text("[]")
    assert_reported(faults(first, code), "", "key file is damaged")
