"""Nothing held is readable in what a build leaves, and members get all of it."""

import hashlib
import io
import subprocess
import sys
import zipfile
import zlib

import msgspec
import pytest
from driver import (
    ATTEMPT,
    EPOCH,
    FIXED,
    REPAIR,
    SECRET,
    Archive,
    foreign_record,
    tree,
)

from site_builder.members.finder import readings, squeeze
from site_builder.members.roster import open_keyring

HELD = 'repair = "members"'
GENERATE = "def generate(rng):\n    return (31 + rng.randrange(1000) % 3, 4)\n"  # three inputs
MARKS = ["whole_pages", "rng.randrange(1000)", "further page of its own", "held-out 1"]


def opened(data):
    """Every reading of some bytes, and of those that a cache file packs."""
    yield from readings(data)
    for start in (0, 16):
        try:
            body = zlib.decompress(data) if not start else data[start:]
            pending = [msgspec.msgpack.decode(body)]
        except (zlib.error, ValueError, msgspec.DecodeError):
            continue
        while pending:
            item = pending.pop()
            if isinstance(item, bytes):
                yield from readings(item)
            elif isinstance(item, dict | list):
                pending += item.values() if isinstance(item, dict) else item


def holding(folder, marks=MARKS):
    wanted = [squeeze(mark.encode()) for mark in marks]
    return [
        name
        for name, data in tree(folder).items()
        if any(mark in text for text in opened(data) for mark in wanted)
    ]


def full_bundle(archive, case_id):
    key = open_keyring((archive.public / "members/keys.json").read_bytes(), archive.code)
    path = f"cases/{case_id}/bundle.sealed"
    return key.open(path, (archive.public / path).read_bytes())


@pytest.fixture(scope="module", params=["full", "compact"])
def private(request, tmp_path_factory):
    """A family and a record whose repairs are private, and a record that has its own."""
    folder = tmp_path_factory.mktemp("private")
    archive = Archive(folder, SITE_BUILDER_SECRET=SECRET, SOURCE_DATE_EPOCH=EPOCH)
    archive.write("site.toml", f'{HELD}\nshow_strength = true\nlayout = "{request.param}"\n')
    archive.family(fixed=None, generate=None, repair=None)
    archive.add_record(foreign_record(variants=2))
    own = foreign_record("XS-0101", variants=1, repair=REPAIR, harness=FIXED)
    fixed = foreign_record(broken=FIXED, variants=1)["implementations"]["broken"]
    own["implementations"]["fixed"] = fixed
    archive.add_record(own)
    for family in ("pages", "family-of-XR-0101"):
        for name, text in {"fixed.py": FIXED, "generate.py": GENERATE, "repair.md": REPAIR}.items():
            archive.write(f"../private/{family}/{name}", text)
    archive.code = archive.run("members", "invite", "a-reader-name").stdout.split()[-1]
    archive.run("build", "--private", "private")
    return archive


def test_nothing_held_is_readable(private):
    private.run("export", "--out", "export", "--private", "private")
    files = zipfile.ZipFile(io.BytesIO(full_bundle(private, "T-001")))
    digest = hashlib.sha256(files.read("T-001/fixed.py")).hexdigest()
    marks = [*MARKS, digest, "a-reader-name", private.code, SECRET]
    for folder in ("public", ".cache", "export"):
        assert holding(private.folder / folder, marks) == []
    assert len(holding(private.folder / "private")) == 6
    for case_id in ("T-001", "XR-0101", "XS-0101"):
        assert "The repair was run and verified" in private.page(case_id)


def test_a_cold_build_gives_the_same_bytes(private):
    private.run("build", "--private", "private", "--out", "again", "--cache", "cold")
    assert tree(private.folder / "again") == tree(private.public)


def test_a_fork_builds_the_same_records_and_claims_no_repair(private):
    done = private.run("build", "--out", "fork", "--cache", "forked", SITE_BUILDER_SECRET="")
    assert "SITE_BUILDER_SECRET is not set" in done.stderr
    fork, whole = tree(private.folder / "fork"), tree(private.public)
    assert not [name for name in fork if name.endswith((".sealed", "keys.json"))]
    bundles = [name for name in whole if name.endswith(".zip")]
    assert len(bundles) >= 3
    assert [fork[name] for name in bundles] == [whole[name] for name in bundles]
    assert b"No repair was run in this build" in fork["cases/T-001/index.html"]
    assert holding(private.folder / "fork") == holding(private.folder / "forked") == []


