"""`check`: a build without the writing, and with the further probes that an author wants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from site_builder.cache.results import ResultCache
from site_builder.commands.archive import count, excuse
from site_builder.commands.build.links import link_problems
from site_builder.commands.check.changes import Change
from site_builder.commands.check.targets import Targets
from site_builder.common import ids
from site_builder.examined import Examined
from site_builder.judge import verdict
from site_builder.judge.running import run_family
from site_builder.judge.scripts import NOT_STARTED, script_problems
from site_builder.load import structured
from site_builder.load.source import Part, Source
from site_builder.model import Case, Family, Findings, Site, Suite
from site_builder.options import Options, Report
from site_builder.pipeline import examine, shown_strength
from site_builder.problems import Problem, UsageError
from site_builder.sandbox import confinement
from site_builder.strength.held_out import held_out, held_out_warnings
from site_builder.strength.measure import Measurement, measure
from site_builder.strength.mutants import short_key
from site_builder.traces.family_traces import family_traces, is_traced

SECOND_HASH_SEED = 1


class Checked(msgspec.Struct):
    """One family. Nothing of a held repair is in it unless that was asked for."""

    findings: Findings
    title: str = ""
    cases: list[Case] = []
    strength: Measurement | None = None
    equivalent: dict[str, str] = {}
    withheld: bool = False
    has_generator: bool = False
    only_a_notice: bool = False  # it is withdrawn, and its code is gone or fails


class Outcome(NamedTuple):
    report: Report
    families: list[Checked]
    changes: list[Change] | None = None  # None if nothing was compared


def _with_another_seed(suite: Suite) -> Suite:
    return msgspec.structs.replace(suite, hash_seed=SECOND_HASH_SEED)


def _run_again(examined: Examined, site: Site) -> None:
    """Warn of results that change with the hash seed, or if each fixture has its own process."""
    if examined.family and examined.sound:
        again = run_family(examined.family, site, examined.results, _with_another_seed)
        alone = run_family(
            examined.family, site, examined.results, lambda suite: suite.in_separate_processes()
        )
        for name in verdict.stage_names(examined.ran):
            found = verdict.seed_changes(name, examined.ran, again)
            examined.report_stage(name, found or verdict.order_changes(name, examined.ran, alone))


def _start_scripts(examined: Examined) -> None:
    for case in examined.cases[:1] if examined.sound else ():
        for name, run in case.runs.items():
            examined.report_stage(name, script_problems(case, run, examined.results))


def _run_for_pages(examined: Examined, site: Site) -> None:
    shown_strength(examined, site)
    for cases in (examined.public_cases, examined.cases):
        if cases and is_traced(cases[0]):
            family_traces(cases, examined.results)


def _equivalents(family: Family) -> dict[str, str]:
    file = family.files.get("equivalent.toml")
    listed = structured.parse_toml(file) if file else {}
    return {short_key(key): str(reason) for key, reason in listed.items()}


@dataclass(frozen=True)
class CheckFamily:
    site: Site
    strength: bool
    show_held: bool
    detail: bool
    is_shard: bool  # so it also runs what only a build needs, for the cache

    def __call__(self, parts: list[Part], results: ResultCache, _: None) -> Checked:
        examined = examine(parts, self.site, results, self.show_held, always_twice=True)
        _run_again(examined, self.site)
        _start_scripts(examined)
        checked = Checked(examined.findings, withheld=examined.held and not self.show_held)
        if (found := examined.with_repair(held_out)) and examined.family:
            warnings = held_out_warnings(examined.family, found)
            examined.report(warnings, about_repair=bool(found.files))
        if self.detail:
            checked.cases = examined.public_cases if checked.withheld else examined.cases
        if self.is_shard and examined.sound:
            _run_for_pages(examined, self.site)
        if self.strength and not checked.withheld:
            checked.strength = examined.with_repair(measure)
        if checked.strength and examined.family:
            checked.has_generator = "generate.py" in examined.family.files
            checked.equivalent = examined.with_repair(lambda family, *_: _equivalents(family)) or {}
            examined.report(_stale_equivalents(examined, checked))
        return checked


def _stale_equivalents(examined: Examined, checked: Checked) -> list[Problem]:
    assert examined.family and checked.strength
    acceptable = checked.strength.acceptable_keys()
    return [
        Problem(
            examined.family.files["equivalent.toml"].path,
            f"`{key}` is no mutant or other finding, or an input tells it apart",
            "Remove the entry.",
            warning=True,
        )
        for key in checked.equivalent
        if key not in acceptable
    ]


def _titled(source: Source, checked: Checked) -> Checked:
    checked.title = source.title
    checked.only_a_notice = excuse(source, checked.findings)
    return checked


def check_families(
    options: Options,
    targets: Sequence[str | Path] = (),
    *,
    strength: bool = False,
    show_held: bool = False,
    shard: tuple[int, int] = (1, 1),
    detail: bool = False,
    against: str | None = None,
) -> Outcome:
    if targets and against is not None:
        raise UsageError("--against compares the whole archive, so it takes no id or path.")
    if targets and shard != (1, 1):
        raise UsageError("--shard divides the whole archive, so it takes no id or path.")
    asked = Targets(replace(options, drafts=True), [str(target) for target in targets])
    archive = asked.open_archive()
    all_read = archive.report.ok  # or a family may only seem to be gone
    chosen = asked.candidates(archive)[shard[0] - 1 :: shard[1]]
    detail = detail and not (targets and asked.whole)
    step = CheckFamily(archive.site, strength, show_held, detail, is_shard=shard[1] > 1)
    done = archive.work(step, _titled, [(archive.sources[index], None) for index in chosen])
    found = {index: checked.findings.ids for index, checked in zip(chosen, done, strict=True)}
    meant = asked.narrow(archive, found)
    results = [checked for index, checked in zip(chosen, done, strict=True) if index in meant]
    clashes, _ = archive.overlaps(found, among=None if asked.whole else meant)
    archive.report.problems += clashes
    for checked in results:
        count(archive.report, checked.findings)
    among = None if asked.whole and shard[1] == 1 else meant
    archive.report.problems += link_problems(archive, found, among, show_held)
    if asked.whole:
        from site_builder.commands.build.building import dry_build

        if shard[1] == 1:
            archive.check_references(found)
        dry_build(archive, render=shard[1] == 1)
    for case_id in asked.ids if archive.report.ok else ():
        if all(ids.id_key(case_id) not in map(ids.id_key, own) for own in found.values()):
            raise asked.no_case(case_id)
    if results and not confinement.has_namespaces():
        archive.report.notices.append(NOT_STARTED)
    changes = None
    if against is not None and shard[0] == 1 and all_read:
        from site_builder.commands.check.against import changes_since

        changes = changes_since(archive, against)
    return Outcome(archive.finish(), results, changes)
