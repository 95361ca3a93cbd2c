"""Run every family under both formats, say what changes, and set the key."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path

import msgspec

from site_builder.cache.results import ResultCache
from site_builder.commands.archive import Archive
from site_builder.commands.upgrade.format_key import set_keys
from site_builder.commands.upgrade.starter_files import keep_line_ends, refresh
from site_builder.common.files import shown
from site_builder.common.locks import locked
from site_builder.examined import Examined
from site_builder.formats import table
from site_builder.load.file_names import FILES
from site_builder.load.scan import Scan
from site_builder.load.site_files import find, load_site
from site_builder.load.source import Part, Source
from site_builder.model import Role, Site
from site_builder.options import Options, Report
from site_builder.pipeline import examine
from site_builder.problems import Problem, errors

NEWEST = 2


class Comparison(msgspec.Struct):
    changes: list[str] = []
    has_own_format: bool = False
    obstacle: Problem | None = None  # why a family that is sound today has to keep its format
    problems: list[Problem] = []  # those that it has in both formats


def _changes(old: Examined, new: Examined) -> Iterator[str]:
    before = {case.about.id: case for case in old.cases}
    for case in new.cases:
        for name, run in case.runs.items():
            earlier = before[case.about.id].runs.get(name) if case.about.id in before else None
            rows = zip(
                earlier.result.observations if earlier else (),
                run.result.observations,
                strict=False,
            )
            for was, row in rows:
                if was.outcome != row.outcome and not (new.held and run.stage.role is Role.REPAIR):
                    yield f"{case.about.id}, {name}, `{row.check}`: {was.outcome} -> {row.outcome}"


@dataclasses.dataclass(frozen=True)
class CompareFormats:
    site: Site

    def __call__(self, parts: list[Part], results: ResultCache, _: None) -> Comparison:
        new = examine(parts, msgspec.structs.replace(self.site, format=NEWEST), results)
        if new.family and table.named(new.family.plans[0].format).version < NEWEST:
            return Comparison(has_own_format=True)
        known = [part for part in parts if part.name in FILES]
        old = examine(known, self.site, ResultCache(held=results.held))
        problems, builds_today = errors(new.findings.problems), old.sound and known == parts
        if problems and builds_today:
            return Comparison(list(_changes(old, new)), obstacle=problems[0])
        return Comparison(list(_changes(old, new)), problems=problems)


def _as_it_is(_: Source, comparison: Comparison) -> Comparison:
    return comparison


def _move_families(options: Options, dry_run: bool) -> tuple[Report, list[str]]:
    content, private = Path(options.content), options.private_folder
    archive = Archive(
        dataclasses.replace(options, drafts=True),
        scanner=lambda site: Scan(content, msgspec.structs.replace(site, format=NEWEST), private),
    )
    if not archive.report.ok:
        return archive.finish(), ["Nothing was changed. Mend these problems first."]
    folders = [source for source in archive.sources if source.is_folder]
    found = archive.work(
        CompareFormats(archive.site), _as_it_is, [(each, None) for each in folders]
    )
    lines = [change for each in found for change in each.changes] or ["No outcome changes."]
    for source, each in zip(folders, found, strict=True):
        case = Path(source.first_file.path)
        if each.has_own_format:
            lines.append(f"{shown(case)} sets `format = 1` itself. Delete that line to move it.")
        elif each.obstacle:
            lines.append(
                f"{shown(case)} {'would get' if dry_run else 'gets'} `format = 1`, since format 2 "
                f"finds a problem in it: {each.obstacle}"
            )
            if not dry_run:
                set_keys(case, {"format": 1})
        archive.report.problems += [msgspec.structs.replace(p, warning=True) for p in each.problems]
    settings = find(content, "site.toml") or content / "site.toml"
    if not dry_run:
        keys: dict[str, int | str] = {"format": NEWEST}
        if not archive.site.feed_id:
            # Release 1.0 made the feed's ids from the site's name, and this keeps them.
            keys["feed_id"] = archive.site.name
        set_keys(settings, keys)
    lines.append(f"{'Would set' if dry_run else 'Set'} `format = {NEWEST}` in {shown(settings)}.")
    lines.append("Scripts and digests change with the format. Ids and addresses do not.")
    return archive.finish(), lines


def upgrade(options: Options, dry_run: bool) -> tuple[Report, list[str]]:
    """What was done, or would be, as lines to print."""
    content = Path(options.content)
    load_site(content)  # so that a mistyped folder is not created
    with contextlib.nullcontext() if dry_run else locked(content):
        if load_site(content).format == NEWEST:
            report, lines = Report(), [f"The archive has format {NEWEST} already."]
        else:
            report, lines = _move_families(options, dry_run)
        if report.ok:
            lines += refresh(content.resolve().parent, dry_run)
            for folder in (content, options.private_folder):
                if folder and folder.is_dir():
                    lines += keep_line_ends(folder, dry_run)
    return report, lines
