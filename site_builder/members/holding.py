"""Keep a held repair held when the line that held it goes missing.

The member list and the built site each keep a `Holding`. A family in either turns public only by
`repair = "public"`.
"""

import contextlib
import os
import zipfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from site_builder.common import ids
from site_builder.common.files import read_if_present, shown
from site_builder.content import structured
from site_builder.content.keys import read_keys
from site_builder.content.site_files import find
from site_builder.content.source import Source
from site_builder.content.text import read_file
from site_builder.model import Repair
from site_builder.problems import ContentError, Problem

# Keep a held repair held when the line that held it goes missing.
#
# The member list and the built site each keep a `Holding`. A family in either turns public only by
# `repair = "public"`.


HOLDING_PATH = "members/held.json"  # in the site
REMEDY = 'Write `repair = "members"` again. To publish for good, write `repair = "public"`.'


class Holding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    site: Repair | None = None  # what site.toml said of `repair`, if anything
    families: tuple[str, ...] = ()  # the first id of each held family


def repair_key_of(source: Source) -> Repair | None:
    """What a family itself says of `repair`. A record has no such key."""
    if not source.is_folder:
        return None
    path = source.first_file.path
    return read_keys(read_file(path), os.path.basename(source.path))[0].repair


def _id_keys(case_ids: Sequence[str]) -> set[tuple[str, int]]:
    return {ids.id_key(each) for each in case_ids if ids.RUNNING_ON.fullmatch(each)}


class HeldNow:
    """What the content holds today, to compare with an earlier `Holding`."""

    def __init__(self, content: Path, sources: Sequence[Source]) -> None:
        self.sources, found = sources, find(content, "site.toml")
        self.settings = shown(found or content / "site.toml")
        self.site: Repair | None = None
        if found:
            self.site = structured.parse_toml(read_file(found)).get("repair")

    @property
    def holding(self) -> Holding:
        return Holding(self.site, tuple(each.first_id for each in self.sources if each.held))

    def _site_turned_public(self, earlier: Holding) -> bool:
        """Whether site.toml has changed to `repair = "public"`, which releases every family."""
        return self.site == "public" and earlier.site != "public"

    def _exposed(self, earlier: Holding) -> list[Source]:
        if self._site_turned_public(earlier) or not (earlier.families or earlier.site == "members"):
            return []
        held = _id_keys(earlier.families)
        return [
            each
            for each in self.sources
            if not each.held
            and (earlier.site == "members" or held & _id_keys([each.first_id, *each.ids]))
            and repair_key_of(each) != "public"
        ]

    def refuse_exposure(self, earlier: Holding, witness: Path) -> None:
        """`witness` is where the earlier holding was found."""
        problems = []
        exposed, says = self._exposed(earlier), f"{shown(witness)} shows"
        by_site = [each for each in exposed if earlier.site == "members" or not each.is_folder]
        if by_site:
            names = by_site[0].first_id + f" and {len(by_site) - 1} more" * (len(by_site) > 1)
            cause = f"{says} the repair of {names} as held, and no line here holds it now"
            problems.append(Problem(self.settings, cause, REMEDY))
        for source in exposed if earlier.site != "members" else ():
            if source.is_folder:
                cause = f"{says} the repair of {source.first_id} as held, and no line holds it now"
                problems.append(Problem(shown(source.first_file.path), cause, REMEDY))
        if problems:
            raise ContentError(*problems)

    def after(self, earlier: Holding) -> Holding:
        """The holding to record. A family that is missing or exposed today stays in it."""
        exposed = self._exposed(earlier)
        present = _id_keys([one for each in self.sources for one in (each.first_id, *each.ids)])
        missing = [each for each in earlier.families if not _id_keys([each]) <= present]
        kept = [] if self._site_turned_public(earlier) else missing
        families = {*self.holding.families, *kept, *(each.first_id for each in exposed)}
        return Holding(earlier.site if exposed else self.site, tuple(sorted(families)))


# What a built site shows as held.


def holding_of_site(site: Path, now: HeldNow) -> Holding:
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(read_if_present(site / HOLDING_PATH), type=Holding)
    if not (site / "members").is_dir():
        return Holding()
    # Release 1.0 wrote no such file, so its cases have to tell.
    built = [each for each in now.sources if (site / "cases" / each.first_id).is_dir()]
    held = {each.first_id for each in built if _looks_held(site / "cases" / each.first_id, each)}
    was_public = any(each.first_id not in held and repair_key_of(each) is None for each in built)
    return Holding("public" if was_public else None, tuple(held))


def _looks_held(folder: Path, source: Source) -> bool:
    page = read_if_present(folder / "index.html")
    if any(folder.glob("*.sealed")) or b"Held in the member archive" in page:
        return True
    if source.is_folder:  # an imported record may have this key from the archive that it left
        with (
            contextlib.suppress(OSError, zipfile.BadZipFile),
            zipfile.ZipFile(folder / f"{folder.name}.zip") as bundle,
        ):
            records = {"case.json", "records.jsonl"}.intersection(bundle.namelist())
            return any(b'"member_only":' in bundle.read(name) for name in records)
    return False
