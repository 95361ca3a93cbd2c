"""Past a stated limit the refusal is clear, and it needs little memory and CPU time."""

import json
import subprocess
import zipfile

import pytest
from driver import BROKEN, Archive, environment, foreign_record
from loading_samples import edited, zip_of

from site_builder.common import limits
from site_builder.content.record_files import read_bundle
from site_builder.problems import ContentError

resource = pytest.importorskip("resource")
MIB = limits.MIB
CONTENT = {
    "huge.json": "over the limit of 64 MiB",
    "long.json": "over the limit of 16 MiB",
    "long-line.jsonl:2": "over the limit of 16 MiB",
    "deep.json": "nested too deeply",
    "deep-provenance.json": "nested too deeply",
    "digits.json": "too many digits",
    "script.json": "over the limit of 1 MiB for code",
    "endless.json": "more than 100 variants",
    "solver/broken.py": "over the limit of 1 MiB for code",
    "brackets/broken.py": "nested",
    "dotted/case.md": "nested too deeply",
    "arrays/case.md": "nested too deeply",
    "d/d/d/": "nest over 32 deep",
}
BUNDLES = {
    "bomb.zip": "expands past the limit of 256 MiB",
    "crowd.zip": "over 2,000 files",
    "escape.zip": "leads outside it",
    "cut.zip": "cut off",
}


def capped(archive, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 * MIB, 600 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    done = subprocess.run(
        archive.command(*arguments),
        cwd=archive.folder,
        env=environment(),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=cap,
    )
    assert done.returncode == 1, done.stderr
    return done.stderr.splitlines()


def with_provenance(case_id, text):
    return json.dumps(foreign_record(case_id, provenance={"a": "HERE"})).replace('"HERE"', text)


@pytest.fixture(scope="module")
def content_refusals(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("limits"))
    with archive.write("cases/huge.json", "{").open("r+b") as file:
        file.truncate(4096 * MIB)
    long = with_provenance("L-1", f'"{"x" * limits.FILE_BYTES}"')
    archive.write("cases/long.json", long)
    archive.write("cases/long-line.jsonl", f"{json.dumps(foreign_record(variants=1))}\n{long}\n")
    archive.write("cases/deep.json", with_provenance("D-1", "[" * 10**6 + "]" * 10**6))
    archive.write("cases/deep-provenance.json", with_provenance("P-1", "[" * 101 + "]" * 101))
    archive.write("cases/digits.json", with_provenance("N-1", "9" * 10**6))
    archive.write("cases/script.json", json.dumps(foreign_record("S-1", BROKEN + "1\n" * MIB)))
    endless = edited(foreign_record("E-1", variants=1), "cases[N - 1]", "(cases * N)[N - 1]")
    archive.write("cases/endless.json", json.dumps(endless))
    archive.family("solver", "T-100", broken=BROKEN + "1\n" * MIB)
    archive.family("brackets", "T-200", variants=1, broken="x = " + "(" * 10**5)
    archive.family("dotted", "T-300", "a." * 10**5 + "a = 1")
    archive.family("arrays", "T-400", "tags = " + "[" * 10**5)
    archive.write("cases/" + "d/" * 40 + "a.json", "{}")
    return capped(archive, "check", "--jobs", "1")


@pytest.mark.parametrize("name", CONTENT)
def test_content(content_refusals, name):
    [line] = [line for line in content_refusals if line.startswith(f"content/cases/{name}")]
    assert CONTENT[name] in line


def test_a_bundle_entry_without_a_name():
    data = zip_of({"NAMELESS": "{}"}).replace(b"NAMELESS", bytes(8))
    with pytest.raises(ContentError, match="the bundle is refused"):
        read_bundle(data, "a.zip")


def test_bundles(archive):
    with (
        zipfile.ZipFile(archive.folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, True, 1) as bomb,
        bomb.open("case.json", "w") as member,
    ):
        for _ in range(limits.BUNDLE_BYTES // MIB + 1):
            member.write(bytes(MIB))
    record = json.dumps(foreign_record())
    (archive.folder / "crowd.zip").write_bytes(zip_of({str(n): "" for n in range(2001)}))
    (archive.folder / "escape.zip").write_bytes(zip_of({"../case.json": record}))
    (archive.folder / "cut.zip").write_bytes(zip_of({"case.json": record})[:-30])
    lines = capped(archive, "import", *BUNDLES)
    for (name, words), line in zip(BUNDLES.items(), lines, strict=False):
        assert line.startswith(f"{name}:1: ") and words in line
    assert len(lines) >= len(BUNDLES) and not (archive.content / "cases").exists()
