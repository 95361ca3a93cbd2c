"""From commits to draft families: read, choose tests, keep what they need, check, and write."""

import dataclasses
import posixpath
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from site_builder.cache.results import ResultCache
from site_builder.commands.archive import Archive
from site_builder.commands.family_folder import create_folder, folder_name
from site_builder.commands.from_git import case_text, licences, repository
from site_builder.commands.from_git.dependencies import Installer
from site_builder.commands.from_git.fixture_search import Chosen, choose
from site_builder.commands.from_git.laying_out import lay_out
from site_builder.commands.from_git.metadata import Metadata
from site_builder.commands.from_git.needed_files import Forms, needed_files, refuse_secrets
from site_builder.commands.from_git.repository import Commit, Repository, is_range
from site_builder.commands.from_git.stand_ins import with_stand_ins
from site_builder.commands.from_git.unfit import UnfitError
from site_builder.commands.from_git.versions import FAILURE, REPAIR, Versions, versions_of
from site_builder.commands.new import adding_to, next_id
from site_builder.commands.packages import lock_text
from site_builder.common import ids, limits
from site_builder.common.files import shown
from site_builder.common.git import GitError
from site_builder.judge import held_fix
from site_builder.load.case_keys import read_keys
from site_builder.load.file_names import LOCK_FILE, is_held
from site_builder.load.screening import unfit_files
from site_builder.load.secrets import looks_secret
from site_builder.load.source import Part
from site_builder.load.stages import path_clashes
from site_builder.load.text import read_text
from site_builder.model import File, Site, Tree
from site_builder.options import Options
from site_builder.pipeline import examine
from site_builder.problems import GET_NAMESPACES, Denied, UsageError, errors
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.suites import environments
from site_builder.suites.pytest_tests import PytestTests

REPAIR_NOTE = "repair.md"


class Draft(NamedTuple):
    folder: Path
    id: str
    mended: int  # tests that go from failing to passing
    controls: int
    notices: list[str]
    files: Forms  # what it took from the repository
    held_folder: Path | None  # where its held files are, if not in `folder`


class Tried(NamedTuple):
    """What came of one commit: a draft, or the reason for none."""

    commit: str
    place: tuple[int, int]  # its number, and how many there are
    draft: Draft | None
    reason: str = ""


def _known_commits(archive: Archive) -> dict[str, str]:
    """The folders of the families that were made from a commit, or that link to one."""
    known = {}
    for source in (each for each in archive.sources if each.is_folder):
        path = source.pieces[0][1].path
        keys, _ = read_keys(File(shown(path), read_text(path)), source.name, archive.site)
        link = keys.source if isinstance(keys.source, str) else ""
        commit = keys.extra.get(held_fix.COMMIT_KEY) or link.partition("/commit/")[2]
        for name, piece in source.pieces:
            if name == REPAIR_NOTE:
                commit = held_fix.commit_in(read_text(piece.path)) or commit
        known[str(commit)] = shown(source.path)
    return known


def _fault(files: Tree, include: list[str], chosen: Chosen, site: Site) -> str:
    """What would stop a build of these files, or how its results would differ. Or nothing."""
    if len(files) > limits.PROJECT_FILES:
        return f"its tests need over {limits.PROJECT_FILES:,} files, which is the limit"
    if sum(map(len, files.values())) > limits.PROJECT_BYTES:
        return f"its tests need over {limits.PROJECT_BYTES // limits.MIB} MiB, which is the limit"
    for path, twin in path_clashes(dict.fromkeys(files, "")):
        return f"the paths {path} and {twin} clash"
    parts = [Part(name, name, 1, data) for name, data in files.items()]
    examined = examine(parts, site, ResultCache(), show_held=True)
    for problem in [*unfit_files(parts, ".", {}, include), *errors(examined.findings.problems)]:
        return f"its draft would not build: {problem.path}: {problem.cause}"
    for stage, run in examined.cases[0].runs.items():
        outcomes = {row.check: row.outcome for row in run.result.observations}
        for name in chosen.tests:
            if outcomes.get(name) != chosen.trials[stage].verdict(name)[0]:
                return f"{name} gives different outcomes from one run to the next"
    return ""


def _notices(chosen: Chosen, metadata: Metadata) -> list[str]:
    notices = [f"Left out {name}, whose outcome varies." for name in chosen.dropped]
    notices += [f"Left out {name}, which needs namespaces." for name in chosen.denied]
    notices += [
        f"The project does not declare {pin}: check that it is the package that its tests mean."
        for pin in chosen.pinned.undeclared(metadata)
    ]
    if (licence := licences.licence_name(metadata)) == licences.UNNAMED:
        notices.append("Its licence is not a well-known one: read it, and set `license`.")
    elif licence == licences.NOT_STATED:
        notices.append("The project states no licence: ask its owner before you publish its code.")
    return notices


def _to_include(files: Tree, included: set[str], versions: Versions) -> list[str]:
    """The family's names for what `--include` named, and for stand-ins with a secret's name."""
    found = []
    for name, data in files.items():
        path = name.partition("/")[2]
        if versions.names_of(path) & included or (not data.strip() and looks_secret(name, data)):
            found.append(name)
    return found


