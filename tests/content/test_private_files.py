"""What a family keeps out of the site, and how its author asks for more."""

import shutil
import zipfile

import pytest
from driver import BODY, BROKEN, EPOCH, ROOT, Archive, tree
from format_2_tools import assert_scripts_agree, family

from site_builder.content.scan import Scan
from site_builder.model import Site

TOKEN = "ghp" + "_" + "a1B2" * 9  # in pieces, so that no scanner takes this file for a leak
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 9\n"
PROJECT = {
    "broken/lib.py": "def inc(x):\n    return x\n",
    "fixed/lib.py": "def inc(x):\n    return x + 1\n",
    "tests/test_a.py": "from lib import inc\ndef test_inc():\n    assert inc(1) == 2\n",
}
HELD = 'repair = "members"'


def refused(archive, private=None):
    """The one problem of the first pass, which leaves the family `pages` out."""
    scan = Scan(archive.content, Site(), private)
    [problem] = scan.problems
    assert not problem.warning
    assert private or "pages" not in [source.name for source in scan.sources]
    return str(problem).rpartition("/pages/")[2] if not private else str(problem)


def names_read(archive):
    scan = Scan(archive.content, Site())
    assert scan.problems == []
    return {name for source in scan.sources for name, _ in source.pieces}


def bundled(archive, case_id="T-001"):
    return zipfile.ZipFile(archive.public / f"cases/{case_id}/{case_id}.zip").namelist()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("shared/.env", "A=1", "looks like a secret"),
        ("broken/certs/test.key", "1", "looks like a secret"),
        ("tests/settings.py", f"T = '{TOKEN}'", "looks like a secret"),
        ("attempt.py", f"T = '{TOKEN}'", "looks like a secret"),
        ("tests/held-out/test_h.py", "", "only held-out/ beside case.md"),
        ("shared/more/Held_Out/test_h.py", "", "only held-out/ beside case.md"),
    ],
)
def test_a_private_file_is_a_problem_until_it_is_included(archive, name, text, words):
    family(archive, PROJECT | {name: text})
    message = refused(archive)
    assert message.startswith(f"{name}:1: ") and words in message
    assert f'add "{name}" to `include' in message and TOKEN not in message
    family(archive, {}, keys=f'include = ["./{name}"]')
    assert name in names_read(archive)


@pytest.mark.parametrize(("link", "target"), [("a.ini", "../.env"), ("a", "../.ssh")])
def test_the_name_of_a_links_target_counts(archive, link, target):
    folder = family(archive, PROJECT | {".env": "A=1", ".ssh/deploy": "1"})
    assert ".env" not in names_read(archive)
    (folder / "tests" / link).symlink_to(target)
    assert f"this is a link to {target[3:]}" in refused(archive)


def test_a_secret_in_the_private_folder_is_a_problem_too(archive):
    family(archive, {"broken.py": BROKEN}, keys=HELD)
    (archive.folder / "private/pages/fixed").mkdir(parents=True)
    (archive.folder / "private/pages/fixed/.env").write_text("A=1")
    assert "looks like a secret" in refused(archive, archive.folder / "private")


def test_a_build_that_keeps_going_leaves_the_family_out(archive):
    family(archive, PROJECT | {"shared/.env": "A=1"})
    archive.family("other", "T-011")
    archive.run("build", "--keep-going", status=1)
    assert sorted(path.name for path in (archive.public / "cases").glob("T-*")) == [
        "T-011",
        "T-012",
    ]


@pytest.mark.parametrize(
    ("link", "target", "keys"),
    [
        ("shared/reference.py", "../fixed/lib.py", f'{HELD}\ninclude = ["shared/reference.py"]'),
        ("shared/reference", "../fixed", HELD),
        ("attempt", "fixed", HELD),
        ("attempt.py", "../other/fixed.py", ""),
        ("tests/test_b.py", "../held-out/test_h.py", ""),
    ],
)
def test_a_public_link_to_a_held_file_is_a_problem(archive, link, target, keys):
    folder = family(archive, PROJECT | {"shared/a": "", "held-out/test_h.py": ""}, keys=keys)
    archive.family("other", "T-011", keys=HELD)
    (folder / link).symlink_to(target)
    message = refused(archive)
    assert message.startswith(link) and "a link to a held one" in message


def test_links_that_publish_nothing_held_are_followed(archive):
    folder = family(archive, PROJECT)
    (folder / "attempt").symlink_to("fixed")
    other = family(archive, PROJECT, "other", "T-011", HELD)
    (other / "fixed-again").symlink_to("fixed")
    assert {"attempt/lib.py", "fixed-again/lib.py"} <= names_read(archive)


