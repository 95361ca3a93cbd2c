"""Commands that change the content do so one at a time, and whole."""

import datetime
import json
import subprocess
import sys
import tomllib

import pytest
from driver import SECRET, environment, foreign_record, tree

from site_builder.authoring.new import create_folder
from site_builder.problems import ContentError

# Each command loads, waits until all have, and is then slow to rename, which widens any race.
TOGETHER = """
import sys, time
from site_builder import cli
from site_builder.authoring import importing, new
from site_builder.cli import authoring
print(flush=True)
sys.stdin.read()
sys.addaudithook(lambda event, _: event == "os.rename" and time.sleep(0.1))
sys.exit(cli.main(sys.argv[1:]))
"""
KILLED = """
import os, sys
from site_builder import cli
def kill(event, arguments):
    if event == "os.rename" and "cases" in str(arguments[1]):
        os._exit(9)
sys.addaudithook(kill)
cli.main(sys.argv[1:])
"""


def start(archive, script, command):
    return subprocess.Popen(
        [sys.executable, "-c", script, *command],
        cwd=archive.folder,
        env=environment(SITE_BUILDER_SECRET=SECRET),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )


def at_once(archive, *commands):
    """Their exit statuses."""
    running = [start(archive, TOGETHER, command) for command in commands]
    for process in running:
        process.stdout.readline()
    for process in running:
        process.stdin.close()
    for process in running:
        with process:
            process.stdout.read()
    return [process.returncode for process in running]


def keys_of(folder):
    return tomllib.loads((folder / "case.md").read_text().split("+++\n")[1])


def test_invitations_and_a_revocation_at_once_are_all_recorded(archive):
    archive.run("members", "invite", "leaver", SITE_BUILDER_SECRET=SECRET)
    invitations = [("members", "invite", name) for name in "abc"]
    assert at_once(archive, ("members", "revoke", "leaver"), *invitations) == [0] * 4
    assert archive.run("members", "list").stdout.split() == ["a", "b", "c"]


def test_families_started_at_once_get_their_own_ids_and_the_date(archive):
    today = datetime.date.today()
    assert at_once(archive, ("new", "One"), ("new", "Two")) == [0, 0]
    keys = [keys_of(folder) for folder in (archive.content / "cases").iterdir()]
    assert sorted(each["id"] for each in keys) == ["CASE00001", "CASE00006"]
    assert all(today <= each["date"] <= datetime.date.today() for each in keys)


def test_of_two_records_imported_at_once_under_one_id_one_is_refused(archive):
    for title in "ab":
        (archive.folder / title).write_text(json.dumps(foreign_record(title=title)))
    statuses = at_once(archive, ("import", "a"), ("import", "b"))
    assert sorted(statuses) == [0, 1]
    kept = json.loads((archive.content / "cases/imported/XR-0101.json").read_text())
    assert kept["title"] == "ab"[statuses.index(0)]


@pytest.mark.parametrize("command", [("new", "One"), ("import", "record")])
def test_a_killed_command_leaves_nothing_that_is_read_or_in_the_way(archive, command):
    (archive.folder / "record").write_text(json.dumps(foreign_record()))
    with start(archive, KILLED, command) as process:
        assert process.wait() == 9
    assert [name for name in tree(archive.content) if "/." not in name] == []
    archive.run(*command)


def test_a_folder_takes_bytes_and_sub_paths_and_none_that_leave_it(tmp_path):
    create_folder(tmp_path / "good", {"case.md": "é", "shared/data/x.bin": b"\xff\r\n"})
    with pytest.raises(ContentError, match="leaves this folder"):
        create_folder(tmp_path / "bad", {"case.md": "", "shared/../../x": ""})
    assert tree(tmp_path) == {"good/case.md": "é".encode(), "good/shared/data/x.bin": b"\xff\r\n"}
