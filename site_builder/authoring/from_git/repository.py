"""Read a repository's commits, and from a fix the files of each stage.

It uses only git's plumbing, which runs no hook or filter and writes nothing.
"""

import contextlib
import datetime
import io
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from site_builder.common import limits
from site_builder.common.files import temporary_folder
from site_builder.common.git import GitError, git
from site_builder.content.record_files import ODD_PATH
from site_builder.content.secrets import is_litter
from site_builder.model import STAGE_NAMES, Role, Tree
from site_builder.options import Options
from site_builder.problems import UsageError

ADDRESS = re.compile(r"(?:https?|ssh|git|file)://.+|[\w.-]+@[\w.-]+:.+")
# The account and the query of an address, either of which may hold a token. So may an account
# that was pasted with a slash in it, or without the scheme before it.
CREDENTIALS = re.compile(r"(?<=://)[^/\s]\S*@|^(?!\w+://)[^/\s]*@|\?[^\s']+")
PERSON = re.compile(r"(.*?) ?<(.*)> (-?\d+) ([+-]\d\d)(\d\d)")
# A partial clone would otherwise fetch what it lacks, and so change.
READ_ONLY = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
LINK_MODE = b"120000"
PATH_BYTES = 1000

FAILURE, ATTEMPT, REPAIR = (STAGE_NAMES[role] for role in Role)
TEST_FOLDER = re.compile(r"(?:^|/)(?:(?:\w+[_-])?tests?|unittests?|test_?data)(?=/)|^testing(?=/)")
TEST_MODULE = re.compile(r"test_.*\.py|.*_tests?\.py|tests?\.py")
NOT_THE_PROGRAM = re.compile(r"(?:docs?|examples?|benchmarks?)/.*|setup\.py|noxfile\.py")


class UnfitError(Exception):
    """Its text completes a sentence about the commit, such as "it has no parent"."""


class Commit(NamedTuple):
    id: str
    parents: list[str]
    message: str
    date: datetime.date | None
    people: list[str]  # the names and addresses of its author and committer

    @property
    def short(self) -> str:
        return self.id[:7]


class Entry(NamedTuple):
    blob: str
    size: int
    is_link: bool
    copy_of: str = ""  # where a file stands for a link, the path that the link leads to


Listing = dict[str, Entry]  # by path


def is_range(revision: str) -> bool:
    return ".." in revision


def _day(person: re.Match[str] | None) -> datetime.date | None:
    """In the author's own time zone, as `git log` shows it."""
    with contextlib.suppress(OverflowError, ValueError, OSError):
        if person:
            zone = datetime.datetime.strptime(person[4] + person[5], "%z").tzinfo
            return datetime.datetime.fromtimestamp(int(person[3]), zone).date()
    return None


def _parse_commit(commit_id: str, data: bytes) -> Commit:
    encoding = re.search(rb"(?m)^encoding ([\w-]+)$", data.partition(b"\n\n")[0])
    try:
        text = data.decode(encoding[1].decode() if encoding else "utf-8", "replace")
    except (LookupError, UnicodeError):
        text = data.decode(errors="replace")
    head, _, message = text.partition("\n\n")
    lines = re.findall(r"(?m)^(?:author|committer) (.*)", head)
    people = list(filter(None, map(PERSON.fullmatch, lines)))
    return Commit(
        commit_id,
        re.findall(r"(?m)^parent ([0-9a-f]+)$", head),
        message,
        _day(people[0] if people else None),
        [name for person in people for name in (person[2], person[1])],
    )


