"""Families whose tests a command runs. Most are in the shell's language, which starts at once."""

import base64
import hashlib
import io
import json
import shutil
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from driver import SECRET, Archive, need
from format_2_tools import assert_scripts_agree, family, run_script, unpacked
from histories import everything_in
from scoring_tools import exported, scored

from site_builder.members.roster import KEYRING_PATH, open_keyring
from site_builder.sandbox import confinement
from site_builder.suites import command

KEYS = """command = '. tests/check.sh >"$REPORT"'\nreport = "tap"\n"""
CHECK = """
    . ./pages.sh
    expect() {
      got=$(pages "$2")
      [ "$got" = "$3" ] && echo "ok - $1" || printf "not ok - $1\\n#   got $got\\n"
      count=$((count + 1))
      after_a_test
    }
    expect "a full page" 10 1
    expect "a partial page" 11 2
    [ ! -f held-out/more.sh ] || . held-out/more.sh
    echo "1..$count"
"""


def solver(formula, after=":"):
    return f"pages() {{ echo $(({formula})); }}\nafter_a_test() {{ {after}; }}\n"


BROKEN, FIXED = solver("$1 / 10"), solver("($1 + 9) / 10")
OVERFIT = solver("$1 == 11 ? 2 : $1 / 10")
FILES = {
    "broken/pages.sh": BROKEN,
    "fixed/pages.sh": FIXED,
    "tests/check.sh": CHECK,
    "held-out/more.sh": 'expect "many pages" 95 10\n',
}


@pytest.fixture
def archive(tmp_path):
    need(confinement.has_namespaces(), "bubblewrap")
    return Archive(tmp_path)


def test_a_family_is_built_verified_and_tried_in_its_bundle(archive):
    family(archive, FILES, keys=KEYS)
    archive.run("build", "--strict")
    assert "The variants of a family" not in archive.page()
    outcomes = assert_scripts_agree(archive)
    assert outcomes == {"broken": ["passed", "wrong"], "fixed": ["passed", "passed"]}
    archive.run("verify", "public")
    page = archive.page()
    for text in ("got 1", "tests/check.sh:8", "no editor", "broken.py --edited"):
        assert text in page
    assert not list(archive.public.glob("cases/*/editor.zlib"))

    bundle = unpacked(archive)
    (bundle / "broken/pages.sh").write_text(FIXED)
    assert run_script(bundle / "broken.py", "--edited").returncode == 0


@pytest.mark.parametrize(("ending", "outcome"), [("exit 0", "wrong"), ("sleep 9", "timeout")])
def test_a_stage_that_stops_early_fails_the_tests_that_it_never_reports(archive, ending, outcome):
    attempt = solver("($1 + 9) / 10", after=ending)
    family(archive, FILES | {"attempt/pages.sh": attempt}, keys=KEYS + "limits.seconds = 0.4")
    archive.run("build")
    assert assert_scripts_agree(archive)["attempt"] == ["passed", outcome]


@pytest.mark.parametrize(
    ("repair", "cause"),
    [
        (solver("$1 / 10", after="exit 0"), "the test was not reported"),
        ("pages() {\n", "reports no test"),
        (FIXED + "trap 'exit 3' EXIT\n", "exits with status 3, although its tests pass"),
    ],
)
def test_a_repair_that_does_not_finish_is_a_problem(archive, repair, cause):
    family(archive, FILES | {"fixed/pages.sh": repair}, keys=KEYS)
    done = archive.run("build", status=1)
    assert cause in done.stderr
    assert "fixed/pages.sh" in done.stderr


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('command = "true"', "`command` needs `report`"),
        ('report = "tap"', "`report` needs `command`"),
        (KEYS + 'tools = ["../bin/sh"]', "`tools` has more than names"),
    ],
)
def test_keys_that_do_not_fit_are_named(archive, keys, cause):
    family(archive, FILES, keys=keys)
    assert cause in archive.run("build", status=1).stderr


def test_what_the_machine_lacks_is_named(archive):
    family(archive, FILES, keys=KEYS + 'tools = ["no-such-compiler"]')
    assert "`no-such-compiler`" in archive.run("build", status=3).stderr
    family(archive, FILES, keys=KEYS)
    done = archive.run("build", "--no-require-sandbox", status=3, SITE_BUILDER_DISABLE="namespaces")
    assert "Install bubblewrap" in done.stderr


def test_a_tool_shows_only_its_installation_and_a_new_version_runs_again(archive, monkeypatch):
    prefix = archive.folder / "toolbox"
    tool = prefix / "bin/measure"
    tool.parent.mkdir(parents=True)
    (prefix / "credentials.toml").write_text("private")
    keys = KEYS.replace("'.", f"'[ ! -e {prefix}/credentials.toml ] && measure && .")
    family(archive, FILES, keys=keys + 'tools = ["measure"]')
    monkeypatch.setenv("PATH", str(tool.parent), prepend=":")
    for version in ("1.2", "1.3"):
        tool.write_text(f"#!/bin/sh\necho measure {version}\n")
        tool.chmod(0o755)
        archive.spawn("build", "--jobs", "1")
        assert archive.record()["provenance"]["tools"] == {"measure": version}


