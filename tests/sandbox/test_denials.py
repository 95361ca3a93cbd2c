"""Without namespaces, a fixture that fails after a denial has no verdict."""

import json

import pytest
from driver import BROKEN, EPOCH, FIXED, tree
from running_tools import ask, fixture, run_stage, solver
from sandboxes import LANDLOCK, NAMESPACES, caught, without

from site_builder.problems import Denied
from site_builder.sandbox import policy

IMPORTS = "import os, shutil, socket, subprocess\n"
TRIED = {
    "start a process": "subprocess.run(['true'])",
    "open a socket": "socket.socket()",
    "change a file's mode": "shutil.copy('solver.py', 'copy')",
    "change a file's time": "os.utime('solver.py')",
}
TRIES_A_PROCESS = IMPORTS + caught(TRIED["start a process"])
PROBING_TESTS = """\
import asyncio, getpass, logging, sqlite3
from lib import inc

def test_inc(tmp_path, tmp_path_factory, capfd, caplog, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("more"))
    with sqlite3.connect(tmp_path / "a.db") as db:
        db.execute("create table t as select 1")
    print(getpass.getuser(), asyncio.run(asyncio.sleep(0)))
    logging.warning(capfd.readouterr().out)
    assert inc(1) == 2
"""


@LANDLOCK
@pytest.mark.parametrize("tried", TRIED)
def test_a_caught_denial_is_no_verdict_unless_the_fixture_passes(layer, tried):
    source = solver(IMPORTS + caught(TRIED[tried]) + "return 1")
    [row] = run_stage(source, [fixture("passes", [], 1)])
    assert row.passed
    for switched_off in ("", "fork"):
        with without(switched_off), pytest.raises(Denied) as raised:
            run_stage(source, [fixture("fails", [], 2)])
        assert raised.value.tried == tried
    [row] = run_stage(solver("return 1"), [fixture("the next job", [], 2)])
    assert row.outcome == "wrong"


@LANDLOCK
def test_a_move_between_folders_is_a_denial_on_landlocks_first_version(layer, monkeypatch):
    import landlock
    import landlock.plumbing

    for module in (landlock, landlock.plumbing):
        monkeypatch.setattr(module, "landlock_abi_version", lambda: 1)
    assert policy.landlock_version() == 1
    near = ask(IMPORTS + "os.rename('solver.py', 'near')")
    assert (near.actual, near.denied) == (None, "")
    far = IMPORTS + "os.mkdir('far')\n" + caught("os.rename('solver.py', 'far/moved')")
    with pytest.raises(Denied, match="move a file between folders"):
        run_stage(solver(far), [fixture("fails", [], 2)])


@LANDLOCK
@pytest.mark.parametrize("jobs", [1, 2])
def test_the_build_names_the_family_the_attempt_and_the_cure_each_time(layer, archive, jobs):
    archive.family("needy", broken=TRIES_A_PROCESS + BROKEN)
    archive.family("plain", id="T-101")
    for _ in range(2):  # the cache has kept no verdict
        said = archive.spawn("build", "--jobs", jobs, status=3).stderr
        assert "cases/needy" in said and "start a process" in said and "bubblewrap" in said
    assert not (archive.public / "cases").exists()


@LANDLOCK
def test_keep_going_skips_only_that_family(layer, archive):
    archive.family("needy", broken=TRIES_A_PROCESS + BROKEN)
    archive.family("plain", id="T-101", fixed=TRIES_A_PROCESS + FIXED, generate=None)
    archive.write("site.toml", "show_strength = false\n")
    said = archive.run("build", "--keep-going", status=1).stderr
    assert "needy/case.md" in said and "start a process" in said and "bubblewrap" in said
    assert sorted(path.name for path in archive.public.glob("cases/T-*")) == ["T-101", "T-102"]
    archive.run("build", status=3)


@LANDLOCK
def test_a_denial_in_a_later_run_names_the_family_too(layer, archive):
    """`check` runs it again with another hash seed."""
    seeded = f"import os\nif os.environ['PYTHONHASHSEED'] != '0':\n    exec({TRIES_A_PROCESS!r})\n"
    archive.family("needy", broken=seeded + BROKEN + "LETTERS = set('ab')\n")
    assert "cases/needy" in archive.run("check", status=3).stderr


@NAMESPACES
def test_with_namespaces_it_builds_and_verify_without_them_names_the_case(layer, archive):
    archive.family("needy", broken=TRIES_A_PROCESS + BROKEN)
    archive.run("build")
    assert archive.outcomes("broken") == ["wrong", "passed", "passed"]
    with without("namespaces"):
        archive.run("build", "--out", "other", status=3)
        said = archive.run("verify", "public", status=3).stderr
    assert "T-001" in said and "start a process" in said


@LANDLOCK
def test_a_denied_sample_is_raised_and_scoring_goes_on(layer, archive):
    archive.family(variants=1)
    samples, results = archive.folder / "samples.jsonl", archive.folder / "results.jsonl"
    lines = [{"task_id": "T-001", "solution": code} for code in (TRIES_A_PROCESS + BROKEN, FIXED)]
    samples.write_text("\n".join(map(json.dumps, lines)))
    archive.run("score", samples, "--results", results)
    denied, honest = results.read_text().splitlines()
    assert json.loads(denied)["result"] == "raised" and "start a process" in denied
    assert json.loads(honest)["result"] == "passed"


@NAMESPACES
def test_probes_do_not_count_and_both_layers_give_the_same_records(layer, archive):
    archive.family()
    lone = dict.fromkeys(["broken", "attempt", "fixed", "fixtures", "generate"])
    archive.family("project", id="T-101", variants=1, **lone)
    archive.write("cases/project/broken/lib.py", "def inc(x):\n    return x\n")
    archive.write("cases/project/fixed/lib.py", "def inc(x):\n    return x + 1\n")
    archive.write("cases/project/tests/test_lib.py", PROBING_TESTS)
    case = archive.content / "cases/project/case.md"
    case.write_text(case.read_text().replace("## Unsuccessful approach\n", ""))
    archive.run("build", SOURCE_DATE_EPOCH=EPOCH)
    with without("namespaces"):
        archive.run("build", "--out", "other", SOURCE_DATE_EPOCH=EPOCH)
    assert archive.outcomes("broken", "T-101") == ["wrong"]
    assert tree(archive.folder / "other/cases") == tree(archive.public / "cases")
