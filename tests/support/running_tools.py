"""Run one solver in the sandbox, and its script as a reader would."""

import json
import subprocess
import sys
import textwrap

import pytest

from site_builder.suites import syntax
from site_builder.formats.format1 import format_1
from site_builder.formats.format1 import script_text as scripts
from site_builder.model import File, Fixture, Role, Rules, Stage
from site_builder.sandbox import confinement
from site_builder.runner.encoding import encode

RULES = Rules(5.0, 256)
QUICK = Rules(0.2, 256)  # for solvers that never end


def guarded(*names):
    missing = set(names) - confinement.protections()
    return pytest.mark.skipif(bool(missing), reason=f"this machine has no {sorted(missing)}")


def solver(body, parameters=""):
    return f"def solve({parameters}):\n{textwrap.indent(body, '    ')}\n"


def fixture(label, arguments, expected):
    return Fixture(label, encode(list(arguments)), encode(expected))


def run_stage(box, source, fixtures, rules=RULES):
    file = File("broken.py", source)
    stage = Stage("broken", Role.FAILURE, (file,))
    return format_1.run_stage(box, stage, syntax.sendable(file), fixtures, rules)


def ask(box, body, rules=RULES):
    return box.call("solve", compile(solver(body), "solver.py", "exec"), [], rules)


def run_script(folder, text, **options):
    path = folder / "script.py"
    path.write_bytes(text.encode())
    return subprocess.run([sys.executable, path], capture_output=True, timeout=600, **options)


def assert_script_agrees(folder, source, fixtures, rules, result, **options):
    done = run_script(folder, scripts.compose(source, fixtures, rules), **options)
    assert done.stdout.decode() == result.stdout, done.stderr
    assert json.loads(done.stdout)["passed"] == result.passed
    assert done.returncode == result.exit_code
    return done
