"""`check`: a build without the writing, and with the further runs that an author wants.

`Targets` finds the families that the given ids and paths mean, without reading a whole archive.
`CheckFamily` is the work on one family, and `check_families` joins the two.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from site_builder.archive import Archive, count, drop_problems_if_withdrawn, near
from site_builder.authoring.against import Change, changes_since
from site_builder.common import ids
from site_builder.common.files import shown
from site_builder.content import structured
from site_builder.content.file_names import RECORD_ENDINGS, REPAIR_ENDING
from site_builder.content.keys import read_keys
from site_builder.content.record_files import pieces
from site_builder.content.scan import read_header
from site_builder.content.source import Part, Source
from site_builder.content.text import read_text, walk
from site_builder.judge import verdict
from site_builder.judge.controls import checked_controls
from site_builder.judge.examined import Examined
from site_builder.judge.held_out import held_out, held_out_warnings
from site_builder.judge.mutants import short_key
from site_builder.judge.running import run_family
from site_builder.judge.scripts import NOT_STARTED, script_problems
from site_builder.judge.strength import Measurement, measure
from site_builder.judge.traces import family_traces, is_traced
from site_builder.model import Case, File, Findings, Site, Suite
from site_builder.options import Options, Report
from site_builder.pipeline import examine
from site_builder.problems import ContentError, Problem, UsageError, errors
from site_builder.sandbox import confinement
from site_builder.site.build import dry_build, link_problems
from site_builder.site.family import shown_strength
from site_builder.site.frame import template_folders
from site_builder.work.cache import ResultCache

MOST_IDS = 64  # with more, reading every record costs little beside running these

SECOND_HASH_SEED = 1


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _as_scanned(target: str, options: Options) -> str:
    """A path as the first pass spells it. A family's file stands for its folder."""
    parent, name = os.path.split(os.path.abspath(target))
    if os.path.isdir(target):
        path = os.path.realpath(target)
    elif name.lower().endswith((*RECORD_ENDINGS, REPAIR_ENDING)):
        path = os.path.join(os.path.realpath(parent), name)
    else:
        is_family = any(other.lower() == "case.md" for other in os.listdir(parent))
        path = os.path.realpath(parent if is_family else target)
    for root in filter(None, (options.content, options.private)):
        real = os.path.realpath(root)
        if _within(path, real):
            return os.path.abspath(os.path.join(root, os.path.relpath(path, real)))
    return path


