"""An opened archive: its settings and its list of families. Most commands start here."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from msgspec.structs import replace

from site_builder.common import ids, limits
from site_builder.common.files import shown
from site_builder.content.file_names import is_held
from site_builder.content.scan import Scan
from site_builder.content.site_files import find, load_site
from site_builder.content.source import Part, Source
from site_builder.content.structured import line_of
from site_builder.content.text import decode, read_file
from site_builder.members.concealing import Concealer
from site_builder.members.holding import HeldNow, Holding
from site_builder.members.roster import Roster
from site_builder.members.sealing import Key, archive_key
from site_builder.model import File, Findings, Site
from site_builder.options import Options, Report
from site_builder.problems import Problem, errors
from site_builder.sandbox import confinement
from site_builder.suites import environments
from site_builder.work import cache

if TYPE_CHECKING:
    from site_builder.work.cache import ResultCache


# Check the ids by which site.toml and withdrawn families name other families.


Owners = dict[tuple[str, int], tuple[str, Source]]  # each id as it is spelled, and its family


def _owner(owners: Owners, text: str) -> tuple[str, Source] | None:
    return owners.get(key) if (key := ids.key_if_id(text)) else None


def _in_settings(content: Path, site: Site, owners: Owners) -> Iterator[Problem]:
    for key, named in (("featured", site.featured), ("path", site.path)):
        for text in named:
            owner = _owner(owners, text)
            if not (owner and owner[1].listed) and (path := find(content, "site.toml")):
                file = read_file(path)
                state = "is withdrawn" if owner else "is the id of no case"
                cause = f"`{key}` names {text[:80]}, which {state}"
                yield Problem(file.path, cause, "Mend or remove it.", line_of(file, key), True)


def _successor(source: Source, text: str, owners: Owners) -> Iterator[Problem]:
    spelled, successor = _owner(owners, text) or ("", None)
    if successor is None:
        state, remedy = "is the id of no case", "Mend or remove it."
    elif successor is source:
        state, remedy = "is this family", "Name another."
    elif successor.draft:
        state, remedy = "is a draft", "Publish that first."
    elif spelled != text:
        state, remedy = "has no page under that spelling", f"Write {spelled}."
    else:
        return
    piece = source.first_file
    file = File(shown(piece.path), decode(piece.read(), shown(piece.path)), piece.line)
    cause = f"`replaced_by` names {text[:80]}, which {state}"
    yield Problem(file.path, cause, remedy, line_of(file, "replaced_by"), warning=True)


def dangling(content: Path, site: Site, families: list[tuple[Source, list[str]]]) -> list[Problem]:
    """A warning for each id that leads nowhere. Each family comes with all its ids."""
    replaced = [
        (source, source.withdrawal.replaced_by)
        for source, _ in families
        if source.withdrawal and source.withdrawal.replaced_by
    ]
    if not (replaced or site.featured or site.path):
        return []
    owners = {ids.id_key(each): (each, source) for source, own in families for each in own}
    return [
        *_in_settings(content, site, owners),
        *(problem for source, text in replaced for problem in _successor(source, text, owners)),
    ]


# Ids that more than one family claims.


class Clash(NamedTuple):
    first: int
    second: int
    case_id: str
    free: tuple[str, str]  # a block that the second family could move to


def overlaps(claims: list[list[str]]) -> Iterator[Clash]:
    """One clash for each pair of families, which are named by their positions."""
    owners: dict[tuple[str, int], int] = {}
    clashes: dict[tuple[int, int], str] = {}
    for index, claimed in enumerate(claims):
        for case_id in claimed:
            key = ids.id_key(case_id)
            if key in owners:
                clashes.setdefault((owners[key], index), case_id)
            owners.setdefault(key, index)
    highest = dict(sorted(owners)) if clashes else {}
    for (first, second), case_id in clashes.items():
        prefix, number = ids.id_key(case_id)
        free = ids.shifted(case_id, highest[prefix] - number + 1)
        yield Clash(first, second, case_id, (free, ids.shifted(free, len(claims[second]) - 1)))


# An opened archive: its settings and its list of families. Most commands start here.


Made = TypeVar("Made")
Kept = TypeVar("Kept")


def count(report: Report, findings: Findings) -> None:
    report.problems += findings.problems
    report.cases += 0 if errors(findings.problems) else len(findings.ids)
    report.runs += findings.runs - findings.reused
    report.reused += findings.reused


def excuse(source: Source, findings: Findings) -> bool:
    """Drop the problems of a withdrawn family whose code is gone or fails, and say if so.

    A mistake in case.md alone is not excused: it would cost the family its full pages unnoticed.
    """
    write_up = shown(source.first_file.path) if source.is_folder else None
    explained = source.withdrawal and source.withdrawal.reason.strip()
    if not explained or all(each.path == write_up for each in errors(findings.problems)):
        return False
    findings.problems, findings.ids = [], findings.ids or source.ids
    return True


def _needs_packages(source: Source) -> bool:
    """Whether to install what it pins. Not for a withdrawn family that has no code left."""
    has_code = not source.is_folder or any(name.endswith(".py") for name, _ in source.pieces)
    return bool(source.requires) and (source.listed or has_code)


def near(case_ids: Iterable[str]) -> Callable[[str], bool]:
    """A test of a record file's name: whether it may hold one of these ids, or a sibling."""
    keys = [ids.id_key(case_id) for case_id in case_ids]

    def may_hold(stem: str) -> bool:
        found = ids.PATTERN.fullmatch(stem)
        return not found or any(
            found[1].upper() == prefix and abs(int(found[2]) - number) <= limits.VARIANTS
            for prefix, number in keys
        )

    return may_hold


