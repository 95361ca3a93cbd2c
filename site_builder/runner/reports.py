"""Running a command, and judging the tests in the report that it leaves."""

import contextlib
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import xml.etree.ElementTree
from typing import Any

from site_builder.runner.script import end

# Terminal colours, and what XML or UTF-8 cannot hold.
COLOUR = re.compile("\x1b\\[[0-9;]*m")
UNFIT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
UNFIT_REFERENCE = re.compile(r"&#(?:x0*1?[0-9a-f]|0*[12]?[0-9]|0*3[01]);", re.I)
TAP_RESULT = re.compile(r"( *)(not )?ok\b *\d* *(?:- )?(.*)")
TAP_HEADING = re.compile(r"( *)# (?:Subtest: )?(\S.*)")
TAP_DIRECTIVE = re.compile(r"(?:^|\s)# *(skip|todo|time=).*", re.I)
LATE = "runs out of time"
# Test runners write into node_modules, so it is a folder of links to the installed packages.
LINK_PACKAGES = """if [ -d "$NODE_MODULES" ]; then
  mkdir -p node_modules && ln -s "$NODE_MODULES"/* "$NODE_MODULES"/.bin node_modules
  PATH="$PWD/node_modules/.bin:$PATH"
fi
"""


class NoVerdict(Exception):
    """The report does not tell how the code did."""


def legible(text: str) -> str:
    return UNFIT.sub("\ufffd", COLOUR.sub("", text))


def reported_test(group: str, name: str, outcome: str, message: str = "") -> Any:
    return {"group": group, "name": name, "outcome": outcome, "message": message}


def explain(test: Any, text: str) -> None:
    """Add to the message of a test that has not passed, up to a length that is worth reading."""
    if test["outcome"] != "passed":
        test["message"] += text[: 10_000 - len(test["message"])]


def junit_tests(text: str) -> Any:
    """By Python's own parser, so that a script needs no package. It loads no outside entity."""

    def fit(reference: Any) -> str:
        return "\n" if reference[0].lower() in ("&#10;", "&#xa;") else " "

    try:
        top = xml.etree.ElementTree.fromstring(UNFIT_REFERENCE.sub(fit, legible(text).strip()))
    except xml.etree.ElementTree.ParseError:
        return []
    suites = {case: suite.get("name", "") for suite in top.iter() for case in suite}
    tests = []
    for case in top.iter("testcase"):
        name, group = case.get("name", ""), case.get("classname", "")
        if group == "test":  # node:test's, which also reports a file that ran no test as one
            group = suites.get(case, "")
            if re.fullmatch(r"\S+\.[cm]?[jt]s", name):
                continue
        test = reported_test(group, name, "passed")
        for tag, outcome in (("failure", "wrong"), ("error", "raised"), ("skipped", "skipped")):
            for child in case.findall(tag):
                test["outcome"] = outcome
                explain(test, f"{(child.text or '').strip() or child.get('message', '')}\n")
        tests.append(test)
    return tests


def tap_tests(text: str) -> Any:
    """A comment heads the results below it, and a block of YAML explains the one above it."""
    tests: list[Any] = []
    headings: dict[str, str] = {}  # by indentation
    block_end = None
    for line in text.replace("\r\n", "\n").split("\n"):
        result, heading = TAP_RESULT.match(line), TAP_HEADING.match(line)
        if line == block_end:
            block_end = None
        elif block_end:
            explain(tests[-1], line[len(block_end) - 3 :] + "\n")
        elif tests and re.fullmatch(" +---", line):
            block_end = line.replace("---", "...")
        elif result:
            indent, directive = result[1], TAP_DIRECTIVE.search(result[3])
            outcome = "wrong" if result[2] else "passed"
            if directive and directive[1] != "time=":
                outcome = "skipped"
            headings = {depth: title for depth, title in headings.items() if depth <= indent}
            name = TAP_DIRECTIVE.sub("", result[3]).replace("\\#", "#")
            tests.append(reported_test(headings.get(max(headings, default=""), ""), name, outcome))
        elif heading:
            headings[heading[1]] = heading[2]
        elif tests and line.startswith("#  "):
            explain(tests[-1], line[1:].strip() + "\n")
    return tests


def go_tests(text: str) -> Any:
    """A test that started and never ended is left out, like one that never started."""
    outcomes = {"pass": "passed", "fail": "wrong", "skip": "skipped"}
    tests: dict[Any, Any] = {}
    for line in text.split("\n"):
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
            event = json.loads(line)
            key = (str(event["Package"]), str(event["Test"]))
            test = tests.setdefault(key, reported_test(*key, ""))
            if test["outcome"] != "wrong":  # with -count, a test runs several times
                test["outcome"] = outcomes.get(event["Action"], test["outcome"])
            if test["outcome"] == "passed":
                test["message"] = ""
            elif not re.match(r"\s*(===|---) [A-Z]+", event["Output"]):
                explain(test, event["Output"])
    ended = [test for test in tests.values() if test["outcome"]]
    return sorted(ended, key=lambda test: test["group"])  # packages run side by side


