"""An opened archive: its settings and its list of families. Most commands start here."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from msgspec.structs import replace

from site_builder.common import ids, limits
from site_builder.common.files import shown
from site_builder.common.index import Index
from site_builder.content import references
from site_builder.content.family_files import how_to_include
from site_builder.content.scan import Scan
from site_builder.content.secrets import is_hidden
from site_builder.content.site_files import clean_base_url, load_site
from site_builder.content.source import Source
from site_builder.members.concealing import Concealer
from site_builder.members.holding import HeldNow, held_in_content
from site_builder.members.roster import Roster
from site_builder.members.sealing import archive_key
from site_builder.model import Findings, Site
from site_builder.options import Options, Report
from site_builder.problems import ContentError, Problem, UsageError, errors
from site_builder.sandbox import confinement
from site_builder.suites import environments
from site_builder.work import cache

if TYPE_CHECKING:
    from site_builder.work.families import Keep, Kept, Made, Step

# Every site has this file, except those of release 1.1 and before, which left hidden files out.
MARK_PATH = "assets/hidden-files.txt"
MARK_TEXT = b"The bundles of this site hold their projects' hidden files too.\n"

FoundIds = dict[int, list[str]]  # the ids that running a family gave, by its position


class Archive:
    """Nothing of it changes once it is open, except that a command adds to its `report`.

    `sources` are the families to work on. Drafts are among them only if the options say so.
    """

    def __init__(
        self,
        options: Options,
        wanted: Callable[[str], bool] | None = None,
        index: Index | None = None,
        is_preview: bool = False,
        runs_code: bool = True,
        base_url: str | None = None,
    ) -> None:
        self.started: Final = time.perf_counter()
        self.options: Final = options
        self.content: Final = Path(options.content)
        self.report: Final = Report()
        if runs_code and (shortfall := confinement.shortfall(options.require_sandbox)):
            self.report.notices.append(shortfall)

        self.site: Final = _with_base_url(load_site(self.content), base_url)
        self.secret: Final = archive_key()
        self.index: Final = index or Index()
        scan = Scan(self.content, self.site, options.private_folder, wanted, self.index)
        self.sources: Final = [each for each in scan.sources if options.drafts or not each.draft]
        self.set_aside: Final = [each for each in scan.sources if each.draft and not options.drafts]
        self.conceal: Final = Concealer(options, self.site, scan.sources)
        self.report.problems += self._for_the_log(scan.problems)

        self.held: Final = HeldNow(self.content, scan.sources)
        roster = Roster(self.content)
        self.held.refuse_exposure(roster.holding, roster.path)
        self.report.problems += held_in_content(self.content, scan.sources)

        # After a problem, a partial scan or a save in a preview, a family may only seem gone.
        if runs_code and self.report.ok and not (wanted or is_preview):
            names = {source.cache_name for source in scan.sources}
            first_ids = (source.first_id for source in scan.sources)
            cache.drop_old(options.cache_folder, names, first_ids)

    def _for_the_log(self, problems: list[Problem]) -> list[Problem]:
        if self.options.show_held:
            return [self.conceal.marked(problem) for problem in problems]
        return [self.conceal(problem) for problem in problems]

    def work(
        self, step: "Step[Made]", keep: "Keep[Made, Kept]", assignments: list[tuple[Source, Any]]
    ) -> "list[Kept]":
        """Install what these families pin, and do `step` for each of them in parallel.

        Each family comes with the step's last argument. `step` may run on a cluster, and `keep`
        then gets what it made, on this machine. The results are in the order of the families.
        """
        from site_builder.work.families import work_on

        options = self.options
        environments.keep_in(options.cache_folder)
        pinning = [source for source, _ in assignments if _needs_packages(source)]
        if pinning:
            from site_builder.work.packages import provide

            self.report.problems += provide(pinning, options)
        self.report.notices += cache.notices(options.cache_folder, options.merge_cache)

        vault = self.secret and self.secret.child("cache")
        results = {}
        with contextlib.closing(work_on(assignments, step, keep, options, vault)) as done:
            for index, kept in done:
                results[index] = kept
                if options.progress:
                    options.progress(len(results), len(assignments))
        return [results[index] for index in range(len(assignments))]

    def install_for_controls(self, sources: list[Source]) -> None:
        """For work that runs held-out controls, which a build does not."""
        pinning = [source for source in sources if source.pins_for_controls]
        if pinning:
            from site_builder.work.packages import provide_for_controls

            self.report.problems += provide_for_controls(pinning, self.options)

    def _claims(self, found_ids: FoundIds) -> references.Claims:
        """Drafts are included, since their ids are taken too."""
        families = enumerate(self.sources + self.set_aside)
        return [(source, found_ids.get(index) or source.ids) for index, source in families]

    def dangling_ids(self, found_ids: FoundIds) -> list[Problem]:
        """Ask only if every family could be read, or an id may only seem unknown."""
        return references.dangling(self.content, self.site, self._claims(found_ids))

    def overlaps(
        self, found_ids: FoundIds, among: set[int] | None = None
    ) -> tuple[list[Problem], set[int]]:
        """Clashes of ids, declared or found by running, and the positions of their families."""
        problems, involved = [], set[int]()
        for pair, problem in references.clashes(self._claims(found_ids)).items():
            if among is None or among.intersection(pair):
                problems.append(problem)
                involved.update(pair)
        return problems, involved

    def passes(self) -> bool:
        """Whether nothing stands against it so far. Under `strict`, a warning does."""
        return self.report.ok and not (self.options.strict and self.report.problems)

    def finish(self) -> Report:
        """The report as the user gets it."""
        problems = self.report.problems
        if self.options.strict:
            problems = [replace(problem, warning=False) for problem in problems]
        return dataclasses.replace(
            self.report,
            problems=list(dict.fromkeys(self._for_the_log(problems))),
            notices=list(dict.fromkeys(self.report.notices)),
            seconds=time.perf_counter() - self.started,
        )


def _with_base_url(site: Site, base_url: str | None) -> Site:
    if base_url is None:
        return site
    try:
        return replace(site, base_url=clean_base_url(base_url))
    except ValueError as error:
        raise UsageError(f"--base-url: {error}.") from None


def _needs_packages(source: Source) -> bool:
    """Whether to install what it pins. Not for a withdrawn family that has no code left."""
    if source.tools is not None:
        return True
    has_code = not source.is_folder or any(name.endswith(".py") for name, _ in source.pieces)
    return not source.environment.is_bare and (source.listed or has_code)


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


def count(report: Report, findings: Findings) -> None:
    report.problems += findings.problems
    if not errors(findings.problems):
        report.cases += len(findings.ids)
    report.runs += findings.runs - findings.reused
    report.reused += findings.reused


def drop_problems_if_withdrawn(source: Source, findings: Findings) -> bool:
    """Drop the problems of a withdrawn family whose code is gone or fails, and say if so.

    A mistake in case.md alone is not excused: it would cost the family its full pages unnoticed.
    """
    write_up = shown(source.first_file.path) if source.is_folder else None
    explained = source.withdrawal and source.withdrawal.reason.strip()
    if not explained or all(each.path == write_up for each in errors(findings.problems)):
        return False
    findings.problems, findings.ids = [], findings.ids or source.ids
    return True


def refuse_new_hidden_files(archive: Archive, last_site: Callable[[], set[str]] = set) -> None:
    """Refuse to begin publishing a hidden file that an earlier release left out.

    `last_site` gives the paths that the previous build wrote. This stops even a build that keeps
    going, whose new site would erase the evidence.
    """
    hidden = [
        (source, name, piece)
        for source in archive.sources + archive.set_aside
        for name, piece in source.pieces
        if is_hidden(name) and name not in source.include
    ]
    if not hidden:
        return
    # The archive's workflow may install a copy of release 1.1, which had this file.
    has_old_builder = (
        archive.content.resolve().parent / ".builder/site_builder/load/text.py"
    ).exists()
    built = last_site()
    problems = []
    for source, name, piece in hidden:
        was_built = MARK_PATH not in built and f"cases/{source.first_id}/index.html" in built
        if has_old_builder or was_built:
            cause = "an earlier release left this hidden file out, and now it would be published"
            remedy = f"Move it out. {how_to_include(name)}"
            problems.append(Problem(shown(piece.path), cause, remedy))
    if problems:
        raise ContentError(*problems)
