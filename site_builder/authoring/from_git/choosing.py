"""Choose a draft's fixtures: the tests that a fix made pass, and some that always did."""

import bisect
import dataclasses
import re
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from site_builder.authoring.from_git.project import Metadata
from site_builder.authoring.from_git.repository import FAILURE, REPAIR, UnfitError, Versions
from site_builder.common import limits
from site_builder.content.folder import has_doctests
from site_builder.model import Environment, Tree
from site_builder.options import Options
from site_builder.problems import ContentError, Denied
from site_builder.suites.pytest_tests import SKIPPED, CollectionError, PytestTests, TestReply
from site_builder.version import PACKAGE
from site_builder.work import packages

# Run a project's tests in the sandbox, on one version of it.


MOST_TESTS = 50_000  # in the files that are searched for one commit
DENIED = "denied"  # it failed after the sandbox had refused it something, which is no verdict


class Tested(NamedTuple):
    outcome: str
    reply: TestReply


@dataclass
class Trial:
    tests: dict[str, Tested] = field(default_factory=dict)  # in pytest's order
    errors: list[CollectionError] = field(default_factory=list)
    denied: str = ""  # what was refused before a test failed or could not be collected
    opened: set[str] = field(default_factory=set)
    sought: set[str] = field(default_factory=set)  # a test asked whether they exist, or what as
    absent: set[str] = field(default_factory=set)  # the modules that were looked for in vain

    def verdict(self, name: str) -> tuple[str, object]:
        """All of a test's result that enters a digest."""
        found = self.tests.get(name)
        return (found.outcome, found.reply.actual) if found else (SKIPPED, SKIPPED)

    def having(self, *outcomes: str) -> list[str]:
        return [name for name, test in self.tests.items() if test.outcome in outcomes]

    @property
    def passing(self) -> list[str]:
        return self.having("passed")

    @property
    def failing(self) -> list[str]:
        return self.having("wrong", "raised", "timeout", "limit", "crashed")

    def note_files(self, reply: TestReply) -> None:
        self.opened.update(reply.opened)
        self.sought.update(reply.sought)
        self.absent.update(reply.absent)


def _session(trial: Trial, suite: PytestTests, tree: Tree) -> list[str]:
    """Add results up to the first test that is denied something, and give the tests after it.

    A denial casts doubt on every later failure in its process, so those need another.
    """
    with suite.session(tree, watch=True) as (collected, results):
        trial.note_files(collected)
        trial.errors += [error for error in collected.errors if error not in trial.errors]
        if collected.errors:
            trial.denied = trial.denied or collected.denied
        for done, (name, reply) in enumerate(islice(results, MOST_TESTS), 1):
            trial.note_files(reply)
            outcome = SKIPPED
            if reply.actual != SKIPPED:
                outcome = suite.judged(name, replace(reply, denied="")).outcome
            if reply.denied and outcome not in ("passed", SKIPPED):
                outcome, trial.denied = DENIED, trial.denied or reply.denied
            trial.tests[name] = Tested(outcome, reply)
            if reply.denied and not collected.denied:
                return collected.names[done:MOST_TESTS]
    return []


def run(tree: Tree, selection: Sequence[str], suite: PytestTests) -> Trial:
    """`suite` gives the limits, the packages and the hash seed."""
    doctests = has_doctests(tuple(selection), tree)
    trial = Trial()
    while selection:
        selection = _session(trial, suite.of_tests(selection, doctests), tree)
    return trial


# Which packages would provide the modules that tests lack, and installing them when asked to.


