"""An archive in a temporary folder, driven through the command line."""

import contextlib
import hashlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from site_builder import cli
from site_builder.work import pool

ROOT = Path(__file__).resolve().parents[2]
SECRET = "q3Zt8-vKx1NfB7uLw_0aRjY5cHs2GmEd9PoXi4TbV6k"
EPOCH = "1780000000"

BROKEN = "def solve(total, size):\n    return total // size\n"
ATTEMPT = "def solve(total, size):\n    return total // size + 1\n"
FIXED = (
    "def solve(total, size):\n"
    "    whole_pages, leftover = divmod(total, size)\n"
    "    return whole_pages + (1 if leftover else 0)\n"
)
FIXTURES = """\
def fixtures(variant):
    return [
        ("one over", (10 * variant + 1, 10), variant + 1),
        ("exactly full", (10 * variant, 10), variant),
        ("size of zero", (variant, 0), ZeroDivisionError),
    ]
"""
GENERATE = "def generate(rng):\n    return (rng.randrange(1000), rng.randrange(1, 9))\n"
REPAIR = "Whatever remains after the whole pages needs exactly one further page of its own.\n"
BODY = """\
The last items cannot be reached.

## Root cause

Floor division forgets the remainder.

## Unsuccessful approach

Always adding one gives an empty page.

## Contract

Return how many pages of `size` hold `total` items.

## Why this case matters

Lists are paged everywhere.
"""
RECORD_SCRIPT = """\
import json

N = 1
observations = []
{solver}def check(label, actual, expected):
    observations.append(
        {{"check": label, "actual": actual, "expected": expected, "passed": actual == expected}}
    )
cases = {cases!r}
for label, args, expected in cases[N - 1]:
    check(label, solve(*args), expected)
passed = all(row["passed"] for row in observations)
print(json.dumps({{"observations": observations, "passed": passed}}))
raise SystemExit(0 if passed else 1)
"""


NO_SAMPLE_RECORDS = "the Failure Map sample records are not beside the checkout"


def need(present, what):
    """Skip where a tool is missing. In CI, conftest.py makes that a failure."""
    if not present:
        pytest.skip(f"{what} is not installed")


def shared_records():
    folder = ROOT.parent / "shared" / "records"
    if not folder.is_dir():
        pytest.skip(NO_SAMPLE_RECORDS)
    return sorted(folder.iterdir())


def foreign_record(case_id="XR-0101", broken=BROKEN, attempt=ATTEMPT, variants=3, **keys):
    """A record as another archive would write it."""
    cases = [
        [("one over", (10 * n + 1, 10), n + 1), ("exactly full", (10 * n, 10), n)]
        for n in range(1, variants + 1)
    ]
    scripts = {
        stage: RECORD_SCRIPT.format(solver=solver, cases=cases)
        for stage, solver in (("broken", broken), ("attempt", attempt))
        if solver
    }
    return {
        "id": case_id,
        "title": "Pages are miscounted · case 01",
        "category": "Paging",
        "family": f"family-of-{case_id}",
        "variant": 1,
        "abstract": "The last items cannot be reached.",
        "root_cause": "Floor division forgets the remainder.",
        "contract": "Return how many pages of size hold total items.",
        "provenance": {"created_by": "Another archive", "license": "CC0-1.0", "python": "3.9.1"},
        "implementations": {
            stage: {"source": text, "sha256": hashlib.sha256(text.encode()).hexdigest()}
            for stage, text in scripts.items()
        },
        **keys,
    }


def environment(**extra):
    outside = ("SITE_BUILDER_", "GITHUB_", "SOURCE_DATE_EPOCH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(outside)}
    for name in (
        "SITE_BUILDER_DISABLE",
        "SITE_BUILDER_REQUIRE_SANDBOX",
    ):  # they tell of the machine
        if name in os.environ:
            kept[name] = os.environ[name]
    return {**kept, "PYTHONPATH": str(ROOT), **extra}


def tree(folder):
    """Every file below a folder, with its bytes."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Archive:
    def __init__(self, folder, **env):
        self.folder, self.env = folder, env
        self.content, self.public = folder / "content", folder / "public"
        self.content.mkdir(parents=True, exist_ok=True)

    def write(self, name, data):
        """A file, by its path from the content folder."""
        path = self.content / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    def family(self, name="pages", id="T-001", keys="", body=BODY, variants=2, **files):
        """A sound family. `broken="..."` replaces that file, and `attempt=None` leaves it out."""
        head = {"id": id, "title": f"Miscounted {name}", "category": "Paging", "variants": variants}
        head |= {key: files.pop(key) for key in ("title", "category") if key in files}
        lines = "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in head.items())
        self.write(f"cases/{name}/case.md", f"+++\n{lines}{keys}\n+++\n{body}")
        usual = {"broken": BROKEN, "attempt": ATTEMPT, "fixed": FIXED, "fixtures": FIXTURES}
        for stem, text in {**usual, "generate": GENERATE, "repair": REPAIR, **files}.items():
            if text is not None:
                self.write(f"cases/{name}/{stem}.{'md' if stem == 'repair' else 'py'}", text)
        return self.content / "cases" / name

    def add_record(self, record):
        return self.write(f"cases/{record['id']}.json", json.dumps(record))

    def command(self, *arguments):
        return [sys.executable, "-m", "site_builder", *map(str, arguments)]

    def run(self, *arguments, status=0, **env):
        """Run a command in this process, and insist on its exit status.

        It starts no workers unless it is given --jobs.
        """
        stdout, stderr = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(stdout),
            contextlib.redirect_stderr(stderr),
            mock.patch.dict(os.environ, environment(**{**self.env, **env}), clear=True),
            mock.patch.object(pool, "usable_cores", lambda: 1),
        ):
            try:
                ended = cli.main(list(map(str, arguments)))
            except SystemExit as stop:
                ended = stop.code
        done = subprocess.CompletedProcess(arguments, ended, stdout.getvalue(), stderr.getvalue())
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def spawn(self, *arguments, status=0, **env):
        """Run a command in a process of its own, and insist on no traceback too."""
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env=environment(**{**self.env, **env}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def record(self, case_id="T-001"):
        return json.loads((self.public / "cases" / case_id / "case.json").read_bytes())

    def page(self, case_id="T-001"):
        return (self.public / "cases" / case_id / "index.html").read_text(encoding="utf-8")

    def outcomes(self, stage, case_id="T-001"):
        rows = self.record(case_id)["verification"][stage]["observations"]
        return [row["outcome"] for row in rows]
