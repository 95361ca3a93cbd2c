"""Read a repository's commits, and their files as far as a family can hold them.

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
from site_builder.model import Tree
from site_builder.options import Options
from site_builder.problems import UsageError

ADDRESS = re.compile(r"(?:https?|ssh|git|file)://.+|[\w.-]+@[\w.-]+:.+")
# The account and the query of an address, either of which may hold a token. So may an account
# that was pasted with a slash in it, or without the scheme before it.
CREDENTIALS = re.compile(r"(?<=://)[^/\s]\S*@|^(?!\w+://)[^/\s]*@|\?[^\s']+")
PERSON = re.compile(r"(.*?) ?<(.*)> (-?\d+) ([+-]\d{4})")
# A partial clone would otherwise fetch what it lacks, and so change.
READ_ONLY = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
LINK_MODE = b"120000"
PATH_BYTES = 1000


class UnfitError(Exception):
    """Its text completes a sentence about the commit, such as "it has no parent"."""


class Commit(NamedTuple):
    id: str
    parents: list[str]
    message: str
    date: datetime.date | None  # its author's
    committed: datetime.datetime | None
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


def _moment(person: re.Match[str]) -> datetime.datetime | None:
    """In that person's own time zone, as `git log` shows it."""
    try:
        zone = datetime.datetime.strptime(person[4], "%z").tzinfo
        return datetime.datetime.fromtimestamp(int(person[3]), zone)
    except (OverflowError, ValueError, OSError):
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
    written, committed, *_ = [*map(_moment, people), None, None]
    return Commit(
        commit_id,
        re.findall(r"(?m)^parent ([0-9a-f]+)$", head),
        message,
        written.date() if written else None,
        committed,
        [name for person in people for name in (person[2], person[1])],
    )


class Repository:
    def __init__(self, folder: str, name: str) -> None:
        self.folder, self.name = folder, name
        # Left to itself, git would take a repository around the folder, and may refuse a bare one.
        self._place = {"GIT_CEILING_DIRECTORIES": os.path.dirname(os.path.realpath(folder))}
        if os.path.isfile(f"{folder}/HEAD") and not os.path.lexists(f"{folder}/.git"):
            self._place = {"GIT_DIR": "."}
        try:
            self._git("rev-parse", "--git-dir")
        except GitError as error:
            cause = str(error).partition(" (or any of the parent")[0]
            raise UsageError(f"{name} cannot be read: {cause}. Name a repository's top.") from None

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        return git(self.folder, *arguments, given=given, **READ_ONLY, **self._place)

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

    def root(self, commit: Commit) -> str:
        """The id of the commit with which its history starts."""
        found = self._git("rev-list", "--first-parent", "--max-parents=0", commit.id, "--")
        return found.decode().strip()

    def last_tag(self, commit: Commit) -> str:
        """The nearest tag before it that has a version's number, or nothing."""
        try:
            tag = self._git("describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", commit.id)
        except GitError:
            return ""
        return os.fsdecode(tag).strip()

    def entries(self, commit: Commit) -> dict[str, Entry]:
        """Its files and links by their paths, which may be anything. Submodules are left out."""
        entries = {}
        walk = ("rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk")
        if b"?" in self._git(*walk, commit.id, "--"):
            raise UnfitError(
                f"this partial clone lacks files of {commit.short}. Run `git fetch --refetch "
                "--no-filter` there, or give the repository's address in place of the folder"
            )
        for line in self._git("ls-tree", "-rlz", "--full-tree", commit.id).split(b"\0")[:-1]:
            facts, _, path = line.partition(b"\t")
            mode, kind, blob, size = facts.split()
            if kind == b"blob":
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


def can_hold(path: str) -> bool:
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


def listing(repository: Repository, commit: Commit) -> Listing:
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
        if can_hold(path) and entry.size <= limits.FILE_BYTES
    }
    _check_size(kept)
    return _without_clashes(kept)


def _check_size(files: Listing) -> None:
    if len(files) > limits.COMMIT_FILES:
        raise UnfitError(f"it has over {limits.COMMIT_FILES:,} files, which is the limit")
    if sum(entry.size for entry in files.values()) > limits.COMMIT_BYTES:
        raise UnfitError(f"its files are over the limit of {limits.COMMIT_BYTES // limits.MIB} MiB")


def changed(before: Listing, after: Listing) -> list[str]:
    old = {(path, entry.blob) for path, entry in before.items()}
    new = {(path, entry.blob) for path, entry in after.items()}
    return sorted({path for path, _ in old ^ new})


def read(repository: Repository, files: Listing) -> Tree:
    blobs = repository.objects(entry.blob for entry in files.values())
    return {path: blobs[entry.blob] for path, entry in sorted(files.items())}