# Well-known modules whose package has quite another name.
PACKAGE_OF = {
    "PIL": "pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "pkg_resources": "setuptools",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
# Plugins that only report on tests, or change how they are run.
IDLE_PLUGINS = re.compile(
    r"pytest-(?:cov|codspeed|xdist|timeout|random.*|rerunfailures|sugar|runner|html|forked|"
    r"flake8|black|mypy|ruff|pep8|checkdocs|enabler|github.*)"
)


class Pinned(NamedTuple):
    pins: tuple[str, ...] = ()  # for `requires`
    locked: tuple[str, ...] = ()  # with all that they depend on

    def undeclared(self, metadata: Metadata) -> list[str]:
        declared = metadata.requirements()
        return [pin for pin in self.pins if _name_in(pin) not in declared]


def _name_in(pin: str) -> str:
    return canonicalize_name(pin.partition("=")[0])


def _spellings(module: str) -> list[str]:
    name = canonicalize_name(module)
    return [PACKAGE_OF.get(module, name), f"python-{name}", f"py{name}", f"{name}-python"]


def providers(modules: Iterable[str], metadata: Metadata, guess: bool = False) -> set[str]:
    """Requirements that the project declares. With `guess`, others go by the module's name."""
    declared = metadata.requirements()
    own = {name.removesuffix(".py") for path in metadata.tree for name in path.split("/")[:2]}
    found = set()
    for module in {each.partition(".")[0] for each in modules} - own - sys.stdlib_module_names:
        if re.fullmatch(r"[A-Za-z]\w*[A-Za-z0-9]", module, re.ASCII):
            names = _spellings(module)
            known = [declared[name] for name in names if name in declared]
            found.update(known[:1] or names[:guess])
    itself = {canonicalize_name(metadata.name), "pytest", "pluggy", "iniconfig"}
    return {each for each in found if Requirement(each).name not in itself}


def plugins(metadata: Metadata) -> set[str]:
    return {
        requirement
        for name, requirement in metadata.requirements().items()
        if name.startswith("pytest-") and not IDLE_PLUGINS.fullmatch(name)
    }


class Installer:
    """It looks each set of requirements up once, however many commits need it."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._found: dict[frozenset[str], Pinned] = {}

    def provide(self, wanted: set[str]) -> Pinned:
        if (key := frozenset(wanted)) not in self._found:
            try:
                asked = Environment("", tuple(sorted(wanted)))
                environment = packages.resolve(asked, "", self.options)
                packages.install(environment, "", self.options)
                locked = environment.requires
            except ContentError as error:
                raise UnfitError(error.problems[0].cause) from None
            names = {Requirement(each).name for each in wanted}
            pins = (pin for pin in locked if _name_in(pin) in names)
            self._found[key] = Pinned(tuple(pins), locked)
        return self._found[key]


# Choose a draft's fixtures: the tests that a fix made pass, and some that always did.


CONTROLS = 5
HASH_SEEDS = (1, 2, 0)  # the last is that of a build
INSTALLING_ROUNDS = 8  # a file shows only the first module that it lacks
Trials = dict[str, Trial]  # by stage


class Chosen(NamedTuple):
    tests: list[str]
    trials: Trials  # of exactly those
    suite: PytestTests  # with the limits and packages under which they ran
    pinned: Pinned
    dropped: list[str]  # those whose outcome varied
    denied: list[str]  # those that cannot be judged without namespaces


def _survey(versions: Versions, suite: PytestTests) -> Trials:
    """The repair runs only the tests that may be chosen."""
    wrong = {name: tree for name, tree in versions.trees.items() if name != REPAIR}
    found = {name: run(tree, versions.test_files, suite) for name, tree in wrong.items()}
    failing = list(dict.fromkeys(name for trial in found.values() for name in trial.failing))
    wanted = failing + _nearest(found[FAILURE], failing, 3 * CONTROLS)
    return found | {REPAIR: run(versions.trees[REPAIR], wanted, suite)}


def _nearest(trial: Trial, failing: list[str], count: int) -> list[str]:
    """The passing tests that stand closest to these, and so most likely test the same thing."""
    place = {name: index for index, name in enumerate(trial.tests)}
    marks = sorted(place[name] for name in failing if name in place)

    def distance(name: str) -> int:
        after = bisect.bisect(marks, place[name])
        return min(abs(mark - place[name]) for mark in marks[max(after - 1, 0) : after + 1])

    return (
        sorted(set(trial.passing) - set(failing), key=lambda name: (distance(name), name))[:count]
        if marks
        else []
    )


def _mended(found: Trials, stage: str) -> list[str]:
    """The tests that fail on this stage and pass on the repair, and that no stage skips."""
    everywhere = set.intersection(*({*each.passing, *each.failing} for each in found.values()))
    passing = everywhere.intersection(found[REPAIR].passing)
    return [name for name in found[stage].failing if name in passing]


def _lacking(found: Trials, metadata: Metadata) -> tuple[set[str], set[str]]:
    """The packages that the tests cannot start without, and those that might make more run."""
    missing = [error.missing for trial in found.values() for error in trial.errors]
    helpful: set[str] = set()
    if found[REPAIR].failing or found[FAILURE].having("skipped"):
        absent = (module for trial in found.values() for module in trial.absent)
        helpful = providers(absent, metadata)
    if found[REPAIR].failing:
        helpful |= plugins(metadata)
    return providers(missing, metadata, guess=True), helpful


def _why_none(found: Trials) -> str:
    """Why no test is mended. Raises Denied if this machine cannot tell whether one is."""
    for trial in found.values():
        if trial.denied:
            raise Denied(trial.denied)
    before, after = found[FAILURE], found[REPAIR]
    for error in before.errors:
        return f"pytest cannot collect {error.path or 'the tests'} before it: {error.message}"
    for error in after.errors:
        return f"pytest cannot collect {error.path or 'the tests'} on it: {error.message}"
    for name in after.failing:
        if name in before.failing:
            outcome, reply = after.tests[name]
            how = (reply.note.test and reply.note.test.message) or outcome
            return f"no test goes from failing to passing, and {name} still fails: {how}"
    if not before.passing and not before.failing:
        return "none of its tests runs"
    return "no test goes from failing to passing"


def _survey_with_packages(
    versions: Versions, metadata: Metadata, suite: PytestTests, installer: Installer
) -> tuple[Trials, Pinned]:
    wanted: set[str] = set()
    pinned = Pinned()
    for _ in range(INSTALLING_ROUNDS):
        found = _survey(versions, replace(suite, environment=Environment("", pinned.locked)))
        needed, helpful = (each - wanted for each in _lacking(found, metadata))
        works = bool(_mended(found, FAILURE))
        more = needed or (set() if works else helpful)
        if not more or (works and not installer.options.install):
            break
        if not installer.options.install:
            need = "its tests need" if needed else f"{_why_none(found)}; its tests may need"
            raise UnfitError(f"{need} {', '.join(sorted(more))}, which --install would install")
        wanted |= more
        pinned = installer.provide(wanted)
    return found, pinned


def _only(trial: Trial, names: list[str]) -> Trial:
    return dataclasses.replace(trial, tests={name: trial.tests[name] for name in names})


def _without_local_names(found: Trials, options: Options) -> Trials:
    """Leave out tests with a path of this machine in their names, which case.md would publish."""
    places = [sys.executable, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")]
    places += [str(PACKAGE), str(options.cache_folder.resolve())]
    kept = {}
    for stage, trial in found.items():
        names = [name for name in trial.tests if not any(place in name for place in places)]
        kept[stage] = _only(trial, names)
    return kept


def _candidates(found: Trials, versions: Versions, suite: PytestTests) -> list[str]:
    if not _mended(found, FAILURE):
        raise UnfitError(_why_none(found))
    mended = [name for stage in versions.trees for name in _mended(found, stage)]
    mended = list(dict.fromkeys(mended))[: limits.FIXTURES - CONTROLS]
    steady = set.intersection(*(set(trial.passing) for trial in found.values()))
    controls = []
    for name in _nearest(found[FAILURE], mended, len(found[FAILURE].tests)):
        if name in steady:
            replies = [trial.tests[name].reply for trial in found.values()]
            is_quick = all(reply.cpu < suite.limits.seconds / 8 for reply in replies)
            # One that gets over a denial would leave the failures after it in doubt.
            if is_quick and not any(reply.denied for reply in replies):
                controls.append(name)
    chosen = {*mended, *controls[:CONTROLS]}
    return [name for name in found[FAILURE].tests if name in chosen]


def _check_roles(found: Trials, versions: Versions, dropped: list[str]) -> None:
    if not _mended(found, FAILURE):
        raise UnfitError(f"{dropped[0]} gives different outcomes from one run to the next")
    for stage, commit in versions.commits.items():
        if stage != REPAIR and not _mended(found, stage):
            if found[stage].denied:
                raise Denied(found[stage].denied)
            raise UnfitError(f"the attempt {commit.short} fails none of its tests")


def choose(
    versions: Versions, metadata: Metadata, suite: PytestTests, installer: Installer
) -> Chosen:
    """Each chosen test gives the same in every run, with and without the tests around it."""
    first, pinned = _survey_with_packages(versions, metadata, suite, installer)
    first = _without_local_names(first, installer.options)
    for stage, trial in first.items():
        if trial.errors and not trial.tests and stage not in (FAILURE, REPAIR):
            where = f"the attempt {versions.commits[stage].short}"
            raise UnfitError(
                f"pytest cannot collect the tests on {where}: {trial.errors[0].message}"
            )
    suite = replace(suite, environment=Environment("", pinned.locked))
    tests, dropped = _candidates(first, versions, suite), list[str]()
    _check_roles(first, versions, dropped)
    seeds = list(HASH_SEEDS)
    while seeds:
        seeded = replace(suite, hash_seed=seeds.pop(0))
        again = {name: run(tree, tests, seeded) for name, tree in versions.trees.items()}
        varying = [
            name
            for name in tests
            if any(again[stage].verdict(name) != first[stage].verdict(name) for stage in first)
        ]
        if varying:
            dropped += varying
            tests = [name for name in tests if name not in varying]
            seeds = list(HASH_SEEDS)  # the others may have depended on these
            kept = {stage: _only(trial, tests) for stage, trial in first.items()}
            _check_roles(kept, versions, dropped)
    denied = {name for trial in first.values() for name in trial.having(DENIED)}
    return Chosen(tests, again, suite, pinned, dropped, sorted(denied))
