"""Zip files that are the same, byte for byte, whenever their content is."""

import hashlib
import io
import zipfile

from site_builder.render.record import Record, record_bytes

QUICK, SMALL = 1, 9
CASE_README = """\
# {id}

Each script runs one solver on this case's fixtures, prints what it observed, and exits 0 only if
all of them pass. case.json is the record.

    python broken.py                  # needs only Python 3.11 or later
    sha256sum -c SHA256SUMS
    site-builder verify {id}.zip      # runs every script in a sandbox, and checks every digest
"""
FAMILY_README = """\
# {id}

records.jsonl has one record for each case, with its scripts. To write them out, run in Python:

    import json, pathlib
    for line in open("records.jsonl", "rb"):
        record = json.loads(line)
        folder = pathlib.Path(record["id"])
        folder.mkdir(exist_ok=True)
        (folder / "case.json").write_bytes(line)
        for stage, script in record["implementations"].items():
            (folder / f"{{stage}}.py").write_bytes(script["source"].encode())

To check them: site-builder verify {id}.zip
"""


def checksums(files: dict[str, bytes]) -> bytes:
    lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    return "".join(lines).encode()


def zipped(files: dict[str, bytes], level: int = SMALL) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in {**files, "SHA256SUMS": checksums(files)}.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, level)
    return buffer.getvalue()


def case_files(record: Record) -> dict[str, bytes]:
    scripts = record["implementations"].items()
    files = {f"{stage}.py": script["source"].encode() for stage, script in scripts}
    return {**files, "case.json": record_bytes(record)}


def case_bundle(case_id: str, files: dict[str, bytes]) -> bytes:
    return zipped({**files, "README.md": CASE_README.format(id=case_id).encode()}, QUICK)


def family_bundle(records: list[Record]) -> bytes:
    readme = FAMILY_README.format(id=records[0]["id"]).encode()
    return zipped({"records.jsonl": b"".join(map(record_bytes, records)), "README.md": readme})
