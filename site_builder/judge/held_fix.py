"""Whether the public text of a held family names the commit that fixed it."""

import re
from typing import NamedTuple

import msgspec

from site_builder.model import About, Family
from site_builder.problems import Problem

COMMIT_KEY = "commit"  # in [extra] of a draft whose repair is public
COMMIT_ID = re.compile(r"[0-9a-f]{40,64}")
COMMIT_LINK = re.compile(r"/commits?/[0-9a-f]{7,64}\b")
DRAFTED_ABSTRACT = re.compile(r"\bpass(?:es)?\s+at\s+`[0-9a-f]{7}`")
NOTE = re.compile(r"The fix is commit `([0-9a-f]{40,64})`: `([^`\n]+)`")
SHORTEST_TELLING_SUBJECT = 3  # words. One such as "Fix bug" may stand in any write-up
DRAFTED_REMEDY = (
    "Move that to repair.md. A draft also has the fix's subject as its `title`, its `family` and "
    "its folder's name: change all three to say only what goes wrong."
)


class Fix(NamedTuple):
    """What a held draft keeps of its commit. It is in the note of the repair, and so held too."""

    commit: str
    subject: str

    def note(self, link: str) -> str:
        text = f"The fix is commit `{self.commit}`: `{self.subject}`\n"
        return f"{text}\n<{link}>\n" if link else text


def fix_in(note: str) -> Fix | None:
    found = NOTE.search(note)
    return Fix(*found.groups()) if found else None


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


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _is_named(fix: Fix, about: About) -> bool:
    public = msgspec.json.encode(about).decode().replace("\\n", " ")
    subject = _words(fix.subject)
    is_quoted = f" {' '.join(subject)} " in f" {' '.join(_words(public))} "
    return fix.commit[:7] in public or (is_quoted and len(subject) >= SHORTEST_TELLING_SUBJECT)


def problems(family: Family) -> list[Problem]:
    """They quote nothing, since a log may be public."""
    plan = family.plans[0]
    if places := _drafted_mentions(plan.about):
        cause = f"the repair is held, but a commit is named in {' and '.join(places)}"
        return [Problem(plan.origin.path, cause, DRAFTED_REMEDY, plan.origin.line)]
    fix = fix_in(plan.repair_note or "")
    if fix and _is_named(fix, plan.about):
        cause = "the repair is held, but this file has the id or the subject of the fix's commit"
        remedy = "Say only what goes wrong, in its keys and in its prose."
        return [Problem(plan.origin.path, cause, remedy, plan.origin.line)]
    return []