class Repository:
    def __init__(self, folder: str, name: str) -> None:
        self.folder, self.name = folder, name
        try:
            self._git("rev-parse", "--git-dir")
        except GitError as error:
            raise UsageError(f"{name} cannot be read: {error}.") from None

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        return git(self.folder, *arguments, given=given, **READ_ONLY)

    @property
    def origin(self) -> str:
        """The address that it was cloned from, or nothing."""
        return os.fsdecode(self._git("config", "--default=", "--get", "remote.origin.url")).strip()

    def objects(self, names: Iterable[str]) -> dict[str, bytes]:
        """The contents of those of these objects that it has."""
        wanted = list(dict.fromkeys(names))
        contents = {}
        given = "".join(f"{name}\n" for name in wanted).encode()
        stream = io.BytesIO(self._git("cat-file", "--batch", given=given))
        for name in wanted:
            size = stream.readline().split()[-1]
            if size.isdigit():
                contents[name] = stream.read(int(size) + 1)[:-1]
        return contents

    def _commits(self, commit_ids: list[str]) -> list[Commit]:
        return [_parse_commit(name, data) for name, data in self.objects(commit_ids).items()]

    def _id_of(self, revision: str) -> str:
        with contextlib.suppress(GitError):
            found = self._git("rev-parse", "--verify", "--end-of-options", revision)
            peeled = f"{found.decode().strip()}^{{commit}}"
            if not peeled.startswith("^"):  # which means "all but this commit"
                return self._git("rev-parse", "--verify", peeled).decode().strip()
        message = f"{self.name} has no commit `{revision}`."
        if self._git("rev-parse", "--is-shallow-repository").strip() == b"true":
            message += " It is a shallow clone: run `git fetch --unshallow` there."
        raise UsageError(message)

    def commit(self, revision: str) -> Commit:
        return self._commits([self._id_of(revision)])[0]

    def between(self, span: str) -> list[Commit]:
        """The commits of a range `A..B`, oldest first."""
        if "..." in span:
            raise UsageError("Write a range with two dots, as A..B.")
        start, end = (self._id_of(name or "HEAD") for name in span.split("..", 1))
        most = f"--max-count={limits.COMMITS + 1}"
        found = self._git("rev-list", "--topo-order", most, end, f"^{start}", "--").decode().split()
        if len(found) > limits.COMMITS:
            raise UsageError(f"{span} is over the limit of {limits.COMMITS:,} commits. Split it.")
        return self._commits(found[::-1])

    def parent(self, commit: Commit) -> Commit:
        """Its first one, so a merge stands for all that it brought in."""
        if not commit.parents:
            raise UnfitError("it has no parent to compare with")
        for parent in self._commits(commit.parents[:1]):
            return parent
        raise UnfitError("this shallow clone lacks its parent, which `git fetch --deepen=1` brings")

    def is_ancestor(self, earlier: Commit, later: Commit) -> bool:
        return not self._git("rev-list", "--max-count=1", earlier.id, f"^{later.id}", "--")

    def entries(self, commit: Commit) -> dict[str, Entry]:
        """Its files and links by their paths, which may be anything. Submodules are left out."""
        entries = {}
        for line in self._git("ls-tree", "-rlz", "--full-tree", commit.id).split(b"\0")[:-1]:
            facts, _, path = line.partition(b"\t")
            mode, kind, blob, size = facts.split()
            if kind == b"blob":
                if not size.isdigit():
                    raise UnfitError("this partial clone lacks some of its files")
                entry = Entry(blob.decode(), int(size), mode == LINK_MODE)
                entries[path.decode(errors="surrogateescape")] = entry
        return entries


def _clone(address: str, folder: str) -> None:
    """Git writes down the address that it is given, so that one has no token of the web in it."""
    plain, env = CREDENTIALS.sub("", address), {}
    if address.startswith("http") and plain != address:
        number = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {
            "GIT_CONFIG_COUNT": str(number + 1),
            f"GIT_CONFIG_KEY_{number}": f"url.{address}.insteadOf",
            f"GIT_CONFIG_VALUE_{number}": plain,
            "GIT_TERMINAL_PROMPT": "0",  # a prompt for a password would show the account
        }
        address = plain
    git(
        folder, "clone", "--bare", "--quiet", "--template=", "--", address, "copy", given=b"", **env
    )


