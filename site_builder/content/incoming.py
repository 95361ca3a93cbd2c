"""Records from outside the content folder, checked but still as their own JSON."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from site_builder.common import limits
from site_builder.content import record_files
from site_builder.content.file_names import RECORD_ENDINGS, is_tree
from site_builder.content.record_files import unwrapped
from site_builder.content.records import parse_record
from site_builder.content.structured import parse_json
from site_builder.content.text import decode
from site_builder.model import ROLES, File
from site_builder.problems import Problem, collecting, refuse


class IncomingRecord(NamedTuple):
    data: dict[str, Any]
    origin: File
    bundle: bytes = b""  # the zip that it came in, which has the files if it is a project


def checked_record(data: Any, origin: File) -> IncomingRecord:
    parse_record(data, origin)
    return IncomingRecord(data, File(origin.path, "", origin.line))


def json_records(
    records: Iterator[tuple[int, bytes]], path: str, problems: list[Problem]
) -> Iterator[IncomingRecord]:
    for line, data in records:
        with collecting(problems):
            file = File(path, decode(data, path, line), line)
            yield checked_record(parse_json(file), file)


def _check_scripts(record: dict[str, Any], files: dict[str, bytes], folder: str, path: str) -> None:
    stages = record["implementations"]
    for stage in {*ROLES, *stages}:
        script, stated = files.get(f"{folder}{stage}.py"), stages.get(stage)
        if script is not None and (not stated or script != stated["source"].encode()):
            cause = f"{record['id']}: {folder}{stage}.py is not the record's script"
            raise refuse(path, cause, "Download the bundle again.")


def bundle_records(
    files: dict[str, bytes], path: str, problems: list[Problem], limit: int = limits.FILE_BYTES
) -> list[IncomingRecord]:
    """The records of a bundle, each up to the limit. A script beside one has to be its own."""
    of_project = {name for name in unwrapped(files) if is_tree(name.partition("/")[0])}
    names = [
        name
        for name, inner in zip(files, unwrapped(files), strict=False)
        if name.lower().endswith(RECORD_ENDINGS) and inner not in of_project
    ]
    for name in names:
        if len(files[name]) > max(limit, limits.COLLECTION_BYTES):
            cause = f"{name} is over the limit of {limits.COLLECTION_BYTES // limits.MIB} MiB"
            raise refuse(path, cause, "Unpack the bundle, and import that file.")
    holding = [name for name in names if "implementations" in decode(files[name], f"{path}/{name}")]
    if not holding:
        remedy = "Import the case's JSON or page text."
        raise refuse(path, "the bundle holds no case record", remedy)
    incoming = []
    for name in holding:
        inner, folder = f"{path}/{name}", name[: name.rfind("/") + 1]
        split = record_files.split_bytes(files[name], inner, limit)
        records = list(json_records(split, inner, problems))
        # The scripts beside a family's records.jsonl are those of its first record.
        if len(records) == 1 or (records and name == f"{folder}records.jsonl"):
            _check_scripts(records[0].data, files, folder, path)
        incoming += records
    return incoming


def project_places(record: dict[str, Any]) -> set[str]:
    """Where a project's files lie in its bundle. Other records have none."""
    if record.get("format") in (None, 1) or record.get("kind") in ("function", "script"):
        return set()
    stages = parse_record(record, File(record["id"], "")).implementations.values()
    return {file.place for stage in stages for file in stage.files.values() if file.place}


def is_project(record: dict[str, Any]) -> bool:
    return bool(project_places(record))


def record_text(data: dict[str, Any]) -> bytes:
    """One key on each line, so that the prose is easy to edit."""
    lines = (
        f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in data.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")
