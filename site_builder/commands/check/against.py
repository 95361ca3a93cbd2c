"""`check --against`: compare the archive with a git revision of it, or with a built site."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path

from site_builder.cache.keys import key_of
from site_builder.commands.archive import Archive
from site_builder.commands.check import facts
from site_builder.commands.check.changes import Change, compare
from site_builder.commands.check.facts import Facts
from site_builder.commands.verify.site_index import INDEX, published_records, read_index
from site_builder.common.files import shown
from site_builder.common.git import GitError, git
from site_builder.common.temporary import temporary_folder
from site_builder.load.source import Source
from site_builder.problems import ContentError, Problem, UsageError, errors, refuse


def _git(folder: str | Path, *arguments: str, given: str = "", **env: str) -> str:
    try:
        return os.fsdecode(git(folder, *arguments, given=os.fsencode(given), **env)).removesuffix(
            "\n"
        )
    except GitError as error:
        raise UsageError(f"--against names no built site, and git says: {error}") from None


def _check_out(content: Path, reference: str, scratch: Path) -> Path:
    """The content folder as it was. An index of our own leaves the user's untouched."""
    top = _git(content, "rev-parse", "--show-toplevel")
    prefix = _git(content, "rev-parse", "--show-prefix")
    tree = _git(top, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{tree}}")
    index, work_tree = str(scratch / "index"), scratch / "content"
    folder = work_tree / prefix
    folder.mkdir(parents=True)
    # Files keep their whole paths, and the revision's attributes, since those decide their bytes.
    _git(top, "read-tree", tree, GIT_INDEX_FILE=index)
    names = _git(content, "ls-files", "-z", "--full-name", GIT_INDEX_FILE=index)
    check_out = (f"--work-tree={work_tree}", "checkout-index", "-z", "--stdin")
    _git(top, *check_out, given=names, GIT_INDEX_FILE=index)
    return folder


def _edition(archive: Archive, source: Source) -> bytes:
    names = [name for name, _ in source.pieces]
    return key_of(archive.site, source.name, names, source.digests)


def _unread(reference: str, problems: list[Problem], folder: Path) -> Iterator[Problem]:
    for problem in problems:
        path = problem.path.removeprefix(f"{shown(folder.parent)}/")
        cause = f"it is not compared, since it cannot be read at {reference}: {problem.cause}"
        yield Problem(path, cause, warning=True)


def _with_revision(archive: Archive, reference: str) -> tuple[list[Facts], list[Facts]] | None:
    """Only the families whose files differ are run. The user's cache is read, and not written."""
    with temporary_folder() as scratch:
        folder = _check_out(archive.content, reference, Path(scratch))
        options = dataclasses.replace(
            archive.options,
            content=folder,
            private=None,
            cache=Path(scratch, "cache"),
            merge_cache=[archive.options.cache_folder],
            progress=None,
        )
        try:
            earlier = Archive(options)
        except ContentError as error:
            archive.report.problems += _unread(reference, list(error.problems), folder)
            return None
        old, new = ({_edition(at, each): each for each in at.sources} for at in (earlier, archive))
        before = facts.of_sources(earlier, [old[key] for key in old if key not in new])
        archive.report.problems += _unread(reference, errors(earlier.report.problems), folder)
        return before, facts.of_sources(archive, [new[key] for key in new if key not in old])


def _of_site(site: Path) -> list[Facts]:
    index = read_index(site)
    found = [
        Facts(id=case_id, family=name, title=name, withdrawn=True)
        for case_id, name in index.withdrawn.items()
    ]
    for case_ids in index.families:
        try:
            found += map(facts.of_record, published_records(site, index, case_ids))
        except (KeyError, TypeError):
            cause = "this is not a record that the builder wrote"
            raise refuse(shown(site / "cases" / case_ids[0]), cause, "Verify the site.") from None
    return found


def changes_since(archive: Archive, reference: str) -> list[Change] | None:
    """It reports each published id that is lost. None if that state cannot be read at all."""
    if os.path.isfile(os.path.join(reference, INDEX)):
        old, new = _of_site(Path(reference)), facts.of_sources(archive, archive.sources)
    elif both := _with_revision(archive, reference):
        old, new = both
    else:
        return None
    changes, problems = compare(old, new, shown(archive.content))
    archive.report.problems += problems
    return changes
