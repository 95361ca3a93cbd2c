"""The toolchains whose tests a command runs: the known test runners, and `--command`."""

import contextlib
import json
import posixpath
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from msgspec.structs import replace

from site_builder.authoring.from_git.project import text_of
from site_builder.authoring.from_git.repository import UnfitError
from site_builder.authoring.from_git.toolchain import (
    REPAIR,
    Request,
    Tested,
    Toolchain,
    Trial,
    Versions,
)
from site_builder.content.file_names import SHARED
from site_builder.model import COMMAND_LIMITS, TEST_PATH, Limits, Tree, Unrunnable
from site_builder.options import Options
from site_builder.problems import ContentError
from site_builder.runner.reports import LATE
from site_builder.suites.command import Command, Finished
from site_builder.suites.toolchains import NPM_LOCK, NPM_MANIFEST, npm_folder
from site_builder.work import npm


class Runner(NamedTuple):
    name: str  # as tests import it, or as package.json names it
    report: str
    command: str  # {files} are the test files, and {folders} their folders
    tool: str = "node"
    helpers: str = ""  # a pattern for packages that it loads by itself, if the project has them
    reporter: str = ""  # a package that it needs in order to write its report


JUNIT = '--test-reporter=junit --test-reporter-destination="$REPORT"'
FILE_BY_FILE = 'for file in {files}; do node "$file"; done >"$REPORT"'
RUNNERS = (
    Runner(
        "vitest",
        "junit",
        'vitest run --reporter=junit --outputFile="$REPORT" {files}',
        helpers="vite|jsdom|happy-dom",
    ),
    Runner(
        "jest",
        "junit",
        'JEST_JUNIT_OUTPUT_FILE="$REPORT" jest --ci --runInBand --coverage=false '
        "--reporters=jest-junit --runTestsByPath {files}",
        helpers="babel-(jest|core|preset-.*)|@babel/(core|preset-.*)|ts-jest|typescript|jest-env.*",
        reporter="jest-junit",
    ),
    Runner(
        "mocha",
        "junit",
        'mocha --exit --reporter xunit --reporter-option output="$REPORT" {files}',
        helpers="typescript",
    ),
    Runner("tape", "tap", FILE_BY_FILE),
    Runner("tap", "tap", FILE_BY_FILE),
    Runner("node:test", "junit", f"node --test {JUNIT} {{files}}"),
    Runner("testing", "go", 'go test -json -vet=off {folders} >"$REPORT"', tool="go"),
)

JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
DECLARES_TESTS = re.compile(r"\b(test|it|describe|suite|tape|(t|tap)\.\w+)(\.\w+)*[(`]")
MAY_NAME_PACKAGES = re.compile(r"(src|lib)/.*|\.?(babel|jest|mocha|vite)[^/]*")
# Of package.json, what decides how code is loaded and tested. The rest may name people.
MANIFEST_KEYS = "name version type main module exports imports bin jest mocha babel tap".split()  # noqa: SIM905
REPORT_SIGNS = {"go": r"\bgo test\b", "junit": r"(?i)[jx]unit", "tap": r"(?i)\btape?\b"}
NOT_FOUND = re.compile(r"(?i)cannot find (module|package)|failed to (resolve|load)")
GO_FUNCTION = re.compile(r"(?m)(?:^|> )([A-Z]\w*)")  # in the name of a test
COMPANIONS = {"cargo": ["rustc", "cc"], "rustc": ["cc"], "npm": ["node"], "npx": ["node"]}
# Reading a file renews its time of access, whatever the language.
WATCHED = """find . -type f -exec touch -a -d @0 {{}} +
({command}
)
status=$?
find . -type f -atime -1 -printf '\\0%P'
exit $status"""


def _manifest(tree: Tree) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        manifest = json.loads(text_of(tree, NPM_MANIFEST))
        if isinstance(manifest, dict):
            return manifest
    return {}


def _table(manifest: dict[str, Any], *keys: str) -> dict[str, str]:
    tables = [manifest[key] for key in keys if isinstance(manifest.get(key), dict)]
    return {name: str(value) for table in tables for name, value in table.items()}


def _names(text: str, package: str) -> bool:
    """Whether code or settings have the package's name in quotes, or a path in the package."""
    pattern = rf"""(?m)(["']|--require[ =]|^ *- ){re.escape(package)}(["'/]|$)"""
    return bool(re.search(pattern, text))


