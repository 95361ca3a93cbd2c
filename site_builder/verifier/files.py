"""Check that the files of a case agree with its record, in either layout.

They are its bundle, its scripts and pages, a project's files, its traces, and with a member's key
its sealed files.
"""

import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from site_builder.common import ids, limits
from site_builder.common.files import read_if_present, shown
from site_builder.content.file_names import is_held
from site_builder.content.incoming import (
    IncomingRecord,
    bundle_records,
    checked_record,
    is_project,
    project_places,
)
from site_builder.content.record_files import CHECKSUMS, checksum_faults, read_bundle, unwrapped
from site_builder.content.structured import parse_json
from site_builder.content.text import is_passed_over
from site_builder.judge.stages import repair_column
from site_builder.judge.traces import TRACE_VERSION, Trace, family_traces
from site_builder.members.sealing import Key
from site_builder.model import Case
from site_builder.problems import ContentError, Kind, Problem, refuse
from site_builder.render.editor_kit import KIT_FILE, checked_part
from site_builder.render.excerpts import FILES, linked_files
from site_builder.render.family_files import PACKED_TRACES, TRACE_FILE, unpack_variants
from site_builder.render.records import Record
from site_builder.site.sealed_files import BUNDLE_FILE, REPAIR_FILE, RepairPart
from site_builder.verifier.pages import case_values, check_page, outline_values, repair_values
from site_builder.verifier.records import (
    DISTRUST,
    OTHER_RELEASE,
    Verification,
    Verified,
    check_records,
    is_ours,
    json_in,
    published_bytes,
    published_file,
    python_note,
)
from site_builder.work.cache import ResultCache

PAGE, RECORD, VARIANTS = "index.html", "case.json", "variants.js"

PublishedTraces = dict[str, tuple[Path, Trace]]  # by case id, each with the file that it is in
REPEATS = 10  # an order that chance decides must show itself before a trace is called false
UNSTEADY_TRACE = "The trace of {} is not checked, as runs of it differ. The results are checked."
TRACE_OF_OTHER_PYTHON = (
    "The trace of {} is not checked: it differs, but another Python recorded it."
)

SEALED_MARK = re.compile(rb"<section [^<>]*data-sealed=")


def _layout_faults(files: dict[str, bytes], records: list[Record]) -> list[str]:
    """Missing, changed and extra files. An extra json.py beside a script would run with it."""
    wanted, faults = {CHECKSUMS, "README.md"}, []
    for_members = "score.py" in files and RECORD not in files
    is_compact = "records.jsonl" in files
    for record in records:
        places, folder = project_places(record), ""
        if for_members or (is_compact and record is not records[0]):
            folder = f"{record['id']}/"
        stages = record["implementations"]
        scripts = {f"{folder}{name}.py": stage["source"] for name, stage in stages.items()}
        for name, source in scripts.items():
            if name in files and files[name] != source.encode():
                faults.append(f"{name} is not the record's script")
        if not is_compact:
            wanted |= {folder + RECORD, *scripts}
        elif not folder:
            wanted.add("records.jsonl")
            if scripts.keys() & files.keys():  # release 1.0 wrote none
                wanted.update(scripts)
        elif places:  # only a project has scripts for its later variants
            wanted.update(scripts)
        wanted |= places
    allowed = {*wanted, "score.py", *filter(is_held, files)} if for_members else wanted
    faults += [f"{name} is missing" for name in sorted(wanted - files.keys())]
    faults += [f"{name} does not belong in the bundle" for name in sorted(files.keys() - allowed)]
    return faults


def _claimed_id(data: bytes, problem: Problem) -> str | None:
    """The id in a record that cannot be read as a whole."""
    text = data.decode(errors="replace")
    if problem.path.endswith(".jsonl"):
        text = "".join(text.split("\n")[problem.line - 1 : problem.line])
    match = re.search(rf'"id":\s*"({ids.PATTERN.pattern})"', text)
    return match[1] if match else None


