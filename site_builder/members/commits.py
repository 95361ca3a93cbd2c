"""Where a draft names the commit of its fix. If the repair is held, no public text may do that."""

import re

import msgspec

from site_builder.model import About, Family
from site_builder.problems import Problem

COMMIT_KEY = "commit"  # in [extra] of a draft whose repair is public
COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")
COMMIT_LINK = re.compile(r"/commits?/[0-9a-f]{7,64}\b")
DRAFTED_ABSTRACT = re.compile(r"\bpass(?:es)?\s+at\s+`[0-9a-f]{7}`")
NOTE = re.compile(r"The fix is commit `([0-9a-f]{40,64})`")
DRAFTED_REMEDY = (
    "Move that to repair.md. A draft also has the fix's subject as its `title`, its `family` and "
    "its folder's name: change all three to say only what goes wrong."
)


def note_of(commit: str, link: str) -> str:
    """A held draft names its commit only in the note of the repair, which is held too."""
    text = f"The fix is commit `{commit}`.\n"
    return f"{text}\n<{link}>\n" if link else text


def commit_in(note: str) -> str:
    match = NOTE.search(note)
    return match[1] if match else ""


def _drafted_mentions(about: About) -> list[str]:
    """The places in which a draft of a public repair names its commit."""
    places = []
    if any(map(COMMIT_LINK.search, about.sources)):
        places.append("`source`")
    if COMMIT_ID.fullmatch(str(about.extra.get(COMMIT_KEY))):
        places.append(f"`extra.{COMMIT_KEY}`")
    if DRAFTED_ABSTRACT.search(about.abstract):
        places.append("the abstract")
    return places


def commit_leaks(family: Family) -> list[Problem]:
    """Where public text names a held repair's commit. None is quoted, as a log may be public."""
    plan = family.plans[0]
    if places := _drafted_mentions(plan.about):
        cause = f"the repair is held, but a commit is named in {' and '.join(places)}"
        return [Problem(plan.origin.path, cause, DRAFTED_REMEDY, plan.origin.line)]
    commit = commit_in(plan.repair_note or "")
    if commit and commit[:7].encode() in msgspec.json.encode(plan.about):
        cause = "the repair is held, but this file has the id of the fix's commit"
        remedy = "Name it only in repair.md."
        return [Problem(plan.origin.path, cause, remedy, plan.origin.line)]
    return []