@contextlib.contextmanager
def opened(place: str, options: Options) -> Iterator[Repository]:
    """The repository in a folder, or a temporary copy of the one at an address."""
    if os.path.isdir(place):
        yield Repository(place, place)
        return
    name = CREDENTIALS.sub("", place)
    if not ADDRESS.fullmatch(place):
        raise UsageError(f"{name} is neither a folder nor the address of a repository.")
    with temporary_folder() as scratch:
        options.announce(f"Cloning {name}")
        try:
            _clone(place, scratch)
        except GitError as error:
            said = CREDENTIALS.sub("", str(error))
            raise UsageError(f"{name} cannot be cloned: {said}.") from None
        yield Repository(os.path.join(scratch, "copy"), name)


def folders_of(path: str) -> list[str]:
    """The folders that hold a file, from the top down."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _can_hold(path: str) -> bool:
    names = path.split("/")
    return (
        path.isprintable()
        and not ODD_PATH.search(path)
        and path.lower() != "case.md"  # it would make a family of the folder that it lay in
        and len(names) < limits.FOLDER_DEPTH
        and len(path.encode()) <= PATH_BYTES
        and all(0 < len(name.encode()) <= limits.NAME_BYTES for name in names)
        and not is_litter(path)
    )


def _without_clashes(files: Listing) -> Listing:
    """No file may have the path of a folder."""
    folders = {folder for path in files for folder in folders_of(path)}
    return {path: entry for path, entry in files.items() if path not in folders}


def _listing(repository: Repository, commit: Commit) -> Listing:
    """A link stands for the files of the same commit that it leads to. No other is followed."""
    entries = repository.entries(commit)
    files = {path: entry for path, entry in entries.items() if not entry.is_link}
    links = {path: entry for path, entry in entries.items() if entry.is_link}
    links = {path: entry for path, entry in links.items() if entry.size <= PATH_BYTES}
    targets = repository.objects(entry.blob for entry in links.values()) if links else {}
    copies: Listing = {}
    for link, entry in links.items():
        written = targets[entry.blob].decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(link), written))
        below = [target] if target in files else (p for p in files if p.startswith(f"{target}/"))
        for path in below:
            copies[link + path[len(target) :]] = files[path]._replace(copy_of=path)
        _check_size(files | copies)
    kept = {
        unicodedata.normalize("NFC", path): entry
        for path, entry in (files | copies).items()
        if _can_hold(path) and entry.size <= limits.FILE_BYTES
    }
    _check_size(kept)
    return _without_clashes(kept)


def _check_size(files: Listing) -> None:
    if len(files) > limits.COMMIT_FILES:
        raise UnfitError(f"it has over {limits.COMMIT_FILES:,} files, which is the limit")
    if sum(entry.size for entry in files.values()) > limits.COMMIT_BYTES:
        raise UnfitError(f"its files are over the limit of {limits.COMMIT_BYTES // limits.MIB} MiB")


def _changed(before: Listing, after: Listing) -> list[str]:
    old = {(path, entry.blob) for path, entry in before.items()}
    new = {(path, entry.blob) for path, entry in after.items()}
    return sorted({path for path, _ in old ^ new})


def _read(repository: Repository, listings: dict[str, Listing]) -> dict[str, Tree]:
    blobs = repository.objects(
        entry.blob for files in listings.values() for entry in files.values()
    )
    return {
        name: {path: blobs[entry.blob] for path, entry in sorted(files.items())}
        for name, files in listings.items()
    }


class Versions(NamedTuple):
    commits: dict[str, Commit]  # these two by the name of the stage
    trees: dict[str, Tree]
    sources: list[str]  # the files of the program that the fix changed
    test_files: list[str]  # where to look for the tests that it made pass
    link_targets: dict[str, set[str]]  # for a file that stands for a link, what that leads to
    left_out: set[str]  # files of the commits that no family can hold

    def names_of(self, path: str) -> set[str]:
        return {path, *self.link_targets.get(path, ())}


def is_test_module(path: str) -> bool:
    return bool(TEST_MODULE.fullmatch(posixpath.basename(path)))


def _belongs_to_tests(path: str) -> bool:
    return bool(
        is_test_module(path)
        or posixpath.basename(path) == "conftest.py"
        or TEST_FOLDER.search(path)
    )


def _is_source(path: str, files: Listing) -> bool:
    """Code, or data in a package."""
    packaged = any(f"{folder}/__init__.py" in files for folder in folders_of(path))
    is_code = path.endswith(".py") and not NOT_THE_PROGRAM.fullmatch(path)
    return (is_code or packaged) and not _belongs_to_tests(path)


def _test_files(changes: list[str], sources: list[str], files: Listing) -> list[str]:
    """Those that changed, and those near a helper that did. Failing that, the sources' own."""
    modules = [path for path in sorted(files) if is_test_module(path)]
    found = set(changes) & set(modules)
    for helper in (path for path in changes if _belongs_to_tests(path) and path not in found):
        if helper.endswith(".py") and is_test_module(helper):
            continue  # the commit removed it
        for start in [*(f"{folder}/" for folder in reversed(folders_of(helper))), ""]:
            if near := [path for path in modules if path.startswith(start)]:
                found.update(near)
                break
    names = {f"test_{posixpath.basename(path).lstrip('_')}" for path in sources}
    namesakes = [path for path in modules if posixpath.basename(path) in names]
    return sorted(found) or namesakes or modules