def bundled_records(verification: Verification, data: bytes, path: str) -> list[IncomingRecord]:
    """The records of a bundle that can be read. They have not been run."""
    files = unwrapped(read_bundle(data, path))
    unreadable: list[Problem] = []
    records = bundle_records(files, path, unreadable, limits.BUNDLE_BYTES)
    for problem in unreadable:
        text = files.get(problem.path.removeprefix(f"{path}/"), b"")
        verification.adopt(_claimed_id(text, problem) or "a record", [problem])
    if not records:
        if unreadable:
            return []
        raise refuse(path, "the bundle holds no case record", DISTRUST)
    faults = checksum_faults(files) if CHECKSUMS in files else []
    if not unreadable and any(is_ours(record) for record, *_ in records):
        faults += _layout_faults(files, [incoming.data for incoming in records])
    verification.adopt(
        records[0].data["id"], [Problem(path, fault) for fault in dict.fromkeys(faults)]
    )
    return [incoming._replace(bundle=data) for incoming in records]


def bundle_of(verification: Verification, folder: Path) -> tuple[str, list[IncomingRecord]]:
    path = folder / f"{folder.name}.zip"
    return shown(path), bundled_records(verification, published_bytes(path), shown(path))


def _check_for_strays(verification: Verification, folder: Path, known: Iterable[str]) -> None:
    present = {path.name for path in folder.glob("*") if not is_passed_over(path.name)}
    checked_apart = {REPAIR_FILE, BUNDLE_FILE, TRACE_FILE, PACKED_TRACES, FILES, KIT_FILE}
    for name in sorted(present - {PAGE, *checked_apart, *known}):
        verification.mismatch(shown(folder / name), folder.name, "this file is no part of the case")


def read_record(folder: Path) -> IncomingRecord:
    file = published_file(folder / RECORD)
    incoming = checked_record(parse_json(file), file)
    if incoming.data["id"] != folder.name or incoming.data.get("format") is None:
        raise refuse(file.path, "this is not the record that the builder wrote for it")
    return incoming


def _full_record(verification: Verification, folder: Path, first: Path) -> IncomingRecord:
    """A case's own record, which its scripts and its bundle must agree with.

    The cases of a project share one bundle, in the folder of the `first`.
    """
    case_id, incoming = folder.name, read_record(folder)
    record = incoming.data
    sources = {
        f"{name}.py.txt": script["source"] for name, script in record["implementations"].items()
    }
    shares = is_project(record)
    home = first if shares else folder
    _check_for_strays(verification, folder, [RECORD, f"{home.name}.zip", *sources])
    for name, source in sources.items():
        with verification.step(case_id):
            if published_bytes(folder / name) != source.encode():
                raise refuse(shown(folder / name), "this script is not the record's")
    with verification.step(case_id):
        path, inside = bundle_of(verification, home)
        inside = [entry for entry in inside if not shares or entry.data["id"] == case_id]
        ours, theirs = [record], [entry.data for entry in inside]
        if json.dumps(ours, sort_keys=True) != json.dumps(theirs, sort_keys=True):  # 1 is not True
            raise refuse(path, "the bundle's record is not the site's case.json")
        incoming = incoming._replace(bundle=inside[0].bundle)
    return incoming


def _compact_records(verification: Verification, folders: list[Path]) -> list[IncomingRecord]:
    """The records of a family, which are all in the bundle of its first case."""
    first, *others = folders
    path, records = bundle_of(verification, first)
    in_bundle = [record["id"] for record, *_ in records if record.get("format") is not None]
    listed = [folder.name for folder in folders]
    for case_id in dict.fromkeys(listed + in_bundle):
        if in_bundle.count(case_id) != listed.count(case_id):
            verification.mismatch(path, case_id, "the bundle and the site do not both have it once")
    _check_for_strays(verification, first, [f"{first.name}.zip", VARIANTS])
    for folder in others:
        _check_for_strays(verification, folder, [])
    return records