class KnownRunner(Toolchain):
    endings: ClassVar[tuple[str, ...]] = (*JAVASCRIPT, ".go")
    manifests: ClassVar[tuple[str, ...]] = (NPM_MANIFEST, "go.mod")
    suite: Command  # these five are known once it is set up
    runner: Runner
    wanted: dict[str, str]  # the packages
    files_of_tests: list[str]
    repair: Tree

    def __init__(self, tree: Tree, request: Request, options: Options, limits: Limits) -> None:
        super().__init__(tree, request, options, COMMAND_LIMITS)
        self.manifest = manifest = _manifest(tree)
        self.declared = _table(manifest, *npm.DEPENDENCIES)
        module = re.search(r"(?m)^module (\S+?)(/v\d+)?$", text_of(tree, "go.mod"))
        name = str(manifest.get("name") or (module[1].rpartition("/")[2] if module else ""))
        self.name = name if re.fullmatch(r"[\w@/.-]{1,100}", name) else ""
        self.licences = [str(manifest["license"])] if "license" in manifest else []
        self.links = re.findall(r"https://[\w./-]+", json.dumps(manifest.get("repository")))
        if module:
            self.links.append(f"https://{module[1]}")
        self.lock = b""
        self.widened: Tree = {}  # the manifest and the lock, if the controls need more packages
        self.may_lack_packages = False  # by what a trial has said
        self.day: datetime | None = None  # of the fix

    def is_test_file(self, path: str) -> bool:
        if path.endswith(JAVASCRIPT) and TEST_PATH.search(path):
            is_data = re.search("fixtures/|snapshots|-d[.]ts$", path)
            return not is_data and bool(DECLARES_TESTS.search(text_of(self.tree, path)))
        return path.endswith("_test.go")

    def belongs_to_tests(self, path: str) -> bool:
        return bool(TEST_PATH.search(path)) or super().belongs_to_tests(path)

    def _focused(self, versions: Versions) -> list[str]:
        """Of the test files near a changed helper, those that mention it."""
        if self.request.tests or self.request.added_test:
            named = tuple(f"{name}/" for name in versions.tests)
            inside = [path for path in self.tree if path.startswith(named)]
            files = [name for name in versions.tests if name in versions.trees[REPAIR]]
            return files + list(filter(self.is_test_file, inside))
        changed = filter(self.belongs_to_tests, versions.changes)
        helpers = {Path(path).stem for path in changed if not self.is_test_file(path)}
        files = []
        for path in versions.tests:
            mentioned = re.findall(r"/([\w-]+)", text_of(self.tree, path))
            if path in versions.changes or helpers.intersection(mentioned):
                files.append(path)
        return files or versions.tests

    def runner_for(self, files: list[str], tree: Tree) -> Runner:
        """The one that the tests import, or that `npm test` starts, or that the project has."""
        code = "\n".join(text_of(tree, path) for path in files)
        script = _table(self.manifest, "scripts").get("test", "")
        started = re.findall(r"[\w:]+", script.replace("node --test", "node:test"))
        is_go = any(path.endswith(".go") for path in files)
        runners = [runner for runner in RUNNERS if (runner.tool == "go") == is_go]
        imported = re.findall(r"""(?:from|import|require\(|^\t) *["']([\w:]+)["']""", code, re.M)
        for names in (imported, started, self.declared):
            for runner in runners:
                if runner.name in names:
                    return runner
        raise UnfitError("its test runner is not a known one. Give --command and --report")

    def _command(self, runner: Runner, files: list[str]) -> str:
        folders = sorted({f"./{posixpath.dirname(path)}".rstrip("/") for path in files})
        words = [f"./{path}" if path.startswith("-") else path for path in files]
        command = runner.command.format(files=shlex.join(words), folders=shlex.join(folders))
        if runner.tool == "go" and "go.mod" not in self.tree:  # it is older than modules
            return f"GO111MODULE=off {command}"
        return command

    def _tools(self, runner: Runner) -> list[str]:
        return [runner.tool]

    def _packages(self, runner: Runner, files: list[str], tree: Tree) -> Iterator[dict[str, str]]:
        """First the runner and what the code imports, and then, if need be, all the rest."""
        if runner.tool == "go":
            yield {}
            return
        texts = [json.dumps([self.manifest.get(key) for key in ("jest", "mocha", "babel")])]
        for path in tree:
            is_helper = self.belongs_to_tests(path) and not self.is_test_file(path)
            if path in files or is_helper or MAY_NAME_PACKAGES.fullmatch(path):
                texts.append(text_of(tree, path))
        text, started = "\n".join(texts), re.findall(r"[\w@/.-]+", runner.command)
        added = {runner.reporter: "*"} if runner.reporter else {}
        wanted = _table(self.manifest, "dependencies")
        for name, versions in self.declared.items():
            is_runners = name in (runner.name, *started) or re.fullmatch(runner.helpers, name)
            if is_runners or _names(text, name):
                wanted[name] = versions
        for requirement in self.request.requirements:
            # It is NAME@VERSIONS, where a NAME may start with @.
            name, _, versions = requirement[1:].partition("@")
            wanted[requirement[:1] + name] = versions or "*"
        yield added | wanted
        others = {name: v for name, v in self.declared.items() if npm.FROM_REGISTRY.fullmatch(v)}
        if self.options.install and self.may_lack_packages and others.keys() - wanted.keys():
            yield added | others | wanted

    def _install(self, wanted: dict[str, str]) -> None:
        try:
            self.lock = npm.resolve(wanted, self.day, self.options)
        except ContentError:  # a commit that was rebased may be older than what it depends on
            self.lock = npm.resolve(wanted, None, self.options)
            self.notices = ["Its npm packages are today's, since those of its time do not fit."]
        npm.install(self.lock, "", self.options)
        self.suite = replace(self.suite, npm_packages=npm_folder(self.lock))

    def _short_manifest(self) -> bytes:
        manifest = {key: self.manifest[key] for key in MANIFEST_KEYS if key in self.manifest}
        manifest["devDependencies"] = self.wanted
        return f"{json.dumps(manifest, indent=2)}\n".encode()

    def setups(self, versions: Versions) -> Iterator[Versions]:
        self.files_of_tests, self.day = self._focused(versions), versions.commits[REPAIR].committed
        self.runner = runner = self.runner_for(self.files_of_tests, versions.trees[REPAIR])
        command = self._command(runner, self.files_of_tests)
        self.suite = Command.of(command, runner.report, self._tools(runner))
        for wanted in self._packages(runner, self.files_of_tests, versions.trees[REPAIR]):
            if wanted and not self.options.install:
                names = ", ".join(wanted)
                raise UnfitError(f"its tests need {names}, which --install would install")
            if wanted:
                self._install(wanted)
            self.wanted = wanted
            trees = {}
            for stage, tree in versions.trees.items():
                trees[stage] = {path: data for path, data in tree.items() if path != NPM_LOCK}
                if self.manifest and NPM_MANIFEST not in versions.sources:
                    trees[stage][NPM_MANIFEST] = self._short_manifest()
            self.repair = trees[REPAIR]
            yield versions._replace(trees=trees, tests=self.files_of_tests)

    def survey(self, tree: Tree, tests: list[str], limits: Limits) -> tuple[Trial, Tree]:
        is_go = self.runner.tool == "go"
        self.files_of_tests = tests
        files = [path for path in tests if path.endswith(".go") == is_go]
        # The report alone decides, since a file that has no control may well fail to load.
        command = f"{self._command(self.runner, files)}\ntrue"
        self.suite = replace(self.suite, command=command, limits=limits)
        wanted = next(self._packages(self.runner, files, self.repair)) | self.wanted
        if self.options.install and wanted != self.wanted:
            lock = self.lock
            try:
                self._install(wanted)
            except ContentError:  # the tests that need no more will still run
                self.lock = lock
            else:
                self.wanted = wanted
                self.widened = {NPM_MANIFEST: self._short_manifest(), NPM_LOCK: self.lock}
        trial = self.trial(tree | self.widened, tests, limits)
        # A command that is stopped does not tell what it read.
        if not trial.opened - {NPM_MANIFEST}:
            trial = Trial(errors=trial.errors)
        return trial, self.widened

    def _surveyed(self, finished: Finished) -> list[str]:
        """A run that stops with no failure reported has failed the first test that it lacks."""
        outcomes = {test["outcome"] for test in finished.tests.values()}
        # Go reports each test as it ends, so with an empty report it is the first that hangs.
        has_started = outcomes or (finished.ending == LATE and self.suite.report == "go")
        if outcomes & {"wrong", "raised"} or not (finished.ending and has_started):
            return finished.names
        whole = self.suite.finish(self.repair)
        lacking = [name for name in whole.names if name not in finished.tests]
        return finished.names + lacking[:1]

    def _only(self, tests: Sequence[str]) -> Command:
        """Go runs a whole package unless it is told the tests. Other runners are given files."""
        if tests == self.files_of_tests or self.request.command or self.suite.report != "go":
            return self.suite
        functions = dict.fromkeys(GO_FUNCTION.findall("\n".join(tests)))
        option = f"-vet=off -run '^({'|'.join(functions)})$'"
        return replace(self.suite, command=self.suite.command.replace("-vet=off", option, 1))

    def trial(self, tree: Tree, tests: Sequence[str], limits: Limits, seed: int = 0) -> Trial:
        suite = replace(self._only(tests), limits=limits)
        finished = replace(suite, command=WATCHED.format(command=suite.command)).finish(tree)
        output, *opened = finished.output.split("\0")
        finished = replace(finished, output=output)
        trial = Trial(opened=tree.keys() & set(opened))
        if self.lock:
            trial.opened.add(NPM_MANIFEST)  # a reader's npm needs it beside the lock
        if tests == self.files_of_tests:
            tests = self._surveyed(finished)
        try:
            for row in suite.judged(finished, tests):
                message = " ".join(row.note.test.message.split()) if row.note.test else ""
                has_run = row.check in finished.tests
                test = Tested(row.outcome, row.actual, message=message[:300], has_run=has_run)
                trial.tests[row.check] = test
        except Unrunnable as error:
            trial.errors.append(str(error))
        said = " ".join([output, *(test.message for test in trial.tests.values())])
        self.may_lack_packages |= bool(trial.errors or NOT_FOUND.search(said))
        return trial

    def advice(self) -> str:
        if "go.mod" in self.tree and "require" in text_of(self.tree, "go.mod"):
            return "Go modules are not downloaded, so it needs those in vendor/ (`go mod vendor`)."
        return f"The command was `{self.suite.command}`. Give another with --command."

    def idle_files(self, tree: Tree, tests: list[str]) -> list[str]:
        """Go compiles all the tests of a package."""
        needed = {"TestMain", *GO_FUNCTION.findall("\n".join(tests))}
        idle = []
        for path in tree:
            if path.endswith("_test.go") and not self.request.command:
                declared = re.findall(r"(?m)^func ((?:Test|Example|Fuzz)\w*)", text_of(tree, path))
                if declared and needed.isdisjoint(declared):
                    idle.append(path)
        return idle

    def keys(self, tests: list[str]) -> dict[str, object]:
        suite = self._only(tests)
        return {"command": suite.command, "report": suite.report, "tools": list(suite.programs)}

    def files(self) -> Tree:
        return {f"{SHARED}/{NPM_LOCK}": self.lock} if self.lock else {}


