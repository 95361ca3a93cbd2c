"""Zip files that are the same, byte for byte, whenever their content is."""

import hashlib
from collections.abc import Mapping

from site_builder.render.record import Record, record_bytes
from site_builder.render.zip_file import zip_file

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


def checksums(files: dict[str, bytes], known: Mapping[str, str]) -> bytes:
    return "".join(
        f"{known.get(name) or hashlib.sha256(data).hexdigest()}  {name}\n"
        for name, data in files.items()
    ).encode()


def zipped(files: dict[str, bytes], level: int = SMALL, digests: Mapping[str, str] = {}) -> bytes:
    """`digests` are those of the files whose SHA-256 is known already."""
    return zip_file({**files, "SHA256SUMS": checksums(files, digests)}, level)


def case_files(record: Record) -> dict[str, bytes]:
    scripts = record["implementations"].items()
    files = {f"{stage}.py": script["source"].encode() for stage, script in scripts}
    return {**files, "case.json": record_bytes(record)}


def case_bundle(record: Record, files: dict[str, bytes]) -> bytes:
    readme = CASE_README.format(id=record["id"]).encode()
    digests = {f"{stage}.py": each["sha256"] for stage, each in record["implementations"].items()}
    return zipped({**files, "README.md": readme}, QUICK, digests)


def family_bundle(records: list[Record]) -> bytes:
    readme = FAMILY_README.format(id=records[0]["id"]).encode()
    return zipped({"records.jsonl": b"".join(map(record_bytes, records)), "README.md": readme})
