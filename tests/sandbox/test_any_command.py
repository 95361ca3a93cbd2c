"""The sandbox confines a command, whatever its language."""

import dataclasses
import shutil
import socket
import subprocess

import pytest
from driver import need
from running_tools import ask
from sandboxes import BOTH, LANDLOCK, NAMESPACES, oldest_python

from site_builder.model import Environment, Limits
from site_builder.sandbox import confinement
from site_builder.sandbox.runtime import Runtime
from site_builder.suites import environments

LIMITS = Limits(20.0, 1024)
NODE = """\
const fs = require("fs");
const [mine, port] = process.argv.slice(2);
const echoed = require("child_process").execSync("echo hello").toString().trim();
require("net").connect(port, "127.0.0.1").on("error", (error) => {
  fs.writeFileSync(process.env.REPORT, `${echoed} ${fs.existsSync(mine)} ${error.code}`);
  console.log("done");
  process.exitCode = 5;
});
"""
PYTHON = """\
import os, sys
open(os.environ["REPORT"], "w").write(f"{sys.version_info[:2]} {os.path.exists(sys.argv[1])}")
"""


def shell(script, limits=LIMITS):
    return confinement.run(Runtime(("/bin/sh", "-c", script)), {}, limits)


@NAMESPACES
def test_node(layer, tmp_path):
    need(shutil.which("node"), "node")
    asked = subprocess.run(["node", "-p", "process.execPath"], capture_output=True, text=True)
    node = asked.stdout.strip()
    (tmp_path / "mine.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = (node, "main.js", str(tmp_path / "mine.txt"), str(listener.getsockname()[1]))
        done = confinement.run(Runtime(command, (node,)), {"main.js": NODE.encode()}, LIMITS)
    assert done[:4] == (5, "", b"done\n", b"hello false ECONNREFUSED")


@BOTH
def test_another_python(layer, tmp_path):
    program, prefix = oldest_python()
    (tmp_path / "mine.txt").write_text("mine")
    runtime = Runtime((program, "main.py", str(tmp_path / "mine.txt")), (prefix,))
    done = confinement.run(runtime, {"main.py": PYTHON.encode()}, LIMITS)
    assert done[:5] == (0, "", b"", b"(3, 8) False", "")


@BOTH
def test_the_warm_process_on_a_python_3_8_in_a_temporary_folder(layer, tmp_path, monkeypatch):
    program, prefix = oldest_python()
    unused = shutil.ignore_patterns("site-packages", "test", "config-*", "__pycache__", "idlelib")
    shutil.copytree(f"{prefix}/lib/python3.8", tmp_path / "py/lib/python3.8", ignore=unused)
    copy = shutil.copy(program, tmp_path / "py")
    subprocess.run(["chmod", "-R", "a+rX", tmp_path / "py"], check=True)
    usual = environments.runtime(Environment(), (), 0)
    other = dataclasses.replace(
        usual,
        command=(copy,),
        readable=(str(tmp_path / "py"), f"{prefix}/lib"),
        environment={**usual.environment, "LD_LIBRARY_PATH": f"{prefix}/lib"},
    )
    monkeypatch.setattr(environments, "runtime", lambda *_: other)
    body = "import os, sys, uuid\nreturn [sys.version[:4], os.__file__, os.getppid()]"
    first, second = ask(body), ask(body)
    assert first.actual[:2] == ["3.8.", str(tmp_path / "py/lib/python3.8/os.py")], first
    assert (second.actual, second.denied) == (first.actual, "")


@NAMESPACES
def test_a_command_is_stopped_at_its_limits(layer):
    assert shell("while :; do :; done & wait", Limits(0.2, 256))[:2] == (None, "timeout")
    assert shell("yes")[:2] == (None, "limit")
    assert shell("sleep 60 & echo left")[:3] == (0, "", b"left\n")


@NAMESPACES
@pytest.mark.parametrize("making", ["ln -s {mine}", "mkfifo", "mkdir"])
def test_only_a_plain_file_is_a_report(layer, tmp_path, making):
    (tmp_path / "mine.txt").write_text("mine")
    done = shell(making.format(mine=tmp_path / "mine.txt") + ' "$REPORT"')
    assert (done.exit_code, done.report) == (0, b"")


@LANDLOCK
def test_without_namespaces_a_command_tells_what_it_was_denied(layer):
    assert shell("(:); :").denied == "start a process"
