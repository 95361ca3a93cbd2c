"""Drafts from commits whose tests a command runs."""

import json
import shutil

import pytest
from driver import need
from histories import History, draft, everything_in, keys_of
from manual import commands

from site_builder.authoring.from_git import choosing, drafting, runners
from site_builder.authoring.from_git.runners import KnownRunner
from site_builder.authoring.from_git.toolchain import Request
from site_builder.model import Limits
from site_builder.options import Options
from site_builder.sandbox import confinement

MANIFEST = {"name": "pages", "author": "An Author", "scripts": {"test": "node --test"}}
START = {
    "package.json": json.dumps(MANIFEST),
    "pages.js": "exports.pages = (n) => Math.floor(n / require('./size.json'));\n",
    "size.json": "10\n",
    "notes.txt": "No test reads these plans.\n",
}
FIX = {
    "pages.js": START["pages.js"].replace("floor", "ceil"),
    "test/pages.test.js": """\
const { test } = require("node:test");
const assert = require("node:assert");
const { pages } = require("../pages");
test("ten items", () => assert.equal(pages(10), 1));
test("eleven items", () => assert.equal(pages(11), 2));
""",
}


@pytest.fixture(autouse=True)
def namespaces():
    need(confinement.has_namespaces(), "bubblewrap")


def test_a_fix_in_javascript_brings_only_the_files_that_its_tests_read(archive, tmp_path):
    need(shutil.which("node"), "node")
    history = History(tmp_path / "project", START)
    history.commit(FIX)
    folder = draft(archive, history)
    keys = keys_of(folder)
    assert (keys["tests"], keys["tools"]) == (["ten items", "eleven items"], ["node"])
    assert (folder / "shared/size.json").exists()
    assert "these plans" not in everything_in(folder)
    assert "An Author" not in everything_in(folder)


def test_packages_are_named_and_not_installed_unasked(archive, tmp_path):
    need(shutil.which("node"), "node")
    manifest = {"devDependencies": {"mocha": "^10", "eslint": "^9"}}
    history = History(tmp_path / "project", START | {"package.json": json.dumps(manifest)})
    history.commit(FIX | {"test/pages.test.js": 'it("works", () => {});\n'})
    said = archive.run("new", "--from-git", history.folder, "HEAD", status=1).stderr
    assert "its tests need mocha, which --install would install" in said
    more = ("--with", "@scope/chai@4", "--with", "mocha@9")
    said = archive.run("new", "--from-git", history.folder, "HEAD", *more, status=1).stderr
    assert "its tests need mocha, @scope/chai, which" in said


def test_any_other_language_goes_in_by_its_command(archive, tmp_path):
    check = (
        '[ "$(awk -v n=11 -f pages.awk)" = 2 ] || printf "not "\necho "ok - eleven"\necho 1..1\n'
    )
    history = History(tmp_path / "project", {"pages.awk": "BEGIN { print int(n / 10) }\n"})
    history.commit({"pages.awk": "BEGIN { print int((n + 9) / 10) }\n", "tests/check.sh": check})
    said = archive.run("new", "--from-git", history.folder, "HEAD", status=1).stderr
    assert "give --command" in said
    [arguments] = commands("docs/languages.md", "From a commit")
    archive.run(*(history.folder if word == "project" else word for word in arguments))
    [folder] = (archive.content / "cases").iterdir()
    assert (keys_of(folder)["tests"], keys_of(folder)["tools"]) == (["eleven"], ["awk"])
    assert (folder / "fixed/pages.awk").exists()


def test_a_hang_is_waited_out_only_once_and_not_in_silence(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(runners, "COMMAND_LIMITS", Limits(1.0, 256))
    monkeypatch.setattr(choosing, "SHORTER", (0.4,))
    monkeypatch.setattr(drafting, "SILENT_SECONDS", 0.2)
    hang, waits, run = "while :; do :; done\n", [], confinement.run

    def noting_hangs(runtime, tree, limits):
        if tree.get("count.sh") == hang.encode():
            waits.append(limits.seconds)
        return run(runtime, tree, limits)

    monkeypatch.setattr(confinement, "run", noting_hangs)
    check = 'echo "ok - starts"\n. ./count.sh\necho "ok - ends"\necho 1..2\n'
    history = History(tmp_path / "project", {"count.sh": hang})
    fix = history.commit({"count.sh": ":\n", "tests/check.sh": check})
    command = ("--command", 'sh tests/check.sh >"$REPORT"', "--report", "tap")
    said = archive.run("new", "--from-git", history.folder, "HEAD", *command).stderr
    assert f"Still working on {fix[:7]}" in said
    assert (waits[0], max(waits[1:])) == (1, 0.4)
    keys = keys_of(archive.content / "cases/count-the-last-page")
    assert (keys["tests"], keys["limits"]["seconds"]) == (["starts", "ends"], 1)


@pytest.mark.parametrize(
    ("path", "code", "manifest", "runner"),
    [
        ("a.test.ts", 'import { it } from "vitest";', {"devDependencies": {"jest": "*"}}, "vitest"),
        ("a.test.js", "", {"scripts": {"test": "eslint . && jest --coverage"}}, "jest"),
        ("test/a.js", "", {"devDependencies": {"mocha": "*"}}, "mocha"),
        ("test/a.js", "var test = require('tape');", {}, "tape"),
        ("test/a.js", "const t = require('tap')", {}, "tap"),
        ("a_test.go", 'import (\n\t"testing"\n)', {"devDependencies": {"jest": "*"}}, "testing"),
    ],
)
def test_the_runner_is_told_from_the_tests_and_the_manifest(path, code, manifest, runner):
    tree = {path: code.encode(), "package.json": json.dumps(manifest).encode()}
    assert KnownRunner(tree, Request(), Options(), Limits()).runner_for([path], tree).name == runner
