"""Keep a held repair held when the line that held it goes missing.

The member list and the built site each keep a `Holding`. A family in either turns public only by
`repair = "public"`.
"""

import contextlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from site_builder.common import ids
from site_builder.common.files import read_if_present, shown
from site_builder.content import structured
from site_builder.content.file_names import is_held
from site_builder.content.site_files import find
from site_builder.content.source import Source
from site_builder.content.text import read_file
from site_builder.legacy.archives import looks_held
from site_builder.model import Repair
from site_builder.problems import ContentError, Problem

HOLDING_PATH = "members/held.json"  # in the site
REMEDY = 'Write `repair = "members"` again. To publish for good, write `repair = "public"`.'


class Holding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    site: Repair | None = None  # what site.toml said of `repair`, if anything
    families: tuple[str, ...] = ()  # the first id of each held family


def _id_keys(case_ids: Sequence[str]) -> set[tuple[str, int]]:
    return {ids.id_key(case_id) for case_id in case_ids if ids.RUNNING_ON.fullmatch(case_id)}


class HeldNow:
    """What the content holds today, to compare with an earlier `Holding`."""

    def __init__(self, content: Path, sources: Sequence[Source]) -> None:
        self.sources, settings = sources, find(content, "site.toml")
        self.settings = shown(settings or content / "site.toml")
        self.site: Repair | None = None
        if settings:
            self.site = structured.parse_toml(read_file(settings)).get("repair")

    @property
    def holding(self) -> Holding:
        return Holding(self.site, tuple(source.first_id for source in self.sources if source.held))

    def _site_turned_public(self, earlier: Holding) -> bool:
        """Whether site.toml has changed to `repair = "public"`, which releases every family."""
        return self.site == "public" and earlier.site != "public"

    def _exposed(self, earlier: Holding) -> list[Source]:
        if self._site_turned_public(earlier) or not (earlier.families or earlier.site == "members"):
            return []
        held = _id_keys(earlier.families)
        return [
            source
            for source in self.sources
            if not source.held
            and (earlier.site == "members" or held & _id_keys([source.first_id, *source.ids]))
            and source.repair != "public"
        ]

    def refuse_exposure(self, earlier: Holding, witness: Path) -> None:
        """`witness` is where the earlier holding was found."""
        by_file: dict[str, list[str]] = {}  # by where the line that held each has gone from
        for source in self._exposed(earlier):
            path = shown(source.first_file.path)
            if earlier.site == "members" or not source.is_folder:
                path = self.settings
            by_file.setdefault(path, []).append(source.first_id)
        problems = []
        for path, (names, *others) in by_file.items():
            if others:
                names += f" and {len(others)} more"
            cause = (
                f"{shown(witness)} shows the repair of {names} as held, and no line holds it now"
            )
            problems.append(Problem(path, cause, REMEDY))
        if problems:
            raise ContentError(*problems)

    def after(self, earlier: Holding) -> Holding:
        """The holding to record. A family that is missing or exposed today stays in it."""
        exposed = self._exposed(earlier)
        present = set()
        for source in self.sources:
            present |= _id_keys([source.first_id, *source.ids])
        families = {*self.holding.families, *(source.first_id for source in exposed)}
        if not self._site_turned_public(earlier):
            families.update(
                case_id for case_id in earlier.families if not _id_keys([case_id]) <= present
            )
        return Holding(earlier.site if exposed else self.site, tuple(sorted(families)))


def holding_of_site(site: Path, now: HeldNow) -> Holding:
    """What a built site shows as held."""
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(read_if_present(site / HOLDING_PATH), type=Holding)
    if not (site / "members").is_dir():
        return Holding()
    # Release 1.0 wrote no such file, so its cases have to tell.
    held, was_public = [], False
    for source in now.sources:
        folder = site / "cases" / source.first_id
        if not folder.is_dir():
            continue
        if looks_held(folder, source.is_folder):
            held.append(source.first_id)
        elif source.repair is None:
            was_public = True
    return Holding("public" if was_public else None, tuple(held))


def is_in_public_repository(content: Path) -> bool:
    """Whether that is known to be so. Only GitHub Actions tells."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        checkout = Path(os.environ["GITHUB_WORKSPACE"]).resolve()
        return event["repository"]["private"] is False and content.resolve().is_relative_to(
            checkout
        )
    except (KeyError, TypeError, OSError, ValueError):
        return False


def held_in_content(content: Path, sources: Sequence[Source]) -> list[Problem]:
    """Held files among the public ones. That is right in a private repository, and only there."""
    inside = os.path.abspath(content) + os.sep
    exposed = [
        source.path
        for source in sources
        if source.held
        for name, piece in source.pieces
        if is_held(name) and piece.path.startswith(inside)
    ]
    if not exposed:
        return []
    cause = f"held files lie in the content folder ({len(exposed)} in all)"
    is_public = is_in_public_repository(content)
    why = "This repository is public" if is_public else "They are public if the repository is"
    remedy = f"{why}: keep them elsewhere and use --private."
    return [Problem(shown(exposed[0]), cause, remedy, warning=not is_public)]