def _files(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for folder, names in walk(path, path, []):
        yield from (os.path.join(folder, name) for name in names)


def _ids_in(file: str) -> Iterator[str]:
    """The ids that a file declares or is named after. The first pass reports its problems."""
    folder, name = os.path.split(file)
    with contextlib.suppress(ContentError):
        if name.lower() == "case.md":
            keys, _ = read_keys(File(file, read_text(file)), os.path.basename(folder))
            yield from keys.ids
        elif name.lower().endswith((*RECORD_ENDINGS, REPAIR_ENDING)):
            yield from filter(ids.PATTERN.fullmatch, [name.partition(".")[0]])
            if name.lower().endswith(RECORD_ENDINGS):
                yield from (read_header(*record).id for record in pieces(file))


class Targets:
    """The ids and paths that were asked for."""

    def __init__(self, options: Options, targets: Sequence[str]) -> None:
        self.options = options
        self.paths = {path: _as_scanned(path, options) for path in filter(os.path.exists, targets)}
        self.ids = [target for target in targets if target not in self.paths]
        for target in self.ids:
            if not ids.PATTERN.fullmatch(target):
                raise UsageError(f"{target} is neither a case id nor a path that exists.")
        self.whole = not targets or any(map(self._bears_on_all, self.paths.values()))

    def _bears_on_all(self, path: str) -> bool:
        """Whether the path concerns every family, as site.toml, a page or a template does."""
        content = Path(os.path.abspath(self.options.content))
        if _within(os.path.realpath(content), os.path.realpath(path)):
            return True
        if _within(path, str(content)):
            return Path(path).relative_to(content).parts[0].lower() != "cases"
        return any(_within(path, os.path.realpath(folder)) for folder in template_folders(content))

    def _wanted(self) -> Callable[[str], bool] | None:
        files = (file for path in self.paths.values() for file in _files(path))
        declared = list(
            islice((case_id for file in files for case_id in _ids_in(file)), MOST_IDS + 1)
        )
        return near({*self.ids, *declared}) if len(declared) <= MOST_IDS else None

    def open_archive(self) -> Archive:
        """Record files that are named after distant ids are read only if a target is missing."""
        wanted = None if self.whole else self._wanted()
        if wanted:
            archive = Archive(self.options, wanted)
            has_ids = all(_at_id(archive.sources, case_id) for case_id in self.ids)
            if has_ids and all(_knows(archive, path) for path in self.paths.values()):
                return archive
        return Archive(self.options)

    def candidates(self, archive: Archive) -> list[int]:
        """The positions of the families to run."""
        if self.whole:
            return list(range(len(archive.sources)))
        positions = [_at_id(archive.sources, case_id) for case_id in self.ids]
        positions += [_at_path(archive.sources, path) for path in self.paths.values()]
        return sorted(set().union(*positions))

    def narrow(self, archive: Archive, ran: dict[int, list[str]]) -> set[int]:
        """Given the ids that each candidate has, keep the families and the problems asked for."""
        meant, missing = set(), []
        for target in self.ids:
            key = ids.id_key(target)
            owners = [index for index in ran if key in map(ids.id_key, ran[index])]
            meant.update(owners)
            if not owners:  # it may belong to something that cannot be read or run
                missing.append(target)
                meant.update(_at_id(archive.sources, target))
        for target, path in self.paths.items():
            meant.update(_at_path(archive.sources, path))
            if not (_knows(archive, path) or self._bears_on_all(path)):
                raise self.no_case(target)
        if self.whole:
            return set(ran)
        if not missing:
            sources = [archive.sources[index] for index in meant]
            files = [source.path for source in sources]
            files += [piece.path for source in sources for _, piece in source.pieces]
            archive.report.problems = _concerning(archive, [*self.paths.values(), *files])
        return meant

    def no_case(self, target: str) -> UsageError:
        return UsageError(f"{shown(self.options.content)} has no case at {target}.")


def _concerning(archive: Archive, paths: list[str]) -> list[Problem]:
    def concerns(problem: Problem) -> bool:
        at = os.path.abspath(problem.path)
        return any(_within(at, path) or _within(path, at) for path in paths)

    return list(filter(concerns, archive.report.problems))


def _at_path(sources: list[Source], path: str) -> list[int]:
    return [
        index
        for index, source in enumerate(sources)
        if any(_within(piece.path, path) for _, piece in source.pieces)
    ]


def _knows(archive: Archive, path: str) -> bool:
    """Whether a family lies at this path, or something that could not be read."""
    return bool(_at_path(archive.sources, path) or errors(_concerning(archive, [path])))


def _at_id(sources: list[Source], case_id: str) -> list[int]:
    key = ids.id_key(case_id)
    if exact := [i for i, source in enumerate(sources) if key in map(ids.id_key, source.ids)]:
        return exact
    # Which ids a record derives is known only once it has run, so take the one on either side.
    close = near([case_id])
    records = [
        i for i, source in enumerate(sources) if not source.is_folder and close(source.ids[0])
    ]
    before = sum(ids.id_key(sources[index].ids[0]) < key for index in records)
    return records[max(before - 1, 0) : before + 1]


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
    if examined.sound:
        again = run_family(examined.family, site, examined.results, _with_another_seed)
        alone = run_family(
            examined.family, site, examined.results, lambda suite: suite.in_separate_processes()
        )
        for name in verdict.stage_names(examined.ran):
            changes = verdict.changes(name, examined.ran, again, verdict.BY_HASH_SEED)
            changes = changes or verdict.changes(name, examined.ran, alone, verdict.BY_ORDER)
            examined.report_stage(name, changes)


def _start_scripts(examined: Examined) -> None:
    if examined.sound and examined.cases:
        case = examined.cases[0]
        for name, run in case.runs.items():
            examined.report_stage(name, script_problems(case, run, examined.results))


def _run_for_pages(examined: Examined, site: Site) -> None:
    shown_strength(examined, site)
    for cases in (examined.public_cases, examined.cases):
        if cases and is_traced(cases[0]):
            family_traces(cases, examined.results)


def _equivalents(file: File) -> dict[str, str]:
    return {short_key(key): str(reason) for key, reason in structured.parse_toml(file).items()}


def _stale(file: File, equivalents: dict[str, str], strength: Measurement) -> Iterator[Problem]:
    acceptable = strength.acceptable_keys()
    for key in equivalents:
        if key not in acceptable:
            cause = f"`{key}` is no mutant or other finding, or an input tells it apart"
            yield Problem(file.path, cause, "Remove the entry.", warning=True)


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
        held = examined.with_repair(held_out)
        if held:
            warnings = held_out_warnings(examined.family, held)
            examined.report(warnings, about_repair=bool(held.files))
        examined.with_repair(checked_controls)
        if self.detail:
            checked.cases = examined.public_cases if checked.withheld else examined.cases
        if self.is_shard and examined.sound:
            _run_for_pages(examined, self.site)
        if self.strength and not checked.withheld:
            checked.strength = examined.with_repair(measure)
        if checked.strength:
            checked.has_generator = "generate.py" in examined.family.files
            file = examined.family.files.get("equivalent.toml")
            if file:
                checked.equivalent = examined.with_repair(lambda *_: _equivalents(file)) or {}
                examined.report(_stale(file, checked.equivalent, checked.strength))
        return checked


def _titled(source: Source, checked: Checked) -> Checked:
    checked.title = source.title
    checked.only_a_notice = drop_problems_if_withdrawn(source, checked.findings)
    return checked


def check_families(
    options: Options,
    targets: Sequence[str | Path] = (),
    *,
    strength: bool = False,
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
    step = CheckFamily(archive.site, strength, options.show_held, detail, is_shard=shard[1] > 1)
    archive.install_for_controls([archive.sources[index] for index in chosen])
    done = archive.work(step, _titled, [(archive.sources[index], None) for index in chosen])
    ids_by_family = {
        index: checked.findings.ids for index, checked in zip(chosen, done, strict=True)
    }
    meant = asked.narrow(archive, ids_by_family)
    results = [checked for index, checked in zip(chosen, done, strict=True) if index in meant]
    clashes, _ = archive.overlaps(ids_by_family, among=None if asked.whole else meant)
    archive.report.problems += clashes
    for checked in results:
        count(archive.report, checked.findings)
    among = None if asked.whole and shard[1] == 1 else meant
    archive.report.problems += link_problems(archive, ids_by_family, among, options.show_held)
    if asked.whole:
        if shard[1] == 1 and archive.report.ok:
            archive.report.problems += archive.dangling_ids(ids_by_family)
        archive.report.problems += dry_build(archive, render=shard[1] == 1)
    if archive.report.ok:
        known = {ids.id_key(case_id) for case_ids in ids_by_family.values() for case_id in case_ids}
        for case_id in asked.ids:
            if ids.id_key(case_id) not in known:
                raise asked.no_case(case_id)
    if results and not confinement.has_namespaces():
        archive.report.notices.append(NOT_STARTED)
    changes = None
    if against is not None and shard[0] == 1 and all_read:
        changes = changes_since(archive, against)
    return Outcome(archive.finish(), results, changes)
