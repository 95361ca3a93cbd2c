"""content/members.json: who is invited, and what is held. It has no code, and no plain key."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from site_builder.common.files import locked, replace_file, shown
from site_builder.content import structured
from site_builder.content.scan import Scan
from site_builder.content.site_files import find, load_site
from site_builder.content.text import read_file
from site_builder.members.holding import HeldNow, Holding
from site_builder.members.sealing import MAKE_SECRET, SECRET_VARIABLE, Key, member_key, new_code
from site_builder.problems import ContentError, UsageError, refuse, suggest

FILE_NAME = "members.json"
KEYRING_PATH = "members/keys.json"  # in the site


class Stored(msgspec.Struct):
    format: int = 1
    secret_name: str = ""
    generation: int = 0
    members: dict[str, str] = {}  # each name with its key, sealed under the archive's secret
    held: Holding | msgspec.UnsetType = msgspec.UNSET  # release 1.0 kept none


class Keyring(msgspec.Struct):
    format: int
    keys: dict[str, str]  # the content key, sealed under each member's key, by that key's name


@dataclass(frozen=True)
class Access:
    """The key of one build's sealed files, and the public file that gives it to the members."""

    key: Key
    keyring: bytes


class Roster:
    def __init__(self, content: Path) -> None:
        self.path = find(content, FILE_NAME) or content / FILE_NAME
        self.stored = Stored()
        if self.path.exists():
            file = read_file(self.path)
            data = structured.parse_json(file)
            structured.check_format(data, file, newest=1)
            self.stored = structured.convert(data, Stored, file)

    @property
    def holding(self) -> Holding:
        return self.stored.held or Holding()

    def _check_secret(self, secret: Key) -> None:
        if self.stored.members and self.stored.secret_name != secret.name:
            cause = f"{SECRET_VARIABLE} has changed: it is not the secret of these invitations"
            remedy = "Set the earlier one again, or delete this file and invite everyone anew."
            raise refuse(shown(self.path), cause, remedy)

    def save(self) -> None:
        text = json.dumps(msgspec.to_builtins(self.stored), indent=2, ensure_ascii=False)
        replace_file(self.path.resolve(), f"{text}\n".encode())

    def record_held(self, now: HeldNow) -> bool:
        """Whether that changes the list."""
        earlier = self.stored.held
        self.stored.held = now.after(self.holding)
        return self.stored.held != earlier

    def invite(self, name: str, secret: Key | None) -> str:
        if not name or not name.isprintable():
            raise UsageError("A member's name is one line of text.")
        if not secret:
            raise refuse(SECRET_VARIABLE, "it is not set, and an invitation needs it", MAKE_SECRET)
        self._check_secret(secret)
        if name in self.stored.members:
            cause = f"`{name}` is a member already"
            raise refuse(shown(self.path), cause, "For a new code, revoke the old one first.")
        code = new_code()
        self.stored.secret_name = secret.name
        sealed = secret.child("list").seal("member", member_key(code).material)
        self.stored.members[name] = sealed.hex()
        return code

    def revoke(self, name: str) -> None:
        if name not in self.stored.members:
            remedy = "There are none."
            if self.stored.members:
                remedy = suggest(name, self.stored.members)
            raise refuse(shown(self.path), f"`{name}` is not a member", remedy)
        del self.stored.members[name]
        self.stored.generation += 1

    def access(self, secret: Key) -> Access:
        self._check_secret(secret)
        keys = {}
        for name, sealed in self.stored.members.items():
            try:
                key = Key(secret.child("list").open("member", bytes.fromhex(sealed)))
            except ValueError:
                cause = "the entry of a member is damaged"
                line = structured.line_of(read_file(self.path), name)
                remedy = "Revoke and invite them again."
                raise refuse(shown(self.path), cause, remedy, line) from None
            keys[key.name] = key
        # With the members in it, the key changes even if one is removed by editing the file.
        content = secret.child(f"content {self.stored.generation} {' '.join(sorted(keys))}")
        wrapped = {
            name: keys[name].seal("keyring", content.material).hex() for name in sorted(keys)
        }
        return Access(content, msgspec.json.encode(Keyring(1, wrapped)))


@contextlib.contextmanager
def editing(content: Path, needs_cases: bool = False) -> Iterator[Roster]:
    """The member list, which no other command changes meanwhile. It is saved with what is held."""
    site = load_site(content)  # first, so that a mistyped folder is not created
    with locked(content):
        roster = Roster(content)
        yield roster
        try:
            roster.record_held(HeldNow(content, Scan(content, site).sources))
        except ContentError:
            if needs_cases:  # no fault in the cases may stop a revocation
                raise
        roster.save()


def keep_record(content: Path, now: HeldNow) -> str | None:
    """After a build: record what is held, for a later one that has no site to go by.

    Gives a notice, if any.
    """
    roster = Roster(content)
    name = shown(roster.path)
    if not (roster.stored.held or now.holding.families) or not roster.record_held(now):
        return None
    try:
        with locked(content):
            roster = Roster(content)  # an invitation may have come meanwhile
            roster.record_held(now)
            roster.save()
    except OSError as error:
        return f"{name} could not be brought up to date: {error.strerror}. Run `members record`."
    return f"{name} now records a change in which repairs are held. Commit it."


def open_keyring(data: bytes, code: str) -> Key:
    try:
        keyring = msgspec.json.decode(data, type=Keyring)
        wrapped = {name: bytes.fromhex(text) for name, text in keyring.keys.items()}
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise ValueError("the site's key file is damaged") from None
    if keyring.format != 1:
        raise ValueError("the site's key file has a newer format; upgrade the builder")
    key = member_key(code)
    if key.name not in wrapped:
        raise ValueError("this code is wrong, or it was revoked")
    return Key(key.open("keyring", wrapped[key.name]))
