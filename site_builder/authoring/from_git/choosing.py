"""Choose a draft's fixtures: the tests that a fix made pass, and some that always did."""

import bisect
import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from site_builder.authoring.from_git.repository import UnfitError
from site_builder.authoring.from_git.toolchain import (
    DENIED,
    FAILURE,
    REPAIR,
    Tested,
    Toolchain,
    Trial,
    Versions,
)
from site_builder.common import limits
from site_builder.model import Limits, Tree
from site_builder.problems import Denied

CONTROLS = 5
SEEDS = (1, 2)  # the survey has had that of a build
LONGER = (1, 5, 25)  # the multiples of the site's time limit that a slow test is tried with
SHORTER = (4, 16)  # the time limits that are tried for running a test that hangs again
HEADROOM = 6  # a build warns of a test that takes a quarter of its time

Trials = dict[str, Trial]  # by stage


class Chosen(NamedTuple):
    versions: Versions  # as the toolchain has set them up
    toolchain: Toolchain
    tests: list[str]
    limits: Limits  # the family's
    rerun_limits: Limits  # lower ones, where a test hangs, under which all end in the same way
    trials: Trials  # of exactly those tests
    notices: list[str]
    neighbours: dict[str, Tested]  # the tests that passed on the failure, nearest first
    unnarrowed: Toolchain  # with all the packages that the project's tests may need

    def gives_the_same(self, trees: dict[str, Tree]) -> bool:
        """Whether the tests end as they did, on these trees and with the toolchain as it is now."""
        for stage, before in self.trials.items():
            now = self.toolchain.trial(trees[stage], self.tests, self.rerun_limits)
            if now.errors or any(now.verdict(name) != before.verdict(name) for name in self.tests):
                return False
        return True


def _trials(
    toolchain: Toolchain, trees: dict[str, Tree], tests: list[str], within: Limits, seed: int = 0
) -> Trials:
    return {stage: toolchain.trial(tree, tests, within, seed) for stage, tree in trees.items()}


def _varying(first: Trials, second: Trials, tests: list[str]) -> list[str]:
    return [
        name
        for name in tests
        if any(first[stage].verdict(name) != second[stage].verdict(name) for stage in first)
    ]


def _nearest(trial: Trial, failing: list[str]) -> list[str]:
    """The passing tests, starting with those that most likely test the same thing as these."""
    place = {name: index for index, name in enumerate(trial.tests)}
    marks = sorted(place[name] for name in failing if name in place)
    if not marks:
        return []

    def distance(name: str) -> tuple[int, str]:
        after = bisect.bisect(marks, place[name])
        return min(abs(mark - place[name]) for mark in marks[max(after - 1, 0) : after + 1]), name

    return sorted(set(trial.passing) - set(failing), key=distance)


def _mended(trials: Trials, stage: str) -> list[str]:
    """The tests that fail on this stage and pass on the repair, and that no stage skips."""
    passing = set(trials[REPAIR].passing)
    for trial in trials.values():
        passing &= {*trial.passing, *trial.failing}
    return [name for name in trials[stage].failing if name in passing]


def _run(versions: Versions, toolchain: Toolchain, tests: Sequence[str], within: Limits) -> Trials:
    """The repair runs only the tests that may be chosen."""
    trials = {}
    for stage, tree in versions.trees.items():
        if stage != REPAIR:
            trials[stage] = toolchain.trial(tree, tests, within)
    failing = list(dict.fromkeys(name for trial in trials.values() for name in trial.failing))
    wanted = failing + _nearest(trials[FAILURE], failing)[: 3 * CONTROLS]
    trials[REPAIR] = toolchain.trial(versions.trees[REPAIR], wanted, within) if wanted else Trial()
    return trials


def _short_of_room(trials: Trials, within: Limits) -> list[str]:
    """The tests that were stopped, unless the repair passes them with plenty of time to spare."""
    repair = trials[REPAIR]
    stopped = {name for trial in trials.values() for name in trial.having("timeout", "limit")}
    quick = {name for name in repair.passing if repair.tests[name].cpu * HEADROOM < within.seconds}
    hopeless = set(repair.having("wrong", "raised", "crashed"))
    return [name for name in repair.tests if name in stopped - quick - hopeless]


def _survey(versions: Versions, toolchain: Toolchain) -> tuple[Trials, dict[str, Limits]]:
    """Each test's results, and the limits under which it gave them."""
    trials: Trials = {}
    used: dict[str, Limits] = {}
    tests, memory = versions.tests, toolchain.limits.memory_mb
    for multiple in LONGER:
        within = Limits(min(multiple * toolchain.limits.seconds, limits.SECONDS), memory)
        latest = _run(versions, toolchain, tests, within)
        if any(trial.is_cut_short for trial in latest.values()):
            trials = latest if tests is versions.tests else trials
            continue
        for stage, trial in latest.items():
            if tests is versions.tests:
                trials[stage] = trial
            trials[stage].tests.update(trial.tests)
            used.update(dict.fromkeys(trial.tests, within))
        tests = _short_of_room(latest, within)
        if not tests or (multiple > 1 and _mended(trials, FAILURE)):
            break
        if latest[REPAIR].having("limit"):
            memory = min(4 * memory, limits.MEMORY_MB)
    return trials, used


def _fitting(trials: Trials, tests: list[str], used: list[Limits]) -> Limits:
    """Limits that leave room on a slower machine. Loading the tests gets five times as long."""
    needs = []
    for trial in trials.values():
        needs.append(trial.loading_cpu / 10)
        needs += [trial.tests[name].cpu for name in tests if trial.tests[name].outcome != "timeout"]
    seconds = max(HEADROOM * max(needs), *(within.seconds for within in used))
    if seconds > used[0].seconds:
        seconds = min(math.ceil(seconds), limits.SECONDS)
    return Limits(seconds, max(within.memory_mb for within in used))


