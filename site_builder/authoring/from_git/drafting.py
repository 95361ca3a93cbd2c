"""From commits to draft families: read, choose tests, keep what they need, check, and write."""

import contextlib
import dataclasses
import posixpath
import re
import shutil
import textwrap
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from site_builder.archive import Archive
from site_builder.authoring.from_git import project, repository
from site_builder.authoring.from_git.choosing import Chosen, choose
from site_builder.authoring.from_git.controls import choose_controls
from site_builder.authoring.from_git.needed_files import (
    Forms,
    cut_down,
    likely_files,
    needed_files,
    refuse_secrets,
)
from site_builder.authoring.from_git.new_names import new_names
from site_builder.authoring.from_git.repository import Commit, Repository, UnfitError, is_range
from site_builder.authoring.from_git.toolchain import FAILURE, REPAIR, Request, Versions
from site_builder.authoring.from_git.versions import versions_of
from site_builder.authoring.new import adding_to, create_folder, folder_name, front_matter, next_id
from site_builder.common import ids, limits
from site_builder.common.files import sha256, shown
from site_builder.common.git import GitError
from site_builder.content.family_files import unfit_files
from site_builder.content.file_names import SHARED, is_held
from site_builder.content.keys import read_keys
from site_builder.content.secrets import is_public_address, looks_secret
from site_builder.content.source import Part
from site_builder.content.text import read_text
from site_builder.members.commits import COMMIT_KEY, commit_in, note_of
from site_builder.members.holding import is_in_public_repository
from site_builder.model import File, Site, Tree
from site_builder.options import Options
from site_builder.pipeline import examine
from site_builder.problems import GET_NAMESPACES, ContentError, Denied, UsageError, errors
from site_builder.sandbox.python_jobs import close_sandboxes
from site_builder.suites import environments
from site_builder.work.cache import ResultCache

REPAIR_NOTE = "repair.md"
UPSTREAM_KEY = "upstream"  # in [extra]: the project that the page credits
TITLE_LENGTH = 120
FORGE_HOSTS = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
FORGE = re.compile(r"https://(?:github\.com|gitlab\.com|codeberg\.org)/[\w.-]+/[\w.-]+")
# Words of thanks, a mail address, and an account's name. A decorator looks like one, and stays.
PEOPLE = re.compile(
    r"(?i)[,;(]?\s*\b(?:thanks|thx|(?:reported|patch|suggested|contributed)[ -]by)\b[^)]*\)?"
    r"|<?[\w.+-]+@[\w-]+(?:\.[\w-]+)+>?|\(?\b(?:by|from|cc) @[\w-]+\)?"
)
REQUEST_NUMBER = re.compile(r"(?i) \((?:(?:fix(?:es)? )?#|issue ?#?)\d+\)|^fix(?:es)? #\d+: ")
# A line that credits someone, and the mention of an account.
CREDIT = re.compile(
    r"(?im)^\s*(?:[\w-]+-(?:by|to)|cc|author|from):.*$|(?<!\S)@[\w-]+\b(?![(]|\.\w)"
)
CLOSES = re.compile(r"(?i)\b(?:close|fix|resolve)(?:e?[sd])?:? +(?:issue +)?((?:[\w./-]*#|gh-)\d+)")
NOTE_LENGTH = 4000
SILENT_SECONDS = 30.0  # the longest that the work on a commit goes on without a word
UNWRITTEN = """
## Root cause

FILL IN: Write the root cause: the mechanism behind that symptom.
{attempts}
## Contract

FILL IN: Write the contract: all that someone needs in order to write a correct fix.
"""
UNWRITTEN_ATTEMPTS = """
## Unsuccessful approach

FILL IN: Say why the earlier fix was not enough.
"""


