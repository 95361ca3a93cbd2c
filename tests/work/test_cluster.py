"""A real Dask scheduler and real workers, all on the loopback address."""

import contextlib
import importlib.util
import json
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from building_helpers import (
    HELD_FIXED,
    build,
    cold,
    differences,
    its_environment,
    options,
    small_archive,
)
from driver import ATTEMPT, BROKEN, FIXED, ROOT, SECRET, environment, need
from format_2_tools import family
from manual import commands
from sandboxes import caught

from site_builder import api
from site_builder.problems import MachineError
from site_builder.sandbox import confinement

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# Sleeping keeps a worker in the middle of its work for long enough to be caught there.
SLOW = "import time\ntime.sleep(0.1)\n"
BUILD, SCORE = commands("docs/large-archives.md", "A Dask cluster")


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster:
    def __init__(self, folder, stack):
        import distributed

        self.folder, self.stack, self.workers = folder, stack, {}
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def start(self, *arguments, **env):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            cwd=self.folder,  # where no archive is
            env=environment(**{"TMPDIR": str(self.folder), **env}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_workers(self, *names, **env):
        for name in names:
            given = ("--name", name, "--nthreads", "1", "--no-nanny", "--memory-limit", "0")
            self.workers[name] = self.start("worker", self.address, *given, **env)
        self.settle()

    def settle(self):
        wait_until(lambda: set(self.tasks_by_worker()) == set(self.workers))

    def kill(self, name):
        self.workers.pop(name).kill()
        self.settle()

    def tasks_by_worker(self):
        return self.client.run_on_scheduler(
            lambda dask_scheduler: {
                worker.name: len(worker.processing) for worker in dask_scheduler.workers.values()
            }
        )

    def tasks_so_far(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def run_and_kill(self, archive, victim, *arguments):
        """The worker is killed when it has work and has started a sandbox for it.

        This cluster's address takes the place of the one among the arguments.
        """
        self.add_workers(victim)
        command = archive.command(*(self.address if "tcp://" in a else a for a in arguments))
        env = environment(**archive.env)
        with subprocess.Popen(command, cwd=archive.folder, env=env) as process:
            worker = psutil.Process(self.workers[victim].pid)

            def is_midway():
                assert process.poll() is None
                return len(worker.children(True)) > 1 and self.tasks_by_worker()[victim]

            wait_until(is_midway)
            self.kill(victim)
        assert process.returncode == 0


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    need(importlib.util.find_spec("distributed"), "Dask")
    with contextlib.ExitStack() as stack:
        started = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        started.add_workers("steady")
        yield started


def write_samples(archive, tasks, solutions):
    lines = [json.dumps({"task_id": t, "solution": s}) for t in tasks for s in solutions]
    (archive.folder / "samples.jsonl").write_text("\n".join(lines))
    return archive.folder / "samples.jsonl"


def test_a_build_survives_the_loss_of_a_worker(tmp_path, cluster):
    archive = small_archive(tmp_path, families=0)
    for number in range(5):
        archive.family(f"f{number}", f"T-{number}01", broken=SLOW + BROKEN)
    cluster.run_and_kill(archive, "doomed-in-build", *BUILD)
    assert differences(archive.public, cold(archive)) == []
    shutil.rmtree(archive.public)
    assert build(archive).runs == 0  # the results came back to this machine's cache


def test_scoring_survives_the_loss_of_a_worker(tmp_path, cluster):
    archive = small_archive(tmp_path, families=4)
    tasks = [f"T-{number}01" for number in range(4)]
    samples = write_samples(archive, tasks, [SLOW + BROKEN, FIXED, ATTEMPT, "def"])
    with its_environment(archive):
        local = api.score(samples, options(archive)).samples
    shutil.rmtree(tmp_path / ".cache/site-builder/scores")  # only the samples' runs are left
    cluster.run_and_kill(archive, "doomed-in-score", *SCORE, "--results", "results")
    results = list(map(json.loads, (tmp_path / "results").read_text().splitlines()))
    assert results == local
    expected = ["repeats_broken", "passed", "repeats_attempt", "invalid"]
    assert [each["result"] for each in results] == expected * 4


@pytest.mark.parametrize(("send_held", "families_sent"), [(False, 1), (True, 2)])
def test_held_material_travels_only_when_asked(tmp_path, cluster, send_held, families_sent):
    archive = small_archive(tmp_path, families=1, SITE_BUILDER_SECRET=SECRET)
    archive.family("held", "T-501", keys='repair = "members"', fixed=HELD_FIXED)
    given = {"scheduler": cluster.address, "send_held": send_held}
    before = cluster.tasks_so_far()
    assert build(archive, **given).ok
    assert cluster.tasks_so_far() - before == families_sent
    assert differences(archive.public, cold(archive)) == []
    samples = write_samples(archive, ["T-001", "T-501"], [FIXED])
    with its_environment(archive):
        assert api.score(samples, options(archive, **given)).summary["pass@1"] == 1
    assert cluster.tasks_so_far() - before == 3 * families_sent  # its exam, and then its samples


def test_a_family_with_a_command_stays_where_its_tools_are(tmp_path, cluster):
    need(confinement.has_namespaces(), "bubblewrap")
    archive = small_archive(tmp_path, families=1)
    files = {"broken/check.sh": "echo not ok pages; echo 1..1\n"}
    family(archive, files, "shell", "T-501", "command = 'sh check.sh >$REPORT'\nreport = 'tap'")
    before = cluster.tasks_so_far()
    assert build(archive, scheduler=cluster.address, send_held=True).cases > 1
    assert cluster.tasks_so_far() - before == 1
    assert archive.outcomes("broken", "T-501") == ["wrong"]


def test_a_worker_with_another_builder_is_refused(tmp_path, cluster):
    archive = small_archive(tmp_path / "archive", families=1)
    for name in ("site_builder", "templates"):
        shutil.copytree(ROOT / name, tmp_path / "other" / name)
    with (tmp_path / "other" / "templates" / "case.html").open("a") as file:
        file.write("\n")
    cluster.add_workers("odd", PYTHONPATH=str(tmp_path / "other"))
    before = cluster.tasks_so_far()
    try:
        said = archive.run("build", "--scheduler", cluster.address, status=3).stderr
    finally:
        cluster.kill("odd")
    assert "The worker at tcp://127.0.0.1:" in said and "is refused" in said
    assert cluster.tasks_so_far() == before and not archive.public.exists()


def test_workers_with_another_python_or_sandbox_are_refused(tmp_path, cluster, monkeypatch):
    from site_builder.work import cluster as sending

    archive = small_archive(tmp_path, families=1, SITE_BUILDER_DISABLE="rlimits")
    with pytest.raises(MachineError, match=r"is refused: it has .*rlimits.* this machine has"):
        build(archive, scheduler=cluster.address)
    del archive.env["SITE_BUILDER_DISABLE"]
    monkeypatch.setattr(sending, "PYTHON", "3.0.0")
    with pytest.raises(MachineError, match=r"The worker at .* this machine has Python 3\.0\.0"):
        build(archive, scheduler=cluster.address)
    monkeypatch.setattr(sending, "_admit_workers", lambda _: None)  # as if it had joined later
    with pytest.raises(MachineError, match="A worker is refused"):
        build(archive, scheduler=cluster.address)


def test_a_worker_that_cannot_confine_case_code_gets_none(tmp_path, cluster):
    archive = small_archive(tmp_path, families=1)
    cluster.add_workers("bare", SITE_BUILDER_DISABLE="namespaces,landlock")
    before = cluster.tasks_so_far()
    try:
        said = archive.run("build", "--scheduler", cluster.address, status=3).stderr
    finally:
        cluster.kill("bare")
    assert "is refused" in said and "bubblewrap" in said and cluster.tasks_so_far() == before


def test_a_denial_on_a_worker_names_its_family(archive, tmp_path):
    need(importlib.util.find_spec("distributed"), "Dask")
    archive.env["SITE_BUILDER_DISABLE"] = "namespaces"
    archive.family("needy", broken=caught("__import__('os').system('true')") + BROKEN)
    archive.family("plain", id="T-101")
    with contextlib.ExitStack() as stack:
        own = Cluster(tmp_path, stack)
        own.add_workers("only", **archive.env)
        said = archive.run("build", "--scheduler", own.address, status=3).stderr
        assert "cases/needy" in said and "start a process" in said
        archive.run("build", "--scheduler", own.address, "--keep-going", status=1)
    assert archive.record("T-101") and not (archive.public / "cases/T-001").exists()


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, cluster, monkeypatch):
    monkeypatch.setattr("site_builder.work.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(MachineError, match=f"No Dask scheduler answers at {address}"):
            build(small_archive(tmp_path, families=1), scheduler=address)
