"""case.json and its digest."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

import msgspec

from site_builder.model import RECORD_FORMAT, Case
from site_builder.scripts import sha256
from site_builder.version import PYTHON

Record = dict[str, Any]
CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
)
SORTING = msgspec.json.Encoder(order="sorted")


def canonical(value: Any) -> bytes:
    return CANONICAL.encode(value).encode()


def _as_python_writes_it(number: str) -> None:
    if repr(float(number)) != number:
        raise ValueError(number)


FLOAT_CHECKER = msgspec.json.Decoder(float_hook=_as_python_writes_it)


def quick_canonical(value: Any) -> bytes:
    """The same for strict JSON, in a third of the time. msgspec spells only some floats apart."""
    try:
        FLOAT_CHECKER.decode(text := SORTING.encode(value))
    except (ValueError, msgspec.DecodeError):
        return canonical(value)
    return text


def case_digest(record: Record, encode: Callable[[Any], bytes] = canonical) -> str:
    """The SHA-256 of a record, without what differs from one honest run to the next."""

    def without(entries: Record, *keys: str) -> Record:
        return {key: value for key, value in entries.items() if key not in keys}

    lasting = without(record, "sha256")
    if "provenance" in record:
        lasting["provenance"] = without(record["provenance"], "generated_at", "python")
    if "verification" in record:
        lasting["verification"] = {
            name: without(stage, "elapsed_ms", "stdout", "stderr")
            for name, stage in record["verification"].items()
        }
    return hashlib.sha256(encode(lasting)).hexdigest()


def case_record(case: Case, fixed_time: str | None) -> Record:
    """With a fixed time, from SOURCE_DATE_EPOCH, no clock shows in it."""
    record: Record = {"format": RECORD_FORMAT, **msgspec.to_builtins(case.about)}
    observed = fixed_time or max(stage.result.observed_at for stage in case.stages.values())
    record["provenance"] = {**case.about.provenance, "generated_at": observed, "python": PYTHON}
    record |= {"checks": len(case.rows), "verified": True, "visibility": "public"}
    if case.repair is not None:
        record["repair"] = case.repair
    record["implementations"] = {
        name: {"sha256": sha256(stage.script), "source": stage.script}
        for name, stage in case.stages.items()
    }
    record["verification"] = {
        name: {
            "elapsed_ms": None if fixed_time else stage.result.elapsed_ms,
            "exit_code": stage.result.exit_code,
            "observations": msgspec.to_builtins(stage.result.observations),
            "passed": stage.result.passed,
            "stderr": stage.result.stderr,
            "stdout": stage.result.stdout,
        }
        for name, stage in case.stages.items()
    }
    record["sha256"] = case_digest(record, quick_canonical)
    return record


def record_bytes(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"