def _without_people(text: str, commit: Commit) -> str:
    text = PEOPLE.sub("", text)
    for person in filter(None, commit.people):
        # A name of one word may be a word of the text too, as in "Fix the test".
        lead = r"(?:(?:by|from) )?" if " " in person or "@" in person else r"(?:by |from |@)"
        text = re.sub(rf"(?i)(?<!\w){lead}{re.escape(person)}(?!\w)", "", text)
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _title_of(repository: Repository, commit: Commit) -> str:
    lines = [line for line in commit.message[:10_000].split("\n") if line.strip()]
    if len(commit.parents) > 1 and lines and lines[0].startswith("Merge "):  # it names a branch
        is_request = lines[0].startswith("Merge pull request") and len(lines) > 1
        if not is_request:
            return _title_of(repository, repository.commit(commit.parents[1]))
        lines = lines[1:]
    subject = "".join(lines[:1])
    title = _without_people(" ".join(subject[:1000].split()), commit)
    title = REQUEST_NUMBER.sub("", title).replace("`", "")  # a title is not Markdown
    title = re.sub(r" [(\[]\s*[)\]]", "", title)
    title = " ".join(title.split()).strip(" ,;:-").removesuffix(".")
    if len(title) > TITLE_LENGTH:
        title = title[: TITLE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
    return title or f"Commit {commit.short}"


def _web_page(remote: str) -> str:
    """The public page of a repository, by an address to clone it from, or nothing."""
    try:
        parts = urlsplit(re.sub(r"^[\w.-]+@([\w.-]+):/?", r"ssh://\1/", remote))
    except ValueError:
        return ""
    path = parts.path.rstrip("/").removesuffix(".git")
    if parts.scheme in ("http", "https"):
        page = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    elif parts.hostname in FORGE_HOSTS:  # any other may be an alias, or a server's own folder
        page = f"https://{parts.hostname}{path}"
    else:
        return ""
    return page if is_public_address(page) and re.fullmatch(r"[\w:/.~%+-]+", page) else ""


def _project_page(repository: Repository, links: list[str]) -> str:
    stated = [link[0] for link in map(FORGE.match, links) if link and "/sponsors/" not in link[0]]
    return next(filter(None, map(_web_page, [repository.origin, *stated])), "")


def _group(repository: Repository, commit: Commit) -> str:
    """One for all its fixes, since the files of a later one hold the repair of an earlier one."""
    page = _web_page(repository.origin)
    if page:
        return page.rpartition("/")[2].lower()
    return f"repository-{sha256(repository.root(commit))[:8]}"


def _writers_notes(versions: Versions) -> str:
    """What the project wrote of the fix, as comments, which no page or record has."""
    fix, trees = versions.commits[REPAIR], versions.trees
    message = fix.message[:NOTE_LENGTH]
    notes = {
        "The commit's message goes on": message.strip().partition("\n")[2],
        "It closes": ", ".join(dict.fromkeys(CLOSES.findall(message))),
        "Its changelog says": project.changelog_entry(trees[FAILURE], trees[REPAIR]),
    }
    comments = ""
    for heading, note in notes.items():
        lines = CREDIT.sub("", note[:NOTE_LENGTH]).splitlines()
        lines = [_without_people(line, fix).rstrip() for line in lines]
        text = "\n".join(lines).strip("\n").replace("-->", "-- >").replace("FILL IN:", "Fill in:")
        if text:
            comments += f"\n<!-- {heading}:\n{text}\n-->\n"
    return comments


def _body(chosen: Chosen, notes: str) -> str:
    count, name = len(chosen.trials[FAILURE].failing), chosen.toolchain.name
    tests = "One test" if count == 1 else f"{count:,} tests"
    abstract = (
        f"FILL IN: Write the abstract: what a user would see go wrong. {tests} of "
        f"{f'`{name}`' if name else 'the project'} failed before the fix.\n"
    )
    attempts = UNWRITTEN_ATTEMPTS if len(chosen.versions.commits) > 2 else ""
    return abstract + notes + UNWRITTEN.format(attempts=attempts) + new_names(chosen)


def _overlay(trees: dict[str, Tree], sources: list[str]) -> Tree:
    first, *others = trees.values()
    same = {path for path, data in first.items() if all(t.get(path) == data for t in others)}
    if any(tree.keys() <= same for tree in trees.values()):
        # The fix only adds or removes files, and a stage is a folder with at least one.
        near = posixpath.dirname(sources[0])
        code = (path for path in sorted(same) if path.endswith(Path(sources[0]).suffix))
        same.discard(min([*code] or same, key=lambda path: posixpath.dirname(path) != near))
    files = {f"{SHARED}/{path}": first[path] for path in sorted(same)}
    for stage, tree in trees.items():
        files |= {f"{stage}/{path}": data for path, data in tree.items() if path not in same}
    return files


def _lay_out(versions: Versions, forms: Forms) -> Tree:
    """The family's files by their paths in it. Every stage gets the repair's licence files."""
    trees = {stage: cut_down(tree, forms) for stage, tree in versions.trees.items()}
    notices = {path: trees[REPAIR][path] for path in project.licence_files(trees[REPAIR])}
    return _overlay({stage: tree | notices for stage, tree in trees.items()}, versions.sources)


class Draft(NamedTuple):
    folder: Path
    id: str
    mended: int  # tests that go from failing to passing
    controls: int
    held_out: int  # further controls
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
    for source in archive.sources:
        if not source.is_folder:
            continue
        path = source.pieces[0][1].path
        keys, _ = read_keys(File(shown(path), read_text(path)), source.name, archive.site)
        link = keys.source if isinstance(keys.source, str) else ""
        commit = keys.extra.get(COMMIT_KEY) or link.partition("/commit/")[2]
        for name, piece in source.pieces:
            if name == REPAIR_NOTE:
                commit = commit_in(read_text(piece.path)) or commit
        known[str(commit)] = shown(source.path)
    return known


def _fault(files: Tree, include: list[str], chosen: Chosen, site: Site) -> str:
    """What would stop a build of these files, or how its results would differ. Or nothing."""
    if len(files) > limits.PROJECT_FILES:
        return f"its tests need over {limits.PROJECT_FILES:,} files, which is the limit"
    if sum(map(len, files.values())) > limits.PROJECT_BYTES:
        return f"its tests need over {limits.PROJECT_BYTES // limits.MIB} MiB, which is the limit"
    parts = [Part(name, name, 1, data) for name, data in files.items()]
    examined = examine(parts, site, ResultCache(), show_held=True)
    for problem in [*unfit_files(parts, ".", {}, include), *errors(examined.findings.problems)]:
        return f"its draft would not build: {problem.path}: {problem.cause}"
    for stage, run in examined.cases[0].runs.items():
        outcomes = {row.check: (row.outcome, row.actual) for row in run.result.observations}
        for name in chosen.tests:
            if outcomes.get(name) != chosen.trials[stage].verdict(name):
                return f"{name} gives different outcomes from one run to the next"
    return ""


def _notices(chosen: Chosen) -> list[str]:
    licence = project.licence_name(chosen.toolchain.licences, chosen.toolchain.tree)
    notices = chosen.notices + chosen.toolchain.notices
    if licence == project.UNNAMED:
        notices.append("Its licence is not a well-known one: read it, and set `license`.")
    elif licence == project.NOT_STATED:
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
        self, archive: Archive, history: Repository, request: Request, private: Path | None
    ) -> None:
        self.archive, self.history, self.request = archive, history, request
        self.included = {posixpath.normpath(path) for path in request.included}
        self.private = private
        self.held = bool(private) or archive.site.repair == "members"
        if self.held and not private:
            if is_in_public_repository(archive.content):
                raise UsageError("This repository is public, so a held repair needs --private DIR.")
            archive.options.announce(
                "The held files go into the content folder, so commit them only to a private "
                "repository. --private DIR keeps them apart."
            )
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

    def _family(self, chosen: Chosen, forms: Forms) -> tuple[Path, Tree, str]:
        """Its folder, its files but for the held-out ones, and what is wrong with them."""
        site, versions, toolchain = self.archive.site, chosen.versions, chosen.toolchain
        commit = versions.commits[REPAIR]
        refuse_secrets(versions, forms, self.included)
        files = _lay_out(versions, forms) | toolchain.files()
        include = _to_include(files, self.included, versions)

        page, notes = _project_page(self.history, toolchain.links), _writers_notes(versions)
        link = page and f"{page}/commit/{commit.id}"
        title = _title_of(self.history, commit)
        if self.held:
            title = f"A bug in {toolchain.name or 'a project'}"
        folder = self._free_folder(title)
        keys: dict[str, object] = {
            "id": self.id,
            "family": folder.name,
            "title": title,
            "category": self.request.category or toolchain.name or "Real bugs",
            "evaluation_group": _group(self.history, commit),
            "license": project.licence_name(toolchain.licences, toolchain.tree),
            "variants": 1,
            "draft": True,
            "include": include,
            **toolchain.keys(chosen.tests),
            "tests": chosen.tests,
        }
        if chosen.limits != site.limits:
            keys["limits"] = msgspec.to_builtins(chosen.limits)
        extra = {UPSTREAM_KEY: toolchain.name} if toolchain.name else {}
        if self.held:  # even its day would lead a reader to the fix
            files[REPAIR_NOTE] = (note_of(commit.id, link) + notes).encode()
            notes = ""
            if site.repair != "members":
                keys["repair"] = "members"
        else:
            keys |= {"source": link, "date": commit.written and commit.written.date()}
            extra[COMMIT_KEY] = commit.id
        keys["extra"], body = extra, _body(chosen, notes)
        files["case.md"] = (front_matter(keys) + body).encode()
        quicker = front_matter(keys | {"limits": msgspec.to_builtins(chosen.rerun_limits)}) + body
        return folder, files, _fault(files | {"case.md": quicker.encode()}, include, chosen, site)

    def draft(self, commit: Commit) -> Draft:
        if commit.id in self.known:
            raise UnfitError(f"it is in the archive already, as {self.known[commit.id]}")
        site, options = self.archive.site, self.archive.options
        chosen = choose(*versions_of(self.history, commit, self.request, options, site.limits))
        forms = likely_files(chosen)
        folder, files, fault = self._family(chosen, forms)
        if fault:
            forms = needed_files(chosen)
            folder, files, fault = self._family(chosen, forms)
        if fault:
            raise UnfitError(fault)

        unseen = choose_controls(chosen, forms, files)
        held_folder = self._write(folder, files | unseen.files)
        mended = len(chosen.trials[FAILURE].failing)
        controls, notices = len(chosen.tests) - mended, _notices(chosen) + unseen.notices
        made = Draft(folder, self.id, mended, controls, unseen.tests, notices, forms, held_folder)
        self.id = ids.shifted(self.id, 1)
        return made


