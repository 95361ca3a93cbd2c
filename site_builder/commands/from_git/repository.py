"""Read commits and files with git's plumbing, which runs no hook or filter and writes nothing."""

import contextlib
import datetime
import io
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from site_builder.commands.from_git.unfit import UnfitError
from site_builder.common import limits
from site_builder.common.git import GitError, git
from site_builder.common.temporary import temporary_folder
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
    people = [found for line in lines if (found := PERSON.fullmatch(line))]
    return Commit(
        commit_id,
        re.findall(r"(?m)^parent ([0-9a-f]+)$", head),
        message,
        _day(people[0] if people else None),
        [each for person in people for each in (person[2], person[1])],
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
        wanted, found = list(dict.fromkeys(names)), {}
        given = "".join(f"{name}\n" for name in wanted).encode()
        stream = io.BytesIO(self._git("cat-file", "--batch", given=given))
        for name in wanted:
            if (size := stream.readline().split()[-1]).isdigit():
                found[name] = stream.read(int(size) + 1)[:-1]
        return found

    def _commits(self, commit_ids: list[str]) -> list[Commit]:
        return [_parse_commit(*each) for each in self.objects(commit_ids).items()]

    def _id_of(self, revision: str) -> str:
        with contextlib.suppress(GitError):
            found = self._git("rev-parse", "--verify", "--end-of-options", revision)
            peeled = f"{found.decode().strip()}^{{commit}}"
            if not peeled.startswith("^"):  # which means "all but this commit"
                return self._git("rev-parse", "--verify", peeled).decode().strip()
        shallow = self._git("rev-parse", "--is-shallow-repository").strip() == b"true"
        hint = " It is a shallow clone: run `git fetch --unshallow` there." * shallow
        raise UsageError(f"{self.name} has no commit `{revision}`.{hint}")

    def commit(self, revision: str) -> Commit:
        return self._commits([self._id_of(revision)])[0]

    def between(self, span: str) -> list[Commit]:
        """The commits of a range `A..B`, oldest first."""
        if "..." in span:
            raise UsageError("Write a range with two dots, as A..B.")
        start, end = (self._id_of(each or "HEAD") for each in span.split("..", 1))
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
        found = {}
        for line in self._git("ls-tree", "-rlz", "--full-tree", commit.id).split(b"\0")[:-1]:
            facts, _, path = line.partition(b"\t")
            mode, kind, blob, size = facts.split()
            if kind == b"blob":
                if not size.isdigit():
                    raise UnfitError("this partial clone lacks some of its files")
                entry = Entry(blob.decode(), int(size), mode == LINK_MODE)
                found[path.decode(errors="surrogateescape")] = entry
        return found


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
