"""The two layers of the sandbox, for tests that must hold in each."""

import contextlib
import os
import subprocess
import textwrap
from pathlib import Path

import pytest
from driver import need

from site_builder.sandbox import confinement, machine, python_jobs

BOTH = pytest.mark.parametrize("layer", ["namespaces", "landlock"], indirect=True)
NAMESPACES = pytest.mark.parametrize("layer", ["namespaces"], indirect=True)
LANDLOCK = pytest.mark.parametrize("layer", ["landlock"], indirect=True)


@pytest.fixture
def layer(request, monkeypatch):
    if request.param == "namespaces":
        need(confinement.has_namespaces(), "bubblewrap, with user namespaces,")
    else:
        need(machine.has("landlock") and machine.has("seccomp"), "Landlock with libseccomp")
        monkeypatch.setenv(machine.SWITCH, "namespaces")
    yield request.param
    python_jobs.close_sandboxes()


@contextlib.contextmanager
def without(names):
    """Switch off more protections."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(machine.SWITCH, f"{os.environ.get(machine.SWITCH, '')},{names}")
        patch.setenv("SITE_BUILDER_REQUIRE_SANDBOX", "0")
        yield


def caught(body):
    """Code that tries this, and goes on if it is refused."""
    return f"try:\n{textwrap.indent(body, '    ')}\nexcept OSError:\n    pass\n"


def oldest_python():
    """The program and the prefix of a Python 3.8."""
    places = [Path(folder, "python3.8") for folder in os.get_exec_path()]
    places += Path.home().glob(".pyenv/versions/3.8.*/bin/python3.8")
    for place in filter(Path.exists, places):
        question = "import sys; print(sys.executable); print(sys.base_prefix)"
        done = subprocess.run([place, "-c", question], capture_output=True, text=True)
        if done.returncode == 0:
            return [os.path.realpath(line) for line in done.stdout.splitlines()]
    return need(False, "Python 3.8")
