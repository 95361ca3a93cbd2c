"""Run one solver in the sandbox, and its script as a reader would."""

import json
import os
import subprocess
import sys
import textwrap

import pytest
from msgspec.structs import replace

from site_builder.model import File, Fixture, Limits, Role, Stage
from site_builder.sandbox import confinement
from site_builder.suites.calls import Calls
from site_builder.values.encoding import encode

SUITE = Calls(limits=Limits(5.0, 256))
QUICK = Calls(limits=Limits(0.2, 256))  # for solvers that never end


def guarded(*names):
    """Skip where the machine lacks a protection, but never in CI."""
    given = {*confinement.protections(), *filter(confinement.machine.has, ("landlock", "seccomp"))}
    missing = set(names) - given
    skips = bool(missing) and not os.environ.get("CI")
    return pytest.mark.skipif(skips, reason=f"this machine has no {sorted(missing)}")


def solver(body, parameters=""):
    return f"def solve({parameters}):\n{textwrap.indent(body, '    ')}\n"


def fixture(label, arguments, expected):
    return Fixture(label, encode(list(arguments)), encode(expected))


def run_stage(source, fixtures, suite=SUITE):
    return list(replace(suite, fixtures=tuple(fixtures)).run({"solver.py": source.encode()}))


def ask(body, suite=SUITE):
    """The reply of a solver with this body and no parameters."""
    [reply] = suite.calls({"solver.py": solver(body).encode()}, [[]])
    return reply


def run_script(folder, text, **options):
    path = folder / "script.py"
    path.write_bytes(text.encode())
    return subprocess.run([sys.executable, path], capture_output=True, timeout=600, **options)


def assert_script_agrees(folder, source, fixtures, suite, rows, **options):
    stage = Stage.of_solver("broken", Role.FAILURE, File("broken.py", source))
    script = replace(suite, fixtures=tuple(fixtures)).script("T-001", stage)
    done = run_script(folder, script, **options)
    printed = json.loads(done.stdout.splitlines()[-1])
    seen = [(row["check"], row["outcome"]) for row in printed["observations"]]
    assert seen == [(row.check, row.outcome) for row in rows], done.stderr
    assert printed["passed"] == all(row.passed for row in rows) == (done.returncode == 0)
    return done
