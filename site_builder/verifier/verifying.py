"""`verify`: find the cases of a site, a folder or a bundle, and check them on every core."""

import dataclasses
import time
from functools import partial
from pathlib import Path

import msgspec

from site_builder.archive import count
from site_builder.common import ids
from site_builder.common.files import shown
from site_builder.common.visible import visible
from site_builder.content import structured
from site_builder.content.text import is_passed_over, read_bytes
from site_builder.judge.scripts import NOT_STARTED
from site_builder.members.roster import KEYRING_PATH, open_keyring
from site_builder.members.sealing import Key
from site_builder.options import Options, Report
from site_builder.problems import ContentError, Problem, UsageError, refuse
from site_builder.render.records import Record
from site_builder.sandbox import confinement
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.suites import environments
from site_builder.verifier.files import (
    PAGE,
    RECORD,
    bundle_of,
    bundled_records,
    check_family,
    read_record,
)
from site_builder.verifier.marks import MarkedPage
from site_builder.verifier.records import (
    DISTRUST,
    SiteIndex,
    Verification,
    VerifyFindings,
    check_records,
    published_bytes,
    published_file,
)
from site_builder.work.pool import local_map

INDEX = "archive.json"

MOST_NAMED = 10
NOT_COVERED = (
    "Only the cases are checked: not a site's listings, search, feed, assets or export. "
    "To check those, build its sources and compare."
)


def read_index(site: Path) -> SiteIndex:
    file = published_file(site / INDEX)
    data = structured.parse_json(file)
    structured.check_format(data, file)
    index = structured.convert(data, SiteIndex, file)
    named = [*index.withdrawn, *(case_id for family in index.families for case_id in family)]
    if not (all(index.families) and all(map(ids.PATTERN.fullmatch, named))):
        raise refuse(file.path, "it lists an id that is not a plain name", DISTRUST)
    return index


def published_records(site: Path, index: SiteIndex, family: list[str]) -> list[Record]:
    """A family's records as the site has them. They are not run."""
    if index.layout != "compact":
        return [read_record(site / "cases" / case_id).data for case_id in family]
    verification = Verification()
    _, records = bundle_of(verification, site / "cases" / family[0])
    if verification.findings.problems:
        raise ContentError(*verification.findings.problems)
    return [incoming.data for incoming in records]


def _verify_family(
    cases: Path, site: SiteIndex, key: Key | None, options: Options, case_ids: list[str]
) -> VerifyFindings:
    verification = Verification(options, site, VerifyFindings(ids=case_ids))
    check_family(verification, [cases / case_id for case_id in case_ids], key)
    return verification.findings


def _unlisted(site: Path, index: SiteIndex) -> list[Problem]:
    listed = {case_id for family in index.families for case_id in family}
    return [
        Problem(shown(path), f"{path.name}: {INDEX} does not list this case", DISTRUST)
        for path in sorted(site.glob("cases/*"))
        if path.name not in listed
        and path.name not in index.withdrawn
        and not is_passed_over(path.name)
    ]


def _find_cases(target: Path, report: Report) -> tuple[Path, SiteIndex]:
    """The folder that the cases lie in, and an index of those that were asked for."""
    if (target / INDEX).exists():
        index = read_index(target)
        report.problems += _unlisted(target, index)
        return target / "cases", index
    folder = target.resolve()
    if folder.parent.name == "cases" and (folder.parent.parent / INDEX).exists():
        index = read_index(folder.parent.parent)
        index.families = [family for family in index.families if folder.name in family]
        index.withdrawn = {key: name for key, name in index.withdrawn.items() if key == folder.name}
        if index.families or index.withdrawn:
            return folder.parent, index
    if (folder / RECORD).exists():  # copied out of its site
        return folder.parent, SiteIndex(families=[[folder.name]])
    cause = f"this is neither a built site, which has {INDEX}, nor a case's folder"
    raise refuse(shown(target), cause, "Check the path.")


def _content_key(cases: Path, code: str | None, report: Report) -> Key | None:
    path = cases.parent / KEYRING_PATH
    if not path.exists() and not next(cases.glob("*/*.sealed"), None):
        if code:
            report.notices.append("The code was not used: nothing here is sealed.")
        return None
    if not code:
        report.notices.append("The sealed parts are not checked. A member can give --code.")
        return None
    try:
        return open_keyring(read_bytes(path), code)
    except ValueError as error:
        raise refuse(shown(path), str(error), "Check the code, or leave it out.") from None


def _check_notices(cases: Path, index: SiteIndex, report: Report) -> None:
    """Nothing is run for these ids, so they may show no result and offer no file."""
    verification = Verification()
    for case_id in index.withdrawn:
        page = cases / case_id / PAGE
        with verification.step(case_id):
            files = [path for path in page.parent.glob("*") if not is_passed_over(path.name)]
            if MarkedPage(published_file(page).text).parts or files != [page]:
                raise refuse(shown(page), "it is listed as a notice of withdrawal, and holds more")
    report.problems += verification.findings.problems
    if index.withdrawn:
        report.notices.append(f"Withdrawn, with nothing to run: {', '.join(index.withdrawn)}.")


def _check_folder(
    target: Path, options: Options, code: str | None, report: Report
) -> list[VerifyFindings]:
    cases, index = _find_cases(target, report)
    _check_notices(cases, index, report)
    # This travels with every batch.
    settings = msgspec.structs.replace(index, families=[], withdrawn={})
    key = _content_key(cases, code, report)
    check = partial(
        _verify_family, cases, settings, key, dataclasses.replace(options, progress=None)
    )
    by_family = {}
    for position, findings in local_map(check, index.families, options.jobs):
        by_family[position] = findings
        if options.progress:
            options.progress(len(by_family), len(index.families))
    return [by_family[position] for position in sorted(by_family)]


def _check_bundle(path: Path, options: Options) -> VerifyFindings:
    verification = Verification(options)
    try:
        records = bundled_records(verification, published_bytes(path), shown(path))
        verification.findings.ids = [record["id"] for record, *_ in records]
        check_records(verification, records)
    finally:
        close_sandboxes()
    return verification.findings


def _unchecked(by_family: list[VerifyFindings]) -> list[str]:
    """One notice for each kind of thing that was left, however many cases have it."""
    places: dict[str, list[str]] = {}
    for notice, where in dict.fromkeys(pair for found in by_family for pair in found.unchecked):
        places.setdefault(notice, []).append(visible(where))
    notices = []
    for notice, distinct in places.items():
        named = ", ".join(distinct[:MOST_NAMED])
        if len(distinct) > MOST_NAMED:
            named += f" and {len(distinct) - MOST_NAMED:,} more"
        notices.append(notice.format(named))
    return notices


def verify(path: Path, options: Options, code: str | None) -> Report:
    started = time.perf_counter()
    if not path.exists():
        raise UsageError(f"{shown(path)} does not exist.")
    shortfall = confinement.shortfall(options.require_sandbox)
    environments.keep_in(options.cache_folder)
    report = Report(notices=[shortfall] if shortfall else [])
    try:
        if path.is_dir():
            by_family = _check_folder(path, options, code, report)
        else:
            by_family = [_check_bundle(path, options)]
    except ContentError as error:
        by_family = [VerifyFindings(problems=list(error.problems))]
    report.notices += _unchecked(by_family)
    if not confinement.has_namespaces():
        report.notices.append(NOT_STARTED)
    report.notices.append(NOT_COVERED)
    for findings in by_family:
        count(report, findings)
    report.problems = list(dict.fromkeys(report.problems))
    report.seconds = time.perf_counter() - started
    return report
