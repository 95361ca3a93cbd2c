"""Where case code cannot be kept from files and the network, it runs only if the user says so."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from driver import BROKEN, FIXED, ROOT, Archive, environment, foreign_record
from previewing import serving

import site_builder
from site_builder import MachineError, Options

NOTICE = "Not enforced on this machine"
BARE = {"SITE_BUILDER_DISABLE": "namespaces,landlock", "SITE_BUILDER_REQUIRE_SANDBOX": ""}
COMMANDS = [
    "build",
    "check",
    "verify public",
    "score samples.jsonl",
    "export --out tasks",
    "new --from-git repo HEAD",
    "import --as-family record.json",
]


def repository_with_a_fix(folder):
    folder.mkdir()
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    for code, test in ((BROKEN, "20, 10"), (FIXED, "11, 10")):
        (folder / "lib.py").write_text(code)
        text = f"from lib import solve\ndef test_pages():\n    assert solve({test}) == 2\n"
        (folder / "test_lib.py").write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "Fix the count of pages"], check=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("built"))
    archive.family(variants=1, attempt=None, generate=None)
    archive.run("build")
    return archive


@pytest.fixture
def bare(built, archive, monkeypatch):
    """A built archive with something for each command, on a machine with no sandbox."""
    shutil.copytree(built.folder, archive.folder, dirs_exist_ok=True)
    (archive.folder / "samples.jsonl").write_text(
        json.dumps({"task_id": "T-001", "solution": FIXED})
    )
    (archive.folder / "record.json").write_text(json.dumps(foreign_record()))
    for name, value in BARE.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(archive.folder)
    return archive


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_stops_unless_it_is_told_to_go_on(bare, command):
    if "repo" in command:
        repository_with_a_fix(bare.folder / "repo")
    for missing in ("Landlock", "seccomp"):
        switch = f"namespaces,{missing.lower()}"
        said = bare.run(*command.split(), status=3, SITE_BUILDER_DISABLE=switch).stderr
        assert f"({missing})" in said and "--no-require-sandbox" in said
    assert NOTICE in bare.run(*command.split(), "--no-require-sandbox").stderr


def test_the_variable_goes_on_too_and_the_option_overrules_it(bare):
    assert NOTICE in bare.run("build", SITE_BUILDER_REQUIRE_SANDBOX="0").stderr
    bare.run("build", "--require-sandbox", status=3, SITE_BUILDER_REQUIRE_SANDBOX="0")
    assert "`landlok`" in bare.run("check", status=2, SITE_BUILDER_DISABLE="landlok").stderr


def test_serve(bare):
    assert "--no-require-sandbox" in bare.spawn("serve", "--port", "0", status=3).stderr
    with serving(bare.command("serve", "--no-require-sandbox"), bare.folder) as server:
        assert NOTICE in "".join(server.first_lines)
        assert server.get("/cases/T-001/").status == 200


@pytest.mark.parametrize(
    ("name", "first"),
    [("build", "public"), ("check", ()), ("verify", "public"), ("export", "tasks")],
)
def test_a_function_of_the_api(bare, name, first):
    function = getattr(site_builder, name)
    with pytest.raises(MachineError, match="SITE_BUILDER_REQUIRE_SANDBOX=0"):
        function(first, Options(jobs=1))
    report = function(first, Options(jobs=1, require_sandbox=False))
    assert report.ok and NOTICE in "".join(report.notices)


def test_scoring_by_the_api(bare):
    with pytest.raises(MachineError, match="--no-require-sandbox"):
        site_builder.score("samples.jsonl", Options(jobs=1))
    with pytest.raises(MachineError, match="--no-require-sandbox"):
        site_builder.Grader(Options(jobs=1))
    trusting = Options(jobs=1, require_sandbox=False)
    assert NOTICE in "".join(site_builder.score("samples.jsonl", trusting).report.notices)
    with site_builder.Grader(trusting) as grader:
        assert grader.grade("T-001", FIXED).passed
        assert NOTICE in "".join(grader.report.notices)


def test_the_inspect_task(bare, monkeypatch, caplog):
    from site_builder.benchmark.inspect_task import repair

    with pytest.raises(MachineError, match="SITE_BUILDER_REQUIRE_SANDBOX=0"):
        repair()
    assert len(repair(require_sandbox=False).dataset) == 1
    assert NOTICE in caplog.text
    monkeypatch.setenv("SITE_BUILDER_REQUIRE_SANDBOX", "0")
    assert len(repair().dataset) == 1


def test_commands_that_run_nothing_still_work(bare):
    for command in ("init other", "new Blank", "members list", "import record.json"):
        assert NOTICE not in bare.run(*command.split()).stderr


def test_new_stops_if_only_a_run_can_tell_the_next_id(bare):
    bare.write("site.toml", 'id_prefix = "XR-"\n')
    bare.add_record(foreign_record())
    bare.run("new", "Blank", status=3)
    assert NOTICE in bare.run("new", "Blank", "--no-require-sandbox").stderr


def test_the_digest_of_the_shipped_archive_is_current():
    done = subprocess.run([sys.executable, "scripts/trust.py", "shipped"], cwd=ROOT)
    assert done.returncode == 0, "Review content/, and run: python scripts/trust.py renew"


@pytest.fixture
def checkout(archive):
    """The scripts, with no git and an archive of one family as the shipped one."""
    shutil.copytree(ROOT / "scripts", archive.folder / "scripts")
    (archive.folder / "scripts/setup").write_text("#!/bin/sh\n")
    python = archive.folder / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    archive.family(variants=1, attempt=None, generate=None)
    subprocess.run([python, "scripts/trust.py", "renew"], cwd=archive.folder, check=True)
    return archive


def script(checkout, name, *arguments):
    command = [checkout.folder / "scripts" / name, *arguments]
    return subprocess.run(command, env=environment(**BARE), capture_output=True, text=True)


def test_the_build_script_goes_on_for_the_shipped_archive_alone(checkout):
    done = script(checkout, "build")
    assert done.returncode == 0 and NOTICE in done.stderr
    for folder in ("other", "private"):
        shutil.copytree(checkout.content, checkout.folder / folder)
    for arguments in (["--content", "other"], ["--cont=other"], ["--private", "private"]):
        assert script(checkout, "build", *arguments).returncode == 3
    added = checkout.write("cases/pages/.added", "")
    assert script(checkout, "build").returncode == 3
    os.remove(added)
    checkout.write("cases/pages/broken.py", BROKEN + "\n")
    assert script(checkout, "build").returncode == 3


def test_the_test_script_goes_on_with_a_notice(checkout):
    (checkout.folder / "tests/browser/node_modules").mkdir(parents=True)
    shutil.copy(ROOT / "tests/support/driver.py", checkout.folder / "tests")
    (checkout.folder / "tests/test_one.py").write_text(
        "from driver import Archive\n"
        "def test_one(tmp_path):\n"
        "    archive = Archive(tmp_path)\n"
        "    archive.family(variants=1)\n"
        f"    assert {NOTICE!r} in archive.run('build').stderr\n"
    )
    done = script(checkout, "test", "--numprocesses", "0", "tests/test_one.py")
    assert done.returncode == 0 and "cannot confine" in done.stderr, done.stdout
