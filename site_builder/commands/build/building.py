"""A build, from the content folder to the site. pipeline.py has the way of a single family."""

from pathlib import Path

import msgspec

from site_builder.cache.last_build import LastBuild
from site_builder.commands.archive import Archive
from site_builder.commands.build.frame import template_folders
from site_builder.commands.build.hidden_files import refuse_unasked
from site_builder.commands.build.staged_site import StagedSite
from site_builder.commands.members import keep_record
from site_builder.common import limits
from site_builder.common.temporary import temporary_folder
from site_builder.load.site_files import clean_base_url
from site_builder.members.built_holding import holding_of_site
from site_builder.options import Options, Report
from site_builder.output.publishing import Output
from site_builder.output.staging import Staging
from site_builder.problems import ContentError, UsageError
from site_builder.version import PACKAGE, TEMPLATES
from site_builder.workers.aside import aside

NEARLY_FULL = 0.8


def build(out: str | Path, options: Options, base_url: str | None, keep_going: bool) -> Report:
    output, last = output_of(Path(out), options), LastBuild(options.cache_folder)
    with (
        output.opened(last.last_site) as staging,
        aside(lambda: last.outdated(staging), set[str], options.jobs) as outdated,
    ):
        archive = _open_archive(options, base_url)
        try:
            archive.held.refuse_exposure(holding_of_site(output.out, archive.held), output.out)
            refuse_unasked(archive, lambda: output.before or _last_paths(last))
            site = StagedSite(archive, staging, last, outdated)
            site.add_families(keep_going)
            if archive.report.ok or keep_going:
                site.add_shared_files()
                site.audit()
            if archive.passes() or keep_going:
                output.publish({file.path for file in site.files})
                _note_size(archive, sum(file.size for file in site.files))
                last.save()
                if notice := keep_record(archive.content, archive.held):
                    archive.report.notices.append(notice)
        except ContentError as error:
            archive.report.problems += error.problems
    return archive.finish()


def dry_build(archive: Archive, render: bool) -> None:
    """For `check`: report the problems that show only in a build, and keep none of its files."""
    report = archive.report
    try:
        refuse_unasked(archive, lambda: _last_paths(LastBuild(archive.options.cache_folder)))
    except ContentError as error:
        report.problems += error.problems
    with temporary_folder() as scratch:
        site = StagedSite(archive, Staging(f"{scratch}/staging", f"{scratch}/out"), LastBuild(None))
        may_fail = site.frame.theme.overrides or any(source.held for source in archive.sources)
        if render and may_fail and report.ok:
            archive.report = Report()  # its cases and runs have been counted
            try:
                site.add_families(keep_going=False)
                if archive.report.ok:
                    site.add_shared_files()
                    site.audit()
            except ContentError as error:
                archive.report.problems += error.problems
            report.problems += archive.report.problems
            archive.report = report


def _last_paths(last: LastBuild) -> set[str]:
    return {file.path for file in last.last_site()}


def output_of(out: Path, options: Options) -> Output:
    """The output folder. It is refused if it overlaps any folder that the build reads."""
    content = Path(options.content)
    private = [Path(options.private)] if options.private else []
    own = [content, options.cache_folder, *template_folders(content), *private]
    return Output(out, [*own, PACKAGE, TEMPLATES])


def _open_archive(options: Options, base_url: str | None) -> Archive:
    archive = Archive(options)
    if base_url is not None:
        try:
            archive.site = msgspec.structs.replace(archive.site, base_url=clean_base_url(base_url))
        except ValueError as error:
            raise UsageError(f"--base-url: {error}.") from None
    archive.drop_old_results()
    return archive


def _note_size(archive: Archive, size: int) -> None:
    archive.report.site_bytes = size
    if size > NEARLY_FULL * limits.PAGES_SITE_BYTES:
        remedy = 'Set layout = "compact" in site.toml.'
        if archive.site.layout == "compact":
            remedy = "Split the archive over two sites."
        share = size / limits.PAGES_SITE_BYTES
        archive.report.notices.append(
            f"warning: the site takes {share:.0%} of the 1 GiB that GitHub Pages allows. {remedy}"
        )