class Archive:
    """`sources` are the families to work on. Drafts are among them only if the options say so."""

    def __init__(
        self,
        options: Options,
        wanted: Callable[[str], bool] | None = None,
        scanner: Callable[[Site], Scan] | None = None,
        runs_code: bool = True,
    ) -> None:
        self.started = time.perf_counter()
        self.options, self.content = options, Path(options.content)
        shortfall = confinement.shortfall(options.require_sandbox) if runs_code else ""
        self.site = load_site(self.content)
        self.secret: Key | None = archive_key()
        private = options.private_folder
        scan = scanner(self.site) if scanner else Scan(self.content, self.site, private, wanted)
        self.sources = [each for each in scan.sources if options.drafts or not each.draft]
        self.set_aside = [each for each in scan.sources if each.draft and not options.drafts]
        self.conceal = Concealer(options, self.site, scan.sources)
        self.report = Report(
            problems=self._for_the_log(scan.problems), notices=[shortfall] if shortfall else []
        )
        self.held = HeldNow(self.content, scan.sources)
        roster = Roster(self.content)
        self.held.refuse_exposure(roster.stored.held or Holding(), roster.path)
        self._warn_of_held_files()
        # After a problem, a partial scan or a save in a preview, a family may only seem gone.
        self._may_drop = not (wanted or scanner) and self.report.ok

    def _for_the_log(self, problems: list[Problem]) -> list[Problem]:
        if self.options.show_held:
            return [self.conceal.marked(problem) for problem in problems]
        return [self.conceal(problem) for problem in problems]

    def drop_old_results(self) -> None:
        if self._may_drop:
            self._may_drop = False
            every = self.sources + self.set_aside
            names = {source.cache_name for source in every}
            first_ids = (source.first_id for source in every)
            cache.drop_old(self.options.cache_folder, names, first_ids)

    def _warn_of_held_files(self) -> None:
        inside = os.path.abspath(self.content) + os.sep
        exposed = [
            source.path
            for source in self.sources
            if source.held
            for name, piece in source.pieces
            if is_held(name) and piece.path.startswith(inside)
        ]
        if exposed:
            cause = f"held files lie in the content folder ({len(exposed)} in all)"
            remedy = "They are public if the repository is: keep them elsewhere and use --private."
            self.report.problems.append(Problem(shown(exposed[0]), cause, remedy, warning=True))

    def work(
        self,
        step: "Callable[[list[Part], ResultCache, Any], Made]",
        keep: Callable[[Source, Made], Kept],
        assignments: list[tuple[Source, Any]],
    ) -> list[Kept]:
        """Install what these families pin, and do `step` for each of them in parallel.

        Each family comes with the step's last argument. `step` may run on a cluster, and `keep`
        then gets what it made, on this machine. The results are in the order of the families.
        """
        from site_builder.work.families import FamilyWork

        options = self.options
        caches = [options.cache_folder, *map(Path, options.merge_cache)]
        environments.keep_in(options.cache_folder)
        if pinning := [source for source, _ in assignments if _needs_packages(source)]:
            from site_builder.work.packages import provide

            self.report.problems += provide(pinning, options)
        self.drop_old_results()
        self.report.notices += cache.notices(caches[0], caches[1:])
        work = FamilyWork(step, keep, caches, self.secret and self.secret.child("cache"))
        order = list(range(len(assignments)))
        results = {}
        with contextlib.closing(work.run([assignments[i] for i in order], options)) as done:
            for position, kept in done:
                results[order[position]] = kept
                if options.progress:
                    options.progress(len(results), len(assignments))
        return [results[index] for index in range(len(assignments))]

    def _with_ids(self, found_ids: dict[int, list[str]]) -> list[tuple[Source, list[str]]]:
        """Each family with its ids. Drafts are included, since their ids are taken too."""
        every = enumerate(self.sources + self.set_aside)
        return [(source, found_ids.get(index) or source.ids) for index, source in every]

    def check_references(self, found_ids: dict[int, list[str]]) -> None:
        if self.report.ok:  # or an id may be unknown only because its family could not be read
            self.report.problems += dangling(self.content, self.site, self._with_ids(found_ids))

    def overlaps(
        self, found_ids: dict[int, list[str]], among: set[int] | None = None
    ) -> tuple[list[Problem], set[int]]:
        """Clashes of ids, declared or found by running, and the positions of their families."""
        families = self._with_ids(found_ids)
        problems, involved = [], set()
        for clash in overlaps([own for _, own in families]):
            if among is None or among & {clash.first, clash.second}:
                theirs, ours = (families[i][0].first_file for i in (clash.first, clash.second))
                cause = f"the id {clash.case_id} is also claimed by {shown(theirs.path)}"
                remedy = f"The next free block is {clash.free[0]} to {clash.free[1]}."
                problems.append(Problem(shown(ours.path), cause, remedy, ours.line))
                involved |= {clash.first, clash.second}
        return problems, involved

    def passes(self) -> bool:
        """Whether nothing stands against it so far. Under `strict`, a warning does."""
        return self.report.ok and not (self.options.strict and self.report.problems)

    def finish(self) -> Report:
        if self.options.strict:
            self.report.problems = [replace(each, warning=False) for each in self.report.problems]
        self.report.problems = list(dict.fromkeys(self._for_the_log(self.report.problems)))
        self.report.notices = list(dict.fromkeys(self.report.notices))
        self.report.seconds = time.perf_counter() - self.started
        return self.report
