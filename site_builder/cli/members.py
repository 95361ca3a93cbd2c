"""`members invite`, `members revoke` and `members list`."""

import argparse
from pathlib import Path

from site_builder.cli.terminal import say, tell
from site_builder.load.site import load_site
from site_builder.load.text import shown
from site_builder.members.roster import Roster
from site_builder.members.sealing import archive_key
from site_builder.problems import UsageError


def _roster(arguments: argparse.Namespace) -> Roster:
    load_site(Path(arguments.content))  # so that a mistyped folder is not created
    return Roster(Path(arguments.content))


def invite_member(arguments: argparse.Namespace) -> int:
    name = arguments.name.strip()
    if not name or not name.isprintable():
        raise UsageError("A member's name is one line of text.")
    roster = _roster(arguments)
    code = roster.invite(name, archive_key())
    say(f"Invited {name}. Commit {shown(roster.path)} and build again. The code is shown only now:")
    say(code)
    return 0


def revoke_member(arguments: argparse.Namespace) -> int:
    name = arguments.name.strip()
    _roster(arguments).revoke(name)
    say(
        f"Revoked {name}. Their code opens nothing in the next build; what they fetched, they keep."
    )
    return 0


def list_member(arguments: argparse.Namespace) -> int:
    names = sorted(_roster(arguments).stored.members)
    for name in names:
        say(name)
    if not names:
        tell("There are no members yet.")
    return 0
