"""A sample that needs what a machine without namespaces refuses."""

from driver import BROKEN, FIXED
from running_tools import guarded
from scoring_tools import scored

STARTS_A_PROGRAM = f"""\
import subprocess
{FIXED.replace("solve", "pages")}
def solve(total, size):
    try:
        subprocess.run(["true"])
    except OSError:
        return -1
    return pages(total, size)
"""


@guarded("landlock", "seccomp")
def test_a_denied_sample_is_raised_and_its_grade_is_not_kept(archive):
    archive.env["SITE_BUILDER_DISABLE"] = "namespaces"
    archive.family(variants=1)
    solutions = (STARTS_A_PROGRAM, FIXED, BROKEN)
    _, rows = scored(archive, [{"task_id": "T-001", "solution": each} for each in solutions])
    assert [row["result"] for row in rows] == ["raised", "passed", "repeats_broken"]
    assert "needs namespaces" in rows[0]["reason"]
    [kept] = (path.read_text() for path in archive.folder.glob(".cache/**/scores/T-001/*"))
    assert "repeats_broken" in kept and "raised" not in kept