def _why_none(trials: Trials, versions: Versions, toolchain: Toolchain) -> str:
    """Why no test is mended. Raises Denied if this machine cannot tell whether one is."""
    for trial in trials.values():
        if trial.denied:
            raise Denied(trial.denied)
    before, after = trials[FAILURE], trials[REPAIR]
    errors = after.errors
    if before.errors and not errors:
        errors = toolchain.trial(versions.trees[REPAIR], versions.tests, toolchain.limits).errors
        if not errors:
            return (
                f"its tests load only after it, as those of a new feature do. Before it, "
                f"{before.errors[0]}. Bring a test that loads on both sides with --add-test"
            )
    if errors:
        return f"{errors[0].rstrip('.')}. {toolchain.advice()}"
    for name in after.failing:
        if name in before.failing:
            test = after.tests[name]
            how, advice = test.message or test.outcome, toolchain.advice()
            if test.outcome in ("timeout", "limit"):
                advice = "If it needs more, raise [limits] in site.toml."
            return f"no test goes from failing to passing, and {name} still fails: {how}. {advice}"
    tried = ", ".join(versions.tests[:3]) + (" and more" if len(versions.tests) > 3 else "")
    others = "Name others with --tests, or bring one with --add-test."
    if not before.tests and not before.skipped:
        return f"there is no test in {tried}. {others}"
    if not before.passing and not before.failing:
        why = before.skipped.rstrip(".") or "no reason is given"
        return f"every test in {tried} is skipped: {why}. {toolchain.advice()}"
    return f"no test goes from failing to passing. Those in {tried} were tried. {others}"


def _candidates(trials: Trials, seconds: float) -> list[str]:
    mended = [name for stage in trials for name in _mended(trials, stage)]
    mended = list(dict.fromkeys(mended))[: limits.FIXTURES - CONTROLS]
    steady = set.intersection(*(set(trial.passing) for trial in trials.values()))
    controls = []
    for name in _nearest(trials[FAILURE], mended):
        if name in steady:
            results = [trial.tests[name] for trial in trials.values()]
            # One that gets over a denial would leave the failures after it in doubt.
            if all(test.cpu < seconds / 8 and not test.was_denied for test in results):
                controls.append(name)
    chosen = {*mended, *controls[:CONTROLS]}
    return [name for name in trials[FAILURE].tests if name in chosen]


def _check_roles(trials: Trials, versions: Versions, tests: list[str], dropped: list[str]) -> None:
    for stage, commit in versions.commits.items():
        trial = trials[stage]
        if stage not in (FAILURE, REPAIR) and trial.errors and not trial.tests:
            raise UnfitError(f"on the attempt {commit.short}, {trial.errors[0]}")
    for stage, commit in versions.commits.items():
        if stage == REPAIR or set(_mended(trials, stage)) & set(tests):
            continue
        if stage == FAILURE:
            raise UnfitError(
                f"{dropped[0]} gives different outcomes from one run to the next, or without the "
                "tests around it. Bring a steady one with --add-test"
            )
        if trials[stage].denied:
            raise Denied(trials[stage].denied)
        raise UnfitError(f"the attempt {commit.short} fails none of its tests")


def _rerun_limits(
    versions: Versions, toolchain: Toolchain, survey: Trials, tests: list[str], within: Limits
) -> Limits:
    """A test that has hung once for the whole time limit need not be waited for so long again."""
    if not any(name in trial.having("timeout") for trial in survey.values() for name in tests):
        return within
    for seconds in SHORTER:
        if seconds < within.seconds:
            half = replace(within, seconds=seconds / 2)  # so that there is time to spare
            if not _varying(survey, _trials(toolchain, versions.trees, tests, half), tests):
                return replace(within, seconds=seconds)
    return within


def choose(untouched: Versions, toolchain: Toolchain) -> Chosen:
    """Each chosen test gives the same in every run, with and without the tests around it."""
    for versions in toolchain.setups(untouched):
        survey, used = _survey(versions, toolchain)
        wrong = {stage: survey[stage] for stage in (FAILURE, REPAIR)}
        if _mended(wrong, FAILURE):
            break
    else:
        raise UnfitError(_why_none(survey, versions, toolchain))
    tests = _candidates(survey, toolchain.limits.seconds)
    _check_roles(survey, versions, tests, _mended(wrong, FAILURE))
    within = _fitting(survey, tests, [toolchain.limits, *(used[name] for name in tests)])
    rerun_limits = _rerun_limits(versions, toolchain, survey, tests, within)

    dropped: list[str] = []
    seeds = list(SEEDS)
    while seeds:
        trials = _trials(toolchain, versions.trees, tests, rerun_limits, seeds.pop())
        varying = _varying(survey, trials, tests)
        if varying:
            dropped += varying
            tests = [name for name in tests if name not in varying]
            seeds = list(SEEDS)  # the others may have depended on these
            _check_roles(survey, versions, tests, dropped)

    denied = {name for trial in survey.values() for name in trial.having(DENIED)}
    notices = [f"Left out {name}, whose outcome varies." for name in dropped]
    notices += [f"Left out {name}, which needs namespaces." for name in sorted(denied)]
    before = survey[FAILURE]
    near = {name: before.tests[name] for name in _nearest(before, _mended(wrong, FAILURE))}
    chosen = Chosen(
        versions,
        toolchain,
        tests,
        within,
        rerun_limits,
        trials,
        notices,
        near,
        copy.copy(toolchain),
    )
    toolchain.narrow(versions, [*trials.values()], lambda: chosen.gives_the_same(versions.trees))
    return chosen
