"""`Grader`, and the Inspect task that is built on it."""

import json
import shlex
import shutil
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import psutil
import pytest
from driver import ATTEMPT, BROKEN, FIXED, ROOT, Archive, environment, need
from manual import example
from scoring_tools import exported

from site_builder import ContentError, Grader, Options, UsageError
from site_builder.benchmark import grader as grader_module
from site_builder.sandbox import python_jobs
from site_builder.sandbox.python_jobs import close_sandboxes

TABLE = (
    "def solve(total, size):\n    total // size\n"
    "    return {(11, 10): 2, (10, 10): 1, (21, 10): 3, (20, 10): 2}.get((total, size), -123)\n"
)
# A named logger outlives the module, so the second variant fails in a process that ran the first.
REMEMBERS = """\
import logging
def solve(total, size):
    seen = vars(logging.getLogger("pages")).setdefault("seen", [])
    seen.append((total, size))
    return 0 if seen[0] == (11, 10) and seen[-1] == (21, 10) else -(-total // size)
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("grader"))
    archive.write("site.toml", "[limits]\nseconds = 0.2\n")
    archive.family(keys='evaluation_group = "paging-1"')  # which is in the test split
    archive.family("held", "T-011", 'repair = "members"')
    return archive


@pytest.fixture(scope="module")
def grader(source):
    with Grader(Options(content=source.content, jobs=2)) as opened:
        yield opened


def test_its_tasks_are_those_of_the_export(source, grader):
    assert grader.tasks == list(exported(source).values())


def test_a_grade_has_its_fraction_and_feedback(grader):
    right, wrong = grader.grade("T-001", FIXED), grader.grade("t-1", ATTEMPT)
    assert (right.passed, right.result, right.fraction, right.feedback) == (True, "passed", 1, "")
    assert (wrong.passed, wrong.result, wrong.fraction) == (False, "repeats_attempt", 4 / 6)
    assert wrong.feedback == (
        "Your answer fails the check `T-001/2: exactly full`:\n\n"
        "    solve(10, 10)\n    expected: 1\n    actual:   2\n"
    )
    assert grader.grade("T-001", "No idea.").fraction == 0


def test_fixtures_after_a_hang_still_count(grader):
    hangs = FIXED.replace("    whole", "    while total == 11: pass\n    whole", 1)
    grade = grader.grade("T-001", hangs)
    assert (grade.result, grade.fraction) == ("timeout", 5 / 6)


def test_feedback_tells_nothing_of_held_out_fixtures(grader):
    public, held = (grader.grade(task_id, TABLE) for task_id in ("T-001", "T-011"))
    assert (public.result, public.fraction, public.actual) == ("overfit", 1, "-123")
    assert public.feedback == held.feedback and not any(map(str.isdigit, public.feedback))
    assert (held.result, held.actual, held.expected) == ("overfit", None, None)
    assert "solve(" not in held.reason


def test_many_short_lived_threads_get_their_own_grades(grader):
    replies = {FIXED: "passed", BROKEN: "repeats_broken", TABLE: "overfit", "": "invalid"}
    for _ in range(2):
        with ThreadPoolExecutor(12) as threads:
            grades = threads.map(lambda reply: grader.grade("T-001", reply), [*replies] * 4)
            assert [grade.result for grade in grades] == [*replies.values()] * 4


def test_it_grades_from_memory_and_leaves_nothing_running(archive, monkeypatch):
    for module in (python_jobs, grader_module):  # the other tests keep their sandboxes warm
        monkeypatch.setattr(module, "close_sandboxes", close_sandboxes)
    close_sandboxes()
    archive.family()
    before = threading.active_count(), psutil.Process().children()
    with Grader(Options(content=archive.content)) as opened:
        shutil.rmtree(archive.folder)
        assert opened.grade("T-001", FIXED).passed
        with pytest.raises(UsageError, match="Unknown task 'T-002'"):
            opened.grade("T-002", FIXED)
    assert (threading.active_count(), psutil.Process().children()) == before
    with pytest.raises(UsageError, match="closed"):
        opened.grade("T-001", FIXED)


def test_an_archive_with_a_problem_is_refused(archive):
    archive.family(fixed=BROKEN)
    with pytest.raises(ContentError, match=r"fixed\.py"):
        Grader(Options(content=archive.content))


def test_an_answer_takes_one_process_of_its_own_unless_it_keeps_state(grader, monkeypatch):
    grader.grade("T-001", BROKEN)  # which makes the task
    start, started = python_jobs.Forked.start, []

    def counting(child, *job):
        started.append(child)
        start(child, *job)

    monkeypatch.setattr(python_jobs.Forked, "start", counting)
    for count, code in enumerate((FIXED, f"{FIXED}# again\n"), 1):
        assert grader.grade("T-001", code).passed
        assert len(started) == count
    assert grader.grade("T-001", REMEMBERS).passed
    assert len(started) == 2 + 3  # one for each variant, and one for the held-out fixtures


def test_a_verified_repair_with_state_passes_and_the_export_warns_of_it(archive):
    archive.family(fixed=REMEMBERS)
    with Grader(Options(content=archive.content)) as opened:
        results = [opened.grade("T-001", each).result for each in (REMEMBERS, FIXED, TABLE)]
    assert results == ["passed", "passed", "overfit"]
    warning = archive.run("export", "--out", "export").stderr
    assert "fixed.py:1: warning: the `canonical_solution` of T-001 fails its own" in warning
    assert "T-002/1: one over" in warning
    archive.family()
    assert "warning" not in archive.run("export", "--out", "export").stderr


# Inspect's command line, and then its Python API, with a model that is right at the second try.
INSPECT = """\
import json, sys
from importlib.metadata import entry_points
from inspect_ai import eval
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.model import ModelAPI, ModelOutput, modelapi

_, first, second, *sys.argv = sys.argv

@modelapi("scripted")
class Scripted(ModelAPI):
    async def generate(self, input, *_, **__):
        return ModelOutput.from_content("scripted", first if len(input) == 1 else second)

try:
    entry_points(group="console_scripts")[sys.argv[0]].load()()
except SystemExit as stop:
    assert not stop.code
[twice] = map(read_eval_log, list_eval_logs("logs"))
[once] = eval("site_builder/repair", "scripted/model")
for log in (once, twice):
    assert log.status == "success", log.error
    messages = [message.text for message in log.samples[0].messages]
    print(json.dumps([log.results.scores[0].metrics["accuracy"].value, messages]))
"""


def test_inspect_finds_the_task_and_gives_a_second_try(source, grader, tmp_path):
    need(find_spec("inspect_ai"), "Inspect")
    # What installing would write, so that the test holds pyproject.toml's own entry point.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [(name, module)] = project["entry-points"]["inspect_ai"].items()
    (record := tmp_path / "ours-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: ours\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[inspect_ai]\n{name} = {module}\n")
    program = f"import sys; sys.path.append({str(tmp_path)!r})\n{INSPECT}"
    command = example("docs/research.md", "Inspect", "sh").replace(
        "PROVIDER/MODEL", "scripted/model"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, ATTEMPT, f"```python\n{FIXED}```", *shlex.split(command)],
        cwd=source.folder,
        env=environment(
            XDG_DATA_HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path), INSPECT_DISPLAY="none"
        ),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    (once, first), (twice, second) = map(json.loads, done.stdout.splitlines()[-2:])
    assert (once, first) == (0, [grader.tasks[0]["repair_prompt"], ATTEMPT])
    assert twice == 1 and second[2].startswith(grader.grade("T-001", ATTEMPT).feedback)
