"""A missing line never publishes a held repair."""

import json
import shutil

import pytest
from driver import FIXED, GENERATE, ROOT, SECRET, foreign_record, tree

import site_builder

HELD, PUBLIC = 'repair = "members"', 'repair = "public"'
RELEASE = ROOT / "tests/frozen/release-1.0"


@pytest.fixture
def archive(archive):
    archive.env["SITE_BUILDER_SECRET"] = SECRET
    return archive


def say(archive, site, own):
    archive.write("site.toml", site)
    archive.family(keys=own, variants=1, attempt=None, generate=None)


def refused(archive, *command):
    before = tree(archive.public)
    said = archive.run(*command or ["build"], status=1).stderr
    assert tree(archive.public) == before
    assert "as held, and no line" in said
    assert PUBLIC in said
    return said


@pytest.mark.parametrize("witness", ["content/members.json", "public"])
@pytest.mark.parametrize(
    ("before", "omitted", "declared", "blamed"),
    [
        ((HELD, ""), ("", ""), (PUBLIC, ""), "site.toml"),
        ((HELD, ""), ("", ""), ("", PUBLIC), "site.toml"),
        (("", HELD), ("", ""), ("", PUBLIC), "case.md"),
        ((PUBLIC, HELD), (PUBLIC, ""), (PUBLIC, PUBLIC), "case.md"),
    ],
)
def test_only_a_declaration_publishes(archive, witness, before, omitted, declared, blamed):
    say(archive, *before)
    archive.run(*(["build"] if witness == "public" else ["members", "invite", "reader"]))
    if witness == "public":
        (archive.content / "members.json").unlink()
    say(archive, *omitted)
    assert f"{blamed}:1: {witness} shows the repair of T-001" in refused(archive)
    say(archive, *declared)
    archive.run("build")
    assert "fixed" in archive.record()["implementations"]
    say(archive, *omitted)  # it is public now, and needs the line no longer
    archive.run("build")


def test_no_command_gets_round_it(archive):
    say(archive, HELD, "")
    archive.run("members", "invite", "reader")
    archive.family("later", "T-011", variants=1)
    (archive.content / "cases/pages").rename(archive.content / "cases/renamed")
    (archive.content / "site.toml").unlink()
    assert "T-001 and 1 more" in refused(archive, "build", "--keep-going")
    for command in (["invite", "second"], ["revoke", "reader"], ["record"]):
        archive.run("members", *command)
    archive.env.clear()
    for command in (["build"], ["check", "T-011"], ["export", "--out", "tasks"]):
        refused(archive, *command)
    with pytest.raises(site_builder.ContentError, match="as held"):
        site_builder.check(options=site_builder.Options(content=archive.content))
    archive.write("members.json", "{")
    archive.run("build", "--keep-going", status=1)
    assert tree(archive.public) == {}


def test_a_build_records_what_was_held_after_the_invitation(archive):
    say(archive, "", "")
    archive.run("members", "invite", "reader")
    assert "members.json" not in archive.run("build").stderr
    say(archive, "", HELD)
    assert "Commit it" in archive.run("build").stderr
    shutil.rmtree(archive.content / "cases/pages")  # it stays held while it is away
    archive.run("build")
    shutil.rmtree(archive.public)
    say(archive, "", "")
    refused(archive)


def test_a_fresh_clone_knows_what_the_last_build_held(archive):
    archive.env.clear()
    say(archive, "", HELD)
    assert "Commit it" in archive.run("build").stderr
    shutil.rmtree(archive.public)
    shutil.rmtree(archive.folder / ".cache")
    say(archive, "", "")
    refused(archive)


def test_a_release_is_read_with_the_sites_number_of_variants(archive):
    archive.write("site.toml", f"{HELD}\nvariants = 6")
    case = archive.family(keys=f"more_ids = {[f'U-{n}' for n in range(5)]}") / "case.md"
    case.write_text(case.read_text().replace("variants = 2", ""))
    archive.run("members", "record")
    case.write_text(case.read_text().replace("more_ids", f"{PUBLIC}\nmore_ids"))
    assert "6 cases" in archive.run("check").stdout


def test_a_record_and_its_repair_stay_held(archive):
    archive.write("site.toml", HELD)
    archive.add_record(foreign_record(variants=1))
    archive.write("cases/XR-0101.fixed.py", FIXED)
    archive.run("build", SITE_BUILDER_SECRET="")
    archive.write("site.toml", "")
    refused(archive)


@pytest.mark.parametrize("kind", ["full", "compact"])
@pytest.mark.parametrize("bare", [False, True])
def test_a_site_of_the_first_release_is_a_witness(archive, kind, bare):
    shutil.unpack_archive(RELEASE / f"{kind}.zip", archive.public)
    shutil.copytree(RELEASE / "content", archive.content, dirs_exist_ok=True)
    if bare:  # as if built without the secret, and with templates of its own
        for path in archive.public.glob("cases/*/*.[sh][et][am]l*"):
            path.unlink()
    settings = archive.content / "site.toml"
    settings.write_text(f"{PUBLIC}\n{settings.read_text()}")
    for path in archive.content.glob("cases/*/case.md"):
        path.write_text(path.read_text().replace(HELD, ""))
    said = refused(archive)
    assert ("T-011" in said, "T-001" in said, "XR-0101" in said) == (True, False, False)


@pytest.mark.parametrize("command", [["build"], ["members", "record"]])
def test_a_list_of_the_first_release_gains_the_record(archive, command):
    say(archive, HELD, "")
    released = (RELEASE / "content/members.json").read_bytes()
    path = archive.write("members.json", released)
    done = archive.run(*command)
    assert "Commit it" in done.stdout + done.stderr
    held = {"site": "members", "families": ["T-001"]}
    assert json.loads(path.read_bytes()) == json.loads(released) | {"held": held}


def test_nothing_is_graded_without_the_held_files_unless_that_is_asked(archive):
    archive.family(keys=HELD, variants=1, fixed=None, generate=None, repair=None)
    table = "def solve(total, size):\n    return 10 // size and {11: 2, 10: 1}[total]\n"
    samples = archive.write("../s.jsonl", json.dumps({"task_id": "T-001", "solution": table}))
    refused = archive.run("score", samples, status=1)
    assert "cases/pages:1: this task's held files are absent" in refused.stderr
    assert not refused.stdout
    archive.run("export", "--out", "tasks", "--format", "harbor", "--include-held", status=1)
    with pytest.raises(site_builder.ContentError, match="held files are absent"):
        site_builder.Grader(site_builder.Options(content=archive.content))
    weaker = archive.run("score", samples, "--without-held-files")
    assert "published fixtures alone" in weaker.stderr
    archive.write("../private/pages/fixed.py", FIXED)
    archive.write("../private/pages/generate.py", GENERATE)
    done = archive.run("score", samples, "--private", "private", "--json")
    assert json.loads(done.stdout)["results"]["overfit"] == 1


@pytest.mark.parametrize("is_private", [True, False])
def test_held_files_in_a_repository_that_is_known_to_be_public_are_a_problem(archive, is_private):
    archive.family(keys=f"{HELD}\ndraft = true", variants=1)
    event = archive.write("../event.json", json.dumps({"repository": {"private": is_private}}))
    archive.env |= {"GITHUB_EVENT_PATH": str(event), "GITHUB_WORKSPACE": str(archive.folder)}
    said = archive.run("build", status=int(not is_private)).stderr
    assert "held files lie in the content folder" in said
    assert archive.public.exists() == is_private
