"""Wherever a build stops, the next one gives what a cold build gives."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
import stop_at
from building_helpers import build, cold, differences, small_archive, snapshot
from driver import BROKEN, environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, fork and mounts")


def start(archive, *arguments, command=None, **more):
    return subprocess.Popen(
        [*(command or archive.command()), *map(str, arguments)],
        cwd=archive.folder,
        env=environment(**archive.env),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **more,
    )


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("how", ["kill", "ctrl-c", "full"])
def test_every_point_of_the_write_step(tmp_path, how):
    stopped = tmp_path / "stopped"
    subprocess.run([sys.executable, stop_at.__file__, how, stopped], env=environment(), check=True)
    outs = list(stopped.glob("*/*/out"))
    assert len({str(snapshot(out)) for out in outs}) > 12
    # The content may have changed again, or changed back, before the next build.
    for number, files in enumerate([stop_at.NEW, stop_at.OLD, {"other": b"3"}]):
        fresh, copies = tmp_path / f"fresh-{number}", tmp_path / f"copies-{number}"
        stop_at.publish(fresh, files)
        shutil.copytree(stopped, copies)
        for out in copies.glob("*/*/out"):
            stop_at.publish(out, files)
            assert differences(out, snapshot(fresh) | {"CNAME": b"example.org"}) == [], out
            assert os.listdir(out.parent) == ["out"]


def test_a_command_stopped_while_it_publishes(tmp_path):
    archive = small_archive(tmp_path)
    build(archive)
    before = snapshot(archive.public)
    shutil.rmtree(archive.content / "cases/f1")
    archive.family("f3", "T-301", broken=f"{BROKEN}# another\n")
    after = cold(archive)
    for how, point, status in [("kill", 9, -9), ("ctrl-c", 30, 130), ("full", 2, 3)]:
        command = [sys.executable, stop_at.__file__, how, str(point)]
        process = start(archive, "build", command=command)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
        assert snapshot(archive.public) not in (before, after)
    assert build(archive).runs == 0
    assert differences(archive.public, after) == []


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("sent", "jobs", "status"), [("SIGINT", 1, 130), ("SIGINT", 2, 130), ("SIGKILL", 2, -9)]
)
def test_a_command_stopped_while_cases_run(tmp_path, sent, jobs, status):
    archive = small_archive(tmp_path, families=1)
    archive.write("site.toml", "[limits]\nseconds = 60\n")
    # With a `while` it would start first, and the other family would not be finished.
    spinning = "def solve(a, b):\n    for _ in iter(int, 1): pass\n"
    endless = archive.family("endless", "T-901", broken=spinning)
    process = start(archive, "build", "--jobs", jobs, start_new_session=True)
    try:
        wait_until(lambda: list(tmp_path.glob(".public.staging/cases/*")))
        children = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if sent == "SIGINT" else os.kill)(process.pid, getattr(signal, sent))
        said = process.communicate(timeout=300)[1]
    finally:
        process.kill()
    assert process.returncode == status
    assert "Traceback" not in said and ("Interrupted" in said) == (sent == "SIGINT")
    assert children
    wait_until(lambda: not any(map(is_running, children)))
    shutil.rmtree(endless)
    report = build(archive)
    assert (report.runs, report.reused) == (0, 6)
    assert differences(archive.public, cold(archive)) == []
    assert sorted(os.listdir(tmp_path)) == [".cache", "content", "public"]


def in_own_mounts(archive, script):
    command = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    probe = [*command, f"mount -t tmpfs none '{archive.content}'"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("this machine gives a test no mounts of its own")
    process = start(archive, script, "sh", *archive.command("build"), command=command)
    said = process.communicate()[1]
    assert process.returncode == 0 and "Traceback" not in said, said
    return said


def test_a_full_disk_leaves_the_site_as_it_was(tmp_path):
    archive = small_archive(tmp_path, families=2)
    script = """
        mkdir disk; mount -t tmpfs -o size=8m none disk
        mv content/cases/f1 f1; "$@" --out disk/out --cache disk/cache; cp -r disk/out before
        mv f1 content/cases/f1; cat /dev/zero > disk/filler 2> /dev/null || true
        truncate -s -40K disk/filler
        "$@" --out disk/out --cache disk/cache || echo "status $?" >&2
        cp -r disk/out failed; rm disk/filler
        "$@" --out disk/out --cache disk/cache; cp -r disk/out after
    """
    said = in_own_mounts(archive, script)
    assert "No space left on device" in said and "status 3" in said
    assert differences(tmp_path / "failed", snapshot(tmp_path / "before")) == []
    assert differences(tmp_path / "after", cold(archive)) == []


def test_the_output_may_be_a_bind_mount(tmp_path):
    archive = small_archive(tmp_path, families=1)
    in_own_mounts(archive, 'mkdir volume public; mount --bind volume public; "$@"')
    assert differences(tmp_path / "volume", cold(archive)) == []


def test_builds_at_once_give_one_whole_site(tmp_path):
    archive = small_archive(tmp_path)
    addresses = ["https://one.example/", "https://two.example/"]
    processes = [start(archive, "build", "--base-url", url) for url in addresses]
    processes.append(start(archive, "build", "--out", "other"))
    assert [(each.communicate()[1], each.returncode)[1] for each in processes] == [0, 0, 0]
    assert differences(tmp_path / "other", cold(archive)) == []
    [last] = [url for url in addresses if url in archive.page()]
    archive.write("site.toml", f'base_url = "{last}"')
    assert differences(archive.public, cold(archive)) == []
