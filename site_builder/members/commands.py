"""What changes the member list: the `members` commands, and a build that holds other repairs."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from site_builder.common.files import locked, shown
from site_builder.content.scan import Scan
from site_builder.content.site_files import load_site
from site_builder.members.holding import HeldNow, Holding
from site_builder.members.roster import Roster
from site_builder.members.sealing import archive_key
from site_builder.problems import ContentError, UsageError


@contextlib.contextmanager
def _roster(content: Path) -> Iterator[Roster]:
    """The member list, which no other command changes meanwhile. It is saved at the end."""
    site = load_site(content)  # first, so that a mistyped folder is not created
    with locked(content):
        roster = Roster(content)
        yield roster
        with contextlib.suppress(ContentError):  # no fault in the cases may stop a revocation
            roster.record_held(HeldNow(content, Scan(content, site).sources))
        roster.save()


def invite(content: Path, name: str) -> tuple[Path, str]:
    """The member list's file, and the new member's code."""
    if not name or not name.isprintable():
        raise UsageError("A member's name is one line of text.")
    with _roster(content) as roster:
        return roster.path, roster.invite(name, archive_key())


def revoke(content: Path, name: str) -> None:
    with _roster(content) as roster:
        roster.revoke(name)


def names(content: Path) -> list[str]:
    load_site(content)
    return sorted(Roster(content).stored.members)


def record(content: Path) -> tuple[Path, int]:
    """The member list's file, and how many families it now records as held."""
    site = load_site(content)
    with locked(content):
        roster = Roster(content)
        roster.record_held(HeldNow(content, Scan(content, site).sources))
        roster.save()
    return roster.path, len((roster.stored.held or Holding()).families)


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
