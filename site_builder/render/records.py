"""case.json with its digest, and the bundles that hold it."""

import hashlib
import io
import json
import zipfile
from typing import Any

import msgspec

from site_builder.common.files import sha256
from site_builder.model import STAGE_NAMES, Case, Result, Role, Run
from site_builder.version import OLDEST_BUILDER, PYTHON

FORMAT = 3
Record = dict[str, Any]

CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
)

QUICK, USUAL, SMALL = 1, 6, 9  # levels of compression
CASE_README = """\
# {id}

Each script runs one solver on this case's fixtures, prints what it observed, and exits 0 only if
all of them pass. case.json is the record.

    python {failure}.py                  # {needs}
    sha256sum -c SHA256SUMS
    site-builder verify {id}.zip      # runs every script in a sandbox, and checks every digest
"""
FAMILY_README = """\
# {id}

The scripts here are those of {id}. Each runs one solver on that case's fixtures, prints what it
observed, and exits 0 only if all of them pass.

    python {failure}.py                  # {needs}

records.jsonl has one record for each case, with its scripts. To write them all out, run in Python:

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
PROJECT_README = """
A script lays its stage's folder over shared/ in a temporary folder, and runs there. It checks the
SHA-256 of each file first: to try a change of your own, add --edited.

Licence: {licence}. Any notice that goes with the code is in shared/.
"""


def case_digest(record: Record) -> str:
    """The SHA-256 of a record, without what differs from one honest run to the next."""

    def without(entries: Record, *keys: str) -> Record:
        return {key: value for key, value in entries.items() if key not in keys}

    lasting = without(record, "sha256")
    if "provenance" in record:
        lasting["provenance"] = without(record["provenance"], "generated_at", "python")
    if "verification" in record:
        lasting["verification"] = {
            name: without(stage, "elapsed_ms", "stdout", "stderr", "tests")
            for name, stage in record["verification"].items()
        }
    return sha256(CANONICAL.encode(lasting))


def _implementation(case: Case, run: Run) -> Record:
    implementation: Record = {"sha256": sha256(run.script), "source": run.script}
    stage = run.stage
    if case.suite.writes_scripts:
        implementation["files"] = {}
        for path, data in sorted(stage.tree.items()):
            file = {"sha256": hashlib.sha256(data).hexdigest()}
            if stage.is_project:
                file["place"] = stage.places[path]
            else:
                file["text"] = data.decode()
            implementation["files"][path] = file
    if stage.note:
        implementation["note"] = stage.note
    return implementation


def _verification(result: Result, fixed_time: str | None) -> Record:
    verification: Record = {
        "elapsed_ms": None if fixed_time else result.elapsed_ms,
        "exit_code": result.exit_code,
        "observations": [row.recorded for row in result.observations],
        "passed": result.passed,
        "stderr": result.stderr,
        "stdout": result.stdout,
    }
    if result.tests:
        verification["tests"] = msgspec.to_builtins(result.tests)
    return verification


def case_record(case: Case, fixed_time: str | None) -> Record:
    """The content of case.json. With `fixed_time`, it holds no reading of the real clock."""
    record: Record = {"format": FORMAT, **msgspec.to_builtins(case.about)}
    observed = fixed_time or max(run.result.observed_at for run in case.runs.values())
    python = case.suite.environment.release or PYTHON
    record["provenance"] = {**case.about.provenance, "generated_at": observed, "python": python}
    if tools := case.suite.tools():
        record["provenance"]["tools"] = tools
    record |= {"checks": len(case.rows), "verified": True, "visibility": "public"}
    if case.repair_note is not None:
        record["repair"] = case.repair_note
    record["implementations"] = {
        name: _implementation(case, run) for name, run in case.runs.items()
    }
    record["verification"] = {
        name: _verification(run.result, fixed_time) for name, run in case.runs.items()
    }
    record["sha256"] = case_digest(record)
    return record


def record_bytes(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def zip_of(files: dict[str, bytes], level: int = USUAL) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)  # dated 1980, whenever it is made
            member.create_system, member.external_attr = 3, 0o100644 << 16  # a plain Unix file
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, level)
    return buffer.getvalue()


def zipped(files: dict[str, bytes], level: int = SMALL) -> bytes:
    """The files with their SHA256SUMS."""
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    return zip_of({**files, "SHA256SUMS": sums.encode()}, level)


def _scripts(record: Record) -> dict[str, bytes]:
    scripts = record["implementations"].items()
    return {f"{stage}.py": script["source"].encode() for stage, script in scripts}


def case_files(record: Record) -> dict[str, bytes]:
    return {**_scripts(record), "case.json": record_bytes(record)}


def case_bundle(record: Record, files: dict[str, bytes], project: dict[str, bytes]) -> bytes:
    readme = _readme(CASE_README, record, bool(project))
    level = USUAL if project else QUICK  # a project takes most of a site's room
    return zipped({**files, **project, "README.md": readme}, level)


def _needs(record: Record) -> str:
    python = record.get("python") or f"{OLDEST_BUILDER} or later"
    if record.get("command"):
        return "needs " + ", ".join([f"Python {python}", "sh", *record.get("tools", ())])
    if record.get("requires") or record["provenance"].get("tools"):
        return f"needs Python {python} and packages: `uv run` in place of `python` gets them"
    return f"needs only Python {python}"


def _readme(template: str, record: Record, is_project: bool) -> bytes:
    text = template.format(id=record["id"], failure=STAGE_NAMES[Role.FAILURE], needs=_needs(record))
    licence = record["provenance"].get("license", "not stated")
    if is_project:
        text += PROJECT_README.format(licence=licence)
    return text.encode()


def family_bundle(records: list[Record], project: dict[str, bytes]) -> bytes:
    """records.jsonl comes first, where case.js reads it."""
    files = {"records.jsonl": b"".join(map(record_bytes, records)), **_scripts(records[0])}
    if project:
        for record in records[1:]:
            files |= {f"{record['id']}/{name}": data for name, data in _scripts(record).items()}
    readme = _readme(FAMILY_README, records[0], bool(project))
    return zipped({**files, **project, "README.md": readme})
