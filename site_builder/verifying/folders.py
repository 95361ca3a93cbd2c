"""Check that the public files of a case agree, in either layout."""

import json
from collections.abc import Iterable
from pathlib import Path

from site_builder import limits
from site_builder.load.incoming import Incoming, checked_record
from site_builder.load.structured import parse_json
from site_builder.load.text import decode, is_litter, read_bytes, shown
from site_builder.members.sealed_files import BUNDLE_FILE, REPAIR_FILE
from site_builder.model import File
from site_builder.problems import refuse
from site_builder.render.family import unpack_variants
from site_builder.verifying.bundles import bundled, check_records
from site_builder.verifying.inquiry import Inquiry
from site_builder.verifying.pages import check_page, fresh_page
from site_builder.verifying.records import Verified, check_record

PAGE, RECORD, VARIANTS = "index.html", "case.json", "variants.js"


def published_bytes(path: Path) -> bytes:
    """A page or a record can be larger than any of its sources may be."""
    return read_bytes(path, limits.BUNDLE_BYTES)


def published_text(path: Path) -> str:
    return decode(published_bytes(path), shown(path))


def _bundle_of(inquiry: Inquiry, folder: Path) -> tuple[str, list[Incoming]]:
    path = folder / f"{folder.name}.zip"
    return shown(path), bundled(inquiry, published_bytes(path), shown(path))


def _check_for_strays(inquiry: Inquiry, folder: Path, known: Iterable[str]) -> None:
    present = {path.name for path in folder.glob("*") if not is_litter(path.name)}
    for name in sorted(present - {PAGE, REPAIR_FILE, BUNDLE_FILE, *known}):
        inquiry.mismatch(shown(folder / name), folder.name, "this file is no part of the case")


def _read_record(folder: Path) -> Incoming:
    file = File(shown(folder / RECORD), published_text(folder / RECORD))
    incoming = checked_record(parse_json(file), file)
    if incoming.data["id"] != folder.name or incoming.data.get("format") is None:
        raise refuse(file.path, "this is not the record that the builder wrote for it")
    return incoming


def check_full(inquiry: Inquiry, folder: Path) -> Verified | None:
    """One case, with its own record, scripts, bundle and page."""
    case_id, incoming = folder.name, _read_record(folder)
    record = incoming.data
    sources = {f"{name}.py.txt": each["source"] for name, each in record["implementations"].items()}
    _check_for_strays(inquiry, folder, [RECORD, f"{case_id}.zip", *sources])
    for name, source in sources.items():
        with inquiry.step(case_id):
            if published_bytes(folder / name) != source.encode():
                raise refuse(shown(folder / name), "this script is not the record's")
    with inquiry.step(case_id):
        path, inside = _bundle_of(inquiry, folder)
        ours, theirs = [record], [each.data for each in inside]
        if json.dumps(ours, sort_keys=True) != json.dumps(theirs, sort_keys=True):  # 1 is not True
            raise refuse(path, "the bundle's record is not the site's case.json")
    if verified := check_record(inquiry, incoming):
        with inquiry.step(case_id):
            page = published_text(folder / PAGE)
            check_page(inquiry, folder / PAGE, record, page, fresh_page(verified))
    return verified


def _check_variants(inquiry: Inquiry, path: Path, later: list[Verified]) -> None:
    try:
        articles = unpack_variants(published_bytes(path), limits.BUNDLE_BYTES)
    except ValueError:
        raise refuse(shown(path), "the variants' pages are damaged") from None
    for verified in later:
        article = articles.get(verified.record["id"], "")
        check_page(inquiry, path, verified.record, article, fresh_page(verified))


def check_compact(inquiry: Inquiry, folders: list[Path]) -> list[Verified]:
    """A family, whose first folder has the records and the full pages of all its cases."""
    first, *others = folders
    path, records = _bundle_of(inquiry, first)
    found = [record["id"] for record, _ in records if record.get("format") is not None]
    listed = [folder.name for folder in folders]
    for case_id in dict.fromkeys(listed + found):
        if found.count(case_id) != listed.count(case_id):
            inquiry.mismatch(path, case_id, "the bundle and the site do not both have it once")
    cases = {each.record["id"]: each for each in check_records(inquiry, records)}
    for folder in folders:
        is_first = folder == first
        _check_for_strays(inquiry, folder, [f"{first.name}.zip", VARIANTS] if is_first else [])
        if verified := cases.get(folder.name):
            with inquiry.step(folder.name):
                page = published_text(folder / PAGE)
                fresh = fresh_page(verified, "case.html" if is_first else "variant.html")
                check_page(inquiry, folder / PAGE, verified.record, page, fresh)
    if later := [cases[folder.name] for folder in others if folder.name in cases]:
        with inquiry.step(first.name):
            _check_variants(inquiry, first / VARIANTS, later)
    return [cases[name] for name in listed if name in cases]
