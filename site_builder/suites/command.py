"""Fixtures that are the tests in the report of a command, in any language."""

import os
import posixpath
import re
import time
from collections.abc import Generator, Sequence
from itertools import islice, product
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from site_builder.common import limits
from site_builder.common.visible import visible
from site_builder.model import (
    COMMAND_LIMITS,
    HELD,
    TEST_PATH,
    Cache,
    Family,
    Note,
    Observation,
    Plan,
    Result,
    Role,
    Site,
    Stage,
    Suite,
    TestDetail,
    Tree,
    Unrunnable,
    Variants,
    now,
)
from site_builder.problems import ContentError, Kind, Problem, refuse
from site_builder.runner import reports
from site_builder.sandbox import confinement
from site_builder.sandbox.runtime import Runtime, builders_python
from site_builder.suites import scripts, toolchains
from site_builder.suites.toolchains import NPM_LOCK

# The parts of a message that change from run to run, or that only tell of the test runner.
NOISE = re.compile(
    r"""^[ \t]* (at:?\  | \u276f\  | duration_ms: | (>\ +)?\d*\ \|) .* \n?  # frames, times, code
      | ^(stack:\ [|>] | goroutine\ \d+\ ) (?s:.*)
      | ^at:\n (\ \ .*\n?)* | \b0x[0-9a-f]{6,}
      | \A\[?Error\ \[ERR_TEST_FAILURE\]:  # these two are node:test's wrapping of an error
      | (\]\ \{\n)? ^\ \ (code:\ 'ERR_TEST_FAILURE' | failureType:) (?s:.*)""",
    re.MULTILINE | re.VERBOSE,
)
STARTED_SCRIPT = re.compile(
    r"\b(?:node|python3?|ruby|perl|sh|bash|go run)(?: +-\S+)* +(?:\./)?([\w./-]+)"
)
HAS_RUN = ("passed", "failed")  # what a test gives otherwise says why it did not
LONGEST_MESSAGE = 1000
LONGEST_BLOCK = 30  # lines above a failure
MOST_NAMESAKES = 20  # in one file


class Finished(Struct, frozen=True):
    """One run of the command, with no path of this machine in it."""

    tests: dict[str, dict[str, str]]  # as runner/reports.py reads them
    ending: str
    is_over_a_limit: bool
    output: str
    seconds: float
    observed_at: str

    @property
    def names(self) -> list[str]:
        return [name for name, test in self.tests.items() if test["outcome"] != "skipped"]


def _words_of(report: str) -> str:
    """What a report says apart from its format. Go puts its compiler's errors there."""
    printed = re.findall(r'"Output":"(.*?)(?:\\n)?"[,}]', report[:10_000])
    return " ".join(printed) or re.sub(r"<[^<>]*>", "", report[:10_000]).strip()


def _last_line(lines: list[str], first: int) -> int:
    """Where the statement that starts on this line ends, by its indentation."""
    depth = len(lines[first - 1]) - len(lines[first - 1].lstrip())
    last = first
    for number, line in enumerate(lines[first:], first + 1):
        if line[: depth + 1].strip() not in ("", "{"):
            return number if line.lstrip()[0] in "})]" and last > first else last
        if line.strip():
            last = number
    return last


def _declarations(test: dict[str, str]) -> list[str]:
    """Patterns for the line that declares a test, the surest first.

    Runners put the names of suites before a test's own, and that of a subtest after it.
    """
    patterns = []
    for name in (test["name"], test["group"]):
        words = name[:200].split(" ")
        for start in range(len(words)):
            ending = " ".join(words[start:])
            if ending and (start == 0 or len(ending) > 8 or words[start - 1] == ">"):
                patterns.append(f"[\"'`]{re.escape(ending)}[\"'`]")
        function = re.escape(name.partition("/")[0].rpartition("::")[2])
        patterns.append(rf"\b(func|fn|def|void|int) {function}\(")
    return patterns


def _declared_at(pattern: str, path: str, text: str) -> list[TestDetail]:
    places = []
    for match in islice(re.finditer(pattern, text), MOST_NAMESAKES):
        first = text.count("\n", 0, match.start()) + 1
        places.append(TestDetail(path, first, _last_line(text.split("\n"), first)))
    return places


def _place_of(test: dict[str, str], texts: dict[str, str]) -> TestDetail:
    """Reports seldom say where a test is, so its name is sought in the files of the tests.

    The lines that its message names decide between namesakes. If nothing does, it has no path.
    """
    named_lines = []
    for path, text in texts.items():
        pattern = rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?::|\n *line: )(\d{{1,7}})"
        numbers = map(int, re.findall(pattern, test["message"]))
        named_lines += [(path, line) for line in numbers if 0 < line <= text.count("\n")]

    only_place = None
    for pattern in _declarations(test):
        places = [place for path in texts for place in _declared_at(pattern, path, texts[path])]
        for place, (path, line) in product(places, named_lines):
            if path == place.path and place.first_line <= line <= place.last_line:
                return replace(place, failed_line=line)
        if len(places) == 1:
            only_place = only_place or places[0]
    if only_place or not named_lines:
        return only_place or TestDetail("", 0, 0)
    path, line = named_lines[0]  # its name is made up as it runs
    return _block_around(path, texts[path].split("\n"), line)


