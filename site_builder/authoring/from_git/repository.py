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
COMMIT_FORMAT = ("%H", "%P", "%B", "%aI", "%cI", "%ae", "%an", "%ce", "%cn")  # see Commit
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
    written: datetime.datetime | None  # in its author's time zone
    committed: datetime.datetime | None
    people: list[str]  # the names and addresses of its author and committer

    @property
    def short(self) -> str:
        return self.id[:7]


class Entry(NamedTuple):
    blob: str
    size: int
    is_link: bool


class Listing(NamedTuple):
    """What a family can hold of a commit."""

    blobs: dict[str, str]  # by path
    link_targets: dict[str, str]  # for a file that stands for a link, the path that it leads to
    left_out: set[str]


def is_range(revision: str) -> bool:
    return ".." in revision


def _moment(text: str) -> datetime.datetime | None:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:  # a commit may state any time
        return None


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
        wanted = list(dict.fromkeys(names))
        contents = {}
        given = "".join(f"{name}\n" for name in wanted).encode()
        stream = io.BytesIO(self._git("cat-file", "--batch", given=given))
        for name in wanted:
            size = int(stream.readline().split()[-1])
            contents[name] = stream.read(size + 1)[:-1]
        return contents

    def _commits(self, *selection: str) -> list[Commit]:
        layout = "".join(f"%x00{field}" for field in COMMIT_FORMAT)
        output = self._git(
            "rev-list", "--encoding=UTF-8", f"--format={layout}%x00", *selection, "--"
        )
        fields = output.decode(errors="replace").split("\0")
        commits = []
        for start in range(1, len(fields), len(COMMIT_FORMAT) + 1):  # git heads each with a line
            name, parents, message, written, committed, *people = fields[
                start : start + len(COMMIT_FORMAT)
            ]
            commits.append(
                Commit(name, parents.split(), message, _moment(written), _moment(committed), people)
            )
        return commits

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
        return self._commits("--no-walk", self._id_of(revision))[0]

    def between(self, span: str) -> list[Commit]:
        """The commits of a range `A..B`, oldest first."""
        if "..." in span:
            raise UsageError("Write a range with two dots, as A..B.")
        start, end = (self._id_of(name or "HEAD") for name in span.split("..", 1))
        commits = self._commits(
            "--topo-order", f"--max-count={limits.COMMITS + 1}", end, f"^{start}"
        )
        if len(commits) > limits.COMMITS:
            raise UsageError(f"{span} is over the limit of {limits.COMMITS:,} commits. Split it.")
        return commits[::-1]

    def parent(self, commit: Commit) -> Commit:
        """Its first one, so a merge stands for all that it brought in."""
        if commit.parents:
            return self._commits("--no-walk", commit.parents[0])[0]
        if re.match(rb"tree \w+\nparent ", self._git("cat-file", "commit", commit.id)):
            raise UnfitError(
                "this shallow clone lacks its parent, which `git fetch --deepen=1` brings"
            )
        raise UnfitError("it has no parent to compare with")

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


def listing(repository: Repository, commit: Commit) -> Listing:
    """A link stands for the files of the same commit that it leads to. No other is followed."""
    entries = repository.entries(commit)
    files = {path: entry for path, entry in entries.items() if not entry.is_link}
    links = {
        path: entry.blob
        for path, entry in entries.items()
        if entry.is_link and entry.size <= PATH_BYTES
    }
    origins = {path: path for path in files}
    for link, written in read(repository, links).items():
        target = posixpath.join(posixpath.dirname(link), written.decode(errors="replace"))
        target = posixpath.normpath(target)
        below = [target] if target in files else (p for p in files if p.startswith(f"{target}/"))
        for path in below:
            origins[link + path[len(target) :]] = path
        _check_size([files[origin] for origin in origins.values()])

    blobs, link_targets, kept = {}, {}, []
    for path, origin in origins.items():
        if can_hold(path) and files[origin].size <= limits.FILE_BYTES:
            name = unicodedata.normalize("NFC", path)
            blobs[name] = files[origin].blob
            kept.append(files[origin])
            if origin != path:
                link_targets[name] = origin
    _check_size(kept)
    folders = {folder for path in blobs for folder in folders_of(path)}
    return Listing(blobs, link_targets, entries.keys() - blobs.keys() - folders)


def _check_size(files: list[Entry]) -> None:
    if len(files) > limits.COMMIT_FILES:
        raise UnfitError(f"it has over {limits.COMMIT_FILES:,} files, which is the limit")
    if sum(entry.size for entry in files) > limits.COMMIT_BYTES:
        raise UnfitError(f"its files are over the limit of {limits.COMMIT_BYTES // limits.MIB} MiB")


def changed(before: Listing, after: Listing) -> list[str]:
    return sorted({path for path, _ in before.blobs.items() ^ after.blobs.items()})


def read(repository: Repository, blobs: dict[str, str]) -> Tree:
    contents = repository.objects(blobs.values())
    return {path: contents[blob] for path, blob in sorted(blobs.items())}