def _check_linked_files(
    verification: Verification, folder: Path, case: Case, family: Iterable[Verified]
) -> None:
    """Compare a case's files/ with its bundle. Only a family's first case may have any."""
    wanted: dict[str, bytes] = {}
    if case.bundled_files and (case.about.variant or 1) == 1:
        for verified in family:
            wanted |= linked_files(verified.case)
    paths = (path for path in (folder / FILES, *(folder / FILES).rglob("*")) if path.is_file())
    present = {
        path.relative_to(folder).as_posix() for path in paths if not is_passed_over(path.name)
    }
    for name in sorted(present | wanted.keys()):
        with verification.step(folder.name):
            if published_bytes(folder / name) != wanted.get(name):
                raise refuse(shown(folder / name), "this file is not the bundle's")


def _check_kit(verification: Verification, path: Path, verified: Verified) -> None:
    """The editor must run the code and the rules of the record. Older sites have no kit."""
    if not path.exists():
        return
    if not verified.is_current:
        verification.note_unchecked(OTHER_RELEASE, verified.id)
        return
    kit = json_in(published_bytes(path), dict[str, object], path, "the editor's file is damaged")
    ours = json.loads(json.dumps(checked_part(verified.case)))
    if any(kit.get(key) != ours[key] for key in ours):
        raise refuse(shown(path), "the editor's code or rules are not the record's")


def _check_variants(verification: Verification, path: Path, later: list[Verified]) -> None:
    try:
        articles = unpack_variants(published_bytes(path), limits.BUNDLE_BYTES)
    except ValueError:
        raise refuse(shown(path), "the variants' pages are damaged") from None
    for verified in later:
        check_page(verification, path, verified, articles.get(verified.id, ""), case_values)


def _decoded(path: Path, kind: Any) -> Any:
    packed = path.name == PACKED_TRACES
    return json_in(published_bytes(path), kind, path, "the trace is damaged", packed)


def _public_traces(verification: Verification, folders: list[Path]) -> PublishedTraces:
    published: PublishedTraces = {}
    for folder in folders:
        with verification.step(folder.name):
            packed, path = folder / PACKED_TRACES, folder / TRACE_FILE
            if packed.exists():
                traces = _decoded(packed, dict[str, Trace])
                if folder != folders[0] or traces.keys() - {member.name for member in folders}:
                    raise refuse(shown(packed), "it has a trace that is no part of this family")
                published |= {case_id: (packed, trace) for case_id, trace in traces.items()}
            if path.exists():
                if folder.name in published:
                    raise refuse(shown(path), "the case has a trace already")
                published[folder.name] = path, _decoded(path, Trace)
            is_offered = b' data-trace="' in read_if_present(folder / PAGE)
            if is_offered and folder.name not in published:
                raise refuse(shown(folder / PAGE), "the page offers a trace that the site lacks")
    return published


def _fresh(cases: list[Verified]) -> dict[str, bytes]:
    if not all(verified.case.suite.writes_scripts for verified in cases):
        return {}
    traces = family_traces([verified.case for verified in cases], ResultCache())
    return {case_id: msgspec.json.encode(trace) for case_id, trace in traces.items()}