class GivenCommand(KnownRunner):
    """The command of `--command`, which runs at the top of the repository."""

    endings = ()
    manifests = ()

    @classmethod
    def suits(cls, changes: list[str], paths: Collection[str], request: Request) -> bool:
        return bool(request.command)

    def is_test_file(self, path: str) -> bool:
        return bool(TEST_PATH.search(path))

    def is_source(self, path: str) -> bool:
        return not self.belongs_to_tests(path)

    def runner_for(self, files: list[str], tree: Tree) -> Runner:
        command = self.request.command
        signs = [report for report, sign in REPORT_SIGNS.items() if re.search(sign, command)]
        if not (self.request.report or signs):
            raise UnfitError("--command does not show the format of its report. Give --report")
        return Runner("", self.request.report or signs[0], command)

    def _command(self, runner: Runner, files: list[str]) -> str:
        return runner.command

    def _tools(self, runner: Runner) -> list[str]:
        """The programs of the PATH with which its parts start, and those of `--tool`."""
        started = re.findall(r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([\w.+-]+)(?=\s|$)", runner.command)
        tools = [
            name for name in started if name not in (*self.declared, "sh") and shutil.which(name)
        ]
        tools += [companion for name in tools for companion in COMPANIONS.get(name, ())]
        if self.declared:
            tools.append("node")
        return list(dict.fromkeys([*tools, *self.request.tools]))