class Drafter:
    def __init__(
        self,
        archive: Archive,
        history: Repository,
        category: str,
        included: Sequence[str],
        private: Path | None,
    ) -> None:
        self.archive, self.history, self.category = archive, history, category
        self.included = {posixpath.normpath(path) for path in included}
        self.private = private
        self.held = bool(private) or archive.site.repair == "members"
        self.installer = Installer(archive.options)
        self.known = _known_commits(archive)
        self.names = {source.name for source in archive.sources}
        self.id = next_id(archive)

    def _free_folder(self, title: str) -> Path:
        first_words = textwrap.shorten(title, 60, placeholder="", break_long_words=False)
        folder = self.archive.content / "cases" / folder_name(first_words or title)
        taken = folder.name in self.names or folder.exists()
        return folder.with_name(f"{folder.name}-{self.id.lower()}") if taken else folder

    def _write(self, folder: Path, files: Tree) -> Path | None:
        """Gives the folder of the held files, if they have one of their own."""
        if not self.private:
            create_folder(folder, files)
            return None
        held_folder = self.private / folder.name
        create_folder(folder, {name: data for name, data in files.items() if not is_held(name)})
        try:
            create_folder(held_folder, {name: files[name] for name in filter(is_held, files)})
        except BaseException:
            shutil.rmtree(folder)
            raise
        return held_folder

    def draft(self, commit: Commit, attempts: list[Commit]) -> Draft:
        if commit.id in self.known:
            raise UnfitError(f"it is in the archive already, as {self.known[commit.id]}")
        site, versions = self.archive.site, versions_of(self.history, commit, attempts)
        metadata = Metadata(versions.trees[REPAIR])
        for stage, tree in versions.trees.items():
            versions.trees[stage] = with_stand_ins(tree, metadata, versions.sources)
        suite = PytestTests(limits=site.limits, tests=())
        chosen = choose(versions, metadata, suite, self.installer)
        forms = needed_files(versions, chosen)
        refuse_secrets(versions, forms, self.included)
        files = lay_out(versions, forms)
        include = _to_include(files, self.included, versions)

        link = case_text.source_of(self.history, metadata, commit)
        if self.held:
            title = f"A bug in {metadata.name or 'a project'}"
        else:
            title = case_text.title_of(self.history, commit)
        folder = self._free_folder(title)
        keys: dict[str, object] = {
            "id": self.id,
            "family": folder.name,
            "title": title,
            "category": self.category or metadata.name or "Real bugs",
            "source": link,
            "include": include,
        }
        if self.held:
            files[REPAIR_NOTE] = held_fix.note_of(commit.id, link).encode()
            if site.repair != "members":
                keys["repair"] = "members"
        files["case.md"] = case_text.case_text(keys, versions, metadata, chosen, self.held).encode()
        if chosen.pinned.pins:
            files[LOCK_FILE] = lock_text(*chosen.pinned).encode()
        if fault := _fault(files, include, chosen, site):
            raise UnfitError(fault)

        held_folder = self._write(folder, files)
        mended = len(chosen.trials[FAILURE].failing)
        controls, notices = len(chosen.tests) - mended, _notices(chosen, metadata)
        made = Draft(folder, self.id, mended, controls, notices, forms, held_folder)
        self.id = ids.shifted(self.id, 1)
        return made


def drafts_from(
    options: Options,
    place: str,
    revision: str,
    attempts: Sequence[str],
    category: str,
    included: Sequence[str],
) -> Iterator[Tried]:
    """Each commit's result, as soon as it is known."""
    if attempts and is_range(revision):
        raise UsageError("--attempt goes with one commit, and not with a range.")
    private = options.private_folder
    if private and not private.exists():  # the first draft makes it
        options = dataclasses.replace(options, private=None)
    with adding_to(options) as archive, repository.opened(place, options) as history:
        for notice in archive.report.notices:
            options.announce(notice)
        commits = history.between(revision) if is_range(revision) else [history.commit(revision)]
        earlier = [history.commit(attempt) for attempt in dict.fromkeys(attempts)]
        environments.keep_in(options.cache_folder)
        drafter = Drafter(archive, history, category, included, private)
        try:
            for number, commit in enumerate(commits, 1):
                tried = Tried(commit.short, (number, len(commits)), None)
                try:
                    if is_range(revision) and len(commit.parents) > 1:
                        raise UnfitError("it is a merge, whose commits are tried one by one")
                    tried = tried._replace(draft=drafter.draft(commit, earlier))
                except UnfitError as error:
                    tried = tried._replace(reason=str(error))
                except Denied as error:
                    if not is_range(revision):
                        raise Denied(error.tried, family=commit.short) from None
                    tried = tried._replace(reason=f"{error.cause}. {GET_NAMESPACES}")
                except GitError as error:
                    tried = tried._replace(reason=f"git cannot read it: {error}")
                yield tried
        finally:
            close_sandboxes()
