"""Judging someone's repair: in a member's score.py, and in the test of an exported task."""

import os
import pathlib
import sys
import types
from typing import Any

from site_builder.runner.script import accepting, observation


def check_candidate(candidate: Any, names: Any, rules: Any, fixtures: Any) -> None:
    """Assert that a function which is loaded already passes. `names` are those of its module."""
    module = sys.modules["_candidate"] = types.ModuleType("_candidate")
    vars(module).update(names, solve=candidate)
    rules = dict(rules, entry="_candidate:solve", accepting=accepting)
    for fixture in fixtures:
        row = observation(rules, fixture, set())
        assert row["outcome"] == "passed", row["check"]


def misused(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)


def repaired_files(given: pathlib.Path, stage: Any) -> Any:
    """The broken stage with a file or a folder laid over it. The tests stay as they are."""
    here = pathlib.Path(__file__).resolve().parent
    if not all((here / place).is_file() for place in stage["places"].values()):
        misused("Keep score.py in its unpacked bundle, which has the broken stage.")
    files = {path: (here / place).read_bytes() for path, place in stage["places"].items()}
    if given.is_file():
        if len(stage["own"]) > 1:
            misused("The broken stage has several files, so give a folder.")
        return {**files, stage["own"][0]: given.read_bytes()}
    if not given.is_dir():
        misused(f"There is no file or folder {given}.")
    laid = {}
    for file in given.rglob("*"):
        path = file.relative_to(given)
        if file.is_file() and not {".git", "__pycache__"} & set(path.parts):
            laid[path.as_posix()] = file.read_bytes()
    if not set(laid) & set(stage["editable"]):
        misused(f"{given} is the wrong folder: give the one that has {stage['own'][0]} in it.")
    tests = {path: data for path, data in files.items() if path not in stage["editable"]}
    return {**files, **laid, **tests}


def rows_of_part(number: int, part: Any, files: Any, observe: Any) -> Any:
    """Other tests than the required ones run too, as in a build, but they do not count."""
    rules = part["rules"]
    rows = observe(rules, {**files, **part["files"]}, str(number))
    if "required" in rules:
        return [row for row in rows if row["check"] in rules["required"]]
    return rows


def checkout_files() -> Any:
    """Those of the checkout in whose .task/ folder this script lies."""
    top, files = pathlib.Path(__file__).resolve().parents[1], {}
    for folder, folders, names in os.walk(top):
        folders[:] = set(folders) - {".git", ".task", ".venv", "__pycache__", "node_modules"}
        for file in (pathlib.Path(folder, name) for name in names):
            if file.is_file():
                files[file.relative_to(top).as_posix()] = file.read_bytes()
    return files


def try_checkout(parts: Any, observe: Any) -> None:
    files, rows = checkout_files(), []
    for number, part in enumerate(parts):
        rows += rows_of_part(number, part, files, observe)
    failed = [row for row in rows if not row["passed"]]
    for row in failed:
        print(f"{row['outcome']}: {row['check']}")
        if not parts[0]["fixtures"]:  # a test
            print(f"  {row['actual']}")
        else:
            print(f"  expected: {row['expected']}\n  actual:   {row['actual']}")
    print(f"{len(rows) - len(failed)} of {len(rows)} pass")
    sys.exit(1 if failed or not rows else 0)


def score(stage: Any, parts: Any, observe: Any) -> None:
    """Each part is one variant's fixtures, or the held-out ones, and has a process of its own."""
    if len(sys.argv) != 2:
        misused(sys.modules["__main__"].__doc__ or "")
    if not parts:
        misused("No fixture of this family is a plain call of solve: use its scripts.")
    files = repaired_files(pathlib.Path(sys.argv[1]), stage)
    verdict = "passed"
    for group, failing in (("published", "failed"), ("held-out", "overfit")):
        rows = []
        for number, part in enumerate(parts):
            if part["group"] == group:
                try:
                    rows += rows_of_part(number, part, files, observe)
                except SystemExit as stop:  # the code does not load
                    print(stop, file=sys.stderr)
                    print(f"invalid: the code cannot be run on the {group} fixtures")
                    sys.exit(1)
        failed = [row for row in rows if not row["passed"]]
        for row in failed:
            actual = ascii(row["actual"] or "nothing")[1:-1]
            print(f"{row['outcome']}: {row['check']!a} gives {actual}")
        if rows:
            print(f"{group}: {len(rows) - len(failed)} of {len(rows)} pass")
        else:
            print(f"{group}: this family has no such fixtures")
        if failed and verdict == "passed":
            verdict = failing
    print(verdict)
    sys.exit(0 if verdict == "passed" else 1)