def test_hidden_and_included_files_are_run_published_and_imported(archive, tmp_path):
    reads = "def inc(x):\n    return x + int(open('.step').read())\n"
    files = {"broken/lib.py": reads, "broken/.step": "0", "fixed/lib.py": reads, "fixed/.step": "1"}
    litter = {"shared/.git/config": "", "shared/.idea/a.xml": "", "tests/.DS_Store": ""}
    archive.env["SOURCE_DATE_EPOCH"] = EPOCH
    family(
        archive, PROJECT | files | litter | {"shared/.env": "A=1"}, keys='include = ["shared/.env"]'
    )
    archive.run("build", "--strict")
    assert assert_scripts_agree(archive) == {"broken": ["wrong"], "fixed": ["passed"]}
    hidden = {name for name in bundled(archive) if "/." in name}
    assert hidden == {"broken/.step", "fixed/.step", "shared/.env"}
    archive.run("verify", "public")
    other = Archive(tmp_path / "other", **archive.env)
    other.run("import", archive.public / "cases/T-001/T-001.zip")
    other.run("build")
    assert other.record()["sha256"] == archive.record()["sha256"]
    archive.write("cases/pages/shared/.later", "1")
    archive.run("build")
    assert "shared/.later" in bundled(archive)


def test_a_family_made_of_a_bundle_includes_what_the_bundle_did(archive, tmp_path):
    keys = 'format = 2\ninclude = ["broken.py"]'
    archive.family(keys=keys, variants=1, broken=f"T = '{TOKEN}'\n{BROKEN}")
    archive.run("build")
    other = Archive(tmp_path / "other")
    other.run("import", "--as-family", archive.public / "cases/T-001/T-001.zip")
    assert "broken.py" in names_read(other)


def test_a_hidden_file_that_the_previous_site_left_out_is_not_published_unasked(archive):
    release = ROOT / "tests/frozen/release-1.1"
    shutil.unpack_archive(release / "full.zip", archive.public)
    before = tree(archive.public)
    family(archive, PROJECT | {"shared/.notes": "mine"}, id="T-021")
    family(archive, PROJECT | {"shared/.defaults": "1"}, "new", "T-101")
    for options in ((), ("--keep-going",)):
        said = archive.run("build", *options, status=1).stderr
        assert "shared/.notes:1: an earlier release left" in said and ".defaults" not in said
        assert tree(archive.public) == before
    family(archive, {}, id="T-021", keys='include = ["shared/.notes"]')
    archive.run("build")
    assert "shared/.notes" in bundled(archive, "T-021")


def test_an_earlier_builder_in_the_archive_is_evidence_too(archive):
    family(archive, PROJECT | {"shared/.notes": "mine"})
    archive.write("../.builder/site_builder/load/text.py", "")
    for command in ("check", "build"):
        assert "an earlier release left" in archive.run(command, status=1).stderr


@pytest.mark.parametrize(
    "name",
    [
        "cases/pages/shared/data.bin",
        "cases/pages/case.md",
        "cases/pages/plot.png",
        "cases/more.jsonl",
        "static/report.pdf",
    ],
)
def test_an_lfs_pointer_is_named_and_never_published(archive, name):
    archive.family(keys="format = 2", body=f"![A plot](plot.png)\n{BODY}", variants=1)
    archive.write("cases/pages/plot.png", b"image")
    archive.write(name, POINTER)
    said = archive.run("build", "--keep-going", status=1).stderr
    assert f"{name}:1: this is a Git LFS pointer" in said
    assert POINTER.encode() not in tree(archive.public).values()


@pytest.mark.parametrize(
    ("target", "keys", "status"),
    [(".env", "", 1), ("fixed.py", HELD, 0), ("held-out/plot.png", "", 0)],
)
def test_an_image_does_not_publish_the_private_file_that_it_links_to(archive, target, keys, status):
    folder = archive.family(keys=f"format = 2\n{keys}", body=f"![A](plot.png)\n{BODY}", variants=1)
    archive.write("cases/pages/.env", "A=1")
    archive.write("cases/pages/held-out/plot.png", b"image")
    (folder / "plot.png").symlink_to(target)
    assert "plot.png" in archive.run("build", "--keep-going", status=status).stderr
    assert archive.page() and not (archive.public / "assets/images").exists()


def test_a_private_source_is_left_out_and_never_quoted(archive):
    private = '"https://10.0.0.5/made-up", "https://me:made-up@example.org/a"'
    archive.family(keys=f'source = [{private}, "https://example.org/1"]', variants=1)
    said = archive.run("build").stderr
    assert "case.md:6: warning: `source` has an address" in said and "made-up" not in said
    assert archive.record()["source"] == ["https://example.org/1"]
    assert not any(b"made-up" in data for data in tree(archive.public).values())


def test_the_advice_on_yaml_quotes_no_token(archive):
    archive.write("cases/pages/case.md", "---\nsource: https://made-up@example.org/a\n---\n")
    said = archive.run("check", status=1).stderr
    assert "is YAML" in said and "made-up" not in said


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        (f'[extra]\nteam = "a"\n{HELD}', "repair"),
        ('[extra]\nteam = "a"\ntags = []', "tags"),
        ('[[extra.links]]\ntitle = "a"\ndraft = true', "draft"),
    ],
)
def test_our_own_key_below_extra_is_a_problem(archive, keys, key):
    family(archive, PROJECT, keys=keys)
    assert refused(archive).startswith(f"case.md:8: the builder's key `{key}` is below [extra]")


def test_our_own_key_below_extra_is_a_problem_in_site_toml(archive):
    archive.write("site.toml", f'[extra]\nteam = "a"\n{HELD}\n')
    assert "site.toml:3: the builder's key `repair`" in archive.run("build", status=1).stderr
