"""Find what there is to verify, and spread it over the cores."""

import time
from pathlib import Path

import msgspec

from site_builder import ids, limits
from site_builder.archive import count
from site_builder.load import structured
from site_builder.load.text import read_bytes, read_text, shown
from site_builder.members.roster import open_keyring
from site_builder.members.sealing import Key
from site_builder.model import File, Findings, Limits
from site_builder.options import Options, Report
from site_builder.problems import UsageError, refuse
from site_builder.run import protections
from site_builder.run.sandbox import close_sandboxes
from site_builder.verifying.folders import FolderCheck
from site_builder.verifying.records import check_bundle
from site_builder.work.pool import local_map


class SiteIndex(msgspec.Struct):
    """archive.json"""

    format: int = 1
    layout: str = "full"
    limits: Limits = Limits()
    own_templates: bool = False
    families: list[list[str]] = []


def _read_index(site: Path) -> SiteIndex:
    path = site / "archive.json"
    if not path.exists():
        return SiteIndex()
    file = File(shown(path), read_text(path))
    data = structured.parse_json(file)
    structured.check_format(data, file)
    index = structured.convert(data, SiteIndex, file)
    if not all(family and all(map(ids.PATTERN.fullmatch, family)) for family in index.families):
        raise refuse(file.path, "it lists an id that is not a plain name", "Fetch the site again.")
    return index


def _content_key(site: Path, code: str | None) -> Key | None:
    path = site / "members/keys.json"
    try:
        return open_keyring(read_bytes(path), code) if code else None
    except ValueError as error:
        raise refuse(shown(path), str(error), "Check the code, or leave it out.") from None


def _check_site(target: Path, options: Options, code: str | None, report: Report) -> list[Findings]:
    one_case = (target / "index.html").exists() and target.resolve().parent.name == "cases"
    site = target.resolve().parent.parent if one_case else target
    if not (site / "cases").is_dir() and not (site / "archive.json").exists():
        raise refuse(
            shown(target), "this is not a built site: it has no cases folder", "Check the path."
        )
    index = _read_index(site)
    listed = {case_id for family in index.families for case_id in family}
    unlisted = sorted({path.name for path in site.glob("cases/[!.]*") if path.is_dir()} - listed)
    families = [*index.families, *([name] for name in unlisted)]
    if one_case:
        families = [family for family in families if target.resolve().name in family]
    if not code and next(site.glob("cases/*/*.sealed"), None):
        report.notices.append("The sealed parts are not checked. A member can give --code.")
    check = FolderCheck(site, index.limits, index.own_templates, _content_key(site, code))
    found = {}
    for position, findings in local_map(check, families, options.jobs):
        found[position] = findings
        if options.progress:
            options.progress(len(found), len(families))
    return [found[position] for position in sorted(found)]


def verify(path: Path, options: Options, code: str | None) -> Report:
    started = time.perf_counter()
    if not path.exists():
        raise UsageError(f"{shown(path)} does not exist.")
    shortfall = protections.shortfall(options.require_sandbox)
    report = Report(notices=[shortfall] if shortfall else [])
    if path.is_dir():
        results = _check_site(path, options, code, report)
    else:
        results = [Findings()]
        try:
            check_bundle(read_bytes(path, limits.BUNDLE_BYTES), shown(path), Limits(), results[0])
        finally:
            close_sandboxes()
    for findings in results:
        count(report, findings)
    report.seconds = time.perf_counter() - started
    return report
