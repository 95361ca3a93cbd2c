"""The prose of case.md."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from site_builder.load.case_keys import SHARED_KEYS, Keys
from site_builder.markup.document import parse_parts, with_lines
from site_builder.markup.formulas import is_formula, mathml
from site_builder.markup.outline import Chapter, chapters, recorded
from site_builder.model import About, File, Section, Site
from site_builder.problems import ContentError, Problem

HEADINGS = (
    "Root cause",
    "Unsuccessful approach",
    "Contract",
    "Why this case matters",
    "Limitations",
)
REQUIRED = ("Root cause", "Contract")
KNOWN = {heading.lower(): heading for heading in ("", *HEADINGS)}
MOST_COMPARED = 100  # own headings, with the known ones


class Prose(NamedTuple):
    known: dict[str, str]  # by heading; the abstract has none
    own: tuple[Section, ...]


def read_prose(body: File, keys: Keys, problems: list[Problem]) -> Prose:
    try:
        found = chapters(body, KNOWN)
    except ContentError as error:
        problems += error.problems
        return Prose({"": ""}, ())
    known: dict[str, str] = {}
    for chapter in found:
        if (name := KNOWN.get(chapter.name)) in known:
            cause = f"`## {name}` is given twice"
            problems.append(Problem(body.path, cause, "Keep one.", chapter.line))
        elif name is not None:
            known[name] = recorded(chapter.body.text)
    own = [chapter for chapter in found if chapter.name not in KNOWN]
    if not keys.draft:
        problems += _missing(body, known, own)
    problems += _unreadable_formulas(body)
    sections = (Section(recorded(each.heading), recorded(each.body.text)) for each in own)
    return Prose(known, tuple(sections))


def _unreadable_formulas(body: File) -> Iterator[Problem]:
    if "$" in body.text or "math" in body.text:
        for token, _, line in with_lines(parse_parts([body.text])[0]):
            if is_formula(token) and not mathml(token):
                cause = "this formula cannot be typeset, so its source is shown"
                remedy = r"Mend it, or write \$ for a dollar sign."
                yield Problem(body.path, cause, remedy, body.line + line, warning=True)


def _misspelt(heading: str, own: list[Chapter]) -> Chapter | None:
    by_name = {chapter.name[:80]: chapter for chapter in own[:MOST_COMPARED]}
    near = difflib.get_close_matches(heading.lower(), by_name, 1, cutoff=0.85)
    return by_name[near[0]] if near else None


def _missing(body: File, known: dict[str, str], own: list[Chapter]) -> list[Problem]:
    problems = []
    if not known[""]:
        remedy = "Say what a user would see go wrong, below the front matter."
        problems.append(Problem(body.path, "the abstract is missing", remedy, body.line))
    for heading in HEADINGS:
        required = heading in REQUIRED
        if heading not in known and (near := _misspelt(heading, own)):
            cause = f"`## {heading}` is missing, and `## {near.heading[:80]}` is much like it"
            remedy = f"Did you mean `{heading}`?"
            problems.append(Problem(body.path, cause, remedy, near.line, warning=not required))
        elif required and not known.get(heading):
            problems.append(Problem(body.path, f"`## {heading}` is missing or empty", "Write it."))
    return problems


def describe(keys: Keys, prose: Prose, site: Site) -> About:
    shared = {key: getattr(keys, key) for key in SHARED_KEYS}
    shared |= {
        "title": keys.title.strip(),
        "category": keys.category.strip(),
        "date": keys.date.isoformat() if keys.date else None,
    }
    known = prose.known
    return About(
        **shared,
        abstract=known[""],
        root_cause=known.get("Root cause", ""),
        contract=known.get("Contract", ""),
        failed_approach=known.get("Unsuccessful approach") or None,
        relevance=known.get("Why this case matters") or None,
        limitations="\n\n".join(filter(None, [known.get("Limitations"), site.limitations])),
        sections=prose.own,
        method=site.method,
        variant_policy=site.variant_policy,
        prose="markdown",
    )
