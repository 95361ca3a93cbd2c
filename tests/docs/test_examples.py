"""The quick examples of the manual. The tests of Dask, Inspect and the like run the others."""

import contextlib
import os
import shlex
import subprocess
import sys

from driver import environment
from manual import BUILDER, commands, example
from scoring_tools import read_lines

TEST_SPLIT = 'evaluation_group = "paging-1"'


def test_inviting_and_revoking_a_member(archive):
    archive.family(keys='repair = "members"', variants=1)
    for arguments in commands("docs/members.md", "A held repair stays held"):
        archive.run(*arguments)
    assert "T-001" in (archive.content / "members.json").read_text()

    export, *lines = example("docs/members.md", "Inviting a member", "sh").splitlines()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    script = f"{export}\nprintenv SITE_BUILDER_SECRET"
    secret = subprocess.check_output(["bash", "-ec", script], env=environment(PATH=path), text=True)
    archive.env["SITE_BUILDER_SECRET"] = secret.strip()
    code = ""
    for line in lines:
        words = shlex.split(line.replace("CODE", code), comments=True)
        assert words[:3] == BUILDER
        said = archive.run(*words[3:]).stdout
        code = code or said.splitlines()[-1]
    assert (archive.public / "cases/T-001/repair.sealed").is_file()

    said = [archive.run(*each).stdout for each in commands("docs/members.md", "Revoking a member")]
    assert said[1] == ""
    archive.run("verify", "public", "--code", code, status=1)


def test_exporting_and_scoring(archive):
    archive.family(id="CASE-00006", keys=TEST_SPLIT, variants=1)
    (archive.folder / "samples.jsonl").write_text(example("docs/research.md", "Samples", "json"))
    for arguments in commands("docs/research.md", "Using an archive as a repair benchmark"):
        archive.run(*arguments)
    [task] = read_lines(archive.folder / "export/splits/test.jsonl")
    results = read_lines(archive.folder / "results.jsonl")
    assert [each["result"] for each in results] == ["passed", "repeats_attempt", "passed"]
    assert task["task_id"] in (archive.folder / "report.html").read_text(encoding="utf-8")

    [for_agents] = commands("docs/research.md", "Agents")
    archive.run(*for_agents)
    assert (archive.folder / "tasks/CASE-00006/instruction.md").is_file()


def test_the_python_examples(archive, capsys):
    archive.family(variants=1)
    with contextlib.chdir(archive.folder):
        exec(example("docs/reference.md", "Python API", "python"), {})
        assert archive.record()["verified"]
        exec(example("docs/research.md", "Grading from Python", "python"), {})
    assert capsys.readouterr().out.startswith("False wrong 0.33")
