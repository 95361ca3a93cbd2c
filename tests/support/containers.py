"""A stand-in for the container of a Harbor task: this machine, with the task's folders mounted."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from driver import need

from site_builder.sandbox import confinement

REFUSED = "namespaces,landlock"


class Container:
    def __init__(self, task, folder, disable=REFUSED):
        need(confinement.has_namespaces(), "bubblewrap, with user namespaces,")
        self.checkout, self.logs = folder / "app", folder / "logs"
        self.task, self.disable = task, disable
        environment = task / "environment"
        if (environment / "Dockerfile").exists():
            environment /= "checkout"
        shutil.copytree(environment, self.checkout)
        self.logs.mkdir()
        self.mounts = {"/app": self.checkout, "/logs": self.logs}

    def run(self, *command):
        arguments = ["bwrap"]
        for top in Path("/").iterdir():
            if top.is_dir() and top.name not in ("app", "logs", "tests", "solution"):
                arguments += ["--dev-bind", top, top]
        for place, folder in self.mounts.items():
            arguments += ["--bind", folder, place]
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        env["PATH"] = f"{os.path.dirname(sys.executable)}:{env['PATH']}"
        env["SITE_BUILDER_DISABLE"] = self.disable
        arguments += ["--chdir", "/app", *command]
        return subprocess.run(arguments, env=env, capture_output=True, text=True, timeout=600)

    def solve(self):
        self.mounts["/solution"] = self.task / "solution"
        done = self.run("/solution/solve.sh")
        del self.mounts["/solution"]
        assert done.returncode == 0, done.stderr

    def verify(self):
        """The reward, and the grade."""
        tests = self.logs.with_name("tests")
        self.mounts["/tests"] = shutil.copytree(self.task / "tests", tests)
        done = self.run("/tests/test.sh")
        shutil.rmtree(self.mounts.pop("/tests"))
        assert done.returncode == 0, done.stdout + done.stderr
        reward = float((self.logs / "verifier/reward.txt").read_text())
        return reward, json.loads((self.logs / "verifier/grade.json").read_text())