def test_patches_are_scored_on_published_and_held_out_tests(archive):
    family(archive, FILES, keys=KEYS)

    def patch(text):
        new = "".join(f"+{line}\n" for line in text.splitlines())
        old = "".join(f"-{line}\n" for line in BROKEN.splitlines())
        return f"--- a/pages.sh\n+++ b/pages.sh\n@@ -1,2 +1,2 @@\n{old}{new}"

    answers = (FIXED, OVERFIT, solver("$1 / 10", after="exit 0"))
    samples = [{"task_id": "T-001", "patch": patch(text)} for text in answers]
    _, results = scored(archive, samples)
    assert [row["result"] for row in results] == ["passed", "overfit", "wrong"]
    task = exported(archive)["T-001"]
    assert (task["report"], task["FAIL_TO_PASS"]) == ("tap", ["a partial page"])


def test_a_held_repair_stays_out_of_the_site_and_members_can_score(archive):
    archive.env = {"SITE_BUILDER_SECRET": SECRET}
    family(archive, FILES, keys=KEYS + 'repair = "members"')
    code = archive.run("members", "invite", "reader").stdout.splitlines()[-1]
    archive.run("build")
    assert "+ 9) / 10" not in everything_in(archive.public)
    archive.run("verify", "public", "--code", code)

    key = open_keyring((archive.public / KEYRING_PATH).read_bytes(), code)
    path, bundle = "cases/T-001/bundle.sealed", archive.folder / "bundle"
    opened = key.open(path, (archive.public / path).read_bytes())
    zipfile.ZipFile(io.BytesIO(opened)).extractall(bundle)
    for text, verdict in ((FIXED, "passed"), (OVERFIT, "overfit"), (BROKEN, "failed")):
        (bundle / "mine.sh").write_text(text)
        assert run_script(bundle / "score.py", bundle / "mine.sh").stdout.split()[-1] == verdict


@pytest.fixture
def registry():
    """A registry of one package, whose install script must never run."""
    manifest = {"name": "tens", "version": "1.0.0", "scripts": {"install": "touch ran"}}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in {"package.json": json.dumps(manifest), "size": "10"}.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(packed.getvalue()).digest()).decode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            dist = {"tarball": f"{address}/tens/-/tens-1.0.0.tgz", "integrity": integrity}
            listing = {"name": "tens", "versions": {"1.0.0": manifest | {"dist": dist}}}
            self.send_response(200)
            self.end_headers()
            is_tarball = self.path.endswith(".tgz")
            self.wfile.write(packed.getvalue() if is_tarball else json.dumps(listing).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield address, {"version": "1.0.0", "integrity": integrity, "hasInstallScript": True}
        server.shutdown()


def with_lock(entry, versions="1.0.0"):
    top = {"dependencies": {"tens": versions}}
    lock = {"lockfileVersion": 3, "packages": {"": top, "node_modules/tens": entry}}
    return FILES | {
        "shared/package.json": json.dumps(top),
        "shared/package-lock.json": json.dumps(lock),
        "broken/pages.sh": BROKEN + "(echo 1 >node_modules/tens/size) 2>/dev/null\n",
        "fixed/pages.sh": solver("($1 + 9) / $(cat node_modules/tens/size)"),
    }


def test_npm_packages_are_installed_unspoilt_and_for_a_stranger_only_when_asked(archive, registry):
    need(shutil.which("npm"), "npm")
    address, entry = registry
    archive.env = {"npm_config_registry": address, "npm_config_cache": str(archive.folder / "npm")}
    family(archive, with_lock(entry), keys=KEYS)
    archive.run("build")
    [package] = archive.folder.glob(".cache/environments/npm-*/node_modules/tens")
    assert (package / "size").read_text() == "10"
    assert not (package / "ran").exists()
    assert "npm ci" in run_script(unpacked(archive) / "broken.py").stderr

    verify = ("verify", "public/cases/T-001/T-001.zip", "--cache", "other")
    assert "--install" in archive.run(*verify, status=1).stderr
    assert not list(archive.folder.glob("other/environments/npm-*"))
    archive.run(*verify, "--install")


@pytest.mark.parametrize(
    ("entry", "versions"),
    [
        ({"version": "1.0.0", "resolved": "git+file:///nowhere#abc"}, "1.0.0"),
        ({"version": "1.0.0"}, "file:../tens"),
        ({"link": True, "resolved": "../tens"}, "1.0.0"),
    ],
)
def test_a_lock_that_leaves_the_registry_is_refused(archive, entry, versions):
    family(archive, with_lock(entry, versions), keys=KEYS)
    assert "needs git, a path or an address" in archive.run("build", status=1).stderr


def test_no_place_is_sought_for_a_test_that_passes_unseen(archive, monkeypatch):
    """A project may hold out thousands, and each search reads all its files of tests."""
    sought, place_of = set(), command._place_of

    def noting(test, texts):
        sought.add(test["name"])
        return place_of(test, texts)

    monkeypatch.setattr(command, "_place_of", noting)
    family(archive, FILES | {"held-out/more.sh": 'expect "two pages" 20 2\n'}, keys=KEYS)
    _, [row] = scored(archive, [{"task_id": "T-001", "solution": f"pages.sh\n```\n{FIXED}```"}])
    assert row["result"] == "passed"
    assert sought == {"a full page", "a partial page"}


def test_without_namespaces_it_is_named_and_can_be_skipped(archive):
    archive.env["SITE_BUILDER_DISABLE"] = "namespaces"
    family(archive, FILES, keys=KEYS)
    archive.family("plain", "T-011", variants=1)
    said = archive.run("build", status=3).stderr
    assert "cases/pages: a family with a `command` needs namespaces. Install bubblewrap" in said
    archive.run("build", "--keep-going", status=1)
    assert [path.name for path in (archive.public / "cases").iterdir()] == ["T-011"]