TABLE = "def solve(total, size):\n    return {11: 2, 10: 1, 21: 3, 20: 2}.get(total, 1 // size)\n"
SOLVERS = [
    (FIXED, "passed"),
    (TABLE, "overfit"),
    (ATTEMPT, "failed"),
    ("x = 1", "invalid"),
    ("(", "invalid"),
]


def test_the_scoring_harness_stands_alone(private, tmp_path):
    is_full = (private.public / "cases/T-001/case.json").exists()
    case_id, solvers = ("T-001", SOLVERS) if is_full else ("XR-0101", SOLVERS[:1])
    (tmp_path / "members.zip").write_bytes(full_bundle(private, case_id))
    private.run("verify", tmp_path / "members.zip")
    zipfile.ZipFile(tmp_path / "members.zip").extract("score.py", tmp_path)
    for solver, verdict in solvers:
        (tmp_path / "mine.py").write_text(solver)
        command = [sys.executable, "-I", "-S", "score.py", "mine.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.splitlines()[-1].startswith(verdict), done.stdout + done.stderr
        assert done.returncode == (verdict != "passed")
        assert verdict != "passed" or "held-out: 3 of 3 pass" in done.stdout


@pytest.mark.parametrize("secret", [SECRET, ""])
def test_a_repair_that_becomes_held_leaves_the_output_and_the_cache(archive, secret):
    archive.env["SITE_BUILDER_SECRET"] = secret
    archive.write("site.toml", "show_strength = true\n")
    archive.family(variants=1)
    archive.run("build")
    archive.run("check")
    assert holding(archive.public)
    assert holding(archive.folder / ".cache")
    archive.family(variants=1, keys=HELD)
    assert "held files lie in the content folder" in archive.run("build").stderr
    assert holding(archive.public) == holding(archive.folder / ".cache") == []
    record = archive.record()
    assert "member_only" in record
    assert "repair" not in record
    assert set(record["implementations"]) == set(record["verification"]) == {"broken", "attempt"}


def test_messages_say_nothing_of_a_held_file_unless_asked(archive):
    faulty = [
        {"fixed": "def solve(total, size):\n    return 'unsaid_1'\n"},
        {"fixed": "import unsaid_2\ndef solve(total, size): pass\n"},
        {"fixed": FIXED + "# FILL IN: unsaid_3\n"},
        {"generate": "def generate(rng):\n    raise KeyError('unsaid_4')\n"},
        {"fixed": "def solve(unsaid_5, unsaid_5): pass\n"},
    ]
    for number, files in enumerate(faulty, 1):
        archive.family(f"f{number}", f"T-00{number}", keys=HELD, variants=1, **files)
    archive.env |= {"SITE_BUILDER_SECRET": SECRET, "GITHUB_ACTIONS": "true"}
    for command in (["build"], ["check", "--json", "--strength"], ["check", "T-001"]):
        done = archive.run(*command, status=1)
        assert "unsaid" not in done.stdout + done.stderr
        assert "--show-held" in done.stdout + done.stderr
    assert holding(archive.folder / ".cache", ["unsaid"]) == []
    shown = archive.run("check", "--show-held", status=1).stderr
    assert [number for number in range(1, 6) if f"unsaid_{number}" not in shown] == []


def test_a_private_folder_must_match_a_held_family_and_only_add(archive):
    archive.family("open", variants=1, fixed=None)
    archive.family("twice", "U-001", keys=HELD, variants=1)
    for name in ("open", "twice", "twise"):
        archive.write(f"../private/{name}/fixed.py", FIXED)
    errors = archive.run("build", "--private", "private", status=1).stderr
    for words in ("the repair of `open` is public", "twice:1: a held file", "Did you mean `twice`"):
        assert words in errors
    assert "private/" not in errors
    told = archive.run("check", "--private", "private", "--show-held", status=1).stderr
    assert "private/twice/fixed.py:1: content/cases/twice/fixed.py is there already" in told
    assert "private/twise:1:" in told
