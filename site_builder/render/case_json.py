"""case.json and its digest."""

import hashlib
import json
from typing import Any

import msgspec

from site_builder.common.digests import sha256
from site_builder.model import Case, Run
from site_builder.version import PYTHON

FORMAT = 3
Record = dict[str, Any]

CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
)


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
    found: Record = {"sha256": sha256(run.script), "source": run.script}
    stage = run.stage
    if case.suite.writes_scripts:
        found["files"] = {}
        for path, data in sorted(stage.tree.items()):
            where = {"place": stage.places[path]} if stage.places else {"text": data.decode()}
            found["files"][path] = {"sha256": hashlib.sha256(data).hexdigest(), **where}
    if stage.note:
        found["note"] = stage.note
    return found


def case_record(case: Case, fixed_time: str | None) -> Record:
    """The content of case.json. With `fixed_time`, it holds no reading of the real clock."""
    record: Record = {"format": FORMAT, **msgspec.to_builtins(case.about)}
    observed = fixed_time or max(run.result.observed_at for run in case.runs.values())
    record["provenance"] = {**case.about.provenance, "generated_at": observed, "python": PYTHON}
    if tools := case.suite.tools():
        record["provenance"]["tools"] = tools
    record |= {"checks": len(case.rows), "verified": True, "visibility": "public"}
    if case.repair_note is not None:
        record["repair"] = case.repair_note
    record["implementations"] = {
        name: _implementation(case, run) for name, run in case.runs.items()
    }
    record["verification"] = {
        name: {
            "elapsed_ms": None if fixed_time else run.result.elapsed_ms,
            "exit_code": run.result.exit_code,
            "observations": [row.recorded for row in run.result.observations],
            "passed": run.result.passed,
            "stderr": run.result.stderr,
            "stdout": run.result.stdout,
        }
        | ({"tests": msgspec.to_builtins(run.result.tests)} if run.result.tests else {})
        for name, run in case.runs.items()
    }
    record["sha256"] = case_digest(record)
    return record


def record_bytes(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"
