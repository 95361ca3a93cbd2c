"""The toolchain for Python: a project's own packages, its build back end, and pytest."""

import contextlib
import dataclasses
import email
import fnmatch
import math
import posixpath
import re
import sys
import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from datetime import UTC, datetime
from importlib import metadata
from itertools import islice
from pathlib import Path

from msgspec.structs import replace
from packaging.specifiers import InvalidSpecifier
from packaging.utils import canonicalize_name

from site_builder.authoring.from_git.declarations import Declarations, lines_of
from site_builder.authoring.from_git.project import text_of
from site_builder.authoring.from_git.repository import can_hold, folders_of
from site_builder.authoring.from_git.toolchain import (
    BUDGET,
    DENIED,
    REPAIR,
    SKIPPED,
    Request,
    Tested,
    Toolchain,
    Trial,
    Versions,
)
from site_builder.content import locks
from site_builder.content.file_names import LOCK_FILE
from site_builder.model import Environment, Limits, TestDetail, Tree
from site_builder.options import Options
from site_builder.problems import ContentError
from site_builder.suites.inside import SETTINGS_FILES
from site_builder.suites.pytest_tests import OLDEST_PYTEST, PytestTests, TestReply
from site_builder.suites.python import PythonSuite, Reply
from site_builder.version import PACKAGE
from site_builder.work import packages

MOST_TESTS = 50_000  # in the files that are searched for one commit
LONGEST_WAIT = 12  # times the budget, by the clock, for tests that sleep
NEIGHBOURS = 8  # on each side of a test that is named after a changed file of data
FIRST_DAY = datetime(2020, 12, 16, tzinfo=UTC)  # no earlier one has the oldest pytest that will do
BUILD_LIMITS = Limits(60, 2048)
USUAL_TEST_FILES = ["test_*.py", "*_test.py", "*_tests.py", "test.py", "tests.py"]
NOT_THE_PROGRAM = re.compile(r"(?:docs?|examples?|benchmarks?)/.*|setup\.py|noxfile\.py")
IMPORT = re.compile(r"(?m)(?:^|:)\s*(?:from|import) +(\w+)")
IMPORT_CALL = re.compile(r"""import\w*\(["'](\w+)""")  # such as pytest.importorskip
UV_REASON = re.compile(r"Because (.*?), we can conclude")
VERSION_MODULE = """\
# A stand-in for the module that the project's build generates.
__version__ = version = VERSION = "0.0.0"
__version_tuple__ = version_tuple = (0, 0, 0)
__commit_id__ = commit_id = None
"""


class BackEnd(PythonSuite, frozen=True, kw_only=True):
    program = "back_end"


class Built(Reply, frozen=True, kw_only=True):
    requires: list[str] = []
    generated: dict[str, str] = {}
    metadata: dict[str, str] = {}  # the files of its dist-info folder


def _name_in(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement)[0])


def _note_use(trial: Trial, reply: TestReply) -> None:
    trial.skipped = reply.public(reply.skipped).removeprefix("Skipped: ")
    trial.opened.update(reply.opened)
    trial.sought.update(reply.sought)
    trial.imported.update(reply.imported)


def _tested(suite: PytestTests, name: str, reply: TestReply) -> Tested:
    outcome = SKIPPED
    if reply.actual != SKIPPED:
        outcome = suite.judged(name, replace(reply, denied="")).outcome
    if reply.denied and outcome not in ("passed", SKIPPED):
        outcome = DENIED
    detail = reply.note.test or TestDetail("", 0, 0)
    message = detail.message or f"{detail.left} {detail.operator} {detail.right}".strip()
    return Tested(outcome, reply.actual, reply.cpu, message, was_denied=bool(reply.denied))


def _results(
    suite: PytestTests, tree: Tree, trial: Trial
) -> Generator[tuple[str, Tested], None, None]:
    """Each test as it ends. All else that the run shows goes to `trial`."""
    while suite.tests:
        with suite.session(tree, watch=True) as (collected, results):
            trial.loading_cpu, trial.is_cut_short = collected.cpu, collected.stopped
            for error in collected.errors:
                message = collected.public(error.message)
                trial.errors.append(f"pytest cannot collect {error.path or 'the tests'}: {message}")
                trial.denied = trial.denied or collected.denied
            # Pytest reads its other files of settings only to say that pytest.ini overrules them.
            overruled = set(SETTINGS_FILES) - {"pytest.ini"}
            _note_use(trial, replace(collected, opened=[*set(collected.opened) - overruled]))
            for count, (name, reply) in enumerate(results, 1):
                _note_use(trial, reply)
                test = _tested(suite, name, reply)
                if test.outcome == DENIED:
                    trial.denied = trial.denied or reply.denied
                yield name, test
                # A denial casts doubt on every later failure in its process, so those get another.
                if reply.denied and not collected.denied:
                    suite = replace(suite, tests=tuple(collected.names[count:]))
                    break
            else:
                return