@contextlib.contextmanager
def _signs_of_life(commit: Commit, options: Options) -> Iterator[None]:
    """One run of a project's tests may take minutes."""
    started, done = time.monotonic(), threading.Event()

    def announce() -> None:
        while not done.wait(SILENT_SECONDS):
            seconds = time.monotonic() - started
            options.announce(f"Still working on {commit.short}, after {seconds:.0f} s")

    threading.Thread(target=announce, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def drafts_from(options: Options, place: str, revision: str, request: Request) -> Iterator[Tried]:
    """Each commit's result, as soon as it is known."""
    if (request.attempts or request.added_test) and is_range(revision):
        raise UsageError("--attempt and --add-test go with one commit, and not with a range.")
    if request.added_test and not Path(request.added_test).is_file():
        raise UsageError(f"--add-test names {request.added_test}, which is not a file.")
    if (request.report or request.tools) and not request.command:
        raise UsageError("--report and --tool go with --command.")
    private = options.private_folder
    if private and not private.exists():  # the first draft makes it
        options = dataclasses.replace(options, private=None)
    with adding_to(options) as archive, repository.opened(place, options) as history:
        for notice in archive.report.notices:
            options.announce(notice)
        commits = history.between(revision) if is_range(revision) else [history.commit(revision)]
        environments.keep_in(options.cache_folder)
        drafter = Drafter(archive, history, request, private)
        try:
            for number, commit in enumerate(commits, 1):
                tried = Tried(commit.short, (number, len(commits)), None)
                try:
                    if is_range(revision) and len(commit.parents) > 1:
                        raise UnfitError("it is a merge, whose commits are tried one by one")
                    with _signs_of_life(commit, options):
                        tried = tried._replace(draft=drafter.draft(commit))
                except UnfitError as error:
                    tried = tried._replace(reason=str(error))
                except ContentError as error:
                    if error.problems[0].path:
                        raise
                    cause = error.problems[0].cause.rstrip(".")  # it is about a package
                    tried = tried._replace(reason=f"{cause}. --with can name another version")
                except Denied as error:
                    if not is_range(revision):
                        raise Denied(error.tried, family=commit.short) from None
                    tried = tried._replace(reason=f"{error.cause}. {GET_NAMESPACES}")
                except GitError as error:
                    tried = tried._replace(reason=f"git cannot read it: {error}")
                yield tried
        finally:
            close_sandboxes()
