"""Check that the public files of a case agree, in either layout."""

import json
from collections.abc import Iterable
from pathlib import Path

from site_builder.commands.verify.bundles import bundled, check_records
from site_builder.commands.verify.page_values import case_values, outline_values
from site_builder.commands.verify.pages import check_page
from site_builder.commands.verify.published_files import json_in, published_bytes, published_file
from site_builder.commands.verify.records import Verified, check_record
from site_builder.commands.verify.verification import Verification
from site_builder.common import limits
from site_builder.common.files import shown
from site_builder.load.incoming import Incoming, checked_record, is_project
from site_builder.load.structured import parse_json
from site_builder.load.text import is_litter
from site_builder.members.sealed_files import BUNDLE_FILE, REPAIR_FILE
from site_builder.problems import refuse
from site_builder.render.editor_kit import KIT_FILE, checked_part
from site_builder.render.family_files import PACKED_TRACES, TRACE_FILE, unpack_variants
from site_builder.render.listing_view import FILES

PAGE, RECORD, VARIANTS = "index.html", "case.json", "variants.js"


def _bundle_of(verification: Verification, folder: Path) -> tuple[str, list[Incoming]]:
    path = folder / f"{folder.name}.zip"
    return shown(path), bundled(verification, published_bytes(path), shown(path))


def _check_for_strays(verification: Verification, folder: Path, known: Iterable[str]) -> None:
    present = {path.name for path in folder.glob("*") if not is_litter(path.name)}
    checked_apart = {REPAIR_FILE, BUNDLE_FILE, TRACE_FILE, PACKED_TRACES, FILES, KIT_FILE}
    for name in sorted(present - {PAGE, *checked_apart, *known}):
        verification.mismatch(shown(folder / name), folder.name, "this file is no part of the case")


def _check_kit(verification: Verification, folder: Path, verified: Verified) -> None:
    """The editor must run the code and the rules of the record. Older sites have no kit."""
    path = folder / KIT_FILE
    if not path.exists():
        return
    if not verified.is_current:
        verification.leave(
            "Not checked, as another release wrote it: the editor's file", folder.name
        )
        return
    kit = json_in(published_bytes(path), dict[str, object], path, "the editor's file is damaged")
    ours = json.loads(json.dumps(checked_part(verified.case)))
    if any(kit.get(key) != ours[key] for key in ours):
        raise refuse(shown(path), "the editor's code or rules are not the record's")


def _read_record(folder: Path) -> Incoming:
    file = published_file(folder / RECORD)
    incoming = checked_record(parse_json(file), file)
    if incoming.data["id"] != folder.name or incoming.data.get("format") is None:
        raise refuse(file.path, "this is not the record that the builder wrote for it")
    return incoming


def check_full(verification: Verification, folder: Path, first: Path) -> Verified | None:
    """One case, with its own record, scripts, bundle and page.

    The cases of a project share one bundle, in the folder of the `first`.
    """
    case_id, incoming = folder.name, _read_record(folder)
    record = incoming.data
    sources = {f"{name}.py.txt": each["source"] for name, each in record["implementations"].items()}
    home = first if (shares := is_project(record)) else folder
    _check_for_strays(verification, folder, [RECORD, f"{home.name}.zip", *sources])
    for name, source in sources.items():
        with verification.step(case_id):
            if published_bytes(folder / name) != source.encode():
                raise refuse(shown(folder / name), "this script is not the record's")
    with verification.step(case_id):
        path, inside = _bundle_of(verification, home)
        inside = [each for each in inside if not shares or each.data["id"] == case_id]
        ours, theirs = [record], [each.data for each in inside]
        if json.dumps(ours, sort_keys=True) != json.dumps(theirs, sort_keys=True):  # 1 is not True
            raise refuse(path, "the bundle's record is not the site's case.json")
        incoming = incoming._replace(bundle=inside[0].bundle)
    if verified := check_record(verification, incoming):
        with verification.step(case_id):
            page = published_file(folder / PAGE).text
            check_page(verification, folder / PAGE, verified, page, case_values)
            _check_kit(verification, folder, verified)
    return verified


def _check_variants(verification: Verification, path: Path, later: list[Verified]) -> None:
    try:
        articles = unpack_variants(published_bytes(path), limits.BUNDLE_BYTES)
    except ValueError:
        raise refuse(shown(path), "the variants' pages are damaged") from None
    for verified in later:
        article = articles.get(verified.record["id"], "")
        check_page(verification, path, verified, article, case_values)


def check_compact(verification: Verification, folders: list[Path]) -> list[Verified]:
    """A family, whose first folder has the records and the full pages of all its cases."""
    first, *others = folders
    path, records = _bundle_of(verification, first)
    found = [record["id"] for record, *_ in records if record.get("format") is not None]
    listed = [folder.name for folder in folders]
    for case_id in dict.fromkeys(listed + found):
        if found.count(case_id) != listed.count(case_id):
            verification.mismatch(path, case_id, "the bundle and the site do not both have it once")
    cases = {each.record["id"]: each for each in check_records(verification, records)}
    for folder in folders:
        is_first = folder == first
        _check_for_strays(verification, folder, [f"{first.name}.zip", VARIANTS] if is_first else [])
        if verified := cases.get(folder.name):
            with verification.step(folder.name):
                page = published_file(folder / PAGE).text
                values = case_values if is_first else outline_values
                check_page(verification, folder / PAGE, verified, page, values)
                _check_kit(verification, folder, verified)
    if later := [cases[folder.name] for folder in others if folder.name in cases]:
        with verification.step(first.name):
            _check_variants(verification, first / VARIANTS, later)
    return [cases[name] for name in listed if name in cases]