class Python(Toolchain):
    endings = (".py",)
    manifests = ("setup.py", *SETTINGS_FILES)

    def __init__(self, tree: Tree, request: Request, options: Options, limits: Limits) -> None:
        super().__init__(tree, request, options, limits)
        self.declared = declared = Declarations(tree)
        self.name, self.licences = declared.name, declared.field("license")
        self.links = [link for key in ("repository", "urls", "url") for link in declared.field(key)]
        self.python, self.day = request.python, FIRST_DAY
        self.environment = Environment()  # in which the tests run
        self.pinned = Environment()  # what case.md says of that
        self.obstacles: list[str] = []  # to making the environment that the project declares

    @classmethod
    def suits(cls, changes: list[str], paths: Collection[str], request: Request) -> bool:
        """Data in a package is part of the program too."""
        folders = {folder for path in changes for folder in folders_of(path)}
        is_packaged = any(f"{folder}/__init__.py" in paths for folder in folders)
        return is_packaged or super().suits(changes, paths, request)

    def is_test_file(self, path: str) -> bool:
        for pattern in self.declared.settings.get("python_files") or USUAL_TEST_FILES:
            if path.endswith(".py") and fnmatch.fnmatchcase(f"/{path}", f"*/{pattern}"):
                # A name that says so little may as well be that of a module of the program.
                is_vague = pattern in ("*.py", "test.py", "tests.py")
                if not is_vague or re.search(r"def test_|\(\S*TestCase", text_of(self.tree, path)):
                    return "/" in pattern or fnmatch.fnmatchcase(Path(path).name, pattern)
        return False

    def belongs_to_tests(self, path: str) -> bool:
        return posixpath.basename(path) == "conftest.py" or super().belongs_to_tests(path)

    def is_source(self, path: str) -> bool:
        is_packaged = any(f"{folder}/__init__.py" in self.tree for folder in folders_of(path))
        is_code = path.endswith(".py") and not NOT_THE_PROGRAM.fullmatch(path)
        return (is_code or is_packaged) and not self.belongs_to_tests(path)

    def setups(self, versions: Versions) -> Iterator[Versions]:
        """With --install, first its test group, and then all its extras too."""
        self.day = max(versions.commits[REPAIR].committed or FIRST_DAY, FIRST_DAY)
        if self.options.install and not self.python:
            with contextlib.suppress(InvalidSpecifier):
                allowed = self.declared.field("requires-python")[:1]
                self.python = packages.python_for("".join(allowed)) or ""
        stand_ins = self._stand_ins(versions)
        trees = {}
        for stage, tree in versions.trees.items():
            trees[stage] = {path: text.encode() for path, text in stand_ins.items()} | tree
            self._set_pytest_up(trees[stage], versions)
        versions = versions._replace(trees=trees)

        tried = None
        for every_extra in (False, True):
            wanted = self._wanted(every_extra)
            if wanted != tried:
                self.environment = self._installed(wanted)
                yield versions._replace(tests=self._focused(versions))
            tried = wanted

    def _wanted(self, every_extra: bool) -> list[str]:
        """The first of two that conflict prevails."""
        given = list(self.request.requirements)
        pytest = [f"pytest>={OLDEST_PYTEST}"]
        if not self.options.install:
            return given + pytest if self.python else given
        declared = [*map(str, self.declared.requirements(every_extra)), *self.declared.plugins()]
        declared = [line for line in declared if _name_in(line) not in map(_name_in, given)]
        return list(dict.fromkeys(given + pytest + declared))

    def _installed(self, wanted: list[str]) -> Environment:
        """As much of this as could be had on the commit's day. What --with names may be later."""
        given = [line for line in self.request.requirements if line in wanted]
        day: datetime | None = self.day
        quiet = dataclasses.replace(self.options, announce=Options().announce)

        def resolve(requirements: list[str], options: Options = quiet) -> Environment:
            return packages.resolve(Environment(self.python, tuple(requirements)), "", options, day)

        try:
            environment = resolve(wanted, self.options)
        except ContentError:
            try:
                environment = resolve(given)
            except ContentError:
                day = None
                environment = resolve(given)
            kept = given
            for requirement in [line for line in wanted if line not in given]:
                try:
                    environment = resolve([*kept, requirement])
                    kept = [*kept, requirement]
                except ContentError as error:
                    cause = error.problems[0].cause.partition(": ")[2].rstrip(".")
                    cause = "".join(UV_REASON.findall(cause)[:1]) or cause
                    self.obstacles.append(f"{requirement} was left out: {cause}.")
        packages.install(environment, "", self.options)
        return environment

    def _built(self, versions: Versions) -> Built:
        """What the project's build back end says, in the sandbox."""
        system = self.declared.table("pyproject.toml", "build-system")
        requires = list(lines_of(system.get("requires", ["setuptools", "wheel"])))
        job = {
            "backend": str(system.get("build-backend", "setuptools.build_meta:__legacy__")),
            "backend_path": list(lines_of(system.get("backend-path"))),
            "version": [*re.findall(r"\d+(?:\.\d+)+", versions.tag), "0.0.0"][0],
        }
        for task in ("requires", "metadata"):
            suite = BackEnd(limits=BUILD_LIMITS, environment=self._installed(requires))
            built, *_ = suite.replies({**job, "task": task}, self.tree, Built)
            if built.message or built.stopped:
                cause = built.public(built.message) or "it was stopped"
                self.obstacles.append(f"Its build back end failed: {cause.rstrip('.')}.")
                return Built()
            requires += built.requires
        return built

    def _stand_ins(self, versions: Versions) -> dict[str, str]:
        """What installing the project would have made. A draft keeps those that its tests read."""
        built = Built()
        if self.options.install and self.declared.needs_back_end:
            built = self._built(versions)
        stated = email.message_from_string(built.metadata.get("METADATA", ""))
        self.declared.learn(stated)
        self.name = self.declared.name
        files = {path: text for path, text in built.generated.items() if can_hold(path)}
        if not built.metadata:
            settings = text_of(self.tree, "pyproject.toml") + text_of(self.tree, "setup.py")
            for path in re.findall(r"""["']((?:\w[\w-]*/)+\w*version\w*\.py)["']""", settings):
                files[path] = VERSION_MODULE
            for path in versions.sources:
                for folder in folders_of(path.removesuffix("__init__.py")):
                    if f"{folder}/__init__.py" in self.tree:
                        files[f"{folder}/_version.py"] = VERSION_MODULE
        if self.name:  # for importlib.metadata, with none of the people that its metadata names
            versions_given = map(str, [stated["Version"], *self.declared.field("version"), "0.0.0"])
            version = next(filter(re.compile(r"\d[\w.+]{,60}").fullmatch, versions_given))
            folder = f"{canonicalize_name(self.name).replace('-', '_')}-{version}.dist-info"
            record = f"Metadata-Version: 2.1\nName: {self.name}\nVersion: {version}\n"
            files[f"{folder}/METADATA"] = record
            if "entry_points.txt" in built.metadata:
                files[f"{folder}/entry_points.txt"] = built.metadata["entry_points.txt"]
        return files

    def _set_pytest_up(self, tree: Tree, versions: Versions) -> None:
        """Give it the project's settings, and the folders from which the tests import."""
        code = (text_of(tree, path) for path in tree if self.belongs_to_tests(path))
        imported = {name for text in code for name in IMPORT.findall(text)}
        imported -= sys.stdlib_module_names
        roots = {"": None, "src": None}
        for folder in sorted({"", *(name for at in versions.sources for name in folders_of(at))}):
            inside = (path for path in tree if path.startswith(f"{folder}/".lstrip("/")))
            code = (path[len(folder) :].lstrip("/") for path in inside if path.endswith(".py"))
            names = imported & {re.split("[./]", path)[0] for path in code}
            if names and f"{folder}/__init__.py" not in tree:
                roots[folder] = None
                imported -= names
        if len(roots) > 2 or not tree.keys().isdisjoint(SETTINGS_FILES):
            for name in ("pytest.toml", ".pytest.toml"):  # pytest would take these first
                tree.pop(name, None)
            tree["pytest.ini"] = self.declared.pytest_ini(list(roots)[2:])

    def _focused(self, versions: Versions) -> list[str]:
        """Where a fix adds only data for tests, those that are named after it, if any are."""
        data = list(filter(self.belongs_to_tests, versions.changes))
        if self.request.tests or self.request.added_test or any(map(self.is_test_file, data)):
            return versions.tests
        stems = {Path(path).stem for path in data}
        names: list[str] = []
        if stems:
            suite = self._suite(versions.tests, BUILD_LIMITS)
            with suite.session(versions.trees[REPAIR]) as (collected, _):
                names = collected.names
        near: dict[str, None] = {}
        for index, name in enumerate(names):
            if stems & set(re.findall(r"[\w-]+", name.partition("[")[2])):
                near |= dict.fromkeys(names[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS])
        return list(near) or versions.tests

    def _suite(self, tests: Sequence[str], limits: Limits, seed: int = 0) -> PytestTests:
        return PytestTests(
            limits=limits, environment=self.environment, hash_seed=seed, tests=tuple(tests)
        )

    def survey(self, tree: Tree, tests: list[str], limits: Limits) -> tuple[Trial, Tree]:
        return self.trial(tree, tests, limits, seed=1, budget=BUDGET), {}

    def trial(
        self,
        tree: Tree,
        tests: Sequence[str],
        limits: Limits,
        seed: int = 0,
        budget: float = math.inf,
    ) -> Trial:
        trial, suite = Trial(), self._suite(tests, limits, seed)
        deadline = time.monotonic() + LONGEST_WAIT * budget
        # case.md would publish a path of this machine that is part of a test's name.
        places = [str(PACKAGE), *suite.runtime.aliases]
        with contextlib.closing(_results(suite, tree, trial)) as results:
            for name, test in islice(results, MOST_TESTS):
                if not any(place in name for place in places):
                    trial.tests[name] = test
                budget -= limits.seconds if test.outcome == "timeout" else test.cpu
                if budget < 0 or time.monotonic() > deadline:
                    trial.is_over_budget = True
                    break
        return trial

    def advice(self) -> str:
        if not self.options.install:
            declared = [*map(str, self.declared.requirements(False)), *self.declared.plugins()]
            if declared or self.declared.needs_back_end:
                named = ", ".join(declared) or "what its build declares"
                return f"Its tests may need {named}, which --install would install."
        advice = "If a package or another Python would help, name it with --with or --python."
        return " ".join([advice, *dict.fromkeys(self.obstacles)])

    def narrow(self, versions: Versions, trials: list[Trial], works: Callable[[], bool]) -> None:
        """To what its code imports; failing that, with pytest's plugins too; or else to all."""
        whole = self.environment
        if whole.is_bare:
            return
        code = {path for trial in trials for path in trial.opened if path.endswith(".py")}
        texts = {text_of(tree, path) for tree in versions.trees.values() for path in code}
        imported = {name for text in texts for name in IMPORT.findall(text)}
        imported |= {name for text in texts for name in IMPORT_CALL.findall(text)}
        imported &= {name for trial in trials for name in trial.imported}
        used = set(map(_name_in, [*self.request.requirements, *self.declared.plugins()]))
        plugins = {"pytest"}
        folders = list(self._suite((), self.limits).runtime.listable[:1])
        for package in metadata.distributions(path=folders):
            name = canonicalize_name(package.name)
            modules = {file.parts[0].partition(".")[0] for file in package.files or ()}
            if modules & imported and name not in ("pytest", canonicalize_name(self.name)):
                used.add(name)
            if package.entry_points.select(group="pytest11"):
                plugins.add(name)
        if used or self.python:  # or else it may need no environment at all
            used.add("pytest")

        for names in dict.fromkeys(map(frozenset, (used, used | plugins, whole.names))):
            pins = tuple(pin for pin in whole.requires if _name_in(pin) in names)
            self.environment = self.pinned = Environment(self.python, pins)
            if pins:
                self.environment = packages.lock(self.pinned, "", self.options, whole.requires)
            packages.install(self.environment, "", self.options)
            if names == whole.names or works():
                return

    def keys(self, tests: list[str]) -> dict[str, object]:
        return {"python": self.pinned.python, "requires": self.pinned.requires}

    def files(self) -> Tree:
        if not self.pinned.requires:
            return {}
        return {LOCK_FILE: locks.lock_text(self.pinned, self.environment).encode()}