def _before_attempts(repository: Repository, parent: Commit, attempts: list[Commit]) -> Commit:
    """The last version that has none of the attempts in it."""
    start = parent
    for attempt in attempts:
        if repository.is_ancestor(attempt, start):
            earlier = repository.parent(attempt)
            old, new, now = (_listing(repository, at) for at in (earlier, attempt, start))
            tried = [path for path in _changed(old, new) if _is_source(path, old | new)]
            if any(now.get(path) != old.get(path) for path in tried):  # it was not reverted
                start = earlier
    return start


def versions_of(repository: Repository, fix: Commit, attempts: list[Commit]) -> Versions:
    if any(attempt.id == fix.id for attempt in attempts):
        raise UnfitError("it cannot be its own attempt")
    commits = {FAILURE: _before_attempts(repository, repository.parent(fix), attempts)}
    for number, attempt in enumerate(attempts, 1):
        commits[ATTEMPT if number == 1 else f"{ATTEMPT}-{number}"] = attempt
    commits[REPAIR] = fix
    listings = {name: _listing(repository, commit) for name, commit in commits.items()}
    before, after = listings[FAILURE], listings[REPAIR]
    changes, known = _changed(before, after), before | after
    sources = [path for path in changes if _is_source(path, known)]
    if not sources and not any(map(is_test_module, changes)):  # the fault may be a helper's own
        sources = [path for path in changes if _belongs_to_tests(path) and path.endswith(".py")]
    if not sources:
        only_tests = any(map(_belongs_to_tests, changes))
        raise UnfitError("it changes only tests" if only_tests else "it changes no Python code")
    if not (test_files := _test_files(changes, sources, after)):
        raise UnfitError("the project has no tests")

    def is_shared(path: str) -> bool:
        return _belongs_to_tests(path) and path not in sources

    link_targets: dict[str, set[str]] = {}
    left_out: set[str] = set()
    for name, files in listings.items():
        folders = {folder for path in files for folder in folders_of(path)}
        left_out |= repository.entries(commits[name]).keys() - files.keys() - folders
        for path, entry in files.items():
            if entry.copy_of:
                link_targets.setdefault(path, set()).add(entry.copy_of)

    tests = {path: entry for path, entry in after.items() if is_shared(path)}
    for name, files in listings.items():
        code = {path: entry for path, entry in files.items() if not is_shared(path)}
        listings[name] = _without_clashes(code | tests)
    trees = _read(repository, listings)
    return Versions(commits, trees, sources, test_files, link_targets, left_out)