def _with_place(row: Observation, finished: Finished, tree: Tree) -> Observation:
    """This searches all files of tests, and so is not for each of a project's thousands."""
    if row.actual not in HAS_RUN or not row.note.test:
        return row
    texts = {path: tree[path].decode(errors="replace") for path in filter(TEST_PATH.search, tree)}
    place = _place_of(finished.tests[row.check], texts)
    return replace(row, note=Note(test=replace(place, message=row.note.test.message)))


def _block_around(path: str, lines: list[str], line: int) -> TestDetail:
    for first in range(line - 1, max(line - LONGEST_BLOCK, 0), -1):
        if lines[first - 1].strip() and _last_line(lines, first) >= line:
            return TestDetail(path, first, _last_line(lines, first), line)
    return TestDetail(path, line, _last_line(lines, line), line)


class Command(Suite, frozen=True, kw_only=True):
    command: str
    report: str  # its format
    programs: dict[str, str]  # the version of each tool, so that a new one gives new results
    endings: tuple[str, ...] = ()  # of the failure's own files
    npm_packages: str = ""  # the folder in the cache that has them
    npm_prefix: str = ""  # the folder of a bundle that has their lock, unless it is shared/
    required: tuple[str, ...] = ()  # the tests that count. Each fails unless the report passes it
    added_folder: str = ""  # without `required`, the tests count that this folder adds

    language = ""
    noun = "test"
    forgeable = True

    @property
    def rules(self) -> dict[str, Any]:
        prefix = {"npm_prefix": self.npm_prefix} if self.npm_prefix else {}
        return {
            **prefix,
            "command": self.command,
            "report": self.report,
            "tools": list(self.programs),
            "npm": bool(self.npm_packages) and os.path.isdir(f"{self.npm_packages}/node_modules"),
            "required": list(self.required),
            **super().rules,
        }

    @property
    def runtime(self) -> Runtime:
        base = toolchains.runtime(list(self.programs), self.npm_packages)
        return toolchains.with_words(base, *builders_python().command)

    @property
    def needs_this_machine(self) -> bool:
        return True

    def is_code(self, path: str) -> bool:
        return path.endswith(self.endings) and not TEST_PATH.search(path)

    def files_of_tests(self, tree: Tree) -> set[str]:
        """With the scripts that the command starts, and what it names that is no code."""
        words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", self.command)}
        named = {path for path in tree.keys() & words if not self.is_code(path)}
        named |= tree.keys() & set(STARTED_SCRIPT.findall(self.command))
        return named | set(filter(TEST_PATH.search, tree))

    def tools(self) -> dict[str, str]:
        return self.programs

    def finish(self, tree: Tree) -> Finished:
        """Run the command once."""
        started = time.perf_counter()
        base = toolchains.runtime(list(self.programs), self.npm_packages)
        if "go" in self.programs:
            toolchains.warm_go_cache(tree)
        shell = toolchains.with_words(base, "/bin/sh", "-c", reports.LINK_PACKAGES + self.command)
        done = confinement.run(shell, tree, self.limits)
        report, output = done.report.decode(errors="replace"), done.output.decode(errors="replace")
        for path in sorted(done.aliases, key=len, reverse=True):
            # Without its brackets, which would end a tag of XML.
            report = report.replace(path, done.aliases[path].strip("<>"))
            output = output.replace(path, done.aliases[path])
        return Finished(
            reports.tests_in(self.report, report),
            reports.odd_ending(self.report, report, done.exit_code),
            done.stopped == "limit",
            output.strip() or _words_of(report),
            time.perf_counter() - started,
            now(),
        )

    def judged(self, finished: Finished, names: Sequence[str]) -> list[Observation]:
        if finished.is_over_a_limit:
            cause = "the command goes over the limit on memory, processes, disk or output"
            raise Unrunnable(cause, {"$stopped": "limit"}, Note(), "Mend it, or raise `limits`.")
        try:
            rows = reports.verdicts(names, finished.tests, finished.ending)
        except reports.NoVerdict as error:
            why = "timeout" if finished.ending == reports.LATE else "crashed"
            said = visible(" ".join(reports.legible(finished.output[:600]).split()))
            remedy = "Mend the code, or let `command` write its report to $REPORT."
            raise Unrunnable(str(error), {"$stopped": why}, Note(message=said), remedy) from None
        observations = []
        for row in rows:
            message = row["actual"]
            if message in HAS_RUN:
                said = finished.tests[row["check"]]["message"]
                message = NOISE.sub("", said).strip()[:LONGEST_MESSAGE]
            detail = TestDetail("", 0, 0, message=message)
            observations.append(Observation(input=None, note=Note(test=detail), **row))
        return observations

    def _added_tests(self, finished: Finished, tree: Tree) -> list[str]:
        """With all their namesakes, since which of two gets the plain name depends on the order."""
        start = f"{self.added_folder}/"
        before = self.finish({path: tree[path] for path in tree if not path.startswith(start)})
        added = {finished.tests[name]["name"] for name in finished.tests.keys() - before.tests}
        if finished.tests and not added:
            remedy = f"Let it run those in {start} too, where that folder is there."
            raise Unrunnable("`command` runs none of these tests", "failed", Note(), remedy)
        return [name for name in finished.names if finished.tests[name]["name"] in added]

    def run(self, tree: Tree) -> Generator[Observation, None, None]:
        finished = self.finish(tree)
        names = self.required or self._added_tests(finished, tree)
        for row in self.judged(finished, names):
            yield row if row.passed else _with_place(row, finished, tree)

    def _finished(self, stage: Stage, cache: Cache) -> tuple[Finished, bool]:
        def finish() -> Finished:
            finished = self.finish(stage.tree)
            return replace(finished, output=finished.output[:LONGEST_MESSAGE])

        slot = f"{stage.name}/command/{self.repetition}/{self.hash_seed}"
        if stage.role is Role.REPAIR:
            slot = HELD + slot
        return cache.get(slot, (replace(self, required=()), stage.tree), Finished, finish)

    def result(self, plan: Plan, stage: Stage, cache: Cache) -> tuple[Result, bool]:
        finished, is_reused = self._finished(stage, cache)
        try:
            rows = self.judged(finished, self.required)
        except Unrunnable as error:
            raise error.in_stage(stage) from None
        if not rows:
            raise refuse(plan.origin.path, "every test is skipped", "Add one that runs.")
        rows = [_with_place(row, finished, stage.tree) for row in rows]
        return Result.of(rows, finished.seconds, finished.observed_at), is_reused

    def script(self, case_id: str, stage: Stage) -> str:
        return scripts.for_command(case_id, stage, self.rules)

    def of_tests(
        self, tests: Sequence[str], doctests: bool, required: Sequence[str] = ()
    ) -> "Command":
        return replace(self, required=tuple(required), added_folder=tests[0])

    def _all_tests(self, plan: Plan, is_held: bool, cache: Cache) -> tuple[str, ...]:
        """Those that any stage reports, so that none can pass by ending early.

        A held repair adds none, since the public record must not depend on it.
        """
        names: dict[str, None] = {}
        for stage in plan.stages.values():
            reported = dict.fromkeys(self._finished(stage, cache)[0].names)
            if is_held and stage.role is Role.REPAIR and reported.keys() - names:
                cause = "the held repair runs tests that no public stage reports"
                raise refuse(plan.origin.path, cause, "Name them all in `tests = [...]`.")
            names |= reported
        if len(names) > limits.FIXTURES:
            cause = f"it has {len(names):,} tests, over the limit of {limits.FIXTURES:,}"
            raise refuse(plan.origin.path, cause, "Choose some with `tests = [...]`.")
        return tuple(names)

    @classmethod
    def of(cls, command: str, report: str, tools: Sequence[str]) -> "Command":
        """The suite for this machine's tools."""
        toolchains.runtime(tools)  # it names what this machine lacks
        programs = {name: toolchains.version(name) for name in tools}
        return cls(limits=COMMAND_LIMITS, command=command, report=report, programs=programs)

    @classmethod
    def variants(cls, plans: list[Plan], family: Family, site: Site, cache: Cache) -> Variants:
        cases: list[tuple[Plan, Suite]] = []
        for plan in plans:
            about, stage, where = plan.about, next(iter(plan.stages.values())), plan.origin
            if not stage.is_project:
                raise refuse(where.path, "a `command` needs stages that are folders", "Restore it.")
            endings = sorted({posixpath.splitext(path)[1] or path for path in stage.own_paths})
            suite = cls.of(about.command, about.report, about.tools)
            suite = replace(suite, limits=about.limits or COMMAND_LIMITS, endings=tuple(endings))
            if stage.places.get(NPM_LOCK) == f"shared/{NPM_LOCK}":
                suite = replace(suite, npm_packages=toolchains.npm_folder(stage.tree[NPM_LOCK]))
            if suite.npm_packages and not os.path.isdir(suite.npm_packages):
                cause = f"the packages of its {NPM_LOCK} are not installed"
                remedy = "If you trust them, run the command again with --install."
                raise ContentError(Problem(where.path, cause, remedy, kind=Kind.NOT_INSTALLED))
            tests = about.tests or suite._all_tests(plan, family.held, cache)
            # The record names them, so that it can be checked without a held repair.
            named = replace(plan, about=replace(about, tests=tests))
            cases.append((named, replace(suite, required=tuple(dict.fromkeys(tests)))))
        return Variants(cases)