def _check_traces(
    verification: Verification, published: PublishedTraces, cases: list[Verified]
) -> None:
    """A trace that cannot be repeated is reported as not checked, and is never called false."""
    traced = []
    for verified in cases:
        if verified.id not in published:
            continue
        path, trace = published[verified.id]
        if trace.get("version") not in range(1, TRACE_VERSION + 1):
            cause = "the trace has a version that this release does not know"
            raise ContentError(Problem(shown(path), cause, kind=Kind.NEWER_FORMAT))
        if all(sibling.is_current for sibling in cases):
            traced.append(verified)
        else:
            verification.note_unchecked(OTHER_RELEASE, verified.id)
    if not traced:
        return
    fresh = _fresh(cases)
    repeated = cache(lambda _: _fresh(cases))  # each repeat is made once for the whole family
    for verified in traced:
        (path, trace), ours = published[verified.id], fresh.get(verified.id)
        if ours == msgspec.json.encode(trace):
            continue
        if python_note(verified.record):
            verification.note_unchecked(TRACE_OF_OTHER_PYTHON, verified.id)
        elif any(repeated(number).get(verified.id) != ours for number in range(REPEATS)):
            verification.note_unchecked(UNSTEADY_TRACE, verified.id)
        else:
            cause = "the trace is not what a fresh run gives"
            verification.mismatch(shown(path), verified.id, cause)


def _is_sealed(folder: Path) -> bool:
    """Whether a case has sealed files, or its page says so, which shows if they were deleted."""
    if (folder / REPAIR_FILE).exists() or (folder / BUNDLE_FILE).exists():
        return True
    page = folder / PAGE
    return page.is_file() and SEALED_MARK.search(read_if_present(page)) is not None


def _opened(path: Path, key: Key) -> bytes:
    try:
        return key.open(f"cases/{path.parent.name}/{path.name}", published_bytes(path))
    except ValueError as error:
        raise refuse(shown(path), str(error)) from None


def _check_part(verification: Verification, path: Path, key: Key, full: Verified) -> RepairPart:
    part = json_in(_opened(path, key), RepairPart, path, "it opens, but what it holds is damaged")
    check_page(verification, path, full, part.html, repair_values)
    if part.column != repair_column(full.case):
        raise refuse(shown(path), "the repair's column of the matrix is wrong")
    return part


def _completes(full: Verified, public: Verified) -> bool:
    ours, theirs = full.record["implementations"], public.record["implementations"]
    return bool(full.case.repair and theirs.items() <= ours.items())


def _check_sealed(verification: Verification, first: Path, cases: list[Verified], key: Key) -> None:
    path = first / BUNDLE_FILE
    records = bundled_records(verification, _opened(path, key), shown(path))
    held = check_records(verification, records)
    traces: PublishedTraces = {}
    for public in cases:
        with verification.step(public.id):
            if public.id not in held or not _completes(held[public.id], public):
                raise refuse(shown(path), "the sealed record does not complete the public one")
            part = first.parent / public.id / REPAIR_FILE
            trace = _check_part(verification, part, key, held[public.id]).trace
            if trace:
                traces[public.id] = part, trace
    _check_traces(verification, traces, list(held.values()))


def check_family(verification: Verification, folders: list[Path], key: Key | None) -> None:
    """In the compact layout, the first folder has the records and the full pages of all cases."""
    first, is_compact = folders[0], verification.site.layout == "compact"
    confirmed: dict[str, Verified] = {}
    if is_compact:
        with verification.step(first.name):
            confirmed = check_records(verification, _compact_records(verification, folders))
    else:
        for folder in folders:
            with verification.step(folder.name):
                record = _full_record(verification, folder, first)
                confirmed |= check_records(verification, [record])
    cases = [confirmed[folder.name] for folder in folders if folder.name in confirmed]

    outlined = [verified for verified in cases if is_compact and verified.id != first.name]
    for verified in cases:
        folder = first.parent / verified.id
        values = outline_values if is_compact and folder != first else case_values
        with verification.step(verified.id):
            page = published_file(folder / PAGE).text
            check_page(verification, folder / PAGE, verified, page, values)
            _check_kit(verification, folder / KIT_FILE, verified)
        _check_linked_files(verification, folder, verified.case, cases)
    if outlined:
        with verification.step(first.name):
            _check_variants(verification, first / VARIANTS, outlined)
    with verification.step(first.name):
        _check_traces(verification, _public_traces(verification, folders), cases)
    if key and any(map(_is_sealed, folders)):
        with verification.step(first.name):
            _check_sealed(verification, first, cases, key)
