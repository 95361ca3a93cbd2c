"""`import`: records, bundles and copied page text, told apart by their content."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from site_builder.commands import packages
from site_builder.common import ids, limits
from site_builder.common.files import create_file, shown
from site_builder.common.locks import locked
from site_builder.load import collection
from site_builder.load.incoming import (
    Incoming,
    bundle_records,
    checked_record,
    is_project,
    json_records,
    record_text,
)
from site_builder.load.page_text import is_page_text, read_page_text
from site_builder.load.scan import Scan
from site_builder.load.site_files import files_below
from site_builder.load.stages import DISTRUST
from site_builder.load.structured import parse_json
from site_builder.load.text import encoding_of, read_bytes, read_file, read_text, refuse_lfs_pointer
from site_builder.load.zip_file import CHECKSUMS, checksum_faults, is_zip, read_bundle, unwrapped
from site_builder.model import File, Site
from site_builder.options import Options
from site_builder.problems import ContentError, Problem, refuse
from site_builder.render.case_json import case_digest
from site_builder.suites import environments

FOLDER = "cases/imported"


def _require_intact(files: dict[str, bytes], path: str) -> None:
    """A project's bundle is kept as it is, and a later import would not replace a damaged one."""
    faults = checksum_faults(files) if CHECKSUMS in files else [f"{CHECKSUMS} is missing"]
    if faults:
        raise ContentError(*(Problem(path, fault, DISTRUST) for fault in faults))


def _read(path: Path, problems: list[Problem]) -> Iterator[Incoming]:
    name = shown(path)
    if not path.is_file():
        raise refuse(name, "there is no such file", "Check the path.")
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16)
    except OSError as error:
        raise refuse(name, f"it cannot be read: {error.strerror}", "Check the path.") from None
    refuse_lfs_pointer(path, start)
    if is_zip(start):
        bundle = read_bytes(path, limits.BUNDLE_BYTES)
        files = read_bundle(bundle, name)
        found = bundle_records(files, name, problems)
        if any(is_project(each.data) for each in found):
            _require_intact(unwrapped(files), name)
        yield from (each._replace(bundle=bundle) for each in found)
    elif start.decode(encoding_of(start), errors="replace").lstrip()[:1] in ("{", "[", ""):
        records = ((piece.line, data) for piece, data, _ in collection.pieces(str(path)))
        yield from json_records(records, name, problems)
    elif is_page_text(text := read_text(path)):
        yield checked_record(read_page_text(File(name, text)), File(name, ""))
    else:
        cause = "this is no record, JSON Lines, source bundle or text of a case page"
        raise refuse(name, cause, "For page text, copy the whole page.")


def _importable(folder: Path, problems: list[Problem]) -> list[Path]:
    """All its files; but of a published case's folder, only the one that holds its record."""
    files = [path for _, path in files_below(folder, problems)]
    holders = {
        path.parent: _holder(path.parent)
        for path in files
        if path.name == "index.html" and ids.PATTERN.fullmatch(path.parent.name)
    }
    return [
        path
        for path in files
        if holders.keys().isdisjoint(path.parents) or path.name == holders.get(path.parent)
    ]


def _holder(folder: Path) -> str:
    """The file to import from a published case's folder: case.json, or a project's bundle."""
    record = folder / "case.json"
    with contextlib.suppress(ContentError):
        file = read_file(record) if record.exists() else None
        if not file or is_project(checked_record(parse_json(file), file).data):
            return f"{folder.name}.zip"
    return record.name


def _owners(content: Path) -> dict[tuple[str, int], str]:
    """The family folder that claims each id."""
    sources = Scan(content, Site(), wanted=lambda _: False).sources
    return {ids.id_key(each): source.path for source in sources for each in source.ids}


def read_incoming(paths: Sequence[str | Path], problems: list[Problem]) -> Iterator[Incoming]:
    for given in map(Path, paths):
        files = _importable(given, problems) if given.is_dir() else [given]
        if not files:
            problems.append(Problem(shown(given), "the folder holds no file", "Check the path."))
        for path in files:
            try:
                yield from _read(path, problems)
            except ContentError as error:
                problems += error.problems


def identity_of(data: Any) -> str:
    """Text that is equal for two records of the same case, even if their times differ."""
    if isinstance(data, dict) and "format" in data:
        try:
            return case_digest(data)
        except (AttributeError, UnicodeError):
            pass
    return json.dumps(data, sort_keys=True)


def _provide_packages(
    data: dict[str, Any], origin: File, options: Options, problems: list[Problem]
) -> None:
    needed = data.get("requires", ())
    environments.keep_in(options.cache_folder)
    if options.install:
        packages.install(needed, origin.path, options)
    elif needed and not environments.is_installed(needed):
        cause = f"{data['id']} cannot be built until these are installed: {', '.join(needed)}"
        remedy = "If you trust them, import it again with --install."
        problems.append(Problem(origin.path, cause, remedy, origin.line, warning=True))


def import_records(
    options: Options, paths: Sequence[str | Path], problems: list[Problem]
) -> Iterator[tuple[Path, bool]]:
    """Each record's file, and whether it is new."""
    with locked(Path(options.content)):
        yield from _write_records(options, paths, problems)


def _write_records(
    options: Options, paths: Sequence[str | Path], problems: list[Problem]
) -> Iterator[tuple[Path, bool]]:
    content = Path(options.content)
    folder = content / FOLDER
    present = {
        ids.id_key(path.stem): path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if path.suffix.lower() == ".json" and ids.PATTERN.fullmatch(path.stem)
    }
    owners = _owners(content)
    kept: set[int] = set()  # bundles, by their hashes
    for data, origin, bundle in read_incoming(paths, problems):
        path = present.setdefault(ids.id_key(data["id"]), folder / f"{data['id']}.json")
        try:
            if owner := owners.get(ids.id_key(data["id"])):
                cause = f"the id {data['id']} belongs to {shown(owner)}"
                raise refuse(origin.path, cause, "Import it into another archive.", origin.line)
            _provide_packages(data, origin, options, problems)
            if is_project(data):
                if not bundle:
                    cause = f"{data['id']} is a project, and its files are only in its bundle"
                    raise refuse(origin.path, cause, "Import the .zip from its page.", origin.line)
                if hash(bundle) not in kept and not os.path.lexists(path):
                    create_file(path.with_suffix(".zip"), bundle)
                kept.add(hash(bundle))
            if not os.path.lexists(path):
                create_file(path, record_text(data))
                yield path, True
            elif identity_of(parse_json(read_file(path))) == identity_of(data):
                yield path, False
            else:
                cause = f"{shown(path)} is there already, and differs from this {data['id']}"
                raise refuse(
                    origin.path, cause, "Remove it first if you mean to replace it.", origin.line
                )
        except ContentError as error:
            problems += error.problems