READERS = {"junit": junit_tests, "tap": tap_tests, "go": go_tests}


def tests_in(kind: str, text: str) -> Any:
    """A report's tests by name. A name that came before gets its group, and then a number."""
    tests: dict[str, Any] = {}
    counts: dict[str, int] = {}
    for test in READERS[kind](text):
        for key in ("group", "name", "message"):
            test[key] = textwrap.dedent(legible(test[key])).strip()
        name = " ".join(test["name"].split()) or "unnamed"
        if name in tests and test["group"] not in ("", name):
            name = f"{test['group']} > {name}"
        check = name
        while check in tests:
            counts[name] = counts.get(name, 1) + 1
            check = f"{name} ({counts[name]})"
        tests[check] = test
    return tests


def odd_ending(kind: str, text: str, status: "int | None") -> str:
    """How the command ended, unless it did so as when all is well. A hang has no status."""
    if status is None:
        return LATE
    if status:
        return f"exits with status {status}"
    if kind == "tap":
        planned = sum(map(int, re.findall(r"(?m)^1\.\.(\d{1,9})\b", text)))
        if not planned or planned > len(re.findall(r"(?m)^(?:not )?ok\b", text)):
            return "ends without completing a plan, such as 1..7"
    return ""


def verdicts(required: Any, tests: Any, ending: str) -> Any:
    """A row for each required test. Only one that the report calls passed can pass."""
    is_late = ending == LATE
    if not tests and not (is_late and required):
        raise NoVerdict(f"the command {ending or 'ends'} and reports no test")
    rows = []
    for check in required:
        outcome = tests[check]["outcome"] if check in tests else "missing"
        actual = "passed" if outcome == "passed" else "failed"
        if outcome == "missing" and is_late:
            outcome, actual = "timeout", "the command ran out of time before it reported this test"
        elif outcome in ("missing", "skipped"):
            outcome, actual = "wrong", f"the test was {outcome.replace('missing', 'not reported')}"
        row = {"check": check, "actual": actual, "expected": "passed", "outcome": outcome}
        rows.append({**row, "passed": outcome == "passed"})
    has_failure = any(test["outcome"] in ("wrong", "raised") for test in tests.values())
    if ending and all(row["passed"] for row in rows) and (is_late or not has_failure):
        raise NoVerdict(f"the command {ending}, although its tests pass")
    return rows


def command_environment(rules: Any) -> Any:
    for tool in rules["tools"]:
        if not shutil.which(tool):
            sys.exit(f"These tests need {tool}, which is not on the PATH.")
    environment = dict(os.environ, LC_ALL="C", TZ="UTC0")
    prefix = rules.get("npm_prefix", "shared")
    if (rules["npm"] or "npm_prefix" in rules) and "NODE_MODULES" not in environment:
        for top in pathlib.Path(__file__).resolve().parents:
            if (top / prefix / "node_modules").is_dir():
                return dict(environment, NODE_MODULES=str(top / prefix / "node_modules"))
        sys.exit(f"First run this in the bundle: npm ci --ignore-scripts --prefix {prefix}")
    return environment


def command_observations(rules: Any, files: Any, *_: str) -> Any:
    """Run the command on these files, in a temporary folder. What it prints goes to stderr."""
    with tempfile.TemporaryDirectory() as top:
        folder, report = pathlib.Path(top, "case").resolve(), pathlib.Path(top, "report")
        for path, data in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
            (folder / path).chmod(0o755 if data.startswith(b"#!") else 0o644)
        options: Any = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr, "cwd": folder}
        options.update(env=dict(command_environment(rules), REPORT=str(report)))
        shell = ["sh", "-c", LINK_PACKAGES + rules["command"]]
        with subprocess.Popen(shell, start_new_session=True, **options) as child:
            try:
                status = child.wait(2 * rules["seconds"] + 1)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                end(child)
        text = report.read_bytes().decode(errors="replace") if report.is_file() else ""
    tests = tests_in(rules["report"], text.replace(str(folder), "/case"))
    try:
        rows = verdicts(rules["required"], tests, odd_ending(rules["report"], text, status))
    except NoVerdict as error:
        sys.exit(f"The code cannot be run: {error}.")
    for row in rows:
        if not row["passed"] and row["check"] in tests:
            print(f"\n{row['check']}\n{tests[row['check']]['message']}", file=sys.stderr)
    return rows
