"""With a member's key: check that the sealed files of a family complete its public ones."""

import re
import zlib
from pathlib import Path

import msgspec

from site_builder import limits
from site_builder.files import read_if_present
from site_builder.load.text import shown
from site_builder.members.sealed_files import BUNDLE_FILE, REPAIR_FILE, RepairPart, repair_part
from site_builder.members.sealing import Key
from site_builder.problems import refuse
from site_builder.verifying.bundles import bundled, check_records
from site_builder.verifying.folders import PAGE, published_bytes
from site_builder.verifying.inquiry import Inquiry
from site_builder.verifying.pages import THEME, check_page
from site_builder.verifying.records import Verified

SEALED_MARK = re.compile(rb"<section [^<>]*data-sealed=")


def is_sealed(folder: Path) -> bool:
    """The page is asked too, so that sealed files which were deleted are missed."""
    if (folder / REPAIR_FILE).exists() or (folder / BUNDLE_FILE).exists():
        return True
    page = folder / PAGE
    return page.is_file() and SEALED_MARK.search(read_if_present(page)) is not None


def _opened(path: Path, key: Key) -> bytes:
    try:
        return key.open(f"cases/{path.parent.name}/{path.name}", published_bytes(path))
    except ValueError as error:
        raise refuse(shown(path), str(error)) from None


def _check_part(inquiry: Inquiry, path: Path, key: Key, full: Verified) -> None:
    try:
        plain = zlib.decompressobj().decompress(_opened(path, key), limits.BUNDLE_BYTES)
        part = msgspec.json.decode(plain, type=RepairPart)
    except (zlib.error, msgspec.DecodeError, UnicodeError, RecursionError):
        raise refuse(shown(path), "it opens, but what it holds is damaged") from None
    fresh = repair_part(THEME, full.case, full.record)
    check_page(inquiry, path, full.record, part.html, fresh.html)
    if part.column != fresh.column:
        raise refuse(shown(path), "the repair's column of the matrix is wrong")


def _completes(full: Verified, public: Verified) -> bool:
    ours, theirs = full.record["implementations"], public.record["implementations"]
    return "fixed" in ours and bool(theirs.items() <= ours.items())


def check_sealed(inquiry: Inquiry, first: Path, public: list[Verified], key: Key) -> None:
    path = first / BUNDLE_FILE
    records = bundled(inquiry, _opened(path, key), shown(path))
    held = {each.record["id"]: each for each in check_records(inquiry, records)}
    for verified in public:
        case_id = verified.record["id"]
        with inquiry.step(case_id):
            if case_id not in held or not _completes(held[case_id], verified):
                raise refuse(shown(path), "the sealed record does not complete the public one")
            _check_part(inquiry, first.parent / case_id / REPAIR_FILE, key, held[case_id])
